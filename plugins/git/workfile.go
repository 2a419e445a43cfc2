package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/text/unicode/norm"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxHeld is the size above which a file is read in pieces, and a diff treats it as binary.
const maxHeld = 16 << 20

// composed spells a name as git stores it. macOS may list "é" as two characters.
func (c *config) composed(name string) string {
	if c.precompose {
		return norm.NFC.String(name)
	}
	return name
}

// folded is the same for all the spellings that the file system takes for one name.
func (c *config) folded(name string) string {
	if name = c.composed(name); c.ignoreCase {
		return strings.ToLower(name)
	}
	return name
}

// A listing is a folder's entries, sorted by name.
type listing struct {
	entries []mcprun.Details
	folded  map[string]int // made when a name is first missed
}

// find returns the place of a name in l, or -1.
func (l *listing) find(name string, c *config) int {
	at, found := slices.BinarySearchFunc(l.entries, name, func(d mcprun.Details, name string) int { return strings.Compare(d.Name, name) })
	if found {
		return at
	} else if !c.ignoreCase && !c.precompose {
		return -1
	}
	if l.folded == nil {
		l.folded = make(map[string]int, len(l.entries))
		for i := range l.entries {
			l.folded[c.folded(l.entries[i].Name)] = i + 1
		}
	}
	return l.folded[c.folded(name)] - 1
}

// lstat describes a path of the work tree, or returns nil if it is missing, hidden or behind a link.
func (r *repo) lstat(name string) *mcprun.Details {
	folder := folderOf(name)
	l := r.listings[folder]
	if l == nil {
		if l = new(listing); folder == "" {
			l.entries, _ = mcprun.ReadDetails(r.root)
		} else if above := r.lstat(folder[:len(folder)-1]); above != nil && above.Type.IsDir() {
			l.entries, _ = mcprun.ReadDetails(r.onDisk(folder))
		}
		r.listings[folder] = l
	}
	if at := l.find(name[len(folder):], r.config); at >= 0 {
		return &l.entries[at]
	}
	return nil
}

func statOf(d *mcprun.Details) index.Stat {
	return index.Stat{
		Changed: uint32(d.Changed / 1e9), ChangedNanos: uint32(d.Changed % 1e9), Modified: uint32(d.Modified / 1e9), ModifiedNanos: uint32(d.Modified % 1e9),
		Device: uint32(d.Device), Inode: uint32(d.Inode), User: d.User, Group: d.Group, Size: uint32(d.Size),
	}
}

// modeOf returns the mode with which a file would be staged over one of the mode old.
func (r *repo) modeOf(d *mcprun.Details, old filemode.FileMode) filemode.FileMode {
	switch {
	case d.Type == fs.ModeSymlink || old == filemode.Symlink && !r.config.symlinks:
		return filemode.Symlink
	case r.config.fileMode && d.Perm&0o100 != 0 || !r.config.fileMode && old == filemode.Executable:
		return filemode.Executable
	}
	return filemode.Regular
}

// looksSame reports whether a file's size and times show that it is as it was staged.
func (r *repo) looksSame(e *index.Entry, d *mcprun.Details) bool {
	was := &e.Stat
	return was.Size == uint32(d.Size) && (was.Size != 0 || e.ID == emptyBlob) && (was.Inode == uint32(d.Inode) || was.Inode == 0 || d.Inode == 0) &&
		sameTime(was.Modified, was.ModifiedNanos, d.Modified) && d.Modified < r.index.written &&
		(was.ModifiedNanos != 0 || d.Modified/1e9 < r.index.written/1e9) &&
		(!r.config.trustCtime || d.Changed == 0 || sameTime(was.Changed, was.ChangedNanos, d.Changed))
}

// sameTime allows for the builds of git that store no nanoseconds.
func sameTime(seconds, nanos uint32, now int64) bool {
	return int64(seconds)*1e9+int64(nanos) == now || nanos == 0 && int64(seconds) == now/1e9
}

var emptyBlob = objects.Hash(plumbing.BlobObject, nil)

// verified holds the files that were read and found to be as they are staged. A tool
// that only reads cannot note that in the index, and would read them again each time.
var verified = map[verification]struct{}{}

type verification struct {
	blob id
	stat index.Stat
	how  conversion
}

