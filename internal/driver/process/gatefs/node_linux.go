package gatefs

import (
	"context"
	iofs "io/fs"
	"path"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"golang.org/x/sys/unix"
)

// folderMemory is how long the kernel may take a folder to be still there.
const folderMemory = 100 * time.Millisecond

// A node is one name. Two names of one file are two nodes, since the gate judges names.
type node struct {
	fs.Inode
	fsys *FS
}

var _ interface {
	fs.NodeLookuper
	fs.NodeGetattrer
	fs.NodeSetattrer
	fs.NodeAccesser
	fs.NodeReaddirer
	fs.NodeReadlinker
	fs.NodeOpener
	fs.NodeCreater
	fs.NodeMkdirer
	fs.NodeSymlinker
	fs.NodeLinker
	fs.NodeUnlinker
	fs.NodeRmdirer
	fs.NodeRenamer
	fs.NodeStatfser
	fs.NodeFsyncer
} = (*node)(nil)

func (n *node) path() string             { return "/" + n.Path(n.Root()) }
func (n *node) child(name string) string { return path.Join(n.path(), name) }

// Lookup says that what the gate refuses is absent, since programs look for
// optional files in many places, and give up at any other error.
func (n *node) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	defer n.fsys.lock()()
	found, errno := n.entry(ctx, name, out, 0)
	if errno == syscall.EACCES {
		errno = syscall.ENOENT
	}
	return found, errno
}

// entry returns the node for a name, unless the operation that made it failed.
func (n *node) entry(ctx context.Context, name string, out *fuse.EntryOut, made wasi.Errno) (*fs.Inode, syscall.Errno) {
	if made != 0 {
		return nil, errnoOf(made)
	}
	f, full := n.fsys, n.child(name)
	keep, errno := f.status(full, &out.Attr)
	if errno != 0 {
		return nil, errno
	}
	_, fixed := f.fixed[full]
	if out.SetAttrTimeout(keep); fixed {
		out.SetEntryTimeout(time.Hour)
	} else if out.IsDir() { // this spares only the walk: what is then done there is judged by its whole path
		out.SetEntryTimeout(folderMemory)
	}
	kind := out.Mode & syscall.S_IFMT
	if known := n.GetChild(name); known != nil && (fixed || known.Mode() == kind && known.StableAttr().Ino == out.Ino) {
		return known, 0
	}
	f.nodes++
	return n.NewInode(ctx, &node{fsys: f}, fs.StableAttr{Mode: kind, Ino: out.Ino, Gen: f.nodes}), 0
}

func (n *node) Getattr(_ context.Context, handle fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	defer n.fsys.lock()()
	return n.getattr(handle, out)
}

func (n *node) getattr(handle fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	if h, ok := handle.(*file); ok {
		stat, errno := h.Stat()
		n.fsys.describe(stat, &out.Attr)
		return errnoOf(errno)
	}
	keep, errno := n.fsys.status(n.path(), &out.Attr)
	if out.SetTimeout(keep); errno == 0 && out.Mode&syscall.S_IFMT != n.Mode() {
		return syscall.ESTALE // at which the kernel looks the name up again
	}
	return errno
}

// Access goes by the mode alone. Whether a call may write is judged when it tries.
func (n *node) Access(ctx context.Context, mask uint32) syscall.Errno {
	var out fuse.AttrOut
	if errno := n.Getattr(ctx, nil, &out); errno != 0 {
		return errno
	} else if mask&unix.X_OK != 0 && out.Mode&0o111 == 0 || mask&unix.W_OK != 0 && out.Mode&0o222 == 0 {
		return syscall.EACCES
	}
	return 0
}

func (n *node) Setattr(_ context.Context, handle fs.FileHandle, in *fuse.SetAttrIn, out *fuse.AttrOut) syscall.Errno {
	defer n.fsys.lock()()
	f, name := n.fsys, n.path()
	uid, setsUID := in.GetUID()
	gid, setsGID := in.GetGID()
	if setsUID && uid != f.owner.Uid || setsGID && gid != f.owner.Gid {
		return syscall.EPERM
	} else if n.Mode() == syscall.S_IFLNK { // the gate would act on what it leads to
		return n.getattr(handle, out)
	}
	if mode, ok := in.GetMode(); ok && f.gate.Chmod(name, iofs.FileMode(mode)&iofs.ModePerm) != nil {
		return syscall.EPERM
	}
	size, resizes := in.GetSize()
	if resizes {
		if errno := n.truncate(handle, int64(size)); errno != 0 {
			return errnoOf(errno)
		}
	}
	times := [2]int64{wasi.UTIME_OMIT, wasi.UTIME_OMIT}
	for i, get := range []func() (time.Time, bool){in.GetATime, in.GetMTime} {
		if when, ok := get(); ok && !resizes {
			times[i] = when.UnixNano()
		}
	}
	if times != [2]int64{wasi.UTIME_OMIT, wasi.UTIME_OMIT} {
		if errno := f.files.Utimens(name, times[0], times[1]); errno != 0 {
			return errnoOf(errno)
		}
	}
	return n.getattr(handle, out)
}

