package journal

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
)

// To delete a folder would cost a flush for each file. So when the gate says that
// one may go, its small files are kept at once, with a list and a single flush.
// These bounds take in a large node_modules.
const (
	minAhead     = 8
	maxAhead     = 100_000
	maxAheadSize = 256 << 20
)

// keepAhead does as much as there is room for. The rest is kept as it is deleted.
func (r *Recorder) keepAhead(c hostfuncs.Change) {
	if r.ahead != nil { // once is enough for a deletion, and a guest must not make a loop of it
		return
	}
	r.ahead = map[Path]*state{}
	found, err := survey(c.Root, c.Path, maxAhead)
	if err != nil || len(found) < minAhead || r.begin() != nil {
		return
	}
	found[Path(c.Path)] = c.Before
	list, size := snapshot{Path(c.Root), map[Path]*state{}}, int64(0)
	for path, info := range found {
		if s := stateOf(info); s.Size > maxInline {
			continue
		} else if size += s.Size; size > min(maxAheadSize, r.journal.limits.Size/8) && s.Size > 0 {
			continue
		}
		s, err := r.keepAll(list.Root, path, info)
		if err == nil && len(r.segment.pending) > maxGrowth {
			err = r.write("")
		}
		if err == nil {
			list.Names[path] = s
		}
	}
	if r.segment.addJSON(classOld, frameAhead, list) == nil && r.write("") == nil && r.segment.flush() == nil {
		r.ahead = list.Names
	}
}

// keptAhead reports whether a step can be worked out again from what is on disk already.
func (r *Recorder) keptAhead(s *step) bool {
	if s.Verb != verbRemove {
		clear(r.ahead) // the list may no longer be true
		return false
	}
	was := r.ahead[s.Path]
	return was != nil && was.Sum == s.Before.Sum && was.Mode == s.Before.Mode && was.Target == s.Before.Target
}

// lostDeletions returns the steps that a power cut took: what was kept ahead and is gone.
func (rec *record) lostDeletions() (steps []*step) {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(rec.ahead.Names))) {
		if was := rec.ahead.Names[path]; was != nil && look(rec.ahead.Root, path) == nil && (was.Mode&fs.ModeType != 0 || was.whole()) {
			steps = append(steps, &step{Verb: verbRemove, Time: rec.mark.Time, Path: path, Root: rec.ahead.Root, Before: was})
		}
	}
	return steps
}
