// Package index reads and writes git's index, in versions 2 to 4. go-git's own
// reader drops the assume-unchanged bit, which a write would then lose, and takes
// longer for a large index than a whole status may.
package index

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// MaxEntries is what fits a plugin's default memory, beside a commit of that size.
const MaxEntries = 200_000

// An Index is the staged files.
type Index struct {
	Version uint32
	// Entries are in the order of [Compare].
	Entries []Entry
	// resolveUndo is the one extension that is not a cache, as it was read.
	resolveUndo []byte
}

// An Entry is a staged file, or one side of a conflict.
type Entry struct {
	Name string
	ID   plumbing.Hash
	Mode filemode.FileMode
	Stat Stat
	// Stage is 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs.
	Stage                                      uint8
	AssumeUnchanged, SkipWorktree, IntentToAdd bool
}

// Stat is how the file looked on disk when it last matched its entry.
type Stat struct {
	Changed, ChangedNanos, Modified, ModifiedNanos, Device, Inode, User, Group, Size uint32
}

// Compare orders entries by path, then by stage.
func Compare(a, b Entry) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Stage, b.Stage))
}

// From returns entries from the first whose path is not before name.
func From(entries []Entry, name string) []Entry {
	return entries[sort.Search(len(entries), func(i int) bool { return entries[i].Name >= name }):]
}

// Find returns the first entry of a path, or nil.
func Find(entries []Entry, name string) *Entry {
	if rest := From(entries, name); len(rest) > 0 && rest[0].Name == name {
		return &rest[0]
	}
	return nil
}

// Under returns the entries in a folder, which is given without a final slash.
func Under(entries []Entry, folder string) []Entry {
	rest := From(entries, folder+"/")
	return rest[:len(rest)-len(From(rest, folder+"0"))] // "0" follows "/"
}

const (
	headerSize, fixedSize               = 12, 62
	assumeUnchanged, extended, nameMask = 0x8000, 0x4000, 0xfff
	skipWorktree, intentToAdd           = 0x4000, 0x2000
)

var (
	errDamaged = errors.New("the index is damaged; to build it again from the last commit, remove it and run: git reset")
	be         = binary.BigEndian
)

// Decode reads an index file. In a sparse one, an entry may be a whole folder.
func Decode(data []byte) (*Index, error) {
	if len(data) < headerSize+sha1.Size || string(data[:4]) != "DIRC" {
		return nil, errDamaged
	}
	body, sum := data[:len(data)-sha1.Size], [sha1.Size]byte(data[len(data)-sha1.Size:])
	if sum != [sha1.Size]byte{} && sum != sha1.Sum(body) { // index.skipHash leaves zeros
		return nil, errDamaged
	}
	x, count := &Index{Version: be.Uint32(data[4:])}, int(be.Uint32(data[8:]))
	switch {
	case x.Version < 2 || x.Version > 4:
		return nil, fmt.Errorf("the index has version %d, and only 2 to 4 are supported", x.Version)
	case count > len(body)/fixedSize:
		return nil, errDamaged
	case count > MaxEntries:
		return nil, fmt.Errorf("the index has %d files, and the limit is %d", count, MaxEntries)
	}
	x.Entries, body = make([]Entry, count), body[headerSize:]
	previous := ""
	for i := range x.Entries {
		if body = x.Entries[i].decode(body, x.Version, previous); body == nil {
			return nil, errDamaged
		}
		previous = x.Entries[i].Name
	}
	if err := x.decodeExtensions(body); err != nil {
		return nil, err
	}
	for i, e := range x.Entries {
		if !validPath(strings.TrimSuffix(e.Name, "/")) || strings.HasSuffix(e.Name, "/") != (e.Mode == filemode.Dir) || i > 0 && Compare(x.Entries[i-1], e) >= 0 {
			return nil, errDamaged
		}
	}
	return x, nil
}

func validPath(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return true
}

