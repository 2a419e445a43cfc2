package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
)

const (
	// A file of up to maxWhole is kept whole at its first change in place, so that it
	// has a diff. Of a larger one, only the blocks that are written over are kept.
	maxWhole  = 1 << 20
	blockSize = 128 << 10
)

// errNothing is a change that leaves every path as it is.
var errNothing = errors.New("nothing changes")

// savedBlocks says which parts of a file the entry can already put back.
type savedBlocks struct {
	// size is the file's at its first step. What lies past it is cut off again.
	size   int64
	blocks map[int64]bool
	// unlinks is the recording's count then. A file that has lost a name since is
	// saved anew, so that an undo finds it as it was at that moment, and links it again.
	unlinks int
}

// describe keeps what c will destroy, and returns its step, or nil if earlier
// steps cover it. With an error, the step lacks its contents.
func (r *Recorder) describe(c *hostfuncs.Change, data []byte) (*step, error) {
	s := &step{Time: time.Now().UnixNano(), Path: Path(c.Path), Root: Path(c.Root), Storage: c.Storage, Reverses: r.reverses}
	switch c.Kind {
	case hostfuncs.ChangeCreate, hostfuncs.ChangeMkdir, hostfuncs.ChangeLink:
		s.Verb = verbMake
		return s, nil
	case hostfuncs.ChangeDelete:
		s.Verb = verbRemove
	case hostfuncs.ChangeReplace:
		if s.Verb = verbReplace; data != nil || c.Size == 0 && c.Call != nil {
			s.After = &state{Size: int64(len(data)), Sum: sumOfBytes(data), Kept: r.keepNew(data)}
		}
	case hostfuncs.ChangeRename:
		s.Verb, s.From = verbMove, Path(c.From)
		source, err := os.Lstat(c.From)
		if err != nil {
			return nil, errSwapped
		}
		if r.check(c.From, source); c.Before != nil && os.SameFile(source, c.Before) {
			if c.From == c.Path || hasTwins(source) || !strings.EqualFold(c.From, c.Path) {
				return nil, errNothing
			}
			c.Before = nil // the same name in another letter case
		}
	default:
		return r.describeInPlace(c, s)
	}
	if c.Before == nil {
		return s, nil
	}
	return s, r.keepWhole(c, s)
}

// check notices what another program has done to a path since the call last touched it.
func (r *Recorder) check(path string, now fs.FileInfo) *item {
	it := r.outline.find(path)
	if it.linked = it.linked || hasTwins(now); it.last != nil && !unchanged(it.last, now) {
		it.foreign = it.foreign || !it.linked
		it.fresh, it.saved, it.after = false, nil, nil
	}
	return it
}

// keepWhole keeps what is about to lose its name.
func (r *Recorder) keepWhole(c *hostfuncs.Change, s *step) (err error) {
	s.Before = stateOf(c.Before)
	it := r.check(c.Path, c.Before)
	switch mode := s.Before.Mode; {
	case mode.IsDir():
		return nil
	case mode&fs.ModeSymlink != 0:
		s.Before.Target, err = readLink(s.Root, s.Path)
		return err
	case !mode.IsRegular():
		return errors.New("it is not a regular file, a folder or a link")
	case hasTwins(c.Before):
		s.Before.Twin = Path(r.twins.of(c.Root, c.Path, c.Before))
		r.unlinks++
	case it.fresh && !it.linked:
		s.Before.Size = 0 // an undo needs only something of that name, to take away again
	}
	if s.Before.Kept, err = r.keepOld(c.Path, c.Before, 0, s.Before.Size); s.Before.Kept != nil {
		s.Before.Sum = s.Before.Kept.Sum
	}
	return err
}

func readLink(root, path Path) (target Path, err error) {
	err = inFolder(root, path, func(dir *os.Root, name string) error {
		text, err := dir.Readlink(name)
		target = Path(text)
		return err
	})
	return target, err
}

func (r *Recorder) keepOld(path string, info fs.FileInfo, from, to int64) (*extent, error) {
	if from >= to {
		return nil, nil
	} else if err := r.begin(); err != nil {
		return nil, err
	}
	file, err := openSame(path, info)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.segment.keep(file, from, to-from)
}

