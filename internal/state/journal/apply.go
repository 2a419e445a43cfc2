package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/filelock"
)

// draftName is where an undo prepares what it puts back. The gate hides it, and
// one undo runs at a time.
const draftName = ".mcprun-undo.tmp"

var errOvertaken = errors.New("another program has just changed it")

// An applier carries out a plan under a recorder, as the gate does a call.
type applier struct {
	*Recorder
	// folders have had a name changed, and are flushed at the end.
	folders map[string]bool
}

func (j *Journal) apply(ctx context.Context, p *Plan, o Options) (err error) {
	if o.By.Tool = cmp.Or(o.By.Tool, "undo"); o.Unkept == nil {
		o.Unkept = func(_ context.Context, _ string, cause error) error {
			return fmt.Errorf("what it holds now cannot be kept: %w", cause)
		}
	}
	r := applier{j.Record(o.By, "", o.Unkept), map[string]bool{}}
	r.ctx, r.recording = ctx, new(recording)
	if o.By.Owner == "" {
		r.folder = p.usersFolder(j.dir)
	}
	for _, rec := range p.records {
		if start := startOf(filepath.Base(rec.base)); r.spare.IsZero() || start.Before(r.spare) {
			r.spare = start
		}
		r.entry.Undoes = append(r.entry.Undoes, rec.ID)
	}
	for _, attempt := range p.attempts {
		r.entry.Resumes = append(r.entry.Resumes, attempt.ID)
	}
	if err := r.begin(); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	defer func() {
		for dir := range r.folders {
			atomicfile.SyncDir(dir)
		}
		r.finish(err != nil)
		p.ID = r.id
	}()
	for i, a := range p.actions {
		if err = ctx.Err(); err == nil {
			err = inFolder(a.Root, a.Path, func(dir *os.Root, name string) error { return r.do(a, dir, name) })
		}
		if i == 0 && !o.Force && (errors.Is(err, errOvertaken) || errors.Is(err, errSwapped) && !a.Verb.inPlace()) {
			r.entry.Undoes, r.entry.Resumes = nil, nil // nothing was done, so there is nothing to list
			p.Conflicts = append(p.Conflicts, Conflict{Path: a.Path, Reason: "has been changed since", Storage: a.Storage})
			return ErrConflict
		} else if err != nil {
			return fmt.Errorf("the undo stopped at %s, and goes on from there if it is run again: %w", a.Path, err)
		}
	}
	return nil
}

// undoPrefix starts the names of the folders for the user's own undos, which
// need room even when a plugin has used up its own. No plugin's name starts so.
const undoPrefix = "_undo"

// usersFolder keeps an undo of one plugin's storage apart, so that a purge can delete it.
func (p *Plan) usersFolder(journal string) string {
	if storages := p.storages(); len(storages) == 1 {
		return filepath.Join(journal, undoPrefix+filepath.Base(storages[0]))
	}
	return filepath.Join(journal, undoPrefix)
}

func (r applier) do(a action, dir *os.Root, name string) error {
	now, err := dir.Lstat(name)
	if err != nil && (a.Verb != verbReplace || !errors.Is(err, fs.ErrNotExist)) {
		return err
	} else if a.found != nil && (now == nil || !unchanged(a.found, now)) || a.absent && now != nil {
		return errOvertaken
	}
	if a.Storage {
		r.storage = string(a.Root)
	}
	c := hostfuncs.Change{Path: string(a.Path), Root: string(a.Root), Storage: a.Storage, Before: now}
	if r.reverses = a.Reverses; a.Verb.inPlace() {
		return r.alter(a, c, dir, name)
	}
	r.folders[filepath.Dir(c.Path)] = true
	switch a.Verb {
	case verbRemove:
		c.Kind = hostfuncs.ChangeDelete
		return r.displace(c, dir, name, func() error { return removeEmpty(dir, name, now) })
	case verbMove:
		c.Kind, c.From, c.Path, c.Before = hostfuncs.ChangeRename, c.Path, string(a.From), nil
		r.folders[filepath.Dir(c.Path)] = true
		return inFolder(a.Root, a.From, func(to *os.Root, dest string) error {
			c.Before, _ = to.Lstat(dest)
			return r.change(c, to, dest, func() error { return between(dir, name, to, dest, false) })
		})
	}
	return r.put(a, c, dir, name)
}

// change makes one change to a name, and records it.
func (r applier) change(c hostfuncs.Change, dir *os.Root, name string, do func() error) error {
	if err := r.Before(c, nil); err != nil {
		return err
	}
	err := do()
	now, _ := dir.Lstat(name)
	r.After(now, err)
	return err
}

