package journal

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
)

// An outline adds up an entry's steps: where each thing that was touched is now,
// and what it was before. A folder takes all that is in it along when it moves.
type outline struct {
	tops map[string]*item
	// removed has what was there before the call and has gone, by its path then.
	removed map[string]*item
}

// An item is a file, a link or a folder.
type item struct {
	children map[string]*item
	// origin is its path before the call, or "" if the call made it.
	origin string
	// touched is the last step on it, or nil for a folder that is only on the way.
	touched *step
	moved   bool
	// before is nil if it was only moved. after is set while its contents are those of a replacement.
	before, after *state

	// last is how the call left it, and foreign says that another has changed it in between.
	last    fs.FileInfo
	foreign bool
	// linked says that it may have been changed under another name.
	linked bool
	// fresh says that all its contents are the call's own, and need not be kept.
	fresh bool
	// saved, once it has been changed in place, says what need not be kept again.
	saved *savedBlocks
}

func (o *outline) find(path string) *item {
	siblings, name := o.siblings(path)
	if siblings[name] == nil {
		siblings[name] = &item{origin: o.formerly(path)}
	}
	return siblings[name]
}

// siblings returns the map that holds path, and its key there.
func (o *outline) siblings(path string) (map[string]*item, string) {
	in, name := &o.tops, path
	if dir := filepath.Dir(path); dir != path {
		in, name = &o.find(dir).children, filepath.Base(path)
	}
	if *in == nil {
		*in = map[string]*item{}
	}
	return *in, name
}

// formerly returns the path that a name had before any folder above it moved, or
// "" if the call made one of those.
func (o *outline) formerly(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	} else if above := o.find(dir).origin; above != "" {
		return filepath.Join(above, filepath.Base(path))
	}
	return ""
}

func (o *outline) put(path string, it *item) {
	siblings, name := o.siblings(path)
	if siblings[name] = it; it == nil {
		delete(siblings, name)
	}
}

// apply takes in a step that has happened, and returns what is now at its path.
func (o *outline) apply(s *step) (it *item) {
	path := string(s.Path)
	if s.Verb.inPlace() {
		it = o.find(path)
		it.note(s)
		return it
	}
	if s.Before != nil {
		gone := o.find(path)
		if gone.note(s); gone.origin != "" {
			if o.removed == nil {
				o.removed = map[string]*item{}
			}
			o.removed[gone.origin] = gone
		}
	}
	switch s.Verb {
	case verbMove:
		it = o.find(string(s.From))
		o.put(string(s.From), nil)
		it.moved, it.touched = true, s
	case verbMake, verbReplace:
		it = &item{touched: s, after: s.After}
	default:
	}
	o.put(path, it)
	return it
}

// note learns from a step what it held before the call.
func (it *item) note(s *step) {
	if it.touched = s; it.before == nil {
		it.before = new(*s.Before)
	}
	// A step after the first still has the old contents, if only the end or the attributes have changed.
	if k := s.Before.Kept; it.before.Kept == nil && k != nil {
		it.before.Kept = k
	}
	if s.Verb == verbPatch {
		it.after = nil
	}
}

// outcomes lists what changed, by path. seal says what an item holds now.
func (o *outline) outcomes(seal func(path string, it *item) *state) (all []outcome) {
	removed := maps.Clone(o.removed)
	var visit func(path string, it *item)
	visit = func(path string, it *item) {
		if it.touched != nil {
			out := outcome{File: File{Action: Modified, Path: Path(path), Storage: it.touched.Storage}, Root: it.touched.Root, Before: it.before, After: seal(path, it)}
			was := it.origin
			if was == "" {
				was = cmp.Or(o.formerly(path), path)
				if out.Action, out.Before = Created, nil; removed[was] != nil {
					out.Action, out.Before = Modified, removed[was].before
					delete(removed, was)
				}
			}
			if out.Action == Modified && was != path {
				if out.From = Path(was); it.moved && it.origin != "" {
					out.Action = Moved
				}
			}
			out.Folder = out.After.Mode.IsDir()
			all = append(all, out)
		}
		for name, child := range it.children {
			visit(filepath.Join(path, name), child)
		}
	}
	for path, top := range o.tops {
		visit(path, top)
	}
	for path, it := range removed {
		file := File{Action: Deleted, Path: Path(path), Folder: it.before.Mode.IsDir(), Storage: it.touched.Storage}
		all = append(all, outcome{File: file, Root: it.touched.Root, Before: it.before})
	}
	slices.SortFunc(all, func(a, b outcome) int {
		return cmp.Or(bookkeeping(a.Path)-bookkeeping(b.Path), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Action, b.Action))
	})
	return all
}
