package gatefs

import (
	"cmp"
	"context"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
)

// A file is one that a program has open.
type file struct {
	gated
	fsys *FS
}

// gated is the part of the gate's file whose names FUSE does not need.
type gated interface {
	Stat() (sys.Stat_t, wasi.Errno)
	Pread([]byte, int64) (int, wasi.Errno)
	Pwrite([]byte, int64) (int, wasi.Errno)
	Truncate(int64) wasi.Errno
	Sync() wasi.Errno
	Close() wasi.Errno
	syscall.Conn
}

var _ interface {
	fs.FileReader
	fs.FileWriter
	fs.FileReleaser
	fs.FileGetlker
	fs.FileSetlker
	fs.FileSetlkwer
} = (*file)(nil)

func (f *FS) open(name string, flags uint32) (*file, wasi.Errno) {
	asked := wasi.O_NOFOLLOW // the kernel has followed any link
	for theirs, ours := range map[uint32]wasi.Oflag{
		syscall.O_WRONLY: wasi.O_WRONLY, syscall.O_RDWR: wasi.O_RDWR, syscall.O_APPEND: wasi.O_APPEND,
		syscall.O_CREAT: wasi.O_CREAT, syscall.O_EXCL: wasi.O_EXCL, syscall.O_TRUNC: wasi.O_TRUNC, syscall.O_DSYNC: wasi.O_SYNC,
	} {
		if flags&theirs != 0 {
			asked |= ours
		}
	}
	opened, errno := f.files.OpenFile(name, asked, 0)
	if errno != 0 {
		return nil, errno
	}
	regular, ok := opened.(gated)
	if !ok {
		return nil, cmp.Or(opened.Close(), wasi.EISDIR)
	}
	return &file{regular, f}, 0
}

func (h *file) Read(_ context.Context, into []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	defer h.fsys.lock()()
	n, errno := h.Pread(into, offset)
	return fuse.ReadResultData(into[:n]), errnoOf(errno)
}

func (h *file) Write(_ context.Context, data []byte, offset int64) (uint32, syscall.Errno) {
	defer h.fsys.lock()()
	n, errno := h.Pwrite(data, offset)
	return uint32(n), errnoOf(errno)
}

func (h *file) Release(context.Context) syscall.Errno {
	defer h.fsys.lock()()
	for c, own := range h.fsys.holders {
		if own.via == h {
			h.fsys.drop(c)
		}
	}
	return errnoOf(h.Close())
}

// A folder is one that a program is listing.
type folder struct {
	fsys   *FS
	opened wasi.File
	next   []wasi.Dirent
	errno  wasi.Errno
}

func (d *folder) HasNext() bool {
	const batch = 256
	if len(d.next) == 0 && d.errno == 0 {
		defer d.fsys.lock()()
		d.next, d.errno = d.opened.Readdir(batch)
		return len(d.next) > 0 || d.errno != 0
	}
	return len(d.next) > 0
}

func (d *folder) Next() (fuse.DirEntry, syscall.Errno) {
	if len(d.next) == 0 {
		return fuse.DirEntry{}, errnoOf(d.errno)
	}
	entry := d.next[0]
	d.next = d.next[1:]
	return fuse.DirEntry{Name: entry.Name, Mode: typeOf(entry.Type), Ino: entry.Ino}, 0
}

func (d *folder) Close() {
	defer d.fsys.lock()()
	_ = d.opened.Close()
}
