package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

// maxIndexFile holds index.MaxEntries paths of a usual length.
const maxIndexFile = 64 << 20

// staged is the index as it was read. Its entries outlast the call, and must not be changed.
type staged struct {
	*index.Index
	data []byte
	// written is the file's time. A file that is no older may have changed unseen since it was staged.
	written int64
}

// These spare a call the work of the one before, in the usual case that it is about the same repository.
var (
	lastIndex staged
	lastTree  struct {
		gitDir string
		id     id
		files  []index.Entry
		// changes are what turns those files into the index against.
		against *index.Index
		changes []change
	}
)

func (r *repo) readIndex() (*staged, error) {
	if err := r.needWorkTree(); err != nil || r.index != nil {
		return r.index, err
	}
	// The time comes first: one that is too early only makes for more reading.
	info, err := os.Stat(r.gitDir + "/index")
	var data []byte
	if err == nil {
		data, err = readFile(r.gitDir+"/index", maxIndexFile)
	}
	if absent(err) {
		r.index = &staged{Index: &index.Index{Version: 2}}
		return r.index, nil
	} else if err != nil {
		return nil, explain(err)
	}
	x := lastIndex.Index
	if x == nil || !sameIndex(data, lastIndex.data) {
		lastIndex, lastTree.against = staged{}, nil
		if x, err = index.Decode(data); err == nil {
			x.Entries, err = r.expandFolders(x.Entries)
		}
		if err != nil {
			return nil, fmt.Errorf("%s/index: %w", r.gitDir, err)
		}
		lastIndex = staged{Index: x, data: data}
	}
	r.index = &staged{x, lastIndex.data, info.ModTime().UnixNano()}
	return r.index, nil
}

// sameIndex goes by the checksum with which the two files end, unless git has left that out.
func sameIndex(a, b []byte) bool {
	at := max(len(a)-len(id{}), 0)
	if len(a) != len(b) || bytes.Count(a[at:], []byte{0}) == len(a[at:]) {
		return bytes.Equal(a, b)
	}
	return bytes.Equal(a[at:], b[at:])
}

// expandFolders makes a whole index of a sparse one.
func (r *repo) expandFolders(entries []index.Entry) (files []index.Entry, err error) {
	if !slices.ContainsFunc(entries, func(e index.Entry) bool { return e.Mode == filemode.Dir }) {
		return entries, nil
	}
	for _, e := range entries {
		start := len(files)
		if e.Mode != filemode.Dir {
			files = append(files, e)
			continue
		} else if files, err = r.appendFiles(files, e.Name, e.ID, new(0)); err != nil {
			return nil, err
		}
		for i := range files[start:] {
			files[start+i].SkipWorktree = true
		}
	}
	return files, nil
}

// filesOf returns the files of a commit, as an index would have them. The zero ID has none.
func (r *repo) filesOf(commit id) ([]index.Entry, error) {
	tree, err := r.treeOf(commit)
	if err != nil {
		return nil, err
	} else if lastTree.gitDir == r.gitDir && lastTree.id == tree && len(r.objects.Replaced) == 0 {
		return lastTree.files, nil
	}
	lastTree.gitDir, lastTree.files, lastTree.against = "", nil, nil
	files, err := r.appendFiles(nil, "", tree, new(0))
	if err != nil {
		return nil, err
	}
	if !slices.IsSortedFunc(files, index.Compare) { // some old tools wrote trees out of order
		slices.SortFunc(files, index.Compare)
	}
	if len(r.objects.Replaced) == 0 {
		lastTree.gitDir, lastTree.id, lastTree.files = r.gitDir, tree, files
	}
	return files, nil
}

// maxPath is the longest that a system opens. It also ends a tree that holds itself.
const maxPath = 4000

var errHugeTree = fmt.Errorf("a commit has more than %d files and folders, or a path of over %d bytes", index.MaxEntries, maxPath)

// appendFiles counts folders in seen too, since a few trees can name each other a billion times.
func (r *repo) appendFiles(files []index.Entry, folder string, tree id, seen *int) ([]index.Entry, error) {
	entries, err := r.objects.Tree(tree)
	if *seen += len(entries); *seen > index.MaxEntries || len(folder) > maxPath {
		return nil, errHugeTree
	}
	for i := 0; err == nil && i < len(entries); i++ {
		if e := entries[i]; e.Mode == filemode.Dir {
			files, err = r.appendFiles(files, folder+e.Name+"/", e.ID, seen)
		} else {
			files = append(files, index.Entry{Name: folder + e.Name, ID: e.ID, Mode: e.Mode})
		}
	}
	return files, err
}

// writeTree stores the trees of the entries of one folder, whose name takes the first skip bytes of each.
func (r *repo) writeTree(entries []index.Entry, skip int) (id, error) {
	var tree []byte
	for len(entries) > 0 {
		e := entries[0]
		name, _, deeper := strings.Cut(e.Name[skip:], "/")
		item, size := objects.TreeEntry{Name: name, Mode: e.Mode, ID: e.ID}, 1
		if deeper {
			inside := index.Under(entries, e.Name[:skip+len(name)])
			subtree, err := r.writeTree(inside, skip+len(name)+1)
			if err != nil {
				return id{}, err
			}
			item.Mode, item.ID, size = filemode.Dir, subtree, len(inside)
		}
		tree, entries = item.Append(tree), entries[size:]
	}
	return r.objects.Write(plumbing.TreeObject, tree)
}

// fileAndFolder returns a path that entries have both as a file and as a folder, or "".
func fileAndFolder(entries []index.Entry) string {
	for i := 0; i+1 < len(entries); i++ {
		if name := entries[i].Name; strings.HasPrefix(entries[i+1].Name, name) && len(index.Under(entries[i:], name)) > 0 {
			return name
		}
	}
	return ""
}

// lockIndex takes the index's lock, and fails if the index has changed since it was read.
func (r *repo) lockIndex() (*lock, error) {
	l, err := takeLock(r.gitDir + "/index")
	if err != nil || r.index == nil {
		return l, err
	}
	now, err := readFile(l.name, maxIndexFile)
	if err == nil && !bytes.Equal(now, r.index.data) {
		err = errIndexChanged
	}
	if err != nil && !absent(err) {
		l.release()
		return nil, err
	}
	return l, nil
}

var errIndexChanged = errors.New("another program changed the index meanwhile, so nothing was changed; try again")

// writeIndex commits the lock with new entries, which it may change.
func (r *repo) writeIndex(l *lock, entries []index.Entry) error {
	// A file that changed in the very second in which it was staged looks unchanged, and
	// git knows to doubt it only while the index is of that second. A size of 0 says so for good.
	clear(r.listings)
	for i := range entries {
		e := &entries[i]
		if old := index.Find(r.index.Entries, e.Name); old == nil || old.Stat != e.Stat || int64(e.Stat.Modified) < r.index.written/1e9 {
			continue
		}
		if now := r.lstat(e.Name); now == nil || e.Mode != filemode.Submodule && !r.matches(e, now) {
			e.Stat.Size = 0
		}
	}
	return l.commit(r.index.With(entries).Encode())
}
