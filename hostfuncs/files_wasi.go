package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	experimental "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
)

// WASI carries no modes, so new files and folders get the usual ones, less the umask.
const (
	newFileMode   = 0o666
	newFolderMode = 0o777
)

// wasiFS presents the gate to wazero.
type wasiFS struct{ *Files }

func (w wasiFS) OpenFile(name string, flag experimental.Oflag, _ fs.FileMode) (experimental.File, experimental.Errno) {
	if name == "." && flag == experimental.O_RDONLY && !w.rootOpened {
		// This is wazero opening the mount for itself, and it panics if that fails.
		w.rootOpened = true
		return &folderHandle{files: w.Files, guest: "/"}, 0
	}
	want := toRead
	if flag&(experimental.O_RDWR|experimental.O_WRONLY|experimental.O_CREAT|experimental.O_TRUNC) != 0 && flag&experimental.O_DIRECTORY == 0 {
		want = toWrite
	}
	if flag&experimental.O_NOFOLLOW != 0 || flag&experimental.O_CREAT != 0 && flag&experimental.O_EXCL != 0 {
		want |= noFollow
	}
	var handle experimental.File
	err := w.at(name, want, func(p *place) (err error) {
		if p.info == nil && flag&experimental.O_CREAT != 0 && strings.HasSuffix(name, "/") {
			return experimental.EISDIR
		}
		if !w.descriptors.Take() {
			return w.forbid("open", p.guest, "it has too many files and sockets open")
		}
		if handle, err = w.openHandle(p, flag, want); err != nil {
			w.descriptors.Release()
		}
		return err
	})
	if err != nil {
		return nil, w.writeErrno(cleanGuest(name), err)
	}
	return handle, 0
}

func (f *Files) openHandle(p *place, flag experimental.Oflag, want intent) (experimental.File, error) {
	create := flag&experimental.O_CREAT != 0
	switch {
	case p.bare():
	case p.info == nil && create:
		return f.createFile(p, flag)
	case p.info == nil:
		return nil, experimental.ENOENT
	case create && flag&experimental.O_EXCL != 0:
		return nil, experimental.EEXIST
	case p.info.Mode()&fs.ModeSymlink != 0:
		return nil, experimental.ELOOP
	case !p.info.IsDir() && flag&experimental.O_DIRECTORY != 0:
		return nil, experimental.ENOTDIR
	case !p.info.IsDir():
		return f.openFile(p, flag, want)
	}
	if flag&(experimental.O_RDWR|experimental.O_WRONLY|experimental.O_CREAT|experimental.O_TRUNC) != 0 {
		return nil, experimental.EISDIR
	}
	return &folderHandle{files: f, guest: p.guest, counted: true}, nil
}

// mustBeRegular refuses FIFOs, sockets and devices, which can block for ever or
// reach another process.
func (f *Files) mustBeRegular(p *place, want intent) error {
	switch {
	case p.info.IsDir():
		return experimental.EISDIR
	case !p.info.Mode().IsRegular():
		return f.forbid(want.action(), p.guest, "it is not a regular file or a folder")
	}
	return nil
}

func (f *Files) openFile(p *place, flag experimental.Oflag, want intent) (experimental.File, error) {
	if err := f.mustBeRegular(p, want); err != nil {
		return nil, err
	}
	file, _, err := p.open(accessFlag(flag))
	if err != nil {
		return nil, err
	}
	f.touch(p)
	if flag&experimental.O_TRUNC != 0 {
		f.noteChange(p)
		if err := file.Truncate(0); err != nil {
			_ = file.Close()
			return nil, err
		}
	}
	return f.newFileHandle(p, file, flag)
}

func (f *Files) createFile(p *place, flag experimental.Oflag) (experimental.File, error) {
	if err := f.reserve(p, usage{names: 1}); err != nil {
		return nil, err
	}
	f.noteChange(p)
	// O_EXCL keeps the open from following a link that has just appeared.
	file, err := p.dir.OpenFile(p.name, accessFlag(flag)|os.O_CREATE|os.O_EXCL, newFileMode)
	if errors.Is(err, fs.ErrExist) {
		return nil, errSwapped
	} else if err != nil {
		return nil, err
	}
	return f.newFileHandle(p, file, flag)
}

func accessFlag(flag experimental.Oflag) int {
	access := os.O_RDONLY
	switch {
	case flag&experimental.O_WRONLY != 0:
		access = os.O_WRONLY
	case flag&(experimental.O_RDWR|experimental.O_TRUNC) != 0:
		access = os.O_RDWR
	}
	if flag&(experimental.O_SYNC|experimental.O_DSYNC) != 0 {
		access |= os.O_SYNC
	}
	return access
}

