package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func edits(pairs ...string) (list []edit) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, edit{OldText: pairs[i], NewText: pairs[i+1]})
	}
	return list
}

func TestEditKeepsEveryOtherByte(t *testing.T) {
	for _, c := range []struct{ name, before, old, new, after string }{
		{"literal", "X", "X", "$$5 $& $1", "$$5 $& $1"},
		{"CRLF", "a\r\nb\r\n", "b", "c", "a\r\nc\r\n"},
		{"CRLF asked with LF", "a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"},
		{"CRLF, after the last line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"LF asked with CRLF", "a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"},
		{"mixed endings", "a\r\nb\nc\r\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\n"},
		{"endings changed on purpose", "a\r\nb", "a\r\n", "a\n", "a\nb"},
		{"byte order mark", "\xef\xbb\xbfa b", "a", "é", "\xef\xbb\xbfé b"},
		{"UTF-16", "\xff\xfea\x00b\x00", "b", "😀", "\xff\xfea\x00\x3d\xd8\x00\xde"},
		{"shared half of a character", "é\r\n", "é", "è", "è\r\n"},
		{"other indentation", "\tif a {\n\t\tb()\n\t}\n", "if a {\n  b()\n}", "if a {\n  c()\n  d()\n}", "\tif a {\n\t\tc()\n\t\td()\n\t}\n"},
		{"trailing space", "a  \nb\nc\n", "a\nb\n", "a\nB\n", "a  \nB\nc\n"},
		{"empty file", "", "", "a", "a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFolder(t, "f", c.before)
			f.call("edit_file", args{"path": "f", "edits": edits(c.old, c.new)})
			f.holds("f", c.after)
		})
	}
}

func TestAFailedEditChangesNothing(t *testing.T) {
	const before = "a\nx x\nooo\n b\n  b\n"
	f := newFolder(t, "f", before)
	for old, want := range map[string]string{"x": "2 matches", "oo": "2 matches", "\tb": "2 matches", "z": "not found", "": "empty"} {
		f.refuses("edit_file", args{"path": "f", "edits": edits("a", "A", old, "y")}, want)
	}
	f.holds("f", before)
}

func TestTooManyEditsForTheFileAreRefusedAtOnce(t *testing.T) {
	f := newFolder(t, "large", strings.Repeat("\n", 8<<20-1)+"a", "small", "a")
	f.refuses("edit_file", args{"path": "large", "edits": slices.Repeat(edits("a", "a"), 65)}, "at most 64 edits")
	f.refuses("edit_file", args{"path": "small", "edits": slices.Repeat(edits("a", "a"), maxEdits+1)}, "at most 2000 edits")
	f.call("edit_file", args{"path": "small", "edits": slices.Repeat(edits("a", "a"), maxEdits)})
}

func TestAFoldersPathDoesNotBecomeAFile(t *testing.T) {
	f := newFolder(t)
	f.refuses("write_file", args{"path": "new/", "content": "x"}, "create_directory")
	f.call("write_file", args{"path": "new", "content": "x"})
	f.holds("new", "x")
}

func TestDryRunShowsTheDiffAndWritesNothing(t *testing.T) {
	f := newFolder(t, "f", "```\nb\n")
	f.answers("edit_file", args{"path": "f", "edits": edits("b", "c"), "dryRun": true},
		"````diff\nIndex: f\n"+strings.Repeat("=", 67)+"\n--- f\toriginal\n+++ f\tmodified\n@@ -1,2 +1,2 @@\n ```\n-b\n+c\n````\n\n")
	f.holds("f", "```\nb\n")
}

func checkEdit(t *testing.T, text, old, replacement string) {
	s, err := edit{OldText: old, NewText: replacement}.locate(text)
	if err != nil {
		return
	}
	got := s.apply(text)
	if !strings.Contains(text+old+replacement, "\r") && strings.Contains(text, old) && got != strings.Replace(text, old, replacement, 1) {
		t.Errorf("%q with %q as %q gave %q", text, old, replacement, got)
	}
	if old == replacement && got != text {
		t.Errorf("%q with %q as itself gave %q", text, old, got)
	}
}

func randomText(r *rand.Rand, most int, pieces ...string) string {
	var b strings.Builder
	for range r.IntN(most + 1) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestRandomEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", " ", "\t", "\n", "\r\n"}
	for range 50_000 {
		text, old := randomText(r, 10, pieces...), randomText(r, 4, pieces...)
		checkEdit(t, text, old, randomText(r, 4, pieces...))
		if old != "" {
			checkEdit(t, text, old, old)
		}
	}
}

// patch applies a diff of whole lines, checking its line numbers and context.
func patch(t *testing.T, before, diff string) string {
	old := slices.Collect(strings.Lines(before))
	var patched []string
	used := 0
	for line := range strings.Lines(diff[strings.Index(diff, "modified\n")+len("modified\n"):]) {
		switch line[0] {
		case '@':
			var from, to int
			_, _ = fmt.Sscanf(line, "@@ -%d", &from)
			_, _ = fmt.Sscanf(line[strings.Index(line, "+"):], "+%d", &to)
			if patched, used = append(patched, old[used:from-1]...), from-1; to != len(patched)+1 {
				t.Fatalf("a hunk is misnumbered in\n%s", diff)
			}
		case ' ', '-':
			if used++; old[used-1] != line[1:] {
				t.Fatalf("line %d is misquoted in\n%s", used, diff)
			}
		}
		if line[0] == ' ' || line[0] == '+' {
			patched = append(patched, line[1:])
		}
	}
	return strings.Join(append(patched, old[used:]...), "")
}

func TestTheDiffOfManyEditsTurnsTheOldTextIntoTheNew(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 9))
	pieces := []string{"a", "b\n", "c\n", "\n", "d\n"}
	for range 5000 {
		before := randomText(r, 100, pieces...) + "end\n"
		after, changed := before, changes{}
		for range r.IntN(6) {
			start := r.IntN(len(after))
			s := splice{start, min(start+r.IntN(9), len(after)-1), randomText(r, 4, pieces...)}
			after, changed = s.apply(after), changed.with(s)
		}
		if diff, err := changed.diff("f", before, after); err != nil || patch(t, before, diff) != after {
			t.Fatalf("from %q to %q: %v\n%s", before, after, err, diff)
		}
	}
}

func FuzzEncodingRoundTrips(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\x3d\xd8\x00\xde"))
	f.Add([]byte("\xef\xbb\xbfa"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, e, err := decodeFile(data, ""); err == nil && string(e.encode(text)) != string(data) {
			t.Errorf("%q came back as %q", data, e.encode(text))
		}
	})
}
