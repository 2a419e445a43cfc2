package main

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mcprun/mcprun/sdk-guest/go/mcpruntest"
)

const (
	anaLine   = `{"type":"entity","name":"Ana","entityType":"person","observations":["likes thé"]}`
	knowsLine = `{"type":"relation","from":"Ana","to":"Bo","relationType":"knows"}`
)

func withFile(t *testing.T, text string) *mcpruntest.Host {
	h := mcpruntest.New(t)
	if err := os.WriteFile(stored().path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return h
}

func onDisk(t *testing.T) string {
	data, err := os.ReadFile(stored().path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func createNew(h *mcpruntest.Host) mcpruntest.Result {
	return h.CallTool("create_entities", entityList{[]Entity{{"new", "thing", []string{}}}})
}

func TestAFileReadsAndGrowsTheSameHoweverItWasSaved(t *testing.T) {
	clean := anaLine + "\n" + knowsLine
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	grown := func(saved string) string {
		h := withFile(t, saved)
		createNew(h)
		current = file{}
		return h.CallTool("read_graph", nil).Text()
	}
	want := grown(clean)
	if !strings.Contains(want, "likes thé") || !strings.Contains(want, `"new"`) || strings.Contains(want, "damaged") {
		t.Fatal(want)
	}
	for _, saved := range []string{
		"\ufeff" + clean, anaLine + "\r\n\r\n" + knowsLine + "\r\n", wide,
		anaLine + "\r" + knowsLine, strings.Replace(clean, `"entity"`, `"Entity "`, 1),
		strings.NewReplacer(`":`, `": `, "é", `\u00e9`).Replace(clean),
	} {
		if got := grown(saved); got != want {
			t.Errorf("%q gave %s", saved, got)
		}
	}
}

func TestWhatIsNotUnderstoodIsKept(t *testing.T) {
	extra := strings.Replace(knowsLine, "}", `,"since":2020}`, 1)
	const unknown, torn = `{"type":"note"}`, `{"type":"entity","na`
	h := withFile(t, strings.Join([]string{anaLine, extra, unknown, torn}, "\n"))
	if got := createNew(h).Text(); !strings.Contains(got, "line 4 of memory.jsonl is damaged") {
		t.Error(got)
	}
	if got := h.CallTool("delete_entities", entityNames{[]string{"new"}}).Text(); !strings.Contains(got, "line 2 of") {
		t.Error(got)
	}
	if got, want := onDisk(t), strings.Join([]string{unknown, torn, anaLine, extra, ""}, "\n"); got != want {
		t.Errorf("the file is\n%s", got)
	}
}

func TestAnEntityOfAMistypedTypeIsReported(t *testing.T) {
	h := withFile(t, strings.Replace(anaLine, `"entity"`, `"entty"`, 1))
	if got := h.CallTool("read_graph", nil).Text(); !strings.Contains(got, "line 1 of memory.jsonl is damaged") {
		t.Error(got)
	}
}

func TestANewerFileIsRefusedAndLeftUntouched(t *testing.T) {
	const newer = `{"format":2}` + "\n" + anaLine
	if got := createNew(withFile(t, newer)); !got.IsError || !strings.Contains(got.Text(), "format 2") || onDisk(t) != newer {
		t.Errorf("got %s", got.Text())
	}
}

func TestAWriteThatCannotBeSavedIsForgotten(t *testing.T) {
	h := withFile(t, anaLine)
	if err := os.Mkdir(stored().path+".tmp", 0o700); err != nil {
		t.Fatal(err)
	}
	if got := h.CallTool("delete_entities", entityNames{[]string{"Ana"}}); !got.IsError {
		t.Fatal(got.Text())
	}
	if got := h.CallTool("search_nodes", search{"THÉ"}).Text(); !strings.Contains(got, "Ana") {
		t.Error(got)
	}
}

func FuzzThePlainScannerAgreesWithEncodingJSON(f *testing.F) {
	for _, line := range []string{anaLine, knowsLine, `{"type":"entity","name":"","entityType":"","observations":["",""]}`, anaLine + "]}"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var plain plainScanner
		var general graph
		_ = general.parseLine(line, 1)
		want := general.whole()
		if e, ok := plain.entity(line); ok && !reflect.DeepEqual([]Entity{e}, want.Entities) {
			t.Errorf("scanned %+v, decoded %+v", e, want)
		}
		if r, ok := plain.relation(line); ok && !reflect.DeepEqual([]Relation{r}, want.Relations) {
			t.Errorf("scanned %+v, decoded %+v", r, want)
		}
	})
}

func FuzzSearchAndTextAgreeWithThePlainWay(f *testing.F) {
	f.Add("Ana", "likes THÉ", "thé")
	f.Add("aaaaaaaaaaaaaaaaaaaaaaaaAb", "\"quoted\"\n", "aaaaaaaaaaaab")
	f.Add("\u212aelvin", "", "kel")
	f.Fuzz(func(t *testing.T, name, fact, query string) {
		if !utf8.ValidString(name) || !utf8.ValidString(fact) || !utf8.ValidString(query) {
			t.Skip()
		}
		var g graph
		g.createEntities([]Entity{{name, "", []string{fact, fact}}})
		g.createRelations([]Relation{{name, name, fact}})
		got := g.search(query)
		if want := strings.Contains(fold(name), fold(query)) || strings.Contains(fold(fact), fold(query)); want != (len(got.Entities) == 1) {
			t.Errorf("found %v", got)
		}
		var decoded View
		if err := json.Unmarshal([]byte(got.text()), &decoded); err != nil || !reflect.DeepEqual(decoded, got) {
			t.Errorf("%v: %s", err, got.text())
		}
	})
}
