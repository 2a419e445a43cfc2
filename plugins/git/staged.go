package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

// maxIndexFile holds index.MaxEntries paths of a usual length.
const maxIndexFile = 40 << 20

// staged is the index as it was read. Its entries outlast the call, and must not be changed.
type staged struct {
	*index.Index
	stamp
	// written is the file's time. A file that is no older may have changed unseen since it was staged.
	written int64
}

// A stamp tells one index file from another without reading it all.
type stamp struct {
	info fs.FileInfo // nil if there is no file
	sum  id          // the checksum at its end, which index.skipHash leaves zero
}

func (s stamp) same(other stamp) bool {
	if s.info == nil || other.info == nil {
		return s.info == other.info
	}
	return s.sum == other.sum && s.info.Size() == other.info.Size() &&
		(!s.sum.IsZero() || os.SameFile(s.info, other.info) && s.info.ModTime().Equal(other.info.ModTime()))
}

// openIndex returns no file if there is none.
func (r *repo) openIndex() (file *os.File, s stamp, err error) {
	if file, err = os.Open(r.gitDir + "/index"); absent(err) {
		return nil, s, nil
	} else if err != nil {
		return nil, s, explain(err)
	}
	if s.info, err = file.Stat(); err != nil {
		_ = file.Close()
		return nil, s, err
	}
	_, _ = file.ReadAt(s.sum[:], s.info.Size()-int64(len(s.sum))) // a shorter file is found damaged when it is read
	return file, s, nil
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
	file, now, err := r.openIndex()
	if err != nil {
		return nil, err
	} else if file == nil {
		r.index = &staged{Index: &index.Index{Version: 2}}
		return r.index, nil
	}
	defer file.Close()
	if !now.same(lastIndex.stamp) {
		lastIndex, lastTree.against = staged{}, nil
		x, err := r.decodeIndex(file, now.info.Size())
		if err != nil {
			return nil, fmt.Errorf("%s/index: %w", r.gitDir, err)
		}
		lastIndex = staged{Index: x, stamp: now}
	}
	r.index = &staged{lastIndex.Index, now, now.info.ModTime().UnixNano()}
	return r.index, nil
}

func (r *repo) decodeIndex(file io.Reader, size int64) (*index.Index, error) {
	if size > maxIndexFile {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxIndexFile>>20)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, err
	}
	x, err := index.Decode(data)
	if err == nil {
		x.Entries, err = r.expandFolders(x.Entries)
	}
	return x, err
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
	var files []index.Entry
	if r.index != nil { // which is likely much the same
		files = make([]index.Entry, 0, len(r.index.Entries)+len(r.index.Entries)/16)
	}
	files, err = r.appendFiles(files, "", tree, new(0))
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

const (
	// maxPath is the longest that a system opens. It also ends a tree that holds itself.
	maxPath = 4000
	// maxNames is for the files and the folders of one commit.
	maxNames = index.MaxEntries + index.MaxEntries/4
)

var errHugeTree = fmt.Errorf("a commit has more than %d files and folders, or a path of over %d bytes", maxNames, maxPath)

// appendFiles counts folders in seen too, since a few trees can name each other a billion times.
func (r *repo) appendFiles(files []index.Entry, folder string, tree id, seen *int) ([]index.Entry, error) {
	entries, err := r.objects.Tree(tree)
	if *seen += len(entries); *seen > maxNames || len(folder) > maxPath {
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
	file, now, err := r.openIndex()
	if file != nil {
		_ = file.Close()
	}
	if err == nil && !now.same(r.index.stamp) {
		err = errIndexChanged
	}
	if err != nil {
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
