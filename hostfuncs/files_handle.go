package hostfuncs

import (
	"io"
	"os"

	experimental "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
)

// A fileHandle is a regular file that a guest has open. It may outlive the call
// that opened it, so each use answers to the call that is current.
type fileHandle struct {
	files *Files
	file  *os.File
	at    place // only its paths and mount
	flag  experimental.Oflag

	readBy *Call // the last call that was told of a read
}

func (f *Files) newFileHandle(p *place, file *os.File, flag experimental.Oflag) (experimental.File, error) {
	h := &fileHandle{files: f, file: file, at: place{guest: p.guest, host: p.host, mount: p.mount}, flag: flag}
	if h.IsAppend() {
		if err := setAppend(file, true); err != nil {
			_ = file.Close()
			return nil, err
		}
	}
	f.keep(file)
	if p.mount.storage() {
		f.quota.opened(file)
	}
	return h, nil
}

// reading passes a read through the gate.
func (h *fileHandle) reading() error {
	call := h.files.call.Load()
	if call == nil && !h.at.mount.assets() {
		return experimental.EACCES
	}
	if call != h.readBy {
		h.readBy = call
		h.files.touch(&h.at)
		h.files.noteRead(h.at.mount)
	}
	return nil
}

// changing passes a change of n bytes through the gate. end is where the file
// will reach at least, given its present size.
func (h *fileHandle) changing(n int, end func(size int64) int64) error {
	if h.flag&(experimental.O_RDWR|experimental.O_WRONLY) == 0 {
		return experimental.EBADF
	}
	if err := h.files.mayWrite(h.at.guest, h.at.host, h.at.mount, writable); err != nil {
		return err
	}
	info, err := h.file.Stat()
	if err != nil {
		return err
	}
	reach := end(info.Size())
	if reach < 0 {
		return experimental.EINVAL
	}
	if err := h.files.reserve(&h.at, usage{written: int64(n), growth: reach - info.Size()}); err != nil {
		return err
	}
	h.files.noteChange(&h.at)
	return nil
}

func (h *fileHandle) Read(buf []byte) (int, experimental.Errno) {
	if err := h.reading(); err != nil {
		return 0, errnoOf(err)
	}
	n, err := h.file.Read(buf)
	return n, errnoOf(err)
}

func (h *fileHandle) Pread(buf []byte, offset int64) (int, experimental.Errno) {
	if err := h.reading(); err != nil {
		return 0, errnoOf(err)
	}
	n, err := h.file.ReadAt(buf, offset)
	return n, errnoOf(err)
}

func (h *fileHandle) Write(buf []byte) (int, experimental.Errno) {
	err := h.changing(len(buf), func(size int64) int64 {
		if !h.IsAppend() {
			size, _ = h.file.Seek(0, io.SeekCurrent)
		}
		return size + int64(len(buf))
	})
	if err == nil && onWindows && h.IsAppend() {
		_, err = h.file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		return 0, errnoOf(err)
	}
	n, err := h.file.Write(buf)
	return n, h.files.writeErrno(h.at.guest, err)
}

func (h *fileHandle) Pwrite(buf []byte, offset int64) (int, experimental.Errno) {
	err := h.changing(len(buf), func(size int64) int64 {
		if h.IsAppend() {
			return max(size, offset) + int64(len(buf)) // Linux appends whatever the offset
		}
		return offset + int64(len(buf))
	})
	if err != nil {
		return 0, errnoOf(err)
	}
	n, err := h.file.WriteAt(buf, offset)
	return n, h.files.writeErrno(h.at.guest, err)
}

func (h *fileHandle) Truncate(size int64) experimental.Errno {
	if size < 0 {
		return experimental.EINVAL
	}
	if err := h.changing(0, func(int64) int64 { return size }); err != nil {
		return errnoOf(err)
	}
	return errnoOf(h.file.Truncate(size))
}

func (h *fileHandle) Utimens(accessed, modified int64) experimental.Errno {
	if h.flag&(experimental.O_RDWR|experimental.O_WRONLY) == 0 {
		// Writing was not judged when the file was opened.
		return wasiFS{h.files}.Utimens(h.at.guest, accessed, modified)
	}
	if err := h.changing(0, func(size int64) int64 { return size }); err != nil {
		return errnoOf(err)
	}
	return errnoOf(setTimes(h.file, accessed, modified))
}

func (h *fileHandle) Stat() (sys.Stat_t, experimental.Errno) {
	info, err := h.file.Stat()
	if err != nil {
		return sys.Stat_t{}, errnoOf(err)
	}
	return sys.NewStat_t(info), 0
}

func (h *fileHandle) Dev() (uint64, experimental.Errno) {
	stat, errno := h.Stat()
	return stat.Dev, errno
}

func (h *fileHandle) Ino() (sys.Inode, experimental.Errno) {
	stat, errno := h.Stat()
	return stat.Ino, errno
}

// seekOffset keeps go vet from taking the Seek that wazero asks for, which
// returns an errno, for a mistaken io.Seeker.
type seekOffset = int64

func (h *fileHandle) Seek(offset seekOffset, whence int) (int64, experimental.Errno) {
	if whence < io.SeekStart || whence > io.SeekEnd {
		return 0, experimental.EINVAL
	}
	position, err := h.file.Seek(offset, whence)
	return position, errnoOf(err)
}

func (h *fileHandle) IsAppend() bool { return h.flag&experimental.O_APPEND != 0 }

func (h *fileHandle) SetAppend(enable bool) experimental.Errno {
	if enable == h.IsAppend() {
		return 0
	}
	if err := setAppend(h.file, enable); err != nil {
		return errnoOf(err)
	}
	h.flag ^= experimental.O_APPEND
	return 0
}

// A regular file never blocks, so the flag is only remembered.

func (h *fileHandle) IsNonblock() bool { return h.flag&experimental.O_NONBLOCK != 0 }

func (h *fileHandle) SetNonblock(enable bool) experimental.Errno {
	if enable != h.IsNonblock() {
		h.flag ^= experimental.O_NONBLOCK
	}
	return 0
}

func (*fileHandle) Poll(experimental.Pflag, int32) (bool, experimental.Errno) { return true, 0 }

func (*fileHandle) IsDir() (bool, experimental.Errno) { return false, 0 }

func (*fileHandle) Readdir(int) ([]experimental.Dirent, experimental.Errno) {
	return nil, experimental.EBADF
}

func (h *fileHandle) Sync() experimental.Errno { return h.files.writeErrno(h.at.guest, h.file.Sync()) }

func (h *fileHandle) Datasync() experimental.Errno { return h.Sync() }

func (h *fileHandle) Close() experimental.Errno {
	if h.file == nil {
		return 0
	}
	file := h.file
	h.file = nil // the methods of a nil *os.File fail cleanly
	h.files.quota.closed(file)
	h.files.descriptors.Release()
	if errno := errnoOf(h.files.discard(file)); errno != experimental.EBADF {
		return errno
	}
	return 0 // Files.Close came first
}
