package textfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

type shelf struct {
	Note  string
	Books []struct {
		Title string
		Pages int
	}
}

func TestALineIsFoundPastStringsAndCommentsThatLookLikeKeys(t *testing.T) {
	const text = "note = '''\ntitle = 1\n[[books]]'''' # pages = 2\n[[books]]\ntitle = \"a \\\" pages = \"\n\n[[books]]\npages = 3\n\"title\" = 'b'\n"
	doc, err := ParseTOML([]byte(text), new(shelf))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"note": "line 1: x", "books 0 title": "line 5: x", "books 0 pages": "line 4: x", "books 1 title": "line 9: x", "absent": "x",
	} {
		if got := doc.At(errors.New("x"), strings.Fields(path)...).Error(); got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
}

func TestSlipOfTheHandOrTheEditorIsNamed(t *testing.T) {
	for line, advice := range map[string]string{
		"note = 'a'\rx = 1":          "bare carriage return",
		"```toml":                    "Markdown fence",
		"note =\u00a0'a'":            "no plain space",
		"note = “a”":                 "straight quotes",
		`note = "C:\Users\ana"`:      "single quotes",
		"note: 'a'":                  "key = value",
		"note = True # why not":      "lower case",
		"note = 30,000":              "without separators",
		"note = 1.0.0":               "in quotes",
		"note = write":               "in quotes",
		"note = 'a' 'b'":             "",
		"note = 5":                   "",
		"note = '“a”\u00a0' 'twice'": "",
	} {
		for _, end := range []string{"\n", "\r\n"} {
			err := DecodeTOML([]byte("# First."+end+line+end), new(shelf))
			if said := fmt.Sprint(err); !strings.HasPrefix(said, "line 2: ") || !strings.Contains(said, advice) || strings.HasSuffix(said, ")") != (advice != "") {
				t.Errorf("%q: got %q, want line 2 and the advice %q", line, said, advice)
			}
		}
	}
}

func FuzzDecodeTOML(f *testing.F) {
	f.Add([]byte("note = 'a'\n[[books]]\ntitel = 1\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, err := ParseTOML(data, new(shelf)); (doc == nil) == (err == nil) {
			t.Fatalf("got %v and %v", doc, err)
		}
	})
}
