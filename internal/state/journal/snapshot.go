package journal

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/segmentio/encoding/json"
)

// A jailed program's storage is mounted directly, so no gate announces its
// changes. If it is small, it is kept whole before a call and compared afterwards.
// These bounds admit a few databases and settings, and not a browser's profile.
const (
	maxSnapshotNames = 256
	maxSnapshotSize  = 16 << 20
)

// A snapshot is what a folder held before a call.
type snapshot struct {
	Root  Path            `json:"root"`
	Names map[Path]*state `json:"names"`
}

var errTooMuch = errors.New("the folder holds too much")

// survey describes the files, links and folders in top, which is below root. It follows no link.
func survey(root, top string, most int) (map[Path]fs.FileInfo, error) {
	found := map[Path]fs.FileInfo{}
	for pending := []string{top}; len(pending) > 0; pending = pending[1:] {
		dir, err := openFolder(root, pending[0])
		if err != nil {
			return nil, err
		}
		var entries []fs.DirEntry
		if folder, failure := dir.Open("."); failure != nil {
			err = failure
		} else {
			entries, _ = folder.ReadDir(most + 1) // an empty folder is an error
			_ = folder.Close()
		}
		for _, entry := range entries {
			path := filepath.Join(pending[0], entry.Name())
			if info, err := dir.Lstat(entry.Name()); err == nil && info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 {
				if found[Path(path)] = info; info.IsDir() {
					pending = append(pending, path)
				}
			}
		}
		if _ = dir.Close(); err != nil || len(found) > most || len(entries) > most {
			return nil, errors.Join(err, errTooMuch)
		}
	}
	return found, nil
}

// takeSnapshot keeps the storage as it is. If it cannot, or if the program is at
// work there, the call's changes to it are not recorded.
func (r *Recorder) takeSnapshot() error {
	if err := os.MkdirAll(r.storage, dirMode); err != nil {
		return err
	}
	root, err := filepath.EvalSymlinks(r.storage)
	if err != nil {
		return err
	}
	found, err := survey(root, root, maxSnapshotNames)
	var size int64
	for _, info := range found {
		size += stateOf(info).Size
	}
	if err != nil || size > maxSnapshotSize {
		return errors.Join(err, errTooMuch)
	}
	// A killed call is compared with its snapshot later, which has to be before this one runs.
	for _, base := range segmentsIn(r.folder) {
		r.journal.repair(base, indexedEnd(base))
	}
	if r.recording = new(recording); r.begin() != nil {
		return errTooMuch
	}
	snap := &snapshot{Path(root), map[Path]*state{}}
	for path, info := range found {
		if snap.Names[path], err = r.keepAll(snap.Root, path, info); err != nil {
			return err
		}
	}
	if again, err := survey(root, root, maxSnapshotNames); err != nil || !maps.EqualFunc(found, again, unchanged) {
		return errSwapped
	}
	// As contents, so that one which is the same as the last costs nothing.
	list, _ := json.Marshal(snap) // which has only text and numbers
	e, err := r.segment.keepBytes(classOld, list)
	if err == nil {
		err = errors.Join(r.segment.addJSON(classStep, frameSnapshot, e), r.write(""))
	}
	if err == nil && size > 0 {
		err = r.segment.flush()
	}
	if err == nil {
		r.snapshot = snap
	}
	return err
}

func (r *Recorder) keepAll(root, path Path, info fs.FileInfo) (s *state, err error) {
	if s = stateOf(info); s.Mode&fs.ModeSymlink != 0 {
		s.Target, err = readLink(root, path)
	} else if s.Kept, err = r.keepOld(string(path), info, 0, s.Size); s.Kept != nil {
		s.Sum = s.Kept.Sum
	}
	return s, err
}

// steps returns some that lead from the snapshot to what the folder holds now, and that too.
func (snap *snapshot) steps(when time.Time) (steps []*step, now map[Path]fs.FileInfo) {
	now, err := survey(string(snap.Root), string(snap.Root), 8*maxSnapshotNames)
	if err != nil {
		return nil, nil
	}
	add := func(v verb, path Path, before *state) {
		steps = append(steps, &step{Verb: v, Time: when.UnixNano(), Path: path, Root: snap.Root, Storage: true, Before: before})
	}
	stays := func(path Path) bool {
		return now[path] != nil && snap.Names[path] != nil && now[path].Mode().Type() == snap.Names[path].Mode.Type()
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(snap.Names))) {
		if !stays(path) {
			add(verbRemove, path, snap.Names[path])
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		b := &body{state: *stateOf(now[path]), source: string(path), info: now[path]}
		if b.Mode&fs.ModeSymlink != 0 {
			b.Target, _ = readLink(snap.Root, path) // with none, it differs
		}
		switch was := snap.Names[path]; {
		case !stays(path):
			add(verbMake, path, nil)
		case b.differs(was) == "":
		case b.Mode.IsDir():
			add(verbMode, path, was)
		default:
			add(verbReplace, path, was)
		}
	}
	return steps, now
}

// compareSnapshot records what the call has made of the storage.
func (r *Recorder) compareSnapshot() {
	steps, now := r.snapshot.steps(time.Now())
	for _, s := range steps {
		if r.entry.Time.IsZero() {
			r.entry.Time = time.Unix(0, s.Time)
		}
		_ = r.segment.addJSON(classEnd, frameStep, s) // the ending meets any error again
		if it := r.outline.apply(s); it != nil {
			it.last, it.fresh = now[s.Path], true
		}
	}
}

// compareSnapshot returns the steps that a killed call made in its storage.
func (rec *record) compareSnapshot() []*step {
	var snap snapshot
	if rec.snapshot == nil {
		return nil
	} else if list, err := (kept{*rec.snapshot, rec.base}).read(); err != nil || json.Unmarshal(list, &snap) != nil {
		return nil
	}
	steps, _ := snap.steps(time.Unix(0, rec.mark.Time))
	return steps
}
