package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// auditFileSize holds some 30,000 calls, and is read in a fraction of a second.
	auditFileSize = 8 << 20
	// auditFiles counts the current file and the rotated ones that are kept.
	auditFiles = 5
)

// The outcomes of a call.
const (
	OutcomeOK        = "ok"
	OutcomeError     = "error"
	OutcomeDenied    = "denied"
	OutcomeCancelled = "cancelled"
)

// An AuditEntry is one call. Format comes first, which lets a reader find the
// start of an entry that follows a torn one.
type AuditEntry struct {
	Format      int           `json:"format"`
	Time        time.Time     `json:"time"`
	Project     string        `json:"project,omitempty"`
	Plugin      string        `json:"plugin"`
	Digest      string        `json:"digest"`
	Tool        string        `json:"tool"`
	Risk        string        `json:"risk"`
	Outcome     string        `json:"outcome"`
	DurationMS  float64       `json:"duration_ms"`
	ResultBytes int           `json:"result_bytes"`
	Files       []string      `json:"files,omitempty"`
	Hosts       []string      `json:"hosts,omitempty"`
	Denials     []AuditDenial `json:"denials,omitempty"`
	// Omitted counts the files, hosts and denials that did not fit in their lists.
	Omitted   int             `json:"omitted,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// An AuditDenial is one thing that a call was refused.
type AuditDenial struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
}

// Denied reports whether the call was refused anything, even if it then succeeded.
func (e *AuditEntry) Denied() bool { return e.Outcome == OutcomeDenied || len(e.Denials) > 0 }

// An Audit is a home's log of calls. It holds no open file, and any number of
// processes may use one at once.
type Audit struct {
	dir      string
	fileSize int64
}

// Audit returns the log, which all projects share. It touches no file.
func (s *Store) Audit() *Audit { return &Audit{dir: s.home, fileSize: auditFileSize} }

// Path returns the file that new entries go to.
func (a *Audit) Path() string { return a.path(0) }

func (a *Audit) path(age int) string {
	if age == 0 {
		return filepath.Join(a.dir, "audit.jsonl")
	}
	return filepath.Join(a.dir, fmt.Sprintf("audit.%d.jsonl", age))
}

// Append adds an entry with a single appending write, which the system does
// not interleave with another's. Opening the file each time costs microseconds
// and follows any process's rotation without a lock.
func (a *Audit) Append(entry AuditEntry) error {
	entry.Format = Format
	line, err := json.Marshal(&entry)
	if err != nil {
		return err
	}
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(a.Path(), flags, fileMode)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(a.dir, dirMode) == nil {
		f, err = os.OpenFile(a.Path(), flags, fileMode)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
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
func (a *Audit) rotate() {
	lock := flock.New(filepath.Join(a.dir, "audit.lock"))
	if held, _ := lock.TryLock(); !held {
		return
	}
	defer func() { _ = lock.Unlock() }()
	if info, err := os.Stat(a.Path()); err != nil || info.Size() < a.fileSize {
		return // another process just did
	}
	// Shifting only as far as the first gap means that repeated failures, as
	// when Windows will not rename an open file, cannot wear the history away.
	gap := 1
	for ; gap < auditFiles-1; gap++ {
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
