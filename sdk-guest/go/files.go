package mcprun

import (
	"errors"
	"io/fs"
)

// Package os works on the granted files. The functions here add what WASI
// lacks, and faster ways to read many files. They obey the same grant.

// ErrChanged is the error of [ReplaceFileIf] when the file no longer holds what was read.
var ErrChanged = errors.New("the file has changed since it was read")

// A Folder is a path that the user granted.
type Folder struct {
	Path  string `json:"path"`
	Write bool   `json:"write"`
	// File says that the grant is for this one file.
	File bool `json:"file"`
}

// An Entry is a name in a folder.
type Entry struct {
	Name string
	// Type is 0 for a regular file, or [fs.ModeDir], [fs.ModeSymlink] or [fs.ModeIrregular].
	Type fs.FileMode
}

// Details are what the system knows of an entry, without following a link.
type Details struct {
	Entry
	Perm fs.FileMode
	Size int64
	// Modified and Changed are nanoseconds since 1970. Changed also moves with the attributes.
	Modified, Changed int64
	// These are zero on Windows.
	Device, Inode uint64
	User, Group   uint32
}

// Folders returns the granted paths in the user's order. They do not change
// while an instance lives. Under go test it is the working directory.
func Folders() []Folder { return folders() }

// Path turns a path as a person writes it into one that this plugin can open:
// "~" is the user's home, a relative path starts at the first granted folder,
// and on Windows C:\notes becomes /c/notes.
func Path(typed string) string { return guestPath(typed) }

// ReplaceFile gives a file new contents in one step, creating it if need be.
// Nobody sees it half written, and it keeps its mode, which a temporary file and
// [os.Rename] cannot achieve under WASI.
func ReplaceFile(name string, data []byte) error {
	return pathError("write", name, replaceFile(name, data))
}

// ReplaceFileIf is [ReplaceFile] for a file that must still hold old. On
// [ErrChanged], read the file again and redo the edit.
func ReplaceFileIf(name string, old, data []byte) error {
	return pathError("write", name, replaceFileIf(name, old, data))
}

// MoveFile renames a file or folder, and fails with [fs.ErrExist] where
// [os.Rename] would replace what is at the destination.
func MoveFile(from, to string) error { return pathError("move", from, moveFile(from, to)) }

// FileMode returns the permission bits of a file, which [os.Stat] makes up under WASI.
func FileMode(name string) (fs.FileMode, error) {
	mode, err := fileMode(name)
	return mode, pathError("stat", name, err)
}

// ReadFile reads a whole file straight into buf and returns its size. If that is
// more than len(buf), it has read nothing. Sizes from 2 GiB up are reported as 2 GiB less a byte.
func ReadFile(name string, buf []byte) (size int, err error) {
	size, err = readFile(name, buf)
	return size, pathError("read", name, err)
}

// ReadDir returns a folder's entries, sorted by name.
func ReadDir(name string) ([]Entry, error) {
	entries, err := readDir(name)
	return entries, pathError("list", name, err)
}

// ReadDetails is [ReadDir] with the details of each entry. It is far quicker than
// an [os.Lstat] of each. Under go test, only Perm, Size and Modified are set.
func ReadDetails(name string) ([]Details, error) {
	details, err := readDetails(name)
	return details, pathError("list", name, err)
}

// SetFileMode sets the permission bits of a file, which [os.Chmod] cannot under WASI.
func SetFileMode(name string, mode fs.FileMode) error {
	return pathError("chmod", name, setFileMode(name, mode))
}

// Allows reports what the grant says of a path by its name alone, whether or not
// it exists. It follows no link, and a "no" is not a denial: the user is not told.
func Allows(name string) (read, write bool) { return allows(name) }

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner := new(fs.PathError); errors.As(err, &inner) {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
