package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/filelock"
)

const (
	headFormat = 1
	// lockPatience is how long an entry waits for a process that was stopped while it wrote.
	lockPatience = 5 * time.Second
	// maxLine is far above the largest entry.
	maxLine = 1 << 20
	// keepOpen saves opening the head and the log for each entry. On Windows, that
	// would keep the home from being deleted or moved.
	keepOpen = runtime.GOOS != "windows"
)

// A head is where the chain ends. It is kept apart from the log, so that lines
// which are cut from the end are missed.
type head struct {
	// seq and hash are the last entry's, and size is its file's.
	seq  uint64
	hash string
	size int64
	// aged is the last entry that was deleted for its age.
	aged uint64
}

// headLayout has a fixed width, so that one write replaces it.
const headLayout = "%d %20d %20d %20d %64s\n"

func hashOf(line []byte) string {
	sum := sha256.Sum256(line)
	return hex.EncodeToString(sum[:])
}

// A headFile is the head's file, whose lock gives the right to write the log. A process keeps it open.
type headFile struct {
	mu   sync.Mutex
	path string
	file *os.File
	// text and head are as this process last wrote them, which saves parsing.
	text []byte
	head head
	// log is the file that this process last wrote to.
	log     *os.File
	logInfo fs.FileInfo
}

// openLog makes h.log the file that is now at path, which follows any rotation, and returns its size.
func (h *headFile) openLog(path string) (size int64, err error) {
	if h.log != nil {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, h.logInfo) {
			return info.Size(), nil
		}
		h.closeLog()
	}
	if h.log, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, fileMode); err != nil {
		return 0, err
	}
	if h.logInfo, err = h.log.Stat(); err != nil {
		h.closeLog()
		return 0, err
	}
	return h.logInfo.Size(), nil
}

func (h *headFile) closeLog() {
	_ = h.log.Close() // nothing is buffered
	h.log = nil
}

var headFiles sync.Map

func (a *Log) headFile() *headFile {
	h, ok := headFiles.Load(a.dir)
	if !ok {
		h, _ = headFiles.LoadOrStore(a.dir, &headFile{path: filepath.Join(a.dir, "audit.head")})
	}
	return h.(*headFile)
}

// hold runs use with the lock. reopen first lets go of a file that may have been deleted.
func (h *headFile) hold(reopen bool, use func(head) error) (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if reopen || h.file == nil {
		if err := h.open(); err != nil {
			return err
		}
	}
	for start, pause := time.Now(), 20*time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		if held, err := filelock.Try(h.file); held {
			break
		} else if err != nil || time.Since(start) > lockPatience {
			return errors.Join(fmt.Errorf("%s cannot be locked", h.path), err)
		}
		time.Sleep(pause)
	}
	defer h.release()
	at, err := h.read()
	if err != nil {
		return err
	}
	return use(at)
}

func (h *headFile) release() {
	if filelock.Unlock(h.file); !keepOpen {
		_ = h.file.Close()
		h.file = nil
	}
}

func (h *headFile) open() (err error) {
	if h.file != nil {
		_ = h.file.Close() // nothing is buffered
	}
	h.file, err = os.OpenFile(h.path, os.O_RDWR|os.O_CREATE, fileMode)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(h.path), dirMode) == nil {
		h.file, err = os.OpenFile(h.path, os.O_RDWR|os.O_CREATE, fileMode)
	}
	return err
}

const headSize = 1 + 3*21 + 65 + 1

// read returns the zero head if the file is empty or damaged. The log's last line then stands in.
func (h *headFile) read() (head, error) {
	var buffer [headSize]byte
	n, err := h.file.ReadAt(buffer[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return head{}, err
	} else if bytes.Equal(buffer[:n], h.text) {
		return h.head, nil
	}
	return parseHead(h.path, buffer[:n])
}

func parseHead(path string, text []byte) (at head, _ error) {
	var format int
	_, err := fmt.Sscan(string(text), &format, &at.seq, &at.size, &at.aged, &at.hash)
	if format > headFormat {
		return head{}, fmt.Errorf("%s has format %d, and this mcprun reads only format %d: upgrade mcprun", path, format, headFormat)
	} else if err != nil {
		return head{}, nil //nolint:nilerr // see read
	}
	return at, nil
}

func (h *headFile) write(at head) error {
	h.text, h.head = fmt.Appendf(h.text[:0], headLayout, headFormat, at.seq, at.size, at.aged, at.hash), at
	_, err := h.file.WriteAt(h.text, 0)
	return err
}

// lastLine returns the head that a file's last whole line gives, and whether more follows that line.
func lastLine(path string) (at head, torn bool) {
	f, err := os.Open(path)
	if err != nil {
		return head{}, false
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	tail := make([]byte, min(size, maxLine))
	if _, err := f.ReadAt(tail, size-int64(len(tail))); err != nil {
		return head{}, false
	}
	end := bytes.LastIndexByte(tail, '\n') + 1
	for rest := tail[:end]; len(rest) > 0 && at.seq == 0; { // past any lines of an older mcprun
		start := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
		var link Link
		_ = json.Unmarshal(rest[start:], &link)
		at, rest = head{seq: link.Seq, hash: hashOf(rest[start:])}, rest[:start]
	}
	return at, end < len(tail)
}
