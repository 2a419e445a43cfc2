package wasip2

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"time"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/internal/engine/component"
)

// The bits of descriptor-flags.
const (
	mayRead uint32 = 1 << iota
	mayWrite
	syncFile
	syncData
	_
	mayChangeFolder
)

// A descriptor is a file or folder that the guest has open.
type descriptor struct {
	shared
	state *State
	path  string
	flags uint32
	// file is nil for a preopened folder, which is found by its path at each use,
	// and so takes none of the instance's descriptors.
	file   wasi.File
	folder bool
}

func (d *descriptor) stat() (sys.Stat_t, wasi.Errno) {
	if d.file == nil {
		return d.state.Files.FS().Stat(d.path)
	}
	return d.file.Stat()
}

// usable checks that d is a file that was opened for something.
func (d *descriptor) usable(need uint32) wasi.Errno {
	if d.folder {
		return wasi.EISDIR
	} else if d.flags&need == 0 {
		return wasi.EBADF
	}
	return 0
}

func offset(v value) int64 { return int64(min(v.(uint64), math.MaxInt64)) }

func (d *descriptor) readAt(limit int, at int64) ([]byte, wasi.Errno) {
	if errno := d.usable(mayRead); errno != 0 {
		return nil, errno
	}
	buffer := d.state.buffer(limit)
	n, errno := d.file.Pread(buffer, at)
	return buffer[:n], errno
}

func (d *descriptor) writeAt(data []byte, at int64) (int, wasi.Errno) {
	if errno := d.usable(mayWrite); errno != 0 {
		return 0, errno
	}
	return d.file.Pwrite(data, at)
}

// appendTo writes at the end, even if another process does so too.
func (d *descriptor) appendTo(data []byte) (int, error) {
	n, errno := 0, d.file.SetAppend(true)
	if errno == 0 {
		n, errno = d.file.Write(data)
		_ = d.file.SetAppend(false) // it has just worked the other way
	}
	return n, asError(errno)
}

// A cursor is a stream's own position in a file.
type cursor struct {
	always
	file *descriptor
	at   int64
}

func (c *cursor) read(limit int) ([]byte, error) {
	data, errno := c.file.readAt(limit, c.at)
	if c.at += int64(len(data)); len(data) == 0 && limit > 0 && errno == 0 {
		return nil, io.EOF
	}
	return data, asError(errno)
}

func (c *cursor) write(data []byte) (int, error) {
	n, errno := c.file.writeAt(data, c.at)
	c.at += int64(n)
	return n, asError(errno)
}

// open returns a stream that shares d, if d was opened for that.
func (d *descriptor) open(need uint32, stream value) value {
	if errno := d.usable(need); errno != 0 {
		return outcome(nil, errno)
	}
	d.use()
	return ok(stream)
}

func (d *descriptor) sync(_ []value) value {
	if d.file == nil {
		return ok(nil)
	}
	return outcome(nil, d.file.Sync())
}

func (d *descriptor) setTimes(args []value) value {
	if d.file == nil {
		return outcome(nil, d.state.Files.FS().Utimens(d.path, timestamp(args[0]), timestamp(args[1])))
	}
	return outcome(nil, d.file.Utimens(timestamp(args[0]), timestamp(args[1])))
}

// timestamp reads a new-timestamp.
func timestamp(v value) int64 {
	switch v := v.(variant); v.Case {
	case "no-change":
		return wasi.UTIME_OMIT
	case "now":
		return time.Now().UnixNano()
	default:
		parts := v.Value.([]value)
		return int64(min(parts[0].(uint64), math.MaxInt64/uint64(time.Second)-5))*1e9 + int64(parts[1].(uint32))
	}
}

func fileType(mode fs.FileMode) value {
	switch mode.Type() {
	case 0:
		return enum("regular-file")
	case fs.ModeDir:
		return enum("directory")
	case fs.ModeSymlink:
		return enum("symbolic-link")
	case fs.ModeNamedPipe:
		return enum("fifo")
	case fs.ModeSocket:
		return enum("socket")
	case fs.ModeDevice:
		return enum("block-device")
	case fs.ModeDevice | fs.ModeCharDevice:
		return enum("character-device")
	}
	return enum("unknown")
}

func describe(stat sys.Stat_t, errno wasi.Errno) value {
	at := func(ns int64) value { return component.Some(datetime(ns)) }
	return outcome([]value{fileType(stat.Mode), stat.Nlink, uint64(stat.Size), at(stat.Atim), at(stat.Mtim), at(stat.Ctim)}, errno)
}

