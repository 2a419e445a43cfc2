package quickjs

import (
	"io/fs"
	"math"
	"strconv"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// firstDescriptor comes after the standard streams.
const firstDescriptor = 3

// jsFiles runs a script's file operations, through the same gate as WASI's.
// app.go decides where a path leads.
type jsFiles struct {
	script *script
	// listingOnly puts an empty scratch folder in the place of every real path.
	listingOnly bool
	scratch     *jsScratch

	open   map[int]wasi.File
	lastFD int
	// lastWasApp is set if the last file opened was one of the module's.
	lastWasApp bool
	buffer     []byte
}

// A jsStatus is what Node's stat reports.
type jsStatus struct {
	Dev   uint64  `json:"dev"`
	Ino   uint64  `json:"ino"`
	Mode  uint32  `json:"mode"`
	Nlink uint64  `json:"nlink"`
	Size  int64   `json:"size"`
	Atime float64 `json:"atimeMs"`
	Mtime float64 `json:"mtimeMs"`
	Ctime float64 `json:"ctimeMs"`
}

type jsEntry struct {
	Name string `json:"name"`
	Mode uint32 `json:"mode"`
}

func unixMode(mode fs.FileMode) uint32 {
	const link, folder, regular = 0o120000, 0o040000, 0o100000
	switch permissions := uint32(mode.Perm()); {
	case mode&fs.ModeSymlink != 0:
		return link | permissions
	case mode.IsDir():
		return folder | permissions
	case mode.IsRegular():
		return regular | permissions
	default:
		return permissions
	}
}

func status(st sys.Stat_t, errno wasi.Errno) (any, error) {
	ms := func(ns int64) float64 { return float64(ns) / 1e6 }
	return asText(jsStatus{st.Dev, st.Ino, unixMode(st.Mode), st.Nlink, st.Size, ms(st.Atim), ms(st.Mtim), ms(st.Ctim)}), failed(errno)
}

func failed(errno wasi.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func (f *jsFiles) operate(name string, p jsParams, data []byte) (result any, err error) {
	switch name {
	case "read", "write", "fstat", "fsync", "ftruncate", "close":
		result, err = f.onDescriptor(name, p, data)
	case "readSmall":
		result, err = f.readSmall(p.Path)
	default:
		result, err = f.onPath(name, p)
	}
	if f.wasRefusedRead(name, p, err) {
		err = wasi.ENOENT
	}
	switch err {
	case nil:
		return result, nil
	case wasi.EBADF: //nolint:errorlint // an errno is never wrapped
		return nil, &jsError{"EBADF", err.Error()}
	default:
		code, cause := hostfuncs.FileError(err)
		return nil, &jsError{code, cause}
	}
}

func (f *jsFiles) onPath(name string, p jsParams) (any, error) {
	if p.Path == "" || f.looksInMissingStorage(name, p) {
		return nil, wasi.ENOENT
	}
	if result, served, err := f.fromApp(name, p); served {
		return result, err
	}
	gate, err := f.gate()
	if err != nil {
		return nil, err
	}
	at, to, files := f.locate(p.Path), f.locate(p.To), gate.FS()
	switch name {
	case "stat":
		return status(files.Stat(at))
	case "lstat":
		return status(files.Lstat(at))
	case "access":
		_, errno := files.Stat(at)
		return nil, failed(errno)
	case "realpath":
		return f.realPath(gate, p.Path)
	case "readlink":
		target, errno := files.Readlink(at)
		return target, failed(errno)
	case "scandir":
		return scan(gate, at, nil)
	case "open":
		return f.openFile(gate, at, p)
	case "mkdir":
		f.makeAppFolder(gate, p.Path)
		return nil, failed(files.Mkdir(at, 0))
	case "rmdir":
		return nil, failed(files.Rmdir(at))
	case "unlink":
		return nil, failed(files.Unlink(at))
	case "rename":
		f.makeAppFolder(gate, p.To)
		return nil, failed(files.Rename(at, to))
	case "link":
		return nil, failed(files.Link(at, to))
	case "symlink":
		return nil, failed(files.Symlink(p.Name, at))
	case "utime":
		return nil, failed(files.Utimens(at, int64(math.Round(p.Atime*1e3))*1e3, int64(math.Round(p.Mtime*1e3))*1e3))
	case "chmod":
		if p.Mode != nil {
			return nil, gate.Chmod(at, fs.FileMode(*p.Mode))
		}
	}
	return nil, wasi.EINVAL
}

// scan lists a folder, after any entries that are known already.
func scan(gate *hostfuncs.Files, at string, entries []jsEntry) (any, error) {
	found, err := gate.ReadDir(at)
	if err != nil && entries == nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, entry := range entries {
		known[entry.Name] = true
	}
	entries = append([]jsEntry{}, entries...)
	for _, entry := range found {
		if !known[entry.Name] {
			entries = append(entries, jsEntry{entry.Name, unixMode(entry.Type)})
		}
	}
	return asText(entries), nil
}

// openFlags turns Linux's flags, which Node's constants are, into wazero's.
func openFlags(linux int64) wasi.Oflag {
	flags := [4]wasi.Oflag{wasi.O_RDONLY, wasi.O_WRONLY, wasi.O_RDWR, wasi.O_RDWR}[linux&3]
	for bit, flag := range map[int64]wasi.Oflag{
		0o100: wasi.O_CREAT, 0o200: wasi.O_EXCL, 0o1000: wasi.O_TRUNC, 0o2000: wasi.O_APPEND,
		0o200000: wasi.O_DIRECTORY, 0o400000: wasi.O_NOFOLLOW,
	} {
		if linux&bit != 0 {
			flags |= flag
		}
	}
	return flags
}

func (f *jsFiles) openFile(gate *hostfuncs.Files, at string, p jsParams) (any, error) {
	flags, restrict := openFlags(p.Flags), false
	if flags&wasi.O_CREAT != 0 {
		f.makeAppFolder(gate, p.Path)
		if p.Mode != nil {
			_, errno := gate.FS().Lstat(at)
			restrict = errno == wasi.ENOENT
		}
	}
	file, errno := gate.FS().OpenFile(at, flags, 0)
	if errno != 0 {
		return nil, errno
	}
	// A server that asks for a private file must get one before it writes there.
	if st, _ := file.Stat(); restrict {
		if err := gate.Chmod(at, st.Mode&fs.FileMode(*p.Mode)); err != nil {
			_ = file.Close()
			return nil, err
		}
	}
	return f.keep(file), nil
}

func (f *jsFiles) keep(file wasi.File) string {
	if f.open == nil {
		f.open = map[int]wasi.File{}
	}
	f.lastFD = max(f.lastFD+1, firstDescriptor)
	f.open[f.lastFD] = file
	_, f.lastWasApp = file.(*appFile)
	return strconv.Itoa(f.lastFD)
}

func (f *jsFiles) onDescriptor(name string, p jsParams, data []byte) (any, error) {
	file := f.open[p.FD]
	if file == nil {
		return nil, wasi.EBADF
	}
	var errno wasi.Errno
	switch name {
	case "read":
		return f.read(file, p)
	case "write":
		if p.Position < 0 || file.IsAppend() {
			_, errno = file.Write(data)
		} else {
			_, errno = file.Pwrite(data, p.Position)
		}
	case "fstat":
		return status(file.Stat())
	case "fsync":
		errno = file.Sync()
	case "ftruncate":
		errno = file.Truncate(p.Length)
	case "close":
		delete(f.open, p.FD)
		errno = file.Close()
	}
	return nil, failed(errno)
}

func (f *jsFiles) read(file wasi.File, p jsParams) ([]byte, error) {
	const usualRead = 1 << 20
	if p.Length < 0 {
		return nil, wasi.EINVAL
	}
	if f.buffer == nil {
		f.buffer = make([]byte, usualRead)
	}
	buffer := f.buffer[:min(p.Length, usualRead)]
	if p.Length > usualRead {
		buffer = make([]byte, min(p.Length, sandbox.MaxOutput))
	}
	var n int
	var errno wasi.Errno
	if p.Position < 0 {
		n, errno = file.Read(buffer)
	} else {
		n, errno = file.Pread(buffer, p.Position)
	}
	return buffer[:n], failed(errno)
}

// readSmall opens, reads and closes a text file in one step. It returns nil if
// the file is large or cannot be read, and the script then takes the steps itself.
func (f *jsFiles) readSmall(guest string) (any, error) {
	const small = 256 << 10
	if _, err := f.onPath("open", jsParams{Path: guest}); err != nil {
		return nil, err
	}
	file := f.open[f.lastFD]
	delete(f.open, f.lastFD)
	defer file.Close()
	if data, err := f.read(file, jsParams{Length: small, Position: -1}); err == nil && len(data) < small {
		return wellFormed(data), nil
	}
	return nil, nil
}

func (f *jsFiles) close() {
	for _, file := range f.open {
		_ = file.Close()
	}
	f.open = nil
	f.scratch.remove()
}
