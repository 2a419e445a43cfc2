package hostfuncs

import (
	"errors"
	"io"
	"io/fs"
	"os"

	errno "github.com/tetratelabs/wazero/experimental/sys"
)

// WASI carries no modes, so new files and folders get the usual ones, less the umask.
const newFileMode, newFolderMode = 0o666, 0o777

// A handle is a file or folder that a guest has open. It may outlive the call
// that opened it, so each use answers to the call that is current.
type handle struct {
	files *Files
	at    place    // its dir is not kept
	file  *os.File // nil for a folder, which is found by its path at each use
	flag  int

	listing *listing // of a folder, once it is being read
	readBy  *Call    // the last call that was told of a read
	closed  bool
}

// open opens a guest path with the flags of [os.OpenFile]. want may hold noFollow and folderOnly.
func (f *Files) open(name string, flag int, want intent) (*handle, error) {
	if flag&(os.O_RDWR|os.O_WRONLY|os.O_CREATE|os.O_TRUNC) != 0 && want&folderOnly == 0 {
		want |= toWrite
	}
	if flag&os.O_CREATE != 0 {
		if want |= toCreate; flag&os.O_EXCL != 0 {
			want |= noFollow
		}
	}
	var h *handle
	err := f.at(name, want, func(p *place) (err error) {
		if flag&os.O_CREATE != 0 && p.slash {
			return errno.EISDIR
		}
		if !f.descriptors.Take() {
			return f.forbid("open", p.guest, "it has too many files and sockets open")
		}
		h = &handle{files: f, at: p.paths(), flag: flag}
		if h.file, err = f.openPlace(p, flag, want); err == nil && h.file != nil {
			f.keep(h.file, &h.at)
			err = h.setAppend(flag&os.O_APPEND != 0)
		}
		if err != nil {
			_ = h.close()
		}
		return err
	})
	return h, f.diskFull(cleanGuest(name), err)
}

// openPlace returns no file for a folder.
func (f *Files) openPlace(p *place, flag int, want intent) (*os.File, error) {
	create, access := flag&os.O_CREATE != 0, flag&(os.O_RDWR|os.O_WRONLY|os.O_SYNC)
	if flag&os.O_TRUNC != 0 && flag&os.O_WRONLY == 0 {
		access |= os.O_RDWR
	}
	switch {
	case p.bare():
	case p.info == nil && create:
		if err := f.change(p, Change{Kind: ChangeCreate}); err != nil {
			return nil, err
		}
		// O_EXCL keeps the open from following a link that has just appeared.
		file, err := p.dir.OpenFile(p.name, access|os.O_CREATE|os.O_EXCL, newFileMode)
		if errors.Is(err, fs.ErrExist) {
			err = errSwapped
		}
		return file, err
	case p.info == nil:
		return nil, errno.ENOENT
	case create && flag&os.O_EXCL != 0:
		return nil, errno.EEXIST
	case typeOf(p.info) == fs.ModeSymlink:
		return nil, errno.ELOOP
	case !p.info.IsDir() && want&folderOnly != 0:
		return nil, errno.ENOTDIR
	case !p.info.IsDir():
		file, err := f.openRegular(p, access, want)
		if err != nil {
			return nil, err
		}
		if f.touch(p); flag&os.O_TRUNC != 0 {
			if err = f.change(p, Change{Kind: ChangeTruncate}); err == nil {
				err = file.Truncate(0)
			}
		}
		return file, err
	}
	if create || access&^os.O_SYNC != 0 {
		return nil, errno.EISDIR
	}
	return nil, nil
}

// openRegular refuses FIFOs, sockets and devices, which can block for ever or
// reach another process. It brings p.info up to date.
func (f *Files) openRegular(p *place, flag int, want intent) (file *os.File, err error) {
	if p.info.IsDir() {
		return nil, errno.EISDIR
	} else if !typeOf(p.info).IsRegular() {
		return nil, f.forbid(want.action(), p.guest, notRegular)
	}
	return p.open(flag)
}

