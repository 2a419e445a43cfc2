package journal

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An action is one change that an undo makes.
type action struct {
	// step says what to do: to put Before at Path for verbReplace and the verbs that
	// work in place, to move Path to From, or to remove Path.
	step
	contents *kept
	// dated says that the file gets its old time too.
	dated bool
	// found is the file that has to be at Path still, if the plan judged one on the disk.
	found fs.FileInfo
	// absent says that nothing may be there.
	absent bool
}

// A rewinding plays entries backwards on a view. It goes on past a conflict as
// a forced undo would, so that one pass finds them all.
type rewinding struct {
	view
	gate      Gate
	actions   []action
	conflicts []Conflict
	// reported has each path's conflict, and verified the contents that are sound.
	reported map[Path]int
	verified map[kept]bool
	// denial is the first thing that the gate refused.
	denial error

	// record and current are being reversed.
	record  *record
	current *step
}

func newRewinding(gate Gate) *rewinding {
	return &rewinding{view: view{map[string]*node{}, map[identity]*body{}}, gate: gate, reported: map[Path]int{}, verified: map[kept]bool{}}
}

func (w *rewinding) conflict(path, reason string, firm bool) {
	c := Conflict{Path: Path(path), Reason: reason, Firm: firm, Storage: w.current.Storage}
	if i, seen := w.reported[c.Path]; !seen {
		w.reported[c.Path], w.conflicts = len(w.conflicts), append(w.conflicts, c)
	} else if firm {
		w.conflicts[i] = c
	}
}

// stays reports a conflict that force passes over, and does not overcome.
func (w *rewinding) stays(path, reason string) {
	w.conflict(path, reason, false)
	w.conflicts[w.reported[Path(path)]].Stays = true
}

// reversals returns an entry's steps, such that one action reverses each.
func (rec *record) reversals() (steps []*step) {
	for _, s := range rec.steps {
		if s.Verb == verbMove && s.Before != nil {
			displaced, move := *s, *s
			displaced.Verb, displaced.From, move.Before, move.Lost = verbReplace, "", nil, false
			displaced.vacated = true
			steps = append(steps, &displaced, &move)
		} else {
			steps = append(steps, s)
		}
	}
	return steps
}

// compare finds where the view is not as rec left it.
func (w *rewinding) compare(rec *record) {
	for _, out := range rec.ending.Outcomes {
		if out.After == nil {
			continue
		}
		w.current = &step{Storage: out.Storage}
		w.compareInRepository(rec, out)
		if n, _, in := w.find(string(out.Path)); in != nil {
			w.blocked(in)
		} else if n == nil {
			w.conflict(string(out.Path), "has been deleted or moved since", false)
		} else if reason := n.differs(out.After); reason != "" {
			w.conflict(string(out.Path), reason, false)
		}
	}
}

// blocked reports an obstacle, and whether force gets past it.
func (w *rewinding) blocked(in *obstacle) (passable bool) {
	switch {
	case in.err != nil:
		w.conflict(in.path, "cannot be read: "+in.err.Error(), true)
	case in.found == nil:
		w.conflict(in.path, "has been deleted or moved since", false)
		return true
	default:
		w.conflict(in.path, "is "+kindOf(in.found.Mode)+" now, where a folder was", true)
	}
	return false
}

// rewind reverses the first count of rec's reversals, or all if it has fewer.
func (w *rewinding) rewind(rec *record, count int) {
	steps := rec.reversals()
	for i := min(count, len(steps)) - 1; i >= 0; i-- {
		w.record, w.current = rec, steps[i]
		if done := len(w.actions); w.reverse(steps[i]) && len(w.actions) > done {
			w.actions[len(w.actions)-1].Reverses = &position{rec.ID, i, steps[i].Verb.inPlace()}
		}
	}
}

// reverse reports whether it could.
func (w *rewinding) reverse(s *step) bool {
	path := string(s.Path)
	if s.Lost {
		w.stays(path, "was changed without a copy being kept, and would stay as it is")
		return false
	}
	n, _, in := w.find(path)
	if in != nil && !w.blocked(in) {
		return false
	}
	switch {
	case s.Verb == verbMove:
		return w.moveBack(s, n)
	case s.Verb.inPlace():
		return w.alterBack(s, n)
	case s.Before != nil:
		if n != nil && (s.Verb == verbRemove || s.vacated) {
			w.conflict(path, "has been made again since", false)
		}
		return w.restore(s, n)
	case n == nil:
		return false
	}
	if n.Mode.IsDir() {
		if names, err := n.names(); err != nil || len(names) > 0 {
			w.stays(path, "holds something else now, and would stay")
			return false
		}
	}
	return w.remove(path)
}

// act adds an action on n, which may be nil.
func (w *rewinding) act(a action, n *node) {
	a.Root, a.Storage = w.current.Root, w.current.Storage
	if a.absent = n == nil; n != nil && n.info != nil && !n.altered && !n.Mode.IsDir() {
		a.found = n.info
	}
	if w.gate != nil && w.denial == nil {
		if w.denial = w.gate.Judge(string(a.Path), true); w.denial == nil && a.Verb == verbMove {
			w.denial = w.gate.Judge(string(a.From), true)
		}
		if w.denial == nil && a.Verb == verbMove && n.disk != "" {
			w.denial = w.gate.JudgeMove(n.disk, string(a.From))
		}
	}
	w.actions = append(w.actions, a)
}

