package mcprun

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"unsafe"

	"github.com/mcprun/mcprun/sdk-guest/go/internal/abi"
)

//go:wasmimport mcprun:v1 folders
func hostFolders() int32

//go:wasmimport mcprun:v1 file_path
func hostFilePath(typed string) int32

//go:wasmimport mcprun:v1 file_replace
func hostFileReplace(name string, data unsafe.Pointer, size int32) int32

//go:wasmimport mcprun:v1 file_replace_if
func hostFileReplaceIf(name string, old unsafe.Pointer, oldSize int32, data unsafe.Pointer, size int32) int32

//go:wasmimport mcprun:v1 file_move
func hostFileMove(from, to string) int32

//go:wasmimport mcprun:v1 file_mode
func hostFileMode(name string) int32

//go:wasmimport mcprun:v1 file_read
func hostFileRead(name string, buf unsafe.Pointer, capacity int32) int32

//go:wasmimport mcprun:v1 file_list
func hostFileList(name string) int32

//go:wasmimport mcprun:v1 file_details
func hostFileDetails(name string) int32

//go:wasmimport mcprun:v1 file_set_mode
func hostFileSetMode(name string, mode uint32) int32

//go:wasmimport mcprun:v1 file_access
func hostFileAccess(name string) int32

func folders() (granted []Folder) {
	data, _ := abi.Reply(hostFolders())
	_ = json.Unmarshal(data, &granted) // the host wrote it
	return granted
}

func guestPath(typed string) string {
	if strings.HasPrefix(typed, "/") && !strings.HasPrefix(typed, "//") && !strings.Contains(typed, `\`) {
		return path.Clean(typed) // the same on every system
	}
	data, err := abi.Reply(hostFilePath(typed))
	if err != nil {
		return typed
	}
	return string(data)
}

// absolute starts a relative name where package os would.
func absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	dir, _ := syscall.Getwd()
	return dir + "/" + name
}

func replaceFile(name string, data []byte) error {
	return fileFailure(hostFileReplace(absolute(name), abi.Ptr(data), abi.Len(data)))
}

func replaceFileIf(name string, old, data []byte) error {
	return fileFailure(hostFileReplaceIf(absolute(name), abi.Ptr(old), abi.Len(old), abi.Ptr(data), abi.Len(data)))
}

func moveFile(from, to string) error { return fileFailure(hostFileMove(absolute(from), absolute(to))) }

func fileMode(name string) (fs.FileMode, error) {
	n := hostFileMode(absolute(name))
	return fs.FileMode(max(n, 0)), fileFailure(n)
}

func readFile(name string, buf []byte) (int, error) {
	n := hostFileRead(absolute(name), abi.Ptr(buf), abi.Len(buf))
	return int(max(n, 0)), fileFailure(n)
}

func readDir(name string) ([]Entry, error) {
	n := hostFileList(absolute(name))
	if n < 0 {
		return nil, fileFailure(n)
	}
	data, _ := abi.Reply(n)
	var entries []Entry
	for len(data) > 0 {
		var entry Entry
		entry, data = cutEntry(data)
		entries = append(entries, entry)
	}
	return entries, nil
}

// cutEntry reads a letter for a type, a name and a zero byte. The name keeps data's memory.
func cutEntry(data []byte) (entry Entry, rest []byte) {
	end := bytes.IndexByte(data, 0)
	entry.Name = unsafe.String(&data[1], end-1)
	switch data[0] {
	case 'd':
		entry.Type = fs.ModeDir
	case 'l':
		entry.Type = fs.ModeSymlink
	case '?':
		entry.Type = fs.ModeIrregular
	}
	return entry, data[end+1:]
}

func readDetails(name string) ([]Details, error) {
	const numbers = 5*8 + 3*4
	n := hostFileDetails(absolute(name))
	if n < 0 {
		return nil, fileFailure(n)
	}
	data, _ := abi.Reply(n)
	details, le := make([]Details, 0, len(data)/(numbers+8)), binary.LittleEndian
	for len(data) > 0 {
		entry, b := cutEntry(data)
		details, data = append(details, Details{
			Entry: entry, Size: int64(le.Uint64(b)), Modified: int64(le.Uint64(b[8:])), Changed: int64(le.Uint64(b[16:])),
			Device: le.Uint64(b[24:]), Inode: le.Uint64(b[32:]),
			Perm: fs.FileMode(le.Uint32(b[40:])), User: le.Uint32(b[44:]), Group: le.Uint32(b[48:]),
		}), b[numbers:]
	}
	return details, nil
}

func setFileMode(name string, mode fs.FileMode) error {
	return fileFailure(hostFileSetMode(absolute(name), uint32(mode.Perm())))
}

func allows(name string) (read, write bool) {
	level := hostFileAccess(absolute(name))
	return level > 0, level > 1
}

// A fileError has the host's words, and answers [errors.Is] like the errno.
type fileError struct {
	cause string
	kind  error
}

func (e *fileError) Error() string { return e.cause }
func (e *fileError) Unwrap() error { return e.kind }

// fileFailure returns the error of the file function that just returned n, if
// any. The host's message is an errno's name, ": " and the cause.
func fileFailure(n int32) error {
	if n >= 0 {
		return nil
	}
	_, err := abi.Reply(n)
	code, cause, _ := strings.Cut(err.Error(), ": ")
	failure := &fileError{cause, syscall.EIO}
	switch code {
	case "ESTALE":
		failure.kind = ErrChanged
	case "EACCES", "EPERM", "EROFS":
		failure.kind = syscall.EACCES
	case "ENOENT":
		failure.kind = syscall.ENOENT
	case "EEXIST":
		failure.kind = syscall.EEXIST
	case "EISDIR":
		failure.kind = syscall.EISDIR
	case "ENOTDIR":
		failure.kind = syscall.ENOTDIR
	}
	return failure
}
