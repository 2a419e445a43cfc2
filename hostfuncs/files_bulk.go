package hostfuncs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	experimental "github.com/tetratelabs/wazero/experimental/sys"
)

// The methods in this file do in one step what takes a guest many WASI calls, or
// what WASI lacks. They pass the same gate, with one difference: a bare parent
// is refused like any other path outside the grant.

// atGranted is atExisting for reading something real.
func (f *Files) atGranted(name string, want intent, do func(*place) error) error {
	return f.atExisting(name, want, func(p *place) error {
		if p.bare() {
			return f.refuseUnmounted(p.guest, toRead)
		}
		return do(p)
	})
}

// ReadFile reads the whole file at a guest path into buf and returns its size.
// If that is more than len(buf), it has read nothing.
func (f *Files) ReadFile(name string, buf []byte) (size int64, err error) {
	err = f.atGranted(name, toRead|inBulk, func(p *place) error {
		if err := f.mustBeRegular(p, toRead); err != nil {
			return err
		}
		f.remember(p)
		if size = p.info.Size(); size > int64(len(buf)) {
			return nil
		}
		file, info, err := p.open(os.O_RDONLY)
		if err != nil {
			return err
		}
		defer file.Close()
		if size = info.Size(); size > int64(len(buf)) {
			return nil
		}
		f.touch(p)
		f.noteRead(p.mount)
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
	err = f.atGranted(name, toRead, func(p *place) error {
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
	err = f.atGranted(name, toRead, func(p *place) error {
		f.touch(p)
		mode = p.info.Mode().Perm()
		return nil
	})
	return mode, err
}

// Move is a rename that never replaces what is at the destination.
func (f *Files) Move(from, to string) error { return f.rename(from, to, false) }

// A Folder is a granted path as its guest sees it.
type Folder struct {
	Path  string `json:"path"`
	Write bool   `json:"write,omitempty"`
	File  bool   `json:"file,omitempty"` // the grant is one file
}

// Folders returns the granted paths, in the order in which they were given.
func (f *Files) Folders() []Folder {
	folders := []Folder{}
	for _, m := range f.grants {
		folder := Folder{Path: m.guests[0], Write: m.write, File: m.file}
		if i := slices.IndexFunc(folders, func(seen Folder) bool { return seen.Path == folder.Path }); i >= 0 {
			folders[i].Write = folders[i].Write || m.write
		} else {
			folders = append(folders, folder)
		}
	}
	return folders
}

// GuestPath turns a path as a person writes it into a guest path: "~" is the
// user's home, a relative path starts at [Files.WorkDir], and on Windows drive
// letters and backslashes are understood. It does not look at the disk.
func (f *Files) GuestPath(typed string) string {
	host, isHost := "", false
	slashed := filepath.ToSlash(typed)
	if home, err := os.UserHomeDir(); err == nil && len(f.grants) > 0 && (slashed == "~" || strings.HasPrefix(slashed, "~/")) {
		host, isHost = path.Join(slashForm(home), slashed[1:]), true
	} else if onWindows {
		host, isHost = windowsToGuest(typed)
	}
	switch {
	case isHost:
		real := f.unalias(host)
		if m := closestMount(f.grants, real); m != nil {
			return rebase(real, m.real, m.guests[0])
		}
		return host
	case path.IsAbs(slashed):
		return path.Clean(slashed)
	}
	return path.Join(f.WorkDir(), slashed)
}

// FileError returns the name of the WASI errno that stands for an error of
// [Files], and its cause in words that hold no host path.
func FileError(err error) (code, cause string) {
	cause = err.Error()
	if system := syscall.Errno(0); errors.As(err, &system) && !errors.As(err, new(*refusal)) {
		cause = system.Error()
	}
	if errors.Is(err, errChanged) {
		return "ESTALE", cause
	}
	if code = errnoNames[errnoOf(err)]; code == "" {
		code = "EIO"
	}
	return code, cause
}

var errnoNames = [...]string{
	experimental.EACCES: "EACCES", experimental.EEXIST: "EEXIST", experimental.EINVAL: "EINVAL",
	experimental.EISDIR: "EISDIR", experimental.ELOOP: "ELOOP", experimental.ENAMETOOLONG: "ENAMETOOLONG",
	experimental.ENOENT: "ENOENT", experimental.ENOTDIR: "ENOTDIR", experimental.ENOTEMPTY: "ENOTEMPTY",
	experimental.ENOTSUP: "ENOTSUP", experimental.EPERM: "EPERM", experimental.EROFS: "EROFS",
}
