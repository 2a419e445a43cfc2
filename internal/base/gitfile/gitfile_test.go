package gitfile

import (
	"bytes"
	"testing"
)

func FuzzCheckIndex(f *testing.F) {
	entry := append(make([]byte, 61), 1)
	f.Add(bytes.Join([][]byte{[]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01"), entry, []byte("a\x00"), make([]byte, 20)}, nil))
	f.Add(bytes.Join([][]byte{[]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02"), entry, []byte("\x00a\x00"), entry, []byte("\x01b\x00"), make([]byte, 20)}, nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		before := bytes.Clone(data)
		_ = Staged(data)
		if _ = CheckIndex(data, nil); !bytes.Equal(data, before) {
			t.Fatal("checking changed the index")
		}
	})
}
