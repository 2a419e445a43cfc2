package hostfuncs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	errno "github.com/tetratelabs/wazero/experimental/sys"
)

// stat describes a guest path. It returns nil for a folder that exists only
// because a mount lies below it.
func (f *Files) stat(name string, want intent) (info fs.FileInfo, err error) {
	err = f.atExisting(name, want, func(p *place) error {
		f.noteLookUp(p)
		info = p.info
		return nil
	})
	return info, err
}

func (f *Files) readlink(name string) (target string, err error) {
	err = f.atExisting(name, noFollow, func(p *place) (err error) {
		if p.bare() || typeOf(p.info) != fs.ModeSymlink {
			return errno.EINVAL
		}
		f.notePrivate(p.mount)
		if target, err = p.dir.Readlink(p.name); filepath.IsAbs(target) {
			target = slashForm(target)
		}
		return err
	})
	return filepath.ToSlash(target), err
}

// RealPath returns a guest path with its links resolved.
func (f *Files) RealPath(name string) (real string, err error) {
	err = f.atExisting(name, toRead, func(p *place) error {
		if real = p.guest; p.bare() {
			return nil
		}
		// A mount may have two spellings. The answer keeps the one that was asked.
		at := p.mount.guests[0]
		for _, spelling := range p.mount.guests {
			if within(p.guest, spelling) {
				at = spelling
			}
		}
		real = rebase(p.host, p.mount.real, at)
		return nil
	})
	return real, err
}

// ReadFile reads the whole file at a guest path into buf and returns its size.
// If that is more than len(buf), it has read nothing.
func (f *Files) ReadFile(name string, buf []byte) (size int64, err error) {
	err = f.atExisting(name, onDisk|inBulk, func(p *place) error {
		f.remember(p)
		f.noteLookUp(p)
		if size = p.info.Size(); size > int64(len(buf)) && typeOf(p.info).IsRegular() {
			return nil
		}
		file, err := f.openRegular(p, os.O_RDONLY, toRead)
		if err != nil {
			return err
		}
		defer file.Close()
		if size = p.info.Size(); size > int64(len(buf)) {
			return nil
		} else if err := f.noteRead(p); err != nil {
			return err
		}
		n, err := io.ReadFull(file, buf[:size])
		if size = int64(n); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil // it has just shrunk
		}
		return err
	})
	return size, err
}

// ReadDir returns the visible entries of the folder at a guest path, by name.
func (f *Files) ReadDir(name string) (entries []Entry, err error) {
	err = f.atExisting(name, onDisk|inBulk, func(p *place) error {
		f.remember(p)
		l, err := f.list(p, false)
		if err == nil {
			defer l.close()
			entries, err = l.read(-1)
		}
		return err
	})
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// Mode returns the permission bits of a guest path, which WASI does not carry.
func (f *Files) Mode(name string) (mode fs.FileMode, err error) {
	err = f.atExisting(name, onDisk, func(p *place) error {
		f.touch(p)
		f.noteLookUp(p)
		mode = p.info.Mode().Perm()
		return nil
	})
	return mode, err
}
