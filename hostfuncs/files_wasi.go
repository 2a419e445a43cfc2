package hostfuncs

import (
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tetratelabs/wazero"
	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/sys"
)

// FSConfig mounts the gate as a module's only file system.
func (f *Files) FSConfig() wazero.FSConfig {
	return wazero.NewFSConfig().(sysfs.FSConfig).WithSysFSMount(f.FS(), "/")
}

// FS returns the file system that [Files.FSConfig] mounts, for a guest that
// reaches it through host functions.
func (f *Files) FS() wasi.FS { return wasiFS{f} }

// wasiFS translates between wazero's types and the gate's operations. It decides nothing.
type wasiFS struct{ *Files }

func (w wasiFS) OpenFile(name string, flag wasi.Oflag, _ fs.FileMode) (wasi.File, wasi.Errno) {
	if name == "." && flag == wasi.O_RDONLY && !w.rootOpened {
		// This is wazero opening the mount for itself, and it panics if that fails.
		w.rootOpened = true
		return wasiFolder{h: &handle{files: w.Files, at: place{guest: "/"}, closed: true}}, 0
	}
	has := func(bit wasi.Oflag) int { return min(int(flag&bit), 1) }
	h, err := w.open(name,
		has(wasi.O_WRONLY)*os.O_WRONLY|(has(wasi.O_RDWR)&^has(wasi.O_WRONLY))*os.O_RDWR|has(wasi.O_APPEND)*os.O_APPEND|
			has(wasi.O_CREAT)*os.O_CREATE|has(wasi.O_EXCL)*os.O_EXCL|has(wasi.O_TRUNC)*os.O_TRUNC|has(wasi.O_SYNC|wasi.O_DSYNC)*os.O_SYNC,
		intent(has(wasi.O_NOFOLLOW))*noFollow|intent(has(wasi.O_DIRECTORY))*folderOnly)
	if err != nil {
		return nil, errnoOf(err)
	} else if h.file == nil {
		return wasiFolder{h: h}, 0
	}
	return &wasiFile{wasiFolder{h: h}, flag&wasi.O_NONBLOCK != 0}, 0
}

func (w wasiFS) Stat(name string) (sys.Stat_t, wasi.Errno)  { return w.status(name, toRead) }
func (w wasiFS) Lstat(name string) (sys.Stat_t, wasi.Errno) { return w.status(name, noFollow) }

func (w wasiFS) status(name string, want intent) (sys.Stat_t, wasi.Errno) {
	info, err := w.stat(name, want)
	if err != nil {
		return sys.Stat_t{}, errnoOf(err)
	} else if info == nil {
		return bareStat(cleanGuest(name)), 0
	}
	return statOf(info), 0
}

func statOf(info fs.FileInfo) sys.Stat_t {
	stat := sys.NewStat_t(info)
	stat.Mode = stat.Mode&^fs.ModeType | typeOf(info)
	return stat
}

// bareStat describes a folder that exists only for the guest. Its inode is
// distinct, since programs such as find use inodes to detect cycles.
func bareStat(guest string) sys.Stat_t {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, guest)
	return sys.Stat_t{Mode: fs.ModeDir | 0o555, Nlink: 1, Ino: hash.Sum64()}
}

func result[T any](value T, err error) (T, wasi.Errno) { return value, errnoOf(err) }

func (w wasiFS) Readlink(name string) (string, wasi.Errno)   { return result(w.readlink(name)) }
func (w wasiFS) Mkdir(name string, _ fs.FileMode) wasi.Errno { return errnoOf(w.mkdir(name)) }
func (w wasiFS) Rmdir(name string) wasi.Errno                { return errnoOf(w.remove(name, true)) }
func (w wasiFS) Unlink(name string) wasi.Errno               { return errnoOf(w.remove(name, false)) }
func (w wasiFS) Rename(from, to string) wasi.Errno           { return errnoOf(w.rename(from, to, true)) }
func (w wasiFS) Link(from, to string) wasi.Errno             { return errnoOf(w.link(from, to)) }
func (wasiFS) Chmod(string, fs.FileMode) wasi.Errno          { return wasi.ENOSYS } // WASI has no such function

