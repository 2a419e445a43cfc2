package gatefs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/base/lazy"
)

// Locks are taken on the host's own file, so that they hold against programs outside too.
// A lock on a range belongs to a process, whichever of its descriptors took it, and SQLite
// counts on that. So each process gets a host descriptor of its own for each file that it locks.

const (
	// lockInterval is how often a program that waits for a lock tries again. Waiting
	// in the kernel would hold up the gate, and outlast the call.
	lockInterval = 10 * time.Millisecond
	// maxHolders bounds the descriptors that a jail's locks take from mcprun.
	maxHolders = 256
)

// A claim names one owner's locks on one file.
type claim struct{ owner, device, inode uint64 }

// A holder is the host descriptor that has them.
type holder struct {
	fd       int
	writable bool
	// via is the open file that it was made from, and does not outlive.
	via *file
}

// unlocking drops a process's locks on a file when it closes any descriptor of
// that file. The kernel leaves this to the file system, and only this layer is told the owner.
type unlocking struct{ fuse.RawFileSystem }

func (u unlocking) Flush(cancel <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	u.SetLk(cancel, &fuse.LkIn{InHeader: in.InHeader, Fh: in.Fh, Owner: in.LockOwner, Lk: fuse.FileLock{Typ: unix.F_UNLCK, End: math.MaxInt64}})
	return u.RawFileSystem.Flush(cancel, in)
}

func (h *file) Getlk(_ context.Context, owner uint64, asked *fuse.FileLock, _ uint32, out *fuse.FileLock) syscall.Errno {
	lock := rangeOf(asked)
	errno := h.control(false, func(fd int) error {
		c, err := claimOf(owner, fd)
		if err != nil {
			return err
		} else if own, ok := h.fsys.holders[c]; ok {
			fd = own.fd
		}
		return unix.FcntlFlock(uintptr(fd), unix.F_OFD_GETLK, &lock)
	})
	if *out = (fuse.FileLock{Typ: uint32(lock.Type), Start: uint64(lock.Start), End: math.MaxInt64}); lock.Len > 0 {
		out.End = uint64(lock.Start + lock.Len - 1)
	}
	return errno
}

func (h *file) Setlk(_ context.Context, owner uint64, asked *fuse.FileLock, flags uint32) syscall.Errno {
	return h.control(asked.Typ == unix.F_UNLCK, func(fd int) error {
		if flags&fuse.FUSE_LK_FLOCK != 0 {
			how := map[uint32]int{unix.F_RDLCK: unix.LOCK_SH, unix.F_WRLCK: unix.LOCK_EX, unix.F_UNLCK: unix.LOCK_UN}[asked.Typ]
			return unix.Flock(fd, how|unix.LOCK_NB)
		}
		return h.lockRange(owner, fd, rangeOf(asked))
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

func (h *file) lockRange(owner uint64, fd int, lock unix.Flock_t) error {
	f, unlocks := h.fsys, lock.Type == unix.F_UNLCK
	if unlocks && len(f.holders) == 0 {
		return nil
	}
	c, err := claimOf(owner, fd)
	own, held := f.holders[c]
	switch {
	case err != nil || unlocks && !held:
		return err
	case unlocks && lock.Start == 0 && lock.Len == 0:
		f.drop(c)
		return nil
	case !held && len(f.holders) == maxHolders:
		return syscall.ENOLCK
	case !held || lock.Type == unix.F_WRLCK && !own.writable:
		next, err := h.newHolder(fd)
		if err != nil {
			return err
		}
		if held {
			if copyReadLocks(own.fd, next.fd) != nil {
				_ = unix.Close(next.fd)
				return syscall.ENOLCK
			}
			f.drop(c)
		}
		own, f.holders[c] = next, next
	}
	return unix.FcntlFlock(uintptr(own.fd), unix.F_OFD_SETLK, &lock)
}

// newHolder opens the file again, for writing only if the gate has opened it for that.
func (h *file) newHolder(fd int) (holder, error) {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err != nil {
		return holder{}, err
	}
	mode := unix.O_RDWR
	if flags&unix.O_ACCMODE == unix.O_RDONLY {
		mode = unix.O_RDONLY
	}
	again, err := unix.Open(fmt.Sprint("/proc/self/fd/", fd), mode|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil { // its mode no longer allows that
		again, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	}
	return holder{again, mode == unix.O_RDWR, h}, err
}

func (f *FS) drop(c claim) {
	fd := f.holders[c].fd
	// Closing would not do while a process that mcprun is starting has a copy.
	_ = unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
	_ = unix.Close(fd)
	delete(f.holders, c)
}

// readLock matches the first and last byte of a lock in a descriptor's fdinfo.
var readLock = lazy.Regexp(`(?m)^lock:.* OFDLCK .* READ .* (\d+) (\d+|EOF)$`)

func copyReadLocks(from, to int) error {
	info, err := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", from))
	for _, match := range readLock().FindAllStringSubmatch(string(info), -1) {
		lock := fuse.FileLock{Typ: unix.F_RDLCK, End: math.MaxInt64}
		if lock.Start, _ = strconv.ParseUint(match[1], 10, 64); match[2] != "EOF" {
			lock.End, _ = strconv.ParseUint(match[2], 10, 64)
		}
		err = errors.Join(err, unix.FcntlFlock(uintptr(to), unix.F_OFD_SETLK, new(rangeOf(&lock))))
	}
	return err
}

func claimOf(owner uint64, fd int) (claim, error) {
	var stat unix.Stat_t
	err := unix.Fstat(fd, &stat)
	return claim{owner, stat.Dev, stat.Ino}, err
}

func rangeOf(asked *fuse.FileLock) unix.Flock_t {
	lock := unix.Flock_t{Type: int16(asked.Typ), Start: int64(asked.Start)}
	if asked.End < math.MaxInt64 {
		lock.Len = int64(asked.End-asked.Start) + 1
	}
	return lock
}

// control runs an operation on the host's descriptor: during a call, or if always at any time.
func (h *file) control(always bool, do func(fd int) error) (errno syscall.Errno) {
	defer h.fsys.lock()()
	raw, err := h.SyscallConn()
	if h.fsys.call == nil && !always {
		return syscall.ENOLCK
	} else if err != nil || raw.Control(func(fd uintptr) { errors.As(do(int(fd)), &errno) }) != nil {
		return syscall.EBADF
	}
	return errno
}
