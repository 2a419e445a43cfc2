package main

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestJoinedAndReformattedFilesGiveEveryRecord(t *testing.T) {
	boLine := strings.Replace(anaLine, "Ana", "Bo", 1)
	want := withFile(t, anaLine+"\n"+boLine+"\n"+knowsLine).CallTool("read_graph", nil).Text()
	spread := strings.NewReplacer("{", "{\r\n  ", `",`, "\",\r\n  ", "}", "\r\n}")
	for name, saved := range map[string]string{
		"no final line break":   anaLine + boLine + "\n" + knowsLine,
		"a mark in between":     anaLine + "\ufeff" + boLine + knowsLine,
		"mixed line endings":    anaLine + "\r" + boLine + "\n" + knowsLine,
		"formatted":             spread.Replace(anaLine + "\n" + boLine + knowsLine),
		"a list":                "[\n" + anaLine + ",\n" + boLine + "\n]" + knowsLine,
		"commas":                anaLine + ",\n" + boLine + ",\n" + knowsLine,
		"what read_graph gives": want,
		"that on one line":      strings.ReplaceAll(want, "\n", ""),
	} {
		h := withFile(t, saved)
		if got := h.CallTool("read_graph", nil).Text(); got != want || onDisk(t) != saved {
			t.Errorf("%s gave %s", name, got)
		}
		createNew(h)
		if lines := strings.Split(onDisk(t), "\n"); len(lines) != 5 || lines[0] != anaLine || lines[1] != boLine || lines[3] != knowsLine {
			t.Errorf("%s was saved as %q", name, lines)
		}
	}
}

func TestARecordAfterATornOneIsRead(t *testing.T) {
	for cut := 1; cut < len(knowsLine); cut++ {
		for _, between := range []string{"", "\n"} {
			g, err := parseGraph(knowsLine[:cut] + between + anaLine + "\n" + anaLine)
			if err != nil || len(g.entities) != 2 || strings.Join(g.kept, "|") != knowsLine[:cut] || len(g.damaged) != 1 {
				t.Errorf("after %q: %+v, %v", knowsLine[:cut]+between, g, err)
			}
		}
	}
}

// checkRewrite requires that saving a file keeps all its letters and all that was read from it.
func checkRewrite(t *testing.T, text string) {
	g, err := parseGraph(text)
	if err != nil {
		return
	}
	lines := g.kept
	for _, e := range g.entities {
		lines = append(lines, e.line)
	}
	for _, r := range g.relations {
		lines = append(lines, r.line)
	}
	saved := strings.Join(lines, "\n")
	again, err := parseGraph(saved)
	if err == nil && len(again.entities)+len(again.relations) < len(g.entities)+len(g.relations) || strings.Count(saved, "A") < strings.Count(text, "Ana") {
		t.Errorf("%q was saved as %q", text, saved)
	}
}

func TestNothingIsLostFromAnyMixOfPieces(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{anaLine, knowsLine, anaLine[:30], anaLine[:70], "\n", "\n", "\r\n", "[", "]", "{", "}", ",", `"Ana"`, `{"entities":[`, "\ufeff"}
	for range 20_000 {
		var text strings.Builder
		for range r.IntN(9) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		checkRewrite(t, text.String())
	}
}

func FuzzAnyFileLosesNothing(f *testing.F) {
	f.Add(anaLine + knowsLine + "\n[\n" + anaLine[:30])
	f.Fuzz(checkRewrite)
}
