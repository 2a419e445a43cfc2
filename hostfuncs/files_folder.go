package hostfuncs

import (
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	experimental "github.com/tetratelabs/wazero/experimental/sys"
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

// A folderHandle is a folder that a guest has open. It holds only the path, as
// wazero does for the files opened through it, so each use is judged afresh.
type folderHandle struct {
	experimental.DirFile
	files   *Files
	guest   string
	counted bool // against the instance's descriptors

	listing *listing // nil before the first read
}

func (h *folderHandle) Stat() (sys.Stat_t, experimental.Errno) {
	stat, errno := h.files.stat(h.guest, toRead)
	if errno != 0 {
		return bareStat(h.guest), 0 // moved or removed since, but still a folder to the guest
	}
	return stat, 0
}

func (h *folderHandle) Dev() (uint64, experimental.Errno) {
	stat, errno := h.Stat()
	return stat.Dev, errno
}

func (h *folderHandle) Ino() (sys.Inode, experimental.Errno) {
	stat, errno := h.Stat()
	return stat.Ino, errno
}

func (h *folderHandle) Seek(offset seekOffset, whence int) (int64, experimental.Errno) {
	if offset != 0 || whence != io.SeekStart {
		return 0, experimental.EINVAL
	}
	h.rewind()
	return 0, 0
}

func (h *folderHandle) rewind() {
	if h.listing != nil {
		h.listing.close()
		h.listing = nil
	}
}

func (h *folderHandle) Readdir(n int) (dirents []experimental.Dirent, errno experimental.Errno) {
	var err error
	if h.listing == nil {
		err = h.files.atExisting(h.guest, toRead, func(p *place) (err error) {
			h.listing, err = h.files.list(p, true)
			return err
		})
	}
	if err != nil {
		return nil, errnoOf(err)
	}
	entries, err := h.listing.read(n)
	for _, entry := range entries {
		dirents = append(dirents, experimental.Dirent{Name: entry.Name, Type: entry.Type, Ino: entry.ino})
	}
	return dirents, errnoOf(err)
}

func (h *folderHandle) Sync() experimental.Errno {
	return errnoOf(h.files.atExisting(h.guest, toRead, func(p *place) error {
		if p.bare() || onWindows || !p.info.IsDir() {
			return nil
		}
		folder, _, err := p.open(os.O_RDONLY)
		if err != nil {
			return err
		}
		defer folder.Close()
		return folder.Sync()
	}))
}

func (h *folderHandle) Datasync() experimental.Errno { return h.Sync() }

func (h *folderHandle) Utimens(accessed, modified int64) experimental.Errno {
	return wasiFS{h.files}.Utimens(h.guest, accessed, modified)
}

func (h *folderHandle) Close() experimental.Errno {
	h.rewind()
	if h.counted {
		h.counted = false
		h.files.descriptors.Release()
	}
	return 0
}

// bareStat describes a folder that exists only for the guest. Its inode is
// distinct, since programs such as find use inodes to detect cycles.
func bareStat(guest string) sys.Stat_t {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, guest)
	return sys.Stat_t{Mode: fs.ModeDir | 0o555, Nlink: 1, Ino: hash.Sum64()}
}

// A listing reads what the guest may see in a folder, a little at a time and in no order.
type listing struct {
	files   *Files
	at      place    // only its paths and mount
	folder  *os.File // nil once it has been read to its end
	inodes  bool     // which cost a system call for each entry
	mounted []Entry  // the names that lead to a mount, and have not come up yet
	size    int      // its part of Files.listed
}

func (f *Files) list(p *place, inodes bool) (l *listing, err error) {
	l = &listing{files: f, at: place{guest: p.guest, host: p.host, mount: p.mount}, inodes: inodes, mounted: mountsBelow(f.grants, p.guest)}
	switch {
	case p.bare() && within(p.guest, ownPath):
		l.mounted = mountsBelow(f.own, p.guest)
	case p.bare():
	case !p.info.IsDir():
		return nil, experimental.ENOTDIR
	default:
		l.mounted = slices.DeleteFunc(l.mounted, func(m Entry) bool { return !f.reveals(child(p.guest, m.Name)) })
		if l.folder, _, err = p.open(os.O_RDONLY); err == nil && !inodes {
			l.folder, err = forListing(l.folder)
		}
		if err != nil {
			return nil, err
		}
		f.keep(l.folder)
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
		if f.call.Load() == nil && !l.at.mount.assets() {
			return nil, experimental.EACCES
		}
		f.touch(&l.at)
		f.noteRead(l.at.mount)
	}
	for l.folder != nil && len(entries) < n {
		if f.listed > maxListed {
			return nil, f.deny(experimental.EIO, &Denial{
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
	entry := Entry{Name: found.Name(), Type: found.Type()}
	if _, r := l.files.rule(l.at.mount, child(l.at.host, entry.Name)); !r.visible() {
		return entries
	}
	if l.inodes {
		if info, err := found.Info(); err == nil {
			entry.ino = sys.NewStat_t(info).Ino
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

// reveals reports whether a name that leads to a mount may be listed.
func (f *Files) reveals(guest string) bool {
	_, host := f.hostPathOf(guest)
	return f.policy.judge(host).visible()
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
