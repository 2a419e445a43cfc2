package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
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

// A Log is a home's log. Any number of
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

// Append adds an entry to the chain.
func (a *Log) Append(entry Entry) error { return a.append(&entry) }

// errStrayed says that the log does not end where the head says.
var errStrayed = errors.New("the log and its head differ")

func (a *Log) append(entry *Entry) error {
	entry.Format = Format
	entry.User, entry.Machine = whoAndWhere()
	h := a.headFile()
	err := h.hold(false, func(at head) error { return a.extend(h, at, entry, false) })
	if errors.Is(err, errStrayed) { // perhaps because the home was replaced, and with it the head
		err = h.hold(true, func(at head) error { return a.extend(h, at, entry, true) })
	}
	return err
}

// extend writes the entry after at.
func (a *Log) extend(h *headFile, at head, entry *Entry, mend bool) error {
	size, err := h.openLog(a.Path())
	if errors.Is(err, fs.ErrNotExist) && !mend {
		return errStrayed
	} else if err != nil {
		return err
	}
	var line, lead []byte
	if strayed := size != at.size || at.seq == 0; strayed && !mend {
		err = errStrayed
	} else if strayed {
		at, lead = a.catchUp(at)
	}
	if entry.Seq, entry.Prev = at.seq+1, at.hash; err == nil {
		line, err = entry.line()
	}
	if err == nil {
		if _, err = h.log.Write(append(lead, line...)); err != nil {
			_ = os.Truncate(a.Path(), size) // half a line would read as damage
		}
	}
	if !keepOpen {
		h.closeLog()
	}
	if err != nil {
		return err
	}
	at.seq, at.hash, at.size = entry.Seq, hashOf(line), size+int64(len(lead)+len(line))
	if err := h.write(at); err != nil || at.size < a.fileSize {
		return err
	}
	return a.rotate(h, at)
}

// catchUp moves the head past a line whose writer died before it could. It never moves back,
// which would hide that lines were cut. lead ends a line that was left unfinished.
func (a *Log) catchUp(at head) (_ head, lead []byte) {
	last, torn := lastLine(a.Path())
	if last.seq == 0 {
		last, _ = lastLine(a.path(1))
	}
	if last.seq == at.seq+1 {
		at.seq, at.hash = last.seq, last.hash
	} else if last.seq > at.seq { // The head was lost. The gap that this leaves keeps that in view.
		at.seq, at.hash = last.seq+1, last.hash
	}
	if torn {
		lead = []byte("\n")
	}
	return at, lead
}

// rotate starts a new file. If it cannot, the next entry tries again.
func (a *Log) rotate(h *headFile, at head) error {
	for age := maxFiles - 1; age >= minFiles-1; age-- {
		info, err := os.Stat(a.path(age))
		if err != nil {
			continue
		} else if time.Since(info.ModTime()) < a.keepTime && age < maxFiles-1 {
			break
		}
		last, _ := lastLine(a.path(age))
		if at.aged = max(at.aged, last.seq); h.write(at) != nil || os.Remove(a.path(age)) != nil {
			break // or the next rotation will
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
			return nil //nolint:nilerr // the entry is written
		}
	}
	at.size = 0
	return h.write(at)
}