func (n *node) truncate(handle fs.FileHandle, size int64) wasi.Errno {
	if h, ok := handle.(*file); ok {
		return h.Truncate(size)
	}
	opened, errno := n.fsys.files.OpenFile(n.path(), wasi.O_WRONLY|wasi.O_NOFOLLOW, 0)
	if errno != 0 {
		return errno
	}
	defer opened.Close()
	return opened.Truncate(size)
}

// Readdir lists through a handle of the gate's, which bounds what open folders hold.
func (n *node) Readdir(context.Context) (fs.DirStream, syscall.Errno) {
	defer n.fsys.lock()()
	opened, errno := n.fsys.files.OpenFile(n.path(), wasi.O_DIRECTORY|wasi.O_NOFOLLOW, 0)
	if errno != 0 {
		return nil, errnoOf(errno)
	}
	return &folder{fsys: n.fsys, opened: opened, next: []wasi.Dirent{{Name: ".", Type: iofs.ModeDir}, {Name: "..", Type: iofs.ModeDir}}}, 0
}

func (n *node) Readlink(context.Context) ([]byte, syscall.Errno) {
	defer n.fsys.lock()()
	target, errno := n.fsys.files.Readlink(n.path())
	return []byte(target), errnoOf(errno)
}

func (n *node) Open(_ context.Context, flags uint32) (fs.FileHandle, uint32, syscall.Errno) {
	defer n.fsys.lock()()
	opened, errno := n.fsys.open(n.path(), flags&^(syscall.O_CREAT|syscall.O_EXCL))
	if errno != 0 {
		return nil, 0, errnoOf(errno)
	}
	return opened, fuse.FOPEN_DIRECT_IO, 0
}

func (n *node) Create(ctx context.Context, name string, flags, mode uint32, out *fuse.EntryOut) (*fs.Inode, fs.FileHandle, uint32, syscall.Errno) {
	defer n.fsys.lock()()
	opened, made := n.fsys.open(n.child(name), flags|syscall.O_CREAT)
	child, errno := n.madeWith(ctx, name, mode, out, made)
	if errno != 0 {
		if made == 0 {
			_ = opened.Close()
		}
		return nil, nil, 0, errno
	}
	return child, opened, fuse.FOPEN_DIRECT_IO, 0
}

func (n *node) Mkdir(ctx context.Context, name string, mode uint32, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	defer n.fsys.lock()()
	return n.madeWith(ctx, name, mode, out, n.fsys.files.Mkdir(n.child(name), 0))
}

// madeWith is entry for something new, which the gate has given the usual mode.
func (n *node) madeWith(ctx context.Context, name string, mode uint32, out *fuse.EntryOut, made wasi.Errno) (*fs.Inode, syscall.Errno) {
	child, errno := n.entry(ctx, name, out, made)
	if mode &= 0o777; errno == 0 && out.Mode&0o777 != mode {
		if n.fsys.gate.Chmod(n.child(name), iofs.FileMode(mode)) != nil {
			return nil, syscall.EPERM
		}
		out.Mode = out.Mode&^0o777 | mode
	}
	return child, errno
}

func (n *node) Symlink(ctx context.Context, target, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	defer n.fsys.lock()()
	return n.entry(ctx, name, out, n.fsys.files.Symlink(target, n.child(name)))
}

func (n *node) Link(ctx context.Context, target fs.InodeEmbedder, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	defer n.fsys.lock()()
	return n.entry(ctx, name, out, n.fsys.files.Link(target.(*node).path(), n.child(name)))
}

func (n *node) Unlink(_ context.Context, name string) syscall.Errno {
	defer n.fsys.lock()()
	return errnoOf(n.fsys.files.Unlink(n.child(name)))
}

func (n *node) Rmdir(_ context.Context, name string) syscall.Errno {
	defer n.fsys.lock()()
	return errnoOf(n.fsys.files.Rmdir(n.child(name)))
}

func (n *node) Rename(_ context.Context, name string, parent fs.InodeEmbedder, newName string, flags uint32) syscall.Errno {
	defer n.fsys.lock()()
	if flags != 0 {
		return syscall.EINVAL // at which programs do without
	}
	return errnoOf(n.fsys.files.Rename(n.child(name), parent.(*node).child(newName)))
}

func (n *node) Fsync(_ context.Context, handle fs.FileHandle, _ uint32) syscall.Errno {
	defer n.fsys.lock()()
	if h, ok := handle.(*file); ok {
		return errnoOf(h.Sync())
	}
	opened, errno := n.fsys.files.OpenFile(n.path(), wasi.O_DIRECTORY, 0)
	if errno != 0 {
		return errnoOf(errno)
	}
	defer opened.Close()
	return errnoOf(opened.Sync())
}

// Statfs claims room, since some programs do not try a write on a disk that seems full.
func (n *node) Statfs(_ context.Context, out *fuse.StatfsOut) syscall.Errno {
	const block, blocks = 4 << 10, 1 << 24
	*out = fuse.StatfsOut{Bsize: block, Frsize: block, Blocks: blocks, Bfree: blocks, Bavail: blocks, Files: blocks, Ffree: blocks, NameLen: 255}
	return 0
}
