package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

func everywhere(old, replacement string) args {
	return args{"path": "a", "edits": []edit{{OldText: old, NewText: replacement, ReplaceAll: true}}}
}

func TestReplaceAll(t *testing.T) {
	f := newFolder(t)
	for _, c := range [][4]string{
		{"x = x + xx\n", "x", "yx", "yx = yx + yxyx\n"},
		{"aaa", "aa", "b", "ba"},
		{"\ufeffa\r\nb\r\na\r\nb\na\nb\n", "a\nb", "c\nd", "\ufeffc\r\nd\r\nc\r\nd\nc\nd\n"},
		{"a\r\nb\r\n", "\r\n", "\n", "a\nb\n"},
		{"\tone\n\ttwo\n", "one\ntwo", "three", "\tthree\n"},
		{strings.Repeat("old();\n", 3*maxEdits), "old", "fresh", strings.Repeat("fresh();\n", 3*maxEdits)},
	} {
		f.write("a", c[0])
		f.call("edit_file", everywhere(c[1], c[2]))
		f.holds("a", c[3])
	}
	f.write("a", "one\n"+strings.Repeat("same\n", 20)+"one\n")
	if diff := f.call("edit_file", everywhere("one", "two")); strings.Count(diff, "\n-one\n+two\n") != 2 || !strings.Contains(diff, "@@ -18,5 +18,5 @@") {
		t.Errorf("the diff is %s", diff)
	}
	f.refuses("edit_file", everywhere("absent", "x"), "not found")
	f.refuses("edit_file", everywhere("", "x"), "empty")
	f.refuses("edit_file", everywhere("same", strings.Repeat("x", 2<<20)), "would grow")
	f.refuses("edit_file", args{"path": "a", "edits": []edit{{OldText: "two", NewText: "x"}}}, "replaceAll")
}

func TestContextAgreesWithGrep(t *testing.T) {
	if _, err := exec.LookPath("grep"); err != nil {
		t.Skip("there is no grep")
	}
	f, random := newFolder(t), rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		for _, name := range []string{"a", "b"} {
			var text strings.Builder
			for i := range random.IntN(30) {
				text.WriteString([]string{"hit\n", "\n", fmt.Sprintln(i), fmt.Sprintln(-i), "hay\n"}[random.IntN(5)])
			}
			if round < 4 { // a match on either side of the place where a large file is cut
				text.Reset()
				text.WriteString(strings.Repeat("1234567\n", searchChunk/8-2+round) + "hit\nafter\nlater\nlatest\n")
			}
			f.write(name, strings.TrimSuffix(text.String(), "\n"[:round%2]))
		}
		around := 1 + round%3 + 2*(1-min(round/4, 1))
		want, _ := exec.Command("grep", "-n", fmt.Sprint("-C", around), "hit", "a", "b").Output()
		_, got, _ := strings.Cut(f.call("search_content", args{"path": ".", "pattern": "hit", "context": around})+"\n", "\n")
		if got != string(want) {
			t.Fatalf("round %d:\n%s\ngrep gives:\n%s", round, got, want)
		}
	}
	f.write("a", "1\nhit\n3\nhit\n5\n")
	f.answers("search_content", args{"path": "a", "pattern": "hit", "context": 3, "limit": 1},
		"2 occurrences on 2 lines in 1 of 1 file\na-1-1\na:2:hit\na-3-3\n1 more line not shown. Raise limit, or narrow the search.")
}

func TestDepthEndsTheTreeWithoutCallingAFolderEmpty(t *testing.T) {
	f := newFolder(t, "a/b/c", "", "d", "")
	for depth, want := range map[int]string{
		1: `[{"name":"a","type":"directory"},{"name":"d","type":"file"}]`,
		2: `[{"name":"a","type":"directory","children":[{"name":"b","type":"directory"}]},{"name":"d","type":"file"}]`,
	} {
		if got := strings.Join(strings.Fields(f.call("directory_tree", args{"path": ".", "depth": depth})), ""); got != want {
			t.Errorf("depth %d gives %s", depth, got)
		}
	}
}
