package hostfuncs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"

	"github.com/dustin/go-humanize"
	errno "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
)

const (
	// maxListed bounds the memory of one instance's listings, some 1,500,000
	// names. wazero keeps as much of a listing as the guest's buffer could hold,
	// and does not say how much that is, so all counts until the folder is closed.
	maxListed = 64 << 20
	// entrySize is the memory of an entry, without its name.
	entrySize = 32
	// listBatch is how many entries are read from the disk at a time.
	listBatch = 256
)

// An Entry is one name in a folder. Links are not followed.
type Entry struct {
	Name string
	Type fs.FileMode
	ino  sys.Inode
}

// A listing reads what the guest may see in a folder, a little at a time and in no order.
type listing struct {
	files   *Files
	at      place    // only its paths and mount
	folder  *os.File // nil once it has been read to its end
	inodes  bool     // which cost a system call for each entry
	mounted []Entry  // the names that lead to a mount, and have not come up yet
	size    int      // its part of Files.listed
	// found, if set along with inodes, is told of each visible entry on the disk.
	found func(Entry, fs.FileInfo)
}

func (f *Files) list(p *place, inodes bool) (l *listing, err error) {
	l = &listing{files: f, at: p.paths(), inodes: inodes, mounted: mountsBelow(f.grants, p.guest)}
	switch {
	case p.bare() && within(p.guest, ownPath):
		l.mounted = mountsBelow(f.own, p.guest)
	case p.bare():
	case !p.info.IsDir():
		return nil, errno.ENOTDIR
	default:
		l.mounted = slices.DeleteFunc(l.mounted, func(m Entry) bool {
			_, host := f.hostPathOf(child(p.guest, m.Name))
			return !f.policy.judge(host).visible()
		})
		if l.folder, err = p.open(os.O_RDONLY); err == nil && !inodes {
			l.folder, err = forListing(l.folder)
		}
		if err != nil {
			return nil, err
		}
		f.keep(l.folder, nil)
	}
	return l, nil
}

// read returns the next n entries, or all if n is not positive. Fewer means that there are no more.
func (l *listing) read(n int) (entries []Entry, err error) {
	f := l.files
	if n <= 0 {
		n = math.MaxInt
	}
	if l.folder != nil {
		if err := f.noteRead(&l.at); err != nil {
			return nil, err
		}
	}
	for l.folder != nil && len(entries) < n {
		if f.listed > maxListed {
			return nil, f.deny(errno.EIO, &Denial{
				Action: "list", Resource: l.at.guest,
				Reason: "the names in the folders that it has open pass the limit of " + humanize.IBytes(maxListed),
			})
		}
		batch, err := l.folder.ReadDir(min(n-len(entries), listBatch))
		if errors.Is(err, io.EOF) {
			_ = f.discard(l.folder)
			l.folder = nil
		} else if err != nil {
			return nil, err
		}
		for _, found := range batch {
			entries = l.appendVisible(entries, found)
		}
	}
	rest := min(n-len(entries), len(l.mounted))
	entries, l.mounted = append(entries, l.mounted[:rest]...), l.mounted[rest:]
	return entries, nil
}

func (l *listing) appendVisible(entries []Entry, found fs.DirEntry) []Entry {
	entry := Entry{Name: found.Name(), Type: entryType(found)}
	if _, r := l.files.rule(l.at.mount, child(l.at.host, entry.Name)); !r.visible() {
		return entries
	}
	if l.inodes {
		if info, err := found.Info(); err == nil {
			if entry.ino = sys.NewStat_t(info).Ino; l.found != nil {
				l.found(entry, info)
			}
		}
	}
	l.mounted = slices.DeleteFunc(l.mounted, func(m Entry) bool { return m.Name == entry.Name })
	l.size += entrySize + len(entry.Name)
	l.files.listed += entrySize + len(entry.Name)
	return append(entries, entry)
}

func (l *listing) close() {
	if l.files.listed -= l.size; l.folder != nil {
		_ = l.files.discard(l.folder)
	}
}

func entryType(entry fs.DirEntry) fs.FileMode {
	if entry.Type()&fs.ModeIrregular != 0 {
		if info, err := entry.Info(); err == nil {
			return typeOf(info)
		}
	}
	return entry.Type()
}

// eachEntry calls do for everything in dir, hidden or not.
func eachEntry(dir *os.Root, do func(fs.DirEntry) error) error {
	folder, err := dir.Open(".")
	if err == nil {
		folder, err = forListing(folder)
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	for {
		batch, err := folder.ReadDir(listBatch)
		for i := 0; err == nil && i < len(batch); i++ {
			err = do(batch[i])
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// errTooDeep is the error for a tree that holds a path which the gate cannot judge.
var errTooDeep = fmt.Errorf("it holds a path of more than %d bytes", 2*maxPathLength)

// walkTree calls visit for p and all below it, hidden or not, and follows no
// link. visit may return fs.SkipDir. It has few descriptors open, however deep the tree.
func (p *place) walkTree(visit func(host string, kind fs.FileMode) error) error {
	var pending []string
	step := func(host string, kind fs.FileMode) error {
		err := visit(host, kind)
		if err == nil && kind.IsDir() {
			pending = append(pending, host)
		} else if errors.Is(err, fs.SkipDir) {
			return nil
		}
		return err
	}
	err := step(p.host, typeOf(p.info))
	if err != nil || len(pending) == 0 {
		return err
	}
	top, err := p.openFolder()
	if err != nil {
		return err
	}
	defer top.Close()
	last, lastPath := top, p.host
	for err == nil && len(pending) > 0 {
		host := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; len(host) > 2*maxPathLength {
			err = errTooDeep
			break
		}
		from, fromPath := top, p.host
		if within(host, lastPath) {
			from, fromPath = last, lastPath
		}
		var dir *os.Root
		if dir, err = from.OpenRoot(path.Join(".", below(host, fromPath)) + "/."); err != nil {
			break
		}
		if last != top {
			_ = last.Close()
		}
		last, lastPath = dir, host
		err = eachEntry(dir, func(entry fs.DirEntry) error { return step(child(host, entry.Name()), entryType(entry)) })
	}
	_ = last.Close()
	return err
}
