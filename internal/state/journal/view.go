package journal

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A view is the disk as it would be after some changes. It reads only the names
// that it is asked for, follows no link, and writes nothing.
type view struct {
	tops map[string]*node
	// shared has the bodies of files with several names.
	shared map[identity]*body
}

// A node is a name in a view.
type node struct {
	*body
	// children has nil for a name that is not there.
	children map[string]*node
	// disk is where it really is, or "" if the view made it.
	disk string
}

// A body is what a node holds. Its Sum is set only once it is known.
type body struct {
	state
	// A file's contents are those of source or else of base, with patches applied in turn.
	source  string
	info    fs.FileInfo
	base    *kept
	patches []patch
	// altered says that it no longer is as info describes it.
	altered bool
}

// A patch writes some bytes, if it has any, and then sets the size.
type patch struct {
	bytes *kept
	size  int64
}

// An obstacle is a path that should be a folder, on the way to another.
type obstacle struct {
	path string
	// found is what is there, and err why that is not known.
	found *node
	err   error
}

// find returns what is at path, which may be nil, and the folder that holds it.
func (v *view) find(path string) (n, parent *node, in *obstacle) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		if v.tops[path] == nil {
			v.tops[path] = &node{body: &body{state: state{Mode: fs.ModeDir}}, disk: path}
		}
		return v.tops[path], nil, nil
	}
	if parent, _, in = v.find(dir); in != nil {
		return nil, nil, in
	} else if parent == nil || !parent.Mode.IsDir() {
		return nil, nil, &obstacle{path: dir, found: parent}
	}
	n, known := parent.children[name]
	if !known && parent.disk != "" {
		var err error
		if n, err = v.load(filepath.Join(parent.disk, name)); err != nil {
			return nil, nil, &obstacle{path: path, err: errors.Unwrap(err)}
		}
		parent.set(name, n)
	}
	return n, parent, nil
}

func (v *view) load(disk string) (*node, error) {
	info, err := os.Lstat(disk)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	b := &body{state: *stateOf(info), source: disk, info: info}
	if b.Mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(disk)
		if b.Target = Path(target); err != nil {
			return nil, err
		}
	} else if id := identityOf(info); hasTwins(info) {
		if v.shared[id] == nil {
			v.shared[id] = b
		}
		b = v.shared[id]
	}
	return &node{body: b, disk: disk}, nil
}

func (n *node) set(name string, child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
}

// names returns what a folder holds, but for the temporary files of killed writes.
func (n *node) names() ([]string, error) {
	names := map[string]bool{}
	if n.disk != "" {
		entries, err := os.ReadDir(n.disk)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		for _, entry := range entries {
			if !isDraft(entry.Name()) {
				names[entry.Name()] = true
			}
		}
	}
	for name, child := range n.children {
		if names[name] = true; child == nil {
			delete(names, name)
		}
	}
	return slices.Sorted(maps.Keys(names)), nil
}

func isDraft(name string) bool {
	return strings.HasPrefix(name, ".mcprun-") && strings.HasSuffix(name, ".tmp")
}

// differs says how b is not as want describes, or returns "".
func (b *body) differs(want *state) string {
	switch {
	case want.Unknown:
		return "may have been changed by another program"
	case b.Mode.Type() != want.Mode.Type():
		return "has been replaced by " + kindOf(b.Mode)
	case b.Target != want.Target:
		return "leads somewhere else now"
	case b.Mode.IsRegular() && !b.holds(want) && !b.stages(want):
		return "has been changed since"
	case b.Mode != want.Mode && b.Mode&fs.ModeSymlink == 0:
		return "has other permissions now"
	}
	return ""
}

func kindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "a folder"
	case mode.IsRegular():
		return "a file"
	case mode&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		return "a link"
	}
	return "a special file"
}

// holds reports whether a file has the contents that want describes.
func (b *body) holds(want *state) bool {
	switch {
	case b.Size != want.Size || b.Size == 0:
		return b.Size == want.Size
	case want.Sum == "":
		return b.Modified == want.Modified
	case b.Sum == "":
		b.Sum = b.sum()
	}
	return b.Sum == want.Sum
}

// sum returns "" if the contents cannot be read.
func (b *body) sum() (sum string) {
	if b.read(func(r io.Reader) (err error) { sum, err = sumOf(r); return err }) != nil {
		return ""
	}
	return sum
}

// read gives use a file's contents.
func (b *body) read(use func(io.Reader) error) error {
	from := func(base io.ReaderAt) error { return use(io.NewSectionReader(patched{base, b.patches}, 0, b.Size)) }
	if b.base != nil {
		return b.base.with(func(r *io.SectionReader) error { return from(r) })
	} else if b.source == "" {
		return from(strings.NewReader(""))
	}
	file, err := openSame(b.source, b.info)
	if err != nil {
		return err
	}
	defer file.Close()
	return from(file)
}

// patched reads a file as it would be after some patches, with zeros past its end.
type patched struct {
	base    io.ReaderAt
	patches []patch
}

func (p patched) ReadAt(buf []byte, at int64) (int, error) {
	n, err := p.base.ReadAt(buf, at)
	if clear(buf[n:]); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	end := at + int64(len(buf))
	for _, patch := range p.patches {
		if k := patch.bytes; k != nil && k.Offset < end && k.Offset+k.Size > at {
			from, to := max(k.Offset, at), min(k.Offset+k.Size, end)
			err := k.with(func(r *io.SectionReader) error {
				_, err := r.ReadAt(buf[from-at:to-at], from-k.Offset)
				return err
			})
			if err != nil {
				return 0, err
			}
		}
		clear(buf[min(max(patch.size, at), end)-at:])
	}
	return len(buf), nil
}