// decode returns what follows the entry, or nil if it is malformed.
func (e *Entry) decode(data []byte, version uint32, previous string) []byte {
	if len(data) < fixedSize+2 {
		return nil
	}
	word := func(i int) uint32 { return be.Uint32(data[4*i:]) }
	e.Stat, e.Mode = Stat{word(0), word(1), word(2), word(3), word(4), word(5), word(7), word(8), word(9)}, filemode.FileMode(word(6))
	flags, at := be.Uint16(data[fixedSize-2:]), fixedSize
	e.ID, e.Stage, e.AssumeUnchanged = plumbing.Hash(data[40:60]), uint8(flags>>12&3), flags&assumeUnchanged != 0
	if flags&extended != 0 {
		more := be.Uint16(data[at:])
		e.SkipWorktree, e.IntentToAdd, at = more&skipWorktree != 0, more&intentToAdd != 0, at+2
	}
	if version == 4 { // the path starts as the previous one did, less a number of bytes
		cut := -1
		for more := true; more; at++ {
			if at >= len(data) || cut > len(previous) {
				return nil
			}
			cut, more = (cut+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
		}
		if cut > len(previous) {
			return nil
		}
		e.Name = previous[:len(previous)-cut]
	}
	length := bytes.IndexByte(data[at:], 0)
	end := at + length + 1
	if version < 4 {
		end = (at + length + 8) &^ 7
	}
	if length < 0 || end > len(data) || len(e.Name)+length >= nameMask {
		return nil
	}
	e.Name += string(data[at : at+length])
	return data[end:]
}

func (x *Index) decodeExtensions(data []byte) error {
	for len(data) > 0 {
		if len(data) < 8 || int(be.Uint32(data[4:])) > len(data)-8 {
			return errDamaged
		}
		end := 8 + int(be.Uint32(data[4:]))
		switch name := string(data[:4]); {
		case name == "REUC":
			x.resolveUndo = slices.Clone(data[:end])
		case name == "link":
			return errors.New("a split index is not supported; to join it, unset core.splitIndex and run: git update-index --no-split-index")
		case name != "sdir" && (name[0] < 'A' || name[0] > 'Z'): // one in capitals may be left out
			return fmt.Errorf("the index needs the extension %q, which is not supported", name)
		}
		data = data[end:]
	}
	return nil
}

// With returns an index like x that has other entries.
func (x *Index) With(entries []Entry) *Index { return &Index{x.Version, entries, x.resolveUndo} }

// Encode writes an index file. git builds the caches that it lacks again.
func (x *Index) Encode() []byte {
	version := x.Version
	if version != 4 {
		if version = 2; slices.ContainsFunc(x.Entries, func(e Entry) bool { return e.SkipWorktree || e.IntentToAdd }) {
			version = 3
		}
	}
	size := headerSize + len(x.resolveUndo) + sha1.Size
	for i := range x.Entries {
		size += fixedSize + len(x.Entries[i].Name) + 10
	}
	data := append(make([]byte, 0, size), "DIRC"...)
	data = be.AppendUint32(be.AppendUint32(data, version), uint32(len(x.Entries)))
	previous := ""
	for i := range x.Entries {
		data, previous = x.Entries[i].encode(data, version, previous), x.Entries[i].Name
	}
	data = append(data, x.resolveUndo...)
	sum := sha1.Sum(data)
	return append(data, sum[:]...)
}

func (e *Entry) encode(data []byte, version uint32, previous string) []byte {
	bit := func(set bool, value uint16) uint16 {
		if set {
			return value
		}
		return 0
	}
	start, s := len(data), e.Stat
	for _, word := range [...]uint32{s.Changed, s.ChangedNanos, s.Modified, s.ModifiedNanos, s.Device, s.Inode, uint32(e.Mode), s.User, s.Group, s.Size} {
		data = be.AppendUint32(data, word)
	}
	more := bit(e.SkipWorktree, skipWorktree) | bit(e.IntentToAdd, intentToAdd)
	flags := bit(e.AssumeUnchanged, assumeUnchanged) | bit(more != 0, extended) | uint16(e.Stage)<<12 | uint16(min(len(e.Name), nameMask))
	if data = be.AppendUint16(append(data, e.ID[:]...), flags); more != 0 {
		data = be.AppendUint16(data, more)
	}
	if version < 4 {
		data = append(data, e.Name...)
		return append(data, make([]byte, 8-(len(data)-start)%8)...)
	}
	same := 0
	for same < min(len(previous), len(e.Name)) && previous[same] == e.Name[same] {
		same++
	}
	cut, at := len(previous)-same, len(data)
	for data = append(data, byte(cut&0x7f)); cut > 0x7f; {
		cut = cut>>7 - 1
		data = slices.Insert(data, at, byte(cut)|0x80)
	}
	return append(append(data, e.Name[same:]...), 0)
}
