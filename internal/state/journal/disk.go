package journal

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/internal/base/places"
)

const separator = string(filepath.Separator)

// errSwapped has the gate start an operation over.
var errSwapped = fmt.Errorf("another program changed it at the same moment: %w", syscall.EAGAIN)

// An identity is a file, whatever its names. It is zero where the system does not say.
type identity struct{ device, inode uint64 }

func identityOf(info fs.FileInfo) identity {
	stat := sys.NewStat_t(info)
	return identity{stat.Dev, stat.Ino}
}

// changeTime is when anything about a file last changed. No program can set it.
func changeTime(info fs.FileInfo) int64 {
	if filepath.Separator == '\\' { // which has no such time
		return info.ModTime().UnixNano()
	}
	return sys.NewStat_t(info).Ctim
}

// names counts a file's hard links.
func names(info fs.FileInfo) uint64 { return sys.NewStat_t(info).Nlink }

func hasTwins(info fs.FileInfo) bool {
	return info != nil && info.Mode().IsRegular() && names(info) > 1
}

// unchanged reports whether two looks found the same thing, with the same contents.
func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Mode() == b.Mode() && (a.IsDir() || a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()))
}

// below reports whether path is dir, or is in it.
func below(path, dir string) bool {
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}

// openSame opens path for reading only if it is the file that info describes, so
// a link that was put in the way leads to nothing else.
func openSame(path string, info fs.FileInfo) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|openCarefully, 0)
	if err != nil {
		if now, missing := os.Lstat(path); missing != nil || !os.SameFile(now, info) {
			err = errSwapped
		}
		return nil, err
	}
	if now, err := file.Stat(); err != nil || !os.SameFile(now, info) {
		_ = file.Close()
		return nil, errSwapped
	}
	return file, nil
}

// openFolder opens dir, and fails if a link is on the way to it. Below root,
// where a plugin could be swapping one in meanwhile, it goes a name at a time.
func openFolder(root, dir string) (*os.Root, error) {
	if !below(dir, root) {
		root = dir
	}
	linked := fmt.Errorf("a link is on the way to %s", dir)
	at, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	} else if real, err := places.EvalLinks(root); err != nil || real != root && !sameOnWindows(real, root) {
		_ = at.Close()
		return nil, linked
	}
	for name := range strings.FieldsFuncSeq(dir[len(root):], func(r rune) bool { return r == filepath.Separator }) {
		info, err := at.Lstat(name)
		var next *os.Root
		if err == nil && !info.IsDir() {
			err = linked
		} else if err == nil {
			next, err = at.OpenRoot(name + "/.")
		}
		if _ = at.Close(); err != nil {
			return nil, err
		}
		at = next
		if now, err := at.Stat("."); err != nil || !os.SameFile(now, info) {
			_ = at.Close()
			return nil, linked
		}
	}
	return at, nil
}

func sameOnWindows(a, b string) bool { return filepath.Separator == '\\' && strings.EqualFold(a, b) }

// inFolder calls do with the folder that holds path, and its name there.
func inFolder(root, path Path, do func(dir *os.Root, name string) error) error {
	dir, err := openFolder(string(root), filepath.Dir(string(path)))
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(dir, filepath.Base(string(path)))
}

// look is Lstat that follows no link on the way. It returns nil for any failure.
func look(root, path Path) (info fs.FileInfo) {
	_ = inFolder(root, path, func(dir *os.Root, name string) (err error) {
		info, err = dir.Lstat(name)
		return err
	})
	return info
}

// maxSearched bounds the search for a file's other names, to some tenths of a second.
const maxSearched = 50_000

// twins finds the other names of files, so that an undo can link them again.
type twins struct {
	found    map[identity][]string
	searched map[string]bool
	left     int
}

// of returns a name other than path for the file that info describes: in the same folder, else below root.
func (t *twins) of(root, path string, info fs.FileInfo) string {
	if t.found == nil {
		t.found, t.searched, t.left = map[identity][]string{}, map[string]bool{}, maxSearched
	}
	for _, dir := range []string{filepath.Dir(path), root} {
		t.search(dir, dir == root)
		for _, name := range t.found[identityOf(info)] {
			if now, err := os.Lstat(name); name != path && err == nil && os.SameFile(now, info) {
				return name
			}
		}
	}
	return ""
}

func (t *twins) search(top string, deep bool) {
	if t.searched[top] {
		return
	}
	t.searched[top] = true
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if t.left--; t.left < 0 && deep {
			return fs.SkipAll
		} else if err != nil || entry.IsDir() && !deep && name != top {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			t.found[identityOf(info)] = append(t.found[identityOf(info)], name)
		}
		return nil
	})
}

// forget follows a change that gives a file a new name. What is left of the bound stays.
func (t *twins) forget() {
	clear(t.found)
	clear(t.searched)
}
