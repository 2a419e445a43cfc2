package journal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
	"unicode/utf8"
)

const (
	// maxHashed is the size up to which a file is known again by its contents, though
	// the call wrote little of it. A larger one is known by its size and its time.
	maxHashed = 256 << 10
	// maxShown bounds the new contents that one entry keeps for its diffs.
	maxShown = 16 << 20
	// busySlack is how long after its mark a killed call's last change may have reached the disk.
	busySlack = 5 * time.Second
)

func isText(data []byte) bool { return bytes.IndexByte(data, 0) < 0 && utf8.Valid(data) }

// keepNew keeps what a call wrote, if a diff could show it and there is room.
// The next change to that file then has nothing more to store.
func (r *Recorder) keepNew(data []byte) *extent {
	size := int64(len(data))
	if size == 0 || size > maxInline || r.shown+size > maxShown || !isText(data) || r.begin() != nil {
		return nil
	}
	r.shown += size
	e, _ := r.segment.keepBytes(classNew, data) // without it, the diff comes from the file itself
	return e
}

// seal describes an item as the call left it.
func (r *Recorder) seal(path string, it *item) *state {
	now := it.last
	if it.linked {
		if now = look(it.touched.Root, Path(path)); now != nil && it.last != nil && !os.SameFile(now, it.last) {
			now = nil
		}
		it.after = nil
	}
	return it.describe(path, now, r.keepNew)
}

// describe returns the state of the item at path, which now describes.
func (it *item) describe(path string, now fs.FileInfo, keep func([]byte) *extent) *state {
	if now == nil {
		return &state{Unknown: true}
	}
	s := stateOf(now)
	s.Unknown = it.foreign
	switch {
	case s.Mode&fs.ModeSymlink != 0:
		s.Target, _ = readLink(it.touched.Root, Path(path)) // with none, it matches no link
	case !s.Mode.IsRegular() || s.Unknown:
	case it.after != nil:
		s.Size, s.Sum, s.Kept = it.after.Size, it.after.Sum, it.after.Kept
	default:
		it.readContents(path, now, s, keep)
	}
	if !s.Unknown && isIndex(path) {
		s.Staged = stagedIn(path, now)
	}
	return s
}

// readContents adds to s the hash of a file, and what was written to it.
func (it *item) readContents(path string, now fs.FileInfo, s *state, keep func([]byte) *extent) {
	file, err := openSame(path, now)
	if err != nil {
		return
	}
	defer file.Close()
	var sum string
	var written int64 // where the new bytes start
	if it.before != nil && it.origin != "" && it.before.Kept == nil {
		written = it.before.Size
	} else if it.origin != "" && it.before == nil {
		written = s.Size
	}
	var data []byte
	if size := s.Size - written; size > 0 && size <= maxInline {
		data = make([]byte, size)
		_, err = file.ReadAt(data, written)
	}
	if int64(len(data)) == s.Size {
		sum = sumOfBytes(data)
	} else if err == nil && (s.Size <= maxHashed || it.fresh || s.Size <= maxWhole && written == 0) {
		sum, err = sumOf(io.NewSectionReader(file, 0, s.Size))
	}
	if after, _ := file.Stat(); err != nil || after == nil || !unchanged(now, after) {
		return
	}
	if s.Sum, s.Kept = sum, keep(data); s.Kept != nil {
		s.Kept.Offset = written
	}
}

// endKilled ends an entry whose process was killed. What has
// changed on the disk since its last mark was changed by somebody else.
func (s *segment) endKilled(rec *record) (err error) {
	m := rec.mark
	if last := len(rec.steps) - 1; last >= 0 && m.Step && !rec.steps[last].happened() {
		rec.steps, m.Step = rec.steps[:last], false
		_, err = s.add(classEnd, frameVoid)
	}
	for _, step := range append(rec.lostDeletions(), rec.compareSnapshot()...) {
		rec.steps, err = append(rec.steps, step), errors.Join(err, s.addJSON(classEnd, frameStep, step))
	}
	rec.ending = rec.end(func(path string, it *item) *state {
		now, limit := look(it.touched.Root, Path(path)), m.Time
		if now != nil && now.Mode().IsRegular() {
			if rec.busyWith(m, Path(path), now) {
				limit += int64(busySlack)
			}
			it.foreign = changeTime(now) > limit && (rec.snapshot == nil || !it.touched.Storage)
			it.fresh = it.origin == ""
		}
		// A write through another name, or to the call's own new file, leaves no step.
		if !m.Step || m.Busy != Path(path) {
			it.after = nil
		}
		return it.describe(path, now, func([]byte) *extent { return nil })
	})
	if m.Draft != "" {
		_ = inFolder(m.Root, m.Draft, (*os.Root).Remove) // it is there only if the kill came at that moment
	}
	return errors.Join(err, s.addJSON(classEnd, frameEnd, rec.ending), s.write(nil))
}

// busyWith reports whether the change that was under way at m could have touched
// a file, under that path or another of its names.
func (rec *record) busyWith(m mark, path Path, now fs.FileInfo) bool {
	if m.Busy == path || (m.Busy != "" || m.Draft != "") && hasTwins(now) {
		return true
	} else if !m.Step || len(rec.steps) == 0 {
		return false
	}
	lost := rec.steps[len(rec.steps)-1].Before
	return lost != nil && lost.Inode != 0 && lost.Inode == identityOf(now).inode
}

// end returns an ending for an entry that has none.
func (rec *record) end(seal func(string, *item) *state) *ending {
	var o outline
	end := &ending{Interrupted: true}
	for _, s := range rec.steps {
		o.apply(s)
		end.Partial = end.Partial || s.Lost
	}
	end.Outcomes = o.outcomes(seal)
	return end
}

// happened looks at the disk to tell whether a step was made before the kill.
func (s *step) happened() bool {
	now := look(s.Root, s.Path)
	asBefore := now == nil && s.Before == nil
	if now != nil && s.Before != nil {
		asBefore = now.Mode() == s.Before.Mode && (now.IsDir() || now.ModTime().UnixNano() == s.Before.Modified) && identityOf(now).inode == s.Before.Inode
	}
	return s.Verb.inPlace() || !asBefore || s.Verb == verbMove && look(s.Root, s.From) == nil
}