func (r *Recorder) describeInPlace(c *hostfuncs.Change, s *step) (*step, error) {
	if err := r.followOpenFile(c); err != nil {
		return nil, err
	}
	s.Path, s.Before = Path(c.Path), stateOf(c.Before)
	it := r.check(c.Path, c.Before)
	switch {
	case it.fresh && !it.linked && r.reverses == nil:
		return nil, nil
	case c.Kind == hostfuncs.ChangeMode:
		s.Verb = verbMode
		return s, nil
	case c.Kind == hostfuncs.ChangeTimes:
		s.Verb = verbTimes
		return s, nil
	}
	s.Verb = verbPatch
	saved := it.saved
	if saved == nil || saved.unlinks != r.unlinks {
		saved = &savedBlocks{size: s.Before.Size, unlinks: r.unlinks}
	}
	from, to := saved.missing(c, s.Before.Size)
	if from >= to && saved == it.saved && r.reverses == nil {
		return nil, nil
	}
	var err error
	s.Before.Kept, err = r.keepOld(c.Path, c.Before, from, to)
	return s, err
}

// followOpenFile gives c the name that its file has now. Since a guest opened
// it, it may have been deleted, or moved by another program.
func (r *Recorder) followOpenFile(c *hostfuncs.Change) error {
	if last := r.outline.find(c.Path).last; last != nil && os.SameFile(last, c.Before) && names(c.Before) > 0 {
		return nil
	} else if now, err := os.Lstat(c.Path); err == nil && os.SameFile(now, c.Before) {
		return nil
	} else if names(c.Before) == 0 {
		return errNothing
	}
	name := r.twins.of(c.Root, c.Path, c.Before)
	if name == "" {
		return errors.New("it has been moved since the plugin opened it")
	}
	c.Path = name
	return nil
}

// missing returns the bytes that have to be kept before c, in a file of that size.
func (b *savedBlocks) missing(c *hostfuncs.Change, size int64) (from, to int64) {
	end := min(b.size, size)
	if from, to = c.Offset, end; c.Kind != hostfuncs.ChangeTruncate {
		to = min(c.Offset+c.Size, end)
	}
	if from >= to {
		return 0, 0
	} else if b.size <= maxWhole {
		from, to = 0, end
	}
	first, last := from/blockSize, (to-1)/blockSize
	for first <= last && b.blocks[first] {
		first++
	}
	for first <= last && b.blocks[last] {
		last--
	}
	return first * blockSize, min((last+1)*blockSize, end)
}

// happened takes in a change that has been made. s may be nil.
func (r *Recorder) happened(c *hostfuncs.Change, s *step, now fs.FileInfo) {
	it := r.outline.find(c.Path)
	if s != nil {
		it = r.outline.apply(s)
	}
	if it == nil {
		return
	}
	it.last, it.linked = now, it.linked || hasTwins(now)
	switch c.Kind {
	case hostfuncs.ChangeCreate, hostfuncs.ChangeReplace:
		it.fresh = now != nil && now.Mode().IsRegular()
		fallthrough // an undo puts a hard link back as a replacement
	case hostfuncs.ChangeLink:
		if c.From != "" {
			r.outline.find(c.From).linked = true
			r.twins.forget()
		}
	case hostfuncs.ChangeRename:
		r.twins.forget()
	case hostfuncs.ChangeAppend, hostfuncs.ChangeWrite, hostfuncs.ChangeTruncate:
		if it.after = nil; s != nil && !s.Lost {
			it.noteSaved(s, r.unlinks)
		}
	default:
	}
}

func (it *item) noteSaved(s *step, unlinks int) {
	if it.saved == nil || it.saved.unlinks != unlinks {
		it.saved = &savedBlocks{size: s.Before.Size, blocks: map[int64]bool{}, unlinks: unlinks}
	}
	if k := s.Before.Kept; k != nil {
		for block := k.Offset / blockSize; block*blockSize < k.Offset+k.Size; block++ {
			it.saved.blocks[block] = true
		}
	}
}

// addsObject reports whether c only adds to a git repository's objects. Those
// are never taken away again, since a later commit may rely on any of them.
func (r *Recorder) addsObject(c hostfuncs.Change) bool {
	path := filepath.ToSlash(c.Path)
	if c.Kind == hostfuncs.ChangeDraft {
		c.Before = nil // which is the file that it is a draft of
	}
	_, inside, _ := strings.Cut(path, "/.git/")
	if !strings.HasPrefix(inside, "objects/") && (!strings.HasPrefix(inside, "modules/") || !strings.Contains(inside, "/objects/")) {
		return false
	} else if c.Before != nil && !r.objects[c.Path] || c.From != "" && !r.objects[c.From] {
		return false
	}
	if r.objects == nil {
		r.objects = map[string]bool{}
	}
	r.objects[c.Path] = true
	return true
}
