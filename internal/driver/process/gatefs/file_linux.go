package gatefs

import (
	"cmp"
	"context"
	"errors"
	"math"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
	"golang.org/x/sys/unix"

	"github.com/mcprun/mcprun/internal/base/clock"
)

// lockInterval is how often a program that waits for a lock tries again. Waiting
// in the kernel would hold up the gate, and outlast the call.
const lockInterval = 10 * time.Millisecond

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
	return errnoOf(h.Close())
}

// Locks are taken on the host's own file, so that they hold against programs outside too.

func (h *file) Getlk(_ context.Context, _ uint64, asked *fuse.FileLock, _ uint32, out *fuse.FileLock) syscall.Errno {
	lock := rangeOf(asked)
	errno := h.control(false, func(fd uintptr) error { return unix.FcntlFlock(fd, unix.F_OFD_GETLK, &lock) })
	if *out = (fuse.FileLock{Typ: uint32(lock.Type), Start: uint64(lock.Start), End: math.MaxInt64}); lock.Len > 0 {
		out.End = uint64(lock.Start + lock.Len - 1)
	}
	return errno
}

func (h *file) Setlk(_ context.Context, _ uint64, asked *fuse.FileLock, flags uint32) syscall.Errno {
	return h.control(asked.Typ == unix.F_UNLCK, func(fd uintptr) error {
		if flags&fuse.FUSE_LK_FLOCK != 0 {
			how := map[uint32]int{unix.F_RDLCK: unix.LOCK_SH, unix.F_WRLCK: unix.LOCK_EX, unix.F_UNLCK: unix.LOCK_UN}[asked.Typ]
			return unix.Flock(int(fd), how|unix.LOCK_NB)
		}
		return unix.FcntlFlock(fd, unix.F_OFD_SETLK, new(rangeOf(asked)))
	})
}

func (h *file) Setlkw(ctx context.Context, owner uint64, asked *fuse.FileLock, flags uint32) syscall.Errno {
	for {
		if errno := h.Setlk(ctx, owner, asked, flags); errno != syscall.EAGAIN {
			return errno
		} else if !clock.Sleep(ctx, lockInterval) {
			return syscall.EINTR
		}
	}
}

func rangeOf(asked *fuse.FileLock) unix.Flock_t {
	lock := unix.Flock_t{Type: int16(asked.Typ), Start: int64(asked.Start)}
	if asked.End < math.MaxInt64 {
		lock.Len = int64(asked.End-asked.Start) + 1
	}
	return lock
}

// control runs an operation on the host's descriptor: during a call, or if always at any time.
func (h *file) control(always bool, do func(fd uintptr) error) (errno syscall.Errno) {
	defer h.fsys.lock()()
	raw, err := h.SyscallConn()
	if h.fsys.call == nil && !always {
		return syscall.ENOLCK
	} else if err != nil || raw.Control(func(fd uintptr) { errors.As(do(fd), &errno) }) != nil {
		return syscall.EBADF
	}
	return errno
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
