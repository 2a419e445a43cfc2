package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

// Format is the version of all that is in the journal's folder.
const Format = 1

// The journal holds the user's files, so it is as private as the secrets.
const fileMode, dirMode = 0o600, 0o700

// Limits bound a journal.
type Limits struct {
	// Size is in bytes. With none, nothing is recorded.
	Size int64
	Keep time.Duration
}

// A Journal is a home's, which all projects share. It is safe for concurrent
// use, and any number of processes may use one at once.
type Journal struct {
	dir    string
	limits Limits
	*writing
}

// writing is what a process remembers between the calls that it records.
type writing struct {
	mu      sync.Mutex
	checked bool                  // the format is ours, and what was killed has been finished
	idle    map[string][]*segment // open but not locked, by folder
}

// Open returns the journal of a home. It touches no file.
func Open(home string, limits Limits) *Journal {
	return &Journal{filepath.Join(home, "journal"), limits, new(writing)}
}

// With returns the same journal under other limits.
func (j *Journal) With(limits Limits) *Journal { return &Journal{j.dir, limits, j.writing} }

// Off reports whether the user has turned recording off.
func (j *Journal) Off() bool { return j.limits.Size == 0 }

// Close releases the files that recording has left open.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, segments := range j.idle {
		for _, s := range segments {
			s.close()
		}
	}
	j.idle = nil
}

func (j *Journal) formatPath() string { return filepath.Join(j.dir, "journal.json") }

// checkFormat returns fs.ErrNotExist if nothing has been recorded yet.
func (j *Journal) checkFormat() error {
	data, err := os.ReadFile(j.formatPath())
	if err != nil {
		return err
	}
	var stored struct{ Format int }
	if err := json.Unmarshal(data, &stored); err != nil || stored.Format < 1 {
		return fmt.Errorf("%s is damaged: delete it", j.formatPath())
	} else if stored.Format > Format {
		return fmt.Errorf("%s has format %d, and this mcprun reads only format %d: upgrade mcprun", j.formatPath(), stored.Format, Format)
	}
	return nil
}

// create makes sure that the journal is there, and is one that we may write.
func (j *Journal) create() error {
	err := j.checkFormat()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(j.dir, dirMode); err != nil {
		return err
	}
	atomicfile.SyncDir(filepath.Dir(j.dir))
	return atomicfile.Write(j.formatPath(), fmt.Appendf(nil, "{\"format\": %d}\n", Format), fileMode)
}
