package gatefs

import (
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"log"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver/process/jail"
)

// An FS is one jail's view of its gate.
type FS struct {
	// mu is held for each use of the gate, which runs one operation at a time.
	mu    sync.Mutex
	gate  *hostfuncs.Files
	files wasi.FS
	call  *hostfuncs.Call
	nodes uint64
	// holders has the locks on ranges.
	holders map[claim]holder

	owner fuse.Owner
	// fixed holds the mount points and the folders above them, with their types. These
	// exist whatever the gate says, since the kernel drops a mount whose point has gone.
	fixed map[string]uint32
}

// New returns a file system in which all belongs to owner. mountPoints says of each whether it is a file.
func New(gate *hostfuncs.Files, mountPoints map[string]bool, owner jail.Identity) *FS {
	f := &FS{gate: gate, files: gate.FS(), owner: fuse.Owner{Uid: uint32(owner.UID), Gid: uint32(owner.GID)}, fixed: map[string]uint32{"/": syscall.S_IFDIR}}
	f.holders = map[claim]holder{}
	for name, file := range mountPoints {
		if f.fixed[name] = syscall.S_IFDIR; file {
			f.fixed[name] = syscall.S_IFREG
		}
		for name = path.Dir(name); name != "/"; name = path.Dir(name) {
			f.fixed[name] = syscall.S_IFDIR
		}
	}
	return f
}

// Serve answers a mounted FUSE device until its jail has ended.
func (f *FS) Serve(device int) error {
	quiet := log.New(io.Discard, "", 0)
	options := &fs.Options{NullPermissions: true, Logger: quiet, MountOptions: fuse.MountOptions{
		EnableLocks: true, DisableXAttrs: true, DisableReadDirPlus: true, DisableSplice: true, Logger: quiet,
		ExtraCapabilities: fuse.CAP_DIRECT_IO_ALLOW_MMAP | fuse.CAP_ATOMIC_O_TRUNC, MaxInflightRequestBytes: 16 << 20,
		PanicHandler: func(any) fuse.Status { return fuse.EIO },
	}}
	server, err := fuse.NewServer(unlocking{fs.NewNodeFS(&node{fsys: f}, options)}, fmt.Sprint("/dev/fd/", device), &options.MountOptions)
	if err == nil {
		go server.Serve()
	}
	return err
}

// Enter is the gate's. It waits for the operation in progress.
func (f *FS) Enter(call *hostfuncs.Call) {
	defer f.lock()()
	f.call = call
	f.gate.Enter(call)
}

// Close closes the gate.
func (f *FS) Close() {
	f.Enter(nil)
	defer f.lock()()
	for c := range f.holders {
		f.drop(c)
	}
	_ = f.gate.Close() // all that was written has been acknowledged or refused before
}

func (f *FS) lock() (unlock func()) {
	f.mu.Lock()
	return f.mu.Unlock
}

// status describes a path. A fixed one that the gate does not have is an empty folder or file.
func (f *FS) status(name string, out *fuse.Attr) (keep time.Duration, _ syscall.Errno) {
	kind, fixed := f.fixed[name]
	if fixed && !f.granted(name) {
		*out = fuse.Attr{Mode: kind | 0o555, Nlink: 1, Owner: f.owner}
		return time.Hour, 0
	}
	// A runtime looks for its parts in each folder above its own. No grant would find
	// what is not there, so that is no denial; the program is told the same either way.
	if _, beside := f.fixed[path.Dir(name)]; beside && !fixed && !f.granted(name) && !f.leadsToGrant(name) {
		if _, err := os.Lstat(name); errors.Is(err, iofs.ErrNotExist) {
			return 0, syscall.ENOENT
		}
	}
	stat, errno := f.files.Lstat(name)
	if f.describe(stat, out); fixed && (errno != 0 || out.Mode&syscall.S_IFMT != kind) {
		*out, errno = fuse.Attr{Mode: kind | 0o555, Nlink: 1, Owner: f.owner}, 0
	}
	return 0, errnoOf(errno)
}

func (f *FS) granted(name string) bool {
	for _, folder := range f.gate.Folders() {
		for above := name; ; above = path.Dir(above) {
			if above == folder.Path {
				return true
			} else if above == "/" {
				break
			}
		}
	}
	return false
}

// leadsToGrant reports whether name is above a granted folder, which may have another path on the host.
func (f *FS) leadsToGrant(name string) bool {
	for _, folder := range f.gate.Folders() {
		if strings.HasPrefix(folder.Path, name+"/") {
			return true
		}
	}
	return false
}

func (f *FS) describe(stat sys.Stat_t, out *fuse.Attr) {
	const block = 512
	*out = fuse.Attr{
		Ino: stat.Ino, Size: uint64(stat.Size), Blocks: uint64(stat.Size+block-1) / block, Nlink: uint32(stat.Nlink),
		Mode: typeOf(stat.Mode) | uint32(stat.Mode.Perm()), Owner: f.owner,
	}
	accessed, modified, changed := time.Unix(0, stat.Atim), time.Unix(0, stat.Mtim), time.Unix(0, stat.Ctim)
	out.SetTimes(&accessed, &modified, &changed)
}

// typeOf calls a pipe, socket or device a file, which the gate then refuses to
// open. As what it is, the kernel would open it without asking.
func typeOf(mode iofs.FileMode) uint32 {
	switch mode.Type() {
	case iofs.ModeDir:
		return syscall.S_IFDIR
	case iofs.ModeSymlink:
		return syscall.S_IFLNK
	}
	return syscall.S_IFREG
}

var errnos = map[wasi.Errno]syscall.Errno{
	0: 0, wasi.EACCES: syscall.EACCES, wasi.EAGAIN: syscall.EAGAIN, wasi.EBADF: syscall.EBADF, wasi.EEXIST: syscall.EEXIST,
	wasi.EINVAL: syscall.EINVAL, wasi.EISDIR: syscall.EISDIR, wasi.ELOOP: syscall.ELOOP, wasi.ENAMETOOLONG: syscall.ENAMETOOLONG,
	wasi.ENOENT: syscall.ENOENT, wasi.ENOTDIR: syscall.ENOTDIR, wasi.ENOTEMPTY: syscall.ENOTEMPTY, wasi.ENOTSUP: syscall.ENOTSUP,
	wasi.EPERM: syscall.EPERM, wasi.EROFS: syscall.EROFS,
}

func errnoOf(errno wasi.Errno) syscall.Errno {
	if own, known := errnos[errno]; known {
		return own
	}
	return syscall.EIO
}