// displace is change for one that destroys what has the name. It takes the lock that
// the gate takes to replace a file, so that another host's edit is seen, and not lost.
func (r applier) displace(c hostfuncs.Change, dir *os.Root, name string, do func() error) error {
	folder, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	unlock, _ := filelock.Folder(dir, folder) // without it, this look has to do
	defer unlock()
	if now, _ := dir.Lstat(name); (now == nil) != (c.Before == nil) || now != nil && !unchanged(c.Before, now) {
		return errOvertaken
	}
	return r.change(c, dir, name, do)
}

// removeEmpty also removes a folder that holds only what killed writes left.
func removeEmpty(dir *os.Root, name string, info fs.FileInfo) error {
	if info.IsDir() {
		entries, _ := fs.ReadDir(dir.FS(), name) // the last line fails if it matters
		for _, entry := range entries {
			if isDraft(entry.Name()) {
				_ = dir.Remove(filepath.Join(name, entry.Name()))
			}
		}
	}
	return dir.Remove(name)
}

// put makes a.Before under another name, and gives it its own in one step.
func (r applier) put(a action, c hostfuncs.Change, dir *os.Root, name string) error {
	draft := c
	draft.Kind, draft.Path = hostfuncs.ChangeDraft, filepath.Join(filepath.Dir(c.Path), draftName)
	_ = r.Before(draft, nil) // the change itself meets any error again
	_ = dir.Remove(draftName)
	err := makeDraft(a, dir)
	if c.Kind, c.From = hostfuncs.ChangeReplace, string(a.Before.Twin); err == nil {
		err = r.displace(c, dir, name, func() error { return atomicfile.Retry(func() error { return dir.Rename(draftName, name) }) })
	}
	if err != nil {
		_ = dir.Remove(draftName)
	}
	return err
}

func makeDraft(a action, dir *os.Root) (err error) {
	was := a.Before
	switch {
	case was.Twin != "":
		return inFolder(a.Root, was.Twin, func(from *os.Root, source string) error { return between(from, source, dir, draftName, true) })
	case was.Mode&fs.ModeSymlink != 0:
		err = dir.Symlink(string(was.Target), draftName)
	case was.Mode.IsDir():
		err = dir.Mkdir(draftName, dirMode)
	default:
		var file *os.File
		if file, err = dir.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode); err == nil {
			err = errors.Join(writeKept(file, a.contents), file.Sync(), file.Close())
		}
	}
	if err != nil {
		return err
	}
	_ = dir.Lchown(draftName, was.UID, was.GID) // only root may give a file away
	if was.Mode&fs.ModeSymlink != 0 {
		return nil
	} else if a.dated {
		err = dir.Chtimes(draftName, time.Time{}, time.Unix(0, was.Modified))
	}
	return errors.Join(err, dir.Chmod(draftName, was.Mode))
}

func writeKept(file *os.File, k *kept) error {
	if k == nil {
		return nil
	}
	return k.with(func(r *io.SectionReader) error {
		_, err := io.CopyN(io.NewOffsetWriter(file, k.Offset), r, k.Size)
		return err
	})
}

// alter puts back the bytes, the mode or the time of a file that keeps its place.
func (r applier) alter(a action, c hostfuncs.Change, dir *os.Root, name string) (err error) {
	was := a.Before
	if c.Before.Mode().Type() != was.Mode.Type() {
		return errOvertaken
	}
	next := func(kind hostfuncs.ChangeKind, offset, size int64, do func() error) {
		if err == nil {
			c.Kind, c.Offset, c.Size = kind, offset, size
			if c.Before, err = dir.Lstat(name); err == nil {
				err = r.change(c, dir, name, do)
			}
		}
	}
	if a.Verb == verbPatch {
		file, failure := dir.OpenFile(name, os.O_WRONLY|openCarefully, 0)
		if failure != nil {
			return failure
		}
		defer file.Close()
		if now, err := file.Stat(); err != nil || !os.SameFile(now, c.Before) {
			return errSwapped
		}
		if k := a.contents; k != nil {
			next(hostfuncs.ChangeWrite, k.Offset, k.Size, func() error { return writeKept(file, k) })
		}
		next(hostfuncs.ChangeTruncate, was.Size, 0, func() error { return errors.Join(file.Truncate(was.Size), file.Sync()) })
	}
	if a.Verb == verbMode {
		next(hostfuncs.ChangeMode, 0, 0, func() error { return dir.Chmod(name, was.Mode) })
	} else if a.dated {
		next(hostfuncs.ChangeTimes, 0, 0, func() error { return dir.Chtimes(name, time.Time{}, time.Unix(0, was.Modified)) })
	}
	return err
}