// identify returns a metadata hash, which C libraries take for an inode's number.
func identify(stat sys.Stat_t, errno wasi.Errno) value {
	return outcome([]value{stat.Ino, stat.Dev}, errno)
}

func asError(errno wasi.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

// outcome returns a result with an error-code.
func outcome(result value, errno wasi.Errno) value {
	if errno == 0 {
		return ok(result)
	}
	return fail(fileCode(errno))
}

var fileCodes = [...]string{
	wasi.EACCES: "access", wasi.EAGAIN: "would-block", wasi.EBADF: "bad-descriptor", wasi.EEXIST: "exist",
	wasi.EINTR: "interrupted", wasi.EINVAL: "invalid", wasi.EISDIR: "is-directory", wasi.ELOOP: "loop",
	wasi.ENAMETOOLONG: "name-too-long", wasi.ENOENT: "no-entry", wasi.ENOSYS: "unsupported", wasi.ENOTDIR: "not-directory",
	wasi.ERANGE: "overflow", wasi.ENOTEMPTY: "not-empty", wasi.ENOTSUP: "unsupported", wasi.EPERM: "not-permitted", wasi.EROFS: "read-only",
}

func fileCode(errno wasi.Errno) string {
	if int(errno) < len(fileCodes) && fileCodes[errno] != "" {
		return fileCodes[errno]
	}
	return "io"
}

func fileMethods() methods[*descriptor] {
	return methods[*descriptor]{
		"read-via-stream": func(d *descriptor, args []value) value {
			return d.open(mayRead, d.state.input(&cursor{file: d, at: offset(args[0])}, d))
		},
		"write-via-stream": func(d *descriptor, args []value) value {
			return d.open(mayWrite, d.state.output(direct{to: (&cursor{file: d, at: offset(args[0])}).write}, d))
		},
		"append-via-stream": func(d *descriptor, _ []value) value {
			return d.open(mayWrite, d.state.output(direct{to: d.appendTo}, d))
		},
		"read": func(d *descriptor, args []value) value {
			limit := int(min(args[0].(uint64), maxPiece))
			data, errno := d.readAt(limit, offset(args[1]))
			return outcome([]value{data, len(data) < limit}, errno)
		},
		"write": func(d *descriptor, args []value) value {
			n, errno := d.writeAt(args[0].([]byte), offset(args[1]))
			return outcome(uint64(n), errno)
		},
		"set-size": func(d *descriptor, args []value) value {
			errno := d.usable(mayWrite)
			if errno == 0 {
				errno = d.file.Truncate(offset(args[0]))
			}
			return outcome(nil, errno)
		},
		"get-type": func(d *descriptor, _ []value) value {
			if d.folder {
				return ok(fileType(fs.ModeDir))
			}
			return ok(fileType(0))
		},
		"is-same-object": func(d *descriptor, args []value) value {
			other := args[0].(*descriptor)
			a, errno := d.stat()
			b, otherErrno := other.stat()
			return d == other || errno == 0 && otherErrno == 0 && a.Ino != 0 && a.Dev == b.Dev && a.Ino == b.Ino
		},
		"advise":        func(*descriptor, []value) value { return ok(nil) },
		"get-flags":     func(d *descriptor, _ []value) value { return ok(d.flags) },
		"stat":          func(d *descriptor, _ []value) value { return describe(d.stat()) },
		"metadata-hash": func(d *descriptor, _ []value) value { return identify(d.stat()) },
		"set-times":     (*descriptor).setTimes,
		"sync":          (*descriptor).sync,
		"sync-data":     (*descriptor).sync,
	}
}

func fileInterfaces() map[string]funcs {
	types := funcs{
		"[method]directory-entry-stream.read-directory-entry": func(_ *State, args []value) value { return args[0].(*listing).next() },
		"filesystem-error-code": func(_ *State, args []value) value {
			if errno, is := errors.AsType[wasi.Errno](args[0].(ioError).cause); is {
				return component.Some(enum(fileCode(errno)))
			}
			return component.None()
		},
	}
	fileMethods().addTo(types, "descriptor")
	folderMethods().addTo(types, "descriptor")
	return map[string]funcs{"wasi:filesystem/types@0.2": types, "wasi:filesystem/preopens@0.2": {"get-directories": preopens}}
}
