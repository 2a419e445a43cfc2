package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// fileSize holds some 30,000 calls, and is read in a fraction of a second.
	fileSize = 8 << 20
	// minFiles are kept whatever their age, the current one included. The others
	// are kept for keepTime after their last entry.
	minFiles = 5
	keepTime = 24 * time.Hour
	// maxFiles saves the disk when rates are raised. It holds more than a plugin
	// can cause in a day at the default rate.
	maxFiles = 512

	fileMode, dirMode = 0o600, 0o700
)

// A Log is a home's log of calls. It holds no open file, and any number of
// processes may use one at once.
type Log struct {
	dir      string
	fileSize int64
	keepTime time.Duration
}

// Open returns a home's log, which all projects share. It touches no file.
func Open(home string) *Log { return &Log{home, fileSize, keepTime} }

// Path returns the file that new entries go to.
func (a *Log) Path() string { return a.path(0) }

func (a *Log) path(age int) string {
	if age == 0 {
		return filepath.Join(a.dir, "audit.jsonl")
	}
	return filepath.Join(a.dir, fmt.Sprintf("audit.%d.jsonl", age))
}

// Append adds an entry with a single appending write, which the system does
// not interleave with another's. Opening the file each time costs microseconds
// and follows any process's rotation without a lock.
func (a *Log) Append(entry Entry) error {
	entry.Format = Format
	line, err := entry.line()
	if err != nil {
		return err
	}
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE | syscall.O_NONBLOCK // which Go would set and unset, in four more system calls
	f, err := os.OpenFile(a.Path(), flags, fileMode)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(a.dir, dirMode) == nil {
		f, err = os.OpenFile(a.Path(), flags, fileMode)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(line)
	size, _ := f.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if size >= a.fileSize {
		a.rotate()
	}
	return nil
}

// rotate starts a new file. If it cannot, the next entry tries again.
func (a *Log) rotate() {
	lock := flock.New(filepath.Join(a.dir, "audit.lock"))
	if held, _ := lock.TryLock(); !held {
		return
	}
	defer func() { _ = lock.Unlock() }()
	if info, err := os.Stat(a.Path()); err != nil || info.Size() < a.fileSize {
		return // another process just did
	}
	for age := minFiles - 1; age < maxFiles; age++ {
		if info, err := os.Stat(a.path(age)); err == nil && time.Since(info.ModTime()) >= a.keepTime {
			_ = os.Remove(a.path(age)) // or the next rotation will
		}
	}
	// Shifting only as far as the first gap means that repeated failures, as
	// when Windows will not rename an open file, cannot wear the history away.
	gap := 1
	for ; gap < maxFiles-1; gap++ {
		if _, err := os.Stat(a.path(gap)); err != nil {
			break
		}
	}
	for age := gap; age > 0; age-- {
		if os.Rename(a.path(age-1), a.path(age)) != nil {
			return
		}
	}
}
