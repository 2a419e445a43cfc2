package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with data, giving it exactly the mode perm.
// The folder must exist. If path is a symbolic link, as in a dotfiles
// repository, the file that it leads to is replaced and the link stays.
func Write(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The temporary file is a sibling because a rename cannot cross file systems.
	// The file gate hides it by the ".mcprun-" in its name.
	dir := filepath.Dir(path)
	tmp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".mcprun-*.tmp")
	if err != nil {
		return writeError(path, err)
	}
	err = fill(tmp, data, perm)
	if err == nil {
		err = Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
		return writeError(path, err)
	}
	SyncDir(dir)
	return nil
}

// Tidy removes the temporary files of Writes that were killed, for the files in
// dir whose names match pattern. No such Write may be under way.
func Tidy(dir, pattern string) {
	left, _ := fs.Glob(os.DirFS(dir), "."+pattern+".*.tmp")
	for _, name := range left {
		_ = os.Remove(filepath.Join(dir, name)) // The next call tries again.
	}
}

// Create writes a new file and flushes it to disk. It fails if path exists, and
// leaves nothing behind if it fails later.
func Create(path string, data []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err := fill(f, data, perm); err != nil {
		_ = os.Remove(path)
		return err
	}
	return nil
}

// SyncDir makes earlier renames in dir survive a power cut, on the systems that
// can sync a folder.
func SyncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

func fill(f *os.File, data []byte, perm fs.FileMode) error {
	err := f.Chmod(perm)
	if err == nil {
		_, err = f.Write(data)
	}
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// writeError names the file that the caller knows, not the temporary one.
func writeError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