// matches reports whether a file or link is as it is staged. One that cannot be read is not.
func (r *repo) matches(e *index.Entry, d *mcprun.Details) bool {
	switch {
	case e.IntentToAdd || d.Type&^fs.ModeSymlink != 0 || r.modeOf(d, e.Mode) != e.Mode:
		return false
	case r.looksSame(e, d):
		return true
	case e.Stat.Size != 0 && e.Stat.Size != uint32(d.Size):
		return false
	}
	key := verification{e.ID, statOf(d), r.conversionOf(e.Name)}
	if _, known := verified[key]; known {
		return true
	} else if blob, err := r.hashFile(e.Name, d, e.ID); err != nil || blob != e.ID {
		return false
	}
	// Within a tick of the coarsest clock, a file can change again and keep its times.
	if d.Inode != 0 && time.Since(time.Unix(0, max(d.Modified, d.Changed))) > 2*time.Second {
		if len(verified) > index.MaxEntries/4 {
			clear(verified)
		}
		verified[key] = struct{}{}
	}
	return true
}

// readWorkFile returns a small file or a link as git would store it, but for a foreign conversion.
func (r *repo) readWorkFile(name string, d *mcprun.Details, staged id) (stored, raw []byte, err error) {
	if d.Type == fs.ModeSymlink {
		target, err := os.Readlink(r.onDisk(name))
		return []byte(target), nil, err
	}
	raw = make([]byte, d.Size)
	size, err := mcprun.ReadFile(r.onDisk(name), raw)
	if err == nil && size > len(raw) {
		raw, err = readFile(r.onDisk(name), objects.MaxSize)
		size = len(raw)
	}
	if err != nil {
		return nil, nil, explain(err)
	}
	return r.toStored(r.conversionOf(name), raw[:size], staged), raw[:size], nil
}

// hashFile returns the blob that a file would be staged as.
func (r *repo) hashFile(name string, d *mcprun.Details, staged id) (id, error) {
	c := r.conversionOf(name)
	if c.foreign == "filter=lfs" && d.Type.IsRegular() && d.Size > 0 {
		return r.hashForLFS(name, d, staged)
	} else if d.Size <= maxHeld {
		data, _, err := r.readWorkFile(name, d, staged)
		return objects.Hash(plumbing.BlobObject, data), err
	}
	file, err := os.Open(r.onDisk(name))
	if err != nil {
		return id{}, err
	}
	defer file.Close()
	var s census
	from := io.Reader(file)
	if c.text {
		from = io.TeeReader(file, &s)
	}
	blob, err := objects.HashBlob(from, d.Size)
	if err == nil && r.strips(c, s, staged) {
		err = fmt.Errorf("%s needs its line endings converted, and is larger than the limit of %d MiB for that", name, maxHeld>>20)
	}
	return blob, err
}

// hashForLFS returns the blob of the pointer by which Git LFS stands in for a file.
func (r *repo) hashForLFS(name string, d *mcprun.Details, staged id) (id, error) {
	const maxPointer = 1024
	if d.Size < maxPointer { // the file may be the pointer itself
		if data, _, err := r.readWorkFile(name, d, staged); err != nil || bytes.HasPrefix(data, []byte("version https://")) || objects.Hash(plumbing.BlobObject, data) == staged {
			return objects.Hash(plumbing.BlobObject, data), err
		}
	}
	file, err := os.Open(r.onDisk(name))
	if err != nil {
		return id{}, err
	}
	defer file.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	return objects.Hash(plumbing.BlobObject, fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sum.Sum(nil), size)), err
}

// storeFile adds a file to the repository's objects.
func (r *repo) storeFile(name string, d *mcprun.Details, staged id) (id, error) {
	c := r.conversionOf(name)
	if c.foreign != "" && d.Type.IsRegular() {
		return id{}, c.refuse(name, "stage")
	}
	if d.Size <= maxHeld {
		data, raw, err := r.readWorkFile(name, d, staged)
		if err != nil {
			return id{}, err
		} else if d.Type.IsRegular() && r.config.flag("core.safecrlf", false) && !bytes.Equal(c.toDisk(data), raw) {
			return id{}, fmt.Errorf("%s would have other line endings after a checkout, which core.safecrlf forbids, so nothing was staged", name)
		}
		return r.objects.Write(plumbing.BlobObject, data)
	}
	blob, err := r.hashFile(name, d, staged)
	if err != nil {
		return id{}, err
	}
	file, err := os.Open(r.onDisk(name))
	if err != nil {
		return id{}, err
	}
	defer file.Close()
	return blob, r.objects.WriteBlob(blob, file, d.Size)
}
