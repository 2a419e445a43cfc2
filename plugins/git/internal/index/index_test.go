package index

import (
	"crypto/sha1"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

func FuzzDecode(f *testing.F) {
	entries := []Entry{
		{Name: "a/" + strings.Repeat("b", 300), Mode: filemode.Regular, AssumeUnchanged: true}, {Name: "a0", Stage: 2, Stat: Stat{Size: 7}}, {Name: "c", IntentToAdd: true},
	}
	for _, version := range []uint32{2, 4} {
		data := (&Index{Version: version, Entries: entries}).Encode()
		if x, err := Decode(data); err != nil || !slices.Equal(x.Entries, entries) {
			f.Fatalf("version %d does not read back: %v", version, err)
		}
		f.Add(data[:len(data)-sha1.Size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		x, err := Decode(append(data, make([]byte, sha1.Size)...))
		if err != nil {
			return
		}
		if again, err := Decode(x.Encode()); err != nil || !slices.Equal(again.Entries, x.Entries) {
			t.Errorf("it does not read back: %v", err)
		}
	})
}
