package textfile

import (
	"errors"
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

func TestAWrongTypeIsNamedInTOMLsWords(t *testing.T) {
	err := DecodeTOML([]byte("books = ['a']"), new(shelf))
	if want := "line 1: books: the value is of type string, but should be of type table"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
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