// read reads at offset, or at the handle's position if positioned is false.
func (h *handle) read(buf []byte, offset int64, positioned bool) (int, error) {
	if call := h.files.call.Load(); call == nil || call != h.readBy {
		if err := h.files.noteRead(&h.at); err != nil {
			return 0, err
		}
		h.readBy = call
	}
	if positioned {
		return h.file.ReadAt(buf, offset)
	}
	return h.file.Read(buf)
}

// mayChange judges a change through the handle, and learns the file's present size.
func (h *handle) mayChange() (err error) {
	if !h.writable() {
		return errno.EBADF
	}
	if err = h.files.mayWrite(h.at.guest, h.at.host, h.at.mount, writable); err == nil {
		h.at.info, err = h.file.Stat()
	}
	return err
}

func (h *handle) writable() bool { return h.file != nil && h.flag&(os.O_RDWR|os.O_WRONLY) != 0 }

// write is the counterpart of read. A handle that appends does so whatever the offset, as on Linux.
func (h *handle) write(buf []byte, offset int64, positioned bool) (n int, err error) {
	if err = h.mayChange(); err != nil {
		return 0, err
	}
	c := Change{Kind: ChangeWrite, Offset: offset, Size: int64(len(buf))}
	if h.flag&os.O_APPEND != 0 && offset >= 0 {
		c.Offset, offset = h.at.info.Size(), h.at.info.Size()
		if onWindows && !positioned {
			_, err = h.file.Seek(0, io.SeekEnd)
		}
	} else if !positioned {
		c.Offset, err = h.file.Seek(0, io.SeekCurrent)
	}
	if c.Offset >= h.at.info.Size() {
		c.Kind = ChangeAppend
	}
	if err == nil {
		err = h.files.change(&h.at, c)
	}
	if err == nil && positioned {
		n, err = h.file.WriteAt(buf, offset)
	} else if err == nil {
		n, err = h.file.Write(buf)
	}
	h.files.changed(&h.at, h.file, err)
	return n, h.files.diskFull(h.at.guest, err)
}

func (h *handle) truncate(size int64) error {
	if size < 0 {
		return errno.EINVAL
	}
	return h.alter(Change{Kind: ChangeTruncate, Offset: size}, func() error { return h.file.Truncate(size) })
}

func (h *handle) setTimes(accessed, modified int64) error {
	if !h.writable() { // so writing was not judged when it was opened
		return h.files.setTimes(h.at.guest, accessed, modified)
	}
	return h.alter(Change{Kind: ChangeTimes}, func() error { return setTimes(h.file, accessed, modified) })
}

func (h *handle) alter(c Change, do func() error) error {
	if err := h.mayChange(); err != nil {
		return err
	} else if err := h.files.change(&h.at, c); err != nil {
		return err
	}
	err := do()
	h.files.changed(&h.at, h.file, err)
	return err
}

func (h *handle) setAppend(enable bool) error {
	if enable || h.flag&os.O_APPEND != 0 {
		if err := setAppend(h.file, enable); err != nil {
			return err
		}
	}
	if h.flag &^= os.O_APPEND; enable {
		h.flag |= os.O_APPEND
	}
	return nil
}

func (h *handle) sync() error {
	if h.file != nil {
		return h.files.diskFull(h.at.guest, h.file.Sync())
	}
	return h.files.atExisting(h.at.guest, toRead, func(p *place) error {
		if p.bare() || onWindows || !p.info.IsDir() {
			return nil
		}
		return p.withFile((*os.File).Sync)
	})
}

// readDir returns the next n entries of a folder, or all if n is not positive.
func (h *handle) readDir(n int) (entries []Entry, err error) {
	if h.listing == nil {
		err = h.files.atExisting(h.at.guest, toRead, func(p *place) (err error) {
			h.listing, err = h.files.list(p, true)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return h.listing.read(n)
}

func (h *handle) rewind() {
	if h.listing != nil {
		h.listing.close()
		h.listing = nil
	}
}

func (h *handle) close() (err error) {
	if h.rewind(); h.closed {
		return nil
	}
	h.closed = true
	h.files.descriptors.Release()
	if h.file != nil {
		if err = h.files.discard(h.file); errors.Is(err, fs.ErrClosed) {
			return nil // Files.Close came first
		}
	}
	return err
}