// remove takes away what is at path, with all that is in it.
func (w *rewinding) remove(path string) bool {
	n, parent, in := w.find(path)
	if in != nil || n == nil {
		return in == nil || w.blocked(in)
	}
	if n.Mode.IsDir() {
		names, err := n.names()
		if err != nil {
			return w.blocked(&obstacle{path: path, err: err})
		}
		for _, name := range names {
			if !w.remove(filepath.Join(path, name)) {
				return false
			}
		}
	}
	w.act(action{step: step{Verb: verbRemove, Path: Path(path)}}, n)
	parent.set(filepath.Base(path), nil)
	return true
}

// folderFor returns the folder that is to hold path. It makes those that are missing.
func (w *rewinding) folderFor(path string) *node {
	for {
		_, parent, in := w.find(path)
		if in == nil {
			return parent
		} else if !w.blocked(in) {
			return nil
		}
		made := &state{Mode: fs.ModeDir | 0o755, UID: os.Getuid(), GID: os.Getgid()}
		if w.current.Storage {
			made.Mode = fs.ModeDir | dirMode
		}
		_, above, _ := w.find(in.path)
		w.act(action{step: step{Verb: verbReplace, Path: Path(in.path), Before: made}}, nil)
		above.set(filepath.Base(in.path), &node{body: &body{state: *made}})
	}
}

// contents returns what the journal has of a state, if that is sound.
func (w *rewinding) contents(s *step) (k *kept, ok bool) {
	if s.Before.Kept == nil {
		return nil, true
	}
	k = &kept{*s.Before.Kept, w.record.base}
	if !w.verified[*k] {
		if err := k.verify(); err != nil {
			w.stays(string(s.Path), "would stay as it is, since "+err.Error())
			return nil, false
		}
		w.verified[*k] = true
	}
	return k, true
}

// restore puts s.Before at its path, in the place of n.
func (w *rewinding) restore(s *step, n *node) bool {
	path, was := string(s.Path), *s.Before
	contents, ok := w.contents(s)
	if !ok || n != nil && n.Mode.IsDir() && was.Mode.IsDir() {
		return false
	}
	if n != nil && (n.Mode.IsDir() || was.Mode.IsDir()) {
		if n = nil; !w.remove(path) {
			return false
		}
	}
	parent := w.folderFor(path)
	if parent == nil {
		return false
	}
	b := &body{state: was, base: contents}
	if twin := w.twin(&was); twin == nil {
		was.Twin = ""
	} else if b = twin.body; n != nil && n.body == b {
		return false
	}
	// A file that gets other contents is dated now, so that build tools notice. Not so git's
	// index: git doubts the files that are as new as that, and would now take them for unchanged.
	w.act(action{step: step{Verb: verbReplace, Path: s.Path, Before: &was}, contents: contents, dated: s.Verb == verbRemove || was.Size > maxHashed || isIndex(path)}, n)
	parent.set(filepath.Base(path), &node{body: b})
	return true
}

// twin returns the other name that a file had, if that still holds the same.
func (w *rewinding) twin(was *state) *node {
	if was.Twin == "" || w.gate != nil && w.gate.Judge(string(was.Twin), true) != nil {
		return nil
	} else if n, _, _ := w.find(string(was.Twin)); n != nil && n.differs(was) == "" {
		return n
	}
	return nil
}

func (w *rewinding) moveBack(s *step, n *node) bool {
	path, from := string(s.Path), string(s.From)
	parent := w.folderFor(from)
	if n == nil {
		w.conflict(path, "has been deleted or moved since", false)
	}
	if n == nil || parent == nil {
		return false
	}
	// Where letter case does not count, the old name seems to be there still.
	if other, _, _ := w.find(from); other != nil && (!strings.EqualFold(from, path) || other.info == nil || n.info == nil || !os.SameFile(other.info, n.info) || hasTwins(n.info)) {
		if w.conflict(from, "has been made again since", false); below(path, from) || !w.remove(from) {
			return false
		}
	}
	w.act(action{step: step{Verb: verbMove, Path: s.Path, From: s.From}}, n)
	_, holder, _ := w.find(path)
	holder.set(filepath.Base(path), nil)
	parent.set(filepath.Base(from), n)
	return true
}

func (w *rewinding) alterBack(s *step, n *node) bool {
	was := s.Before
	if n == nil || n.Mode.Type() != was.Mode.Type() {
		w.conflict(string(s.Path), "has been deleted or replaced since", false)
		return s.Verb == verbPatch && was.whole() && w.restore(s, n)
	}
	contents, ok := w.contents(s)
	if !ok {
		return false
	}
	w.act(action{step: step{Verb: s.Verb, Path: s.Path, Before: was}, contents: contents, dated: s.Verb == verbTimes || was.Size > maxHashed}, n)
	if n.altered = true; s.Verb == verbMode {
		n.Mode = was.Mode
		return true
	}
	if n.Modified = was.Modified; s.Verb == verbPatch {
		n.Size, n.Sum, n.patches = was.Size, "", append(n.patches, patch{contents, was.Size})
		if was.whole() {
			n.source, n.base, n.patches, n.Sum = "", contents, nil, cmp.Or(contents, new(kept)).Sum
		}
	}
	return true
}
