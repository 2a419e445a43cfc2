package objects

import (
	"bytes"
	"compress/zlib"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

func FuzzParse(f *testing.F) {
	who := Signature{"Ana", "ana@example.com", 1, "+0530"}
	f.Add(string((&Commit{Parents: []ID{{1}}, Author: who, Committer: who, Message: "m\n"}).Encode()))
	f.Add(string(TreeEntry{"a", filemode.Regular, ID{1}}.Append(nil)))
	f.Fuzz(func(t *testing.T, text string) {
		if c, ok := parseCommit(text); ok {
			c.Author.Time()
		}
		entries, _ := parseTree(text)
		var tree []byte
		for _, e := range entries {
			tree = e.Append(tree)
		}
		if again, _ := parseTree(string(tree)); !slices.Equal(again, entries) {
			t.Errorf("%v reads back as %v", entries, again)
		}
	})
}

func deflated(text string) []byte {
	var data bytes.Buffer
	w := zlib.NewWriter(&data)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return data.Bytes()
}

// The seed is a pack of a blob, and of a delta that doubles it.
func FuzzPack(f *testing.F) {
	blob := append([]byte{0x32}, deflated("ab")...)
	pack := slices.Concat([]byte("PACK\x00\x00\x00\x02\x00\x00\x00\x02"), blob, []byte{0x66, byte(len(blob))}, deflated("\x02\x04\x90\x02\x90\x02"))
	index := slices.Concat([]byte("\xfftOc\x00\x00\x00\x02"), bytes.Repeat([]byte{0, 0, 0, 1}, 256), make([]byte, idSize+4), []byte{0, 0, 0, byte(12 + len(blob))})
	dir := f.TempDir()
	read := func(index, pack []byte) (Object, error) {
		_ = os.Mkdir(filepath.Join(dir, "pack"), 0o777)
		_ = os.WriteFile(filepath.Join(dir, "pack", "p.idx"), index, 0o666)
		_ = os.WriteFile(filepath.Join(dir, "pack", "p.pack"), pack, 0o666)
		s := NewStore([]string{dir})
		defer s.Close()
		s.WithPrefix("0000")
		return s.Read(ID{})
	}
	if o, err := read(index, pack); string(o.Data) != "abab" {
		f.Fatalf("the seed reads as %q: %v", o.Data, err)
	}
	f.Add(index, pack)
	f.Fuzz(func(_ *testing.T, index, pack []byte) { _, _ = read(index, pack) })
}
