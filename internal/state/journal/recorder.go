package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
)

// An Unkept is asked, once in a call, before a change that cannot be recorded.
// If it returns nil, that change goes ahead, and so do the call's others.
type Unkept func(ctx context.Context, path string, cause error) error

// A Recorder makes an entry of one call's changes. It does nothing until the first.
type Recorder struct {
	// Snapshot is set, before the call, if changes to the storage pass no gate.
	Snapshot bool

	journal *Journal
	call    Call
	folder  string
	storage string
	unkept  Unkept

	mu  sync.Mutex
	ctx context.Context
	id  string
	// asked says that unkept has answered, and refusal is that answer.
	asked   bool
	refusal error
	*recording
}

// A recording is an entry that is being made.
type recording struct {
	entry    Entry
	segment  *segment // nil until there is one to write to
	start    int64
	outline  outline
	twins    twins
	snapshot *snapshot
	// ahead has what was kept before its deletion.
	ahead map[Path]*state
	// unlinks counts the times that a file with several names has lost one.
	unlinks int
	// shown is how much of the new contents has been kept.
	shown int64
	// objects has what the call added to repositories' object stores.
	objects map[string]bool
	draft   mark
	// change is under way, and step is its record, if it needed one.
	change *hostfuncs.Change
	step   *step
	logged bool
	// reverses goes on the next step, and spare on the segment, in an undo.
	reverses *position
	spare    time.Time
}

// Record returns the watcher for a call to a plugin, whose storage may be "".
func (j *Journal) Record(call Call, storage string, unkept Unkept) *Recorder {
	return &Recorder{journal: j, call: call, folder: j.dir + separator + call.Owner, storage: storage, unkept: unkept, ctx: context.Background()}
}

// ID returns that of the entry, once the call has ended, or "" if it changed nothing.
func (r *Recorder) ID() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.id
}

// Watch is that of [hostfuncs.Watcher].
func (r *Recorder) Watch(ctx context.Context) (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx = ctx; r.Snapshot {
		_ = r.takeSnapshot() // the call runs all the same
	}
	return r.End
}

// End finishes the entry, if there is one. It may be called twice.
func (r *Recorder) End() { r.finish(false) }

// Before is that of [hostfuncs.Watcher].
func (r *Recorder) Before(c hostfuncs.Change, data []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recording == nil {
		r.recording = new(recording)
	}
	r.change, r.step, r.logged = nil, nil, false
	if c.Storage && !r.ownStorage(c.Root) || c.Call != nil && r.addsObject(c) {
		return nil
	} else if c.Kind == hostfuncs.ChangeAhead {
		r.keepAhead(c)
		return nil
	} else if c.Kind == hostfuncs.ChangeDraft {
		if r.draft = (mark{Draft: Path(c.Path), Root: Path(c.Root)}); r.begin() == nil {
			return r.write("")
		}
		return nil
	}
	s, err := r.describe(&c, data)
	if errors.Is(err, errNothing) {
		return nil
	} else if errors.Is(err, errSwapped) {
		return err
	} else if err == nil {
		err = r.log(s, c.Path)
	}
	if err != nil {
		if err := r.without(c, s, err); err != nil {
			return err
		}
	}
	r.change, r.step = &c, s
	return nil
}

// ownStorage tells the plugin's storage from a temporary folder that stands in for one.
func (r *Recorder) ownStorage(root string) bool {
	if root != r.storage && r.storage != "" {
		a, _ := os.Stat(root)
		if b, err := os.Stat(r.storage); err == nil && os.SameFile(a, b) {
			r.storage = root
		}
	}
	return root == r.storage
}

// begin starts the entry in a segment.
func (r *Recorder) begin() error {
	if r.segment != nil {
		return nil
	}
	s, err := r.journal.takeSegment(r.folder)
	if err != nil {
		return err
	}
	var id [idLength / 2]byte
	_, _ = rand.Read(id[:]) // which never fails
	r.entry.ID, r.entry.Call, r.start, s.spare = hex.EncodeToString(id[:]), r.call, s.end, r.spare
	if err := s.addJSON(classStep, frameBegin, &r.entry); err != nil {
		s.release()
		return err
	}
	r.segment = s
	return nil
}

// log writes s, which may be nil, ahead of the change to path. It flushes only
// for a change that destroys something.
func (r *Recorder) log(s *step, path string) error {
	if err := r.begin(); err != nil {
		return err
	}
	if s != nil {
		if err := r.segment.addJSON(classStep, frameStep, s); err != nil {
			return err
		}
		r.logged, r.entry.Time = true, cmp.Or(r.entry.Time, time.Unix(0, s.Time))
	}
	err := r.write(path)
	if err == nil && s != nil && !r.keptAhead(s) && s.Before != nil && (s.Before.Kept != nil || s.Before.Target != "" || s.Verb == verbMode) {
		err = r.segment.flush()
	}
	return err
}

func (r *Recorder) write(busy string) error {
	m := r.draft
	m.Time, m.Busy, m.Step = time.Now().UnixNano(), Path(busy), busy != "" && r.logged
	return r.segment.write(&m)
}

// without decides on a change that could not be recorded, or not in full.
func (r *Recorder) without(c hostfuncs.Change, s *step, cause error) error {
	// Nothing is lost by making something new, or by changing it again.
	if c.Before != nil && !r.outline.find(c.Path).fresh || c.Kind == hostfuncs.ChangeRename && !r.outline.find(c.From).fresh {
		if !r.asked {
			r.asked, r.refusal = true, r.unkept(r.ctx, c.Path, cause)
			if r.refusal == nil && c.Call != nil && c.Kind == hostfuncs.ChangeReplace {
				return errSwapped // the user took their time, in which the file may have changed
			}
		}
		if r.refusal != nil {
			return r.refusal
		}
	}
	if r.entry.Partial = true; s != nil && !r.logged {
		s.Lost = s.Before != nil && s.Before.Kept == nil
		_ = r.log(s, c.Path) // as much as can be
	}
	return nil
}

// After is that of [hostfuncs.Watcher].
func (r *Recorder) After(now fs.FileInfo, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recording == nil || r.change == nil {
		return
	}
	c, s := r.change, r.step
	r.change, r.draft = nil, mark{}
	if s != nil && err != nil && !s.Verb.inPlace() {
		if r.logged {
			_, _ = r.segment.add(classEnd, frameVoid) // the write below meets any error again
		}
	} else {
		r.happened(c, s, now)
	}
	if r.segment != nil {
		_ = r.write("") // and so does the next change
	}
}

// finish ends the entry. If that cannot be written, a later process does it.
func (r *Recorder) finish(interrupted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recording == nil || r.segment == nil {
		r.recording = nil
		return
	}
	if r.snapshot != nil {
		r.compareSnapshot()
	}
	end := &ending{Outcomes: r.outline.outcomes(r.seal), Interrupted: interrupted, Partial: r.entry.Partial}
	if r.segment.finish(&r.entry, r.start, end) == nil && r.entry.listed() {
		r.id = r.entry.ID
	}
	r.segment.release()
	r.recording = nil
}
