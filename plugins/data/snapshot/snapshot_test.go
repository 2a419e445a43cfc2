package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/plugins/data/scratch"
)

// These tests play a writer's steps in a chosen order. Real ones run in e2e/data.

const testPage = 512

// file returns a database whose pages after the first are each filled with one letter.
func file(letters string) []byte {
	data := make([]byte, testPage)
	copy(data, Magic+"\x02\x00\x02\x02")
	for _, letter := range []byte(letters) {
		data = append(data, bytes.Repeat([]byte{letter}, testPage)...)
	}
	return data
}

// wal returns a log. Each frame is a page's digit, its letter, and "!" if it commits a database of three pages.
func wal(salt uint32, frames ...string) []byte {
	words := func(out []byte, all ...uint32) []byte {
		for _, w := range all {
			out = binary.BigEndian.AppendUint32(out, w)
		}
		return out
	}
	l := &log{header: words(nil, logMagic, 3007000, testPage, 0, salt, 0)}
	sum := l.checksum([2]uint32{}, l.header)
	out := words(l.header, sum[0], sum[1])
	for _, frame := range frames {
		start, page := words(nil, uint32(frame[0]-'0'), uint32(3*(len(frame)-2))), bytes.Repeat([]byte{frame[1]}, testPage)
		sum = l.checksum(l.checksum(sum, start), page)
		out = append(words(append(out, start...), salt, 0, sum[0], sum[1]), page...)
	}
	return out
}

type files map[string][]byte

func (f files) write(t testing.TB, path string) {
	for suffix, data := range f {
		if err := os.WriteFile(path+suffix, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func letters(s *Snapshot) (string, error) {
	data, err := io.ReadAll(io.NewSectionReader(s, 0, 4*testPage))
	var got []byte
	for i := testPage; i < len(data); i += testPage {
		got = append(got, data[i])
	}
	return string(got), err
}

func TestAStateIsCommittedOrRefused(t *testing.T) {
	logged := files{"": file("ab"), "-wal": wal(1, "2c!")}
	for name, c := range map[string]struct {
		before, during files
		// inPlace and copied are the letters, or "" for a refusal.
		inPlace, copied string
	}{
		"no log":                {files{"": file("ab")}, nil, "ab", "ab"},
		"a commit":              {logged, nil, "cb", "cb"},
		"no commit yet":         {files{"": file("ab"), "-wal": wal(1, "2c!", "3d")}, nil, "cb", "cb"},
		"a torn frame":          {files{"": file("ab"), "-wal": append(wal(1, "2c!", "3d!")[:1000], make([]byte, 200)...)}, nil, "cb", "cb"},
		"a later commit":        {logged, files{"-wal": wal(1, "2c!", "2e!")}, "cb", "eb"},
		"a later checkpoint":    {logged, files{"": file("cf"), "-wal": wal(1, "2c!", "2e", "3f!")}, "", "ef"},
		"the log starts again":  {logged, files{"": file("cb"), "-wal": wal(2, "3g!")}, "", ""},
		"a log appears":         {files{"": file("ab")}, files{"": file("cb"), "-wal": wal(1, "2c", "3d!")}, "", ""},
		"a journal appears":     {files{"": file("ab")}, files{"": file("cb"), "-journal": {0xd9}}, "", ""},
		"a journal that is off": {files{"": file("ab"), "-journal": {0}}, nil, "ab", "ab"},
	} {
		for copied, want := range map[bool]string{false: c.inPlace, true: c.copied} {
			path := filepath.Join(t.TempDir(), "db")
			c.before.write(t, path)
			s, err := Open(path, false)
			if err != nil {
				t.Fatal(name, err)
			}
			if c.during.write(t, path); copied {
				err = s.CopyTo(new(scratch.Space).New())
			}
			got, readErr := letters(s)
			if err = errors.Join(err, readErr, s.Verify()); errors.Is(err, ErrChanged) || errors.Is(err, ErrJournal) {
				got = ""
			}
			if s.Close(); got != want {
				t.Errorf("%s, copied %v: got %q, want %q (%v)", name, copied, got, want, err)
			}
		}
	}
}

func TestAChangeThatLeavesNoTraceIsNoticed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	files{"": file("ab")}.write(t, path)
	s, err := Open(path, false)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	got, _ := letters(s)
	files{"": file("cb")}.write(t, path)
	if err := s.Verify(); got != "ab" || !errors.Is(err, ErrChanged) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzLog(f *testing.F) {
	f.Add(file("ab"), wal(1, "2c!", "3d"))
	f.Fuzz(func(t *testing.T, database, log []byte) {
		path := filepath.Join(t.TempDir(), "db")
		files{"": database, "-wal": log}.write(t, path)
		if s, err := Open(path, false); err == nil {
			defer s.Close()
			if _, err := letters(s); err != nil || s.Verify() != nil {
				t.Fatal("files that nobody writes were refused", err)
			}
		}
	})
}