func (w wasiFS) Symlink(target, name string) wasi.Errno {
	return errnoOf(w.symlink(strings.Clone(target), name)) // wazero's target aliases guest memory
}

func (w wasiFS) Utimens(name string, accessed, modified int64) wasi.Errno {
	return errnoOf(w.setTimes(name, accessed, modified))
}

type wasiFolder struct {
	wasi.DirFile
	h *handle
}

func (w wasiFolder) Stat() (sys.Stat_t, wasi.Errno) {
	if w.h.file != nil {
		info, err := w.h.file.Stat()
		if err != nil {
			return sys.Stat_t{}, errnoOf(err)
		}
		return statOf(info), 0
	} else if stat, errno := w.h.files.FS().Stat(w.h.at.guest); errno == 0 {
		return stat, 0
	}
	return bareStat(w.h.at.guest), 0 // moved or removed since, but still a folder to the guest
}

func (w wasiFolder) Dev() (uint64, wasi.Errno)     { stat, errno := w.Stat(); return stat.Dev, errno }
func (w wasiFolder) Ino() (sys.Inode, wasi.Errno)  { stat, errno := w.Stat(); return stat.Ino, errno }
func (w wasiFolder) Sync() wasi.Errno              { return errnoOf(w.h.sync()) }
func (w wasiFolder) Datasync() wasi.Errno          { return w.Sync() }
func (w wasiFolder) Utimens(a, m int64) wasi.Errno { return errnoOf(w.h.setTimes(a, m)) }
func (w wasiFolder) Close() wasi.Errno             { return errnoOf(w.h.close()) }

// seekOffset keeps go vet from taking wazero's Seek for a mistaken io.Seeker.
type seekOffset = int64

func (w wasiFolder) Seek(offset seekOffset, whence int) (int64, wasi.Errno) {
	if w.h.file != nil && whence >= io.SeekStart && whence <= io.SeekEnd {
		return result(w.h.file.Seek(offset, whence))
	} else if offset != 0 || whence != io.SeekStart {
		return 0, wasi.EINVAL
	}
	w.h.rewind()
	return 0, 0
}

func (w wasiFolder) Readdir(n int) (dirents []wasi.Dirent, errno wasi.Errno) {
	entries, err := w.h.readDir(n)
	for _, entry := range entries {
		dirents = append(dirents, wasi.Dirent{Name: entry.Name, Type: entry.Type, Ino: entry.ino})
	}
	return dirents, errnoOf(err)
}

// A wasiFile has what a folder has, and reads and writes. It never blocks, so it only remembers that flag.
type wasiFile struct {
	wasiFolder
	nonblock bool
}

// SyscallConn lets a front end that has locks take them on the file itself.
func (w *wasiFile) SyscallConn() (syscall.RawConn, error) { return w.h.file.SyscallConn() }

func (w *wasiFile) Read(b []byte) (int, wasi.Errno)            { return result(w.h.read(b, 0, false)) }
func (w *wasiFile) Pread(b []byte, at int64) (int, wasi.Errno) { return result(w.h.read(b, at, true)) }
func (w *wasiFile) Write(b []byte) (int, wasi.Errno)           { return result(w.h.write(b, 0, false)) }
func (w *wasiFile) Pwrite(b []byte, at int64) (int, wasi.Errno) {
	return result(w.h.write(b, at, true))
}
func (w *wasiFile) Truncate(size int64) wasi.Errno          { return errnoOf(w.h.truncate(size)) }
func (w *wasiFile) IsAppend() bool                          { return w.h.flag&os.O_APPEND != 0 }
func (w *wasiFile) SetAppend(enable bool) wasi.Errno        { return errnoOf(w.h.setAppend(enable)) }
func (w *wasiFile) IsNonblock() bool                        { return w.nonblock }
func (w *wasiFile) SetNonblock(enable bool) wasi.Errno      { w.nonblock = enable; return 0 }
func (*wasiFile) Poll(wasi.Pflag, int32) (bool, wasi.Errno) { return true, 0 }
func (*wasiFile) IsDir() (bool, wasi.Errno)                 { return false, 0 }
func (*wasiFile) Readdir(int) ([]wasi.Dirent, wasi.Errno)   { return nil, wasi.EBADF }