func (w wasiFS) Stat(name string) (sys.Stat_t, experimental.Errno) { return w.stat(name, toRead) }

func (w wasiFS) Lstat(name string) (sys.Stat_t, experimental.Errno) { return w.stat(name, noFollow) }

func (f *Files) stat(name string, want intent) (sys.Stat_t, experimental.Errno) {
	var stat sys.Stat_t
	err := f.atExisting(name, want, func(p *place) error {
		if stat = bareStat(p.guest); !p.bare() {
			stat = sys.NewStat_t(p.info)
		}
		return nil
	})
	return stat, errnoOf(err)
}

func (w wasiFS) Readlink(name string) (string, experimental.Errno) {
	var target string
	err := w.atExisting(name, noFollow, func(p *place) (err error) {
		if p.bare() || p.info.Mode()&fs.ModeSymlink == 0 {
			return experimental.EINVAL
		}
		w.noteRead(p.mount)
		if target, err = p.dir.Readlink(p.name); filepath.IsAbs(target) {
			target = slashForm(target)
		}
		return err
	})
	return filepath.ToSlash(target), errnoOf(err)
}

func (w wasiFS) Mkdir(name string, _ fs.FileMode) experimental.Errno {
	if w.exists(name) {
		return experimental.EEXIST // "mkdir -p" tries every parent, and that is no offence
	}
	return w.writeErrno(cleanGuest(name), w.at(name, toWrite|noFollow, func(p *place) error {
		if err := w.reserve(p, usage{names: 1}); err != nil {
			return err
		}
		w.noteChange(p)
		return p.dir.Mkdir(p.name, newFolderMode)
	}))
}

// exists reports whether a guest path is a mount or one of its parents.
func (f *Files) exists(name string) bool {
	guest := cleanGuest(name)
	m, host := f.hostPathOf(guest)
	if m == nil {
		return f.bareParent(guest)
	}
	return host == m.real && !m.file
}

// Chmod is never called: WASI has no such function.
func (wasiFS) Chmod(string, fs.FileMode) experimental.Errno { return experimental.ENOSYS }

func (w wasiFS) Rmdir(name string) experimental.Errno { return errnoOf(w.remove(name, true)) }

func (w wasiFS) Unlink(name string) experimental.Errno { return errnoOf(w.remove(name, false)) }

func (f *Files) remove(name string, folder bool) error {
	return f.atExisting(name, toWrite|noFollow, func(p *place) error {
		switch {
		case folder && !p.info.IsDir():
			return experimental.ENOTDIR
		case !folder && p.info.IsDir():
			return experimental.EISDIR
		}
		if err := f.mustNotHoldGrant("remove", p); err != nil {
			return err
		}
		f.noteChange(p)
		err := p.dir.Remove(p.name)
		if folder && err != nil && p.removeLeftovers() {
			err = p.dir.Remove(p.name)
		}
		return err
	})
}

// removeLeftovers empties the folder at p if it holds only the temporary files
// of writes that were killed, which the guest cannot see.
func (p *place) removeLeftovers() bool {
	dir, err := p.openFolder()
	if err != nil {
		return false
	}
	defer dir.Close()
	var names []string
	err = eachEntry(dir, func(entry fs.DirEntry) error {
		if names = append(names, entry.Name()); !isTemporary(entry.Name()) {
			return experimental.ENOTEMPTY
		}
		return nil
	})
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return dir.Remove(name) != nil })
}

func (w wasiFS) Rename(from, to string) experimental.Errno { return errnoOf(w.rename(from, to, true)) }

func (w wasiFS) Link(from, to string) experimental.Errno { return errnoOf(w.link(from, to)) }

func (w wasiFS) Symlink(target, name string) experimental.Errno {
	return errnoOf(w.symlink(strings.Clone(target), name)) // wazero's target aliases guest memory
}

func (w wasiFS) Utimens(name string, accessed, modified int64) experimental.Errno {
	return errnoOf(w.atExisting(name, toWrite, func(p *place) error {
		if err := w.mustBeRegular(p, toWrite); err != nil && !p.info.IsDir() {
			return err
		}
		file, _, err := p.open(os.O_RDONLY)
		if err != nil {
			return err
		}
		defer file.Close()
		w.noteChange(p)
		return setTimes(file, accessed, modified)
	}))
}
