package main

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestALineOfAnyLengthIsSearched(t *testing.T) {
	// The first needle lies across the end of a chunk.
	f := newFolder(t, "long", "a\n"+strings.Repeat("x", searchChunk-1)+" needle "+strings.Repeat("x ", 20<<20)+"needle\nneedle\n")
	for _, pattern := range []string{"needle", `(?i)\bNEEDLE\b`, "ne+dle|pin"} {
		got := f.call("search_content", args{"path": ".", "pattern": pattern})
		if !strings.HasPrefix(got, "3 occurrences on 2 lines in 1 of 1 file\nlong:2:") || !strings.HasSuffix(got, "\nlong:3:needle") {
			t.Errorf("%s: %s", pattern, got)
		}
	}
	for _, path := range []string{".", "long"} {
		got := f.call("search_content", args{"path": path, "pattern": "^needle"})
		if !strings.Contains(got, "long:3:needle\nNot searched to the end: 1 line longer than 32") {
			t.Errorf("in %s: %s", path, got)
		}
	}
}

func TestCuttingALineChangesNoCount(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 20_000 {
		pattern := randomText(r, 4, "a", "ab", "B", "é", " ", `\b`, "^", "$", ".", "*", "+", "|", "(?i)", "[^a]", `\B`)
		m, err := newMatcher(pattern)
		if err != nil {
			continue
		}
		count := func(text []byte) (n int) {
			m.eachLine(text, func(hit lineHit) bool { n += hit.occurrences; return true })
			return n
		}
		line := []byte(randomText(r, 12, "a", "b", "A", "é", " ", "-", "x"))
		if cut := m.lastCut(line[:r.IntN(len(line)+1)]); count(line[:cut])+count(line[cut:]) != count(line) {
			t.Fatalf("%q in %q, cut at %d", pattern, line, cut)
		}
	}
}

func TestAnEditOfALongLineShowsWhereItChanged(t *testing.T) {
	side := strings.Repeat("x", maxDiffLine)
	f := newFolder(t, "f", side+" soup "+side)
	got := f.call("edit_file", args{"path": "f", "edits": edits("soup", "stew")})
	if !strings.Contains(got, "x soup x") || !strings.Contains(got, "x stew x") || !strings.Contains(got, "part of a line") || len(got) > 2000 {
		t.Errorf("%.2000s", got)
	}
	f.holds("f", side+" stew "+side)
}

func TestASkippedFileHasItsReason(t *testing.T) {
	f := newFolder(t, "wide", "\xff\xfe\x00\x00a\x00\x00\x00")
	if got := f.call("search_content", args{"path": ".", "pattern": "a"}); !strings.Contains(got, "wide: it is in UTF-32") {
		t.Error(got)
	}
}
