package journal

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/gitfile"
)

// git works on a repository between a call and its undo. This file tells its
// housekeeping from a change, and finds what the touched paths alone do not show.

// maxGitFile bounds an index or a list of refs that is read.
const maxGitFile = 128 << 20

// inRepository splits a path in a .git folder into that folder and the rest, with slashes.
func inRepository(path string) (gitDir, rest string, ok bool) {
	above, rest, ok := strings.Cut(filepath.ToSlash(path), "/.git/")
	return filepath.FromSlash(above + "/.git"), rest, ok
}

func isIndex(path string) bool {
	if filepath.Base(path) != "index" {
		return false
	}
	_, _, ok := inRepository(path)
	return ok
}

// bookkeeping is 1 for a path in .git, so that the user's own files are listed first.
func bookkeeping(path Path) int {
	if strings.Contains(string(path), separator+".git"+separator) {
		return 1
	}
	return 0
}

// contents returns all of a file, or nil if it is no regular file or cannot be read.
func (b *body) contents() (data []byte) {
	if !b.Mode.IsRegular() || b.Size > maxGitFile {
		return nil
	}
	data = make([]byte, b.Size)
	if b.read(func(r io.Reader) error { _, err := io.ReadFull(r, data); return err }) != nil {
		return nil
	}
	return data
}

func stagedIn(path string, info fs.FileInfo) string {
	return gitfile.Staged((&body{state: *stateOf(info), source: path, info: info}).contents())
}

// stages reports whether b is an index that git has only refreshed since it was want.
func (b *body) stages(want *state) bool {
	return want.Staged != "" && gitfile.Staged(b.contents()) == want.Staged
}

func (v *view) text(names ...string) string {
	if n, _, _ := v.find(filepath.Join(names...)); n != nil {
		return string(n.contents())
	}
	return ""
}

func (rec *record) changed(names ...string) bool {
	path := Path(filepath.Join(names...))
	return slices.ContainsFunc(rec.ending.Outcomes, func(out outcome) bool { return out.Path == path })
}

// compareInRepository finds the conflicts that git has with taking back out.
func (w *rewinding) compareInRepository(rec *record, out outcome) {
	path := string(out.Path)
	gitDir, name, ok := inRepository(path)
	if !ok || out.Folder {
		return
	}
	if lock, _, _ := w.find(path + ".lock"); lock != nil && !rec.changed(path+".lock") {
		w.conflict(path, "is locked by git: wait for it, or if no git is running, remove the .lock file beside it", false)
	}
	if !strings.HasPrefix(name, "refs/") {
		return
	}
	n, _, _ := w.find(path)
	packed := n == nil && strings.Contains(w.text(gitDir, "packed-refs"), " "+name+"\n")
	switch {
	case packed && out.Action == Created:
		w.stays(path, "has been packed by git since, and would stay as it is: move or delete it with git")
	case packed:
		w.conflict(path, "has been packed by git since, and may have moved", false)
	case out.Action == Created && w.checkedOutSince(rec, gitDir, name):
		w.conflict(path, "is a branch that has been checked out since: switch to another first", false)
	}
}

// checkedOutSince reports whether a work tree is on a branch that rec made without being on it.
func (w *rewinding) checkedOutSince(rec *record, gitDir, branch string) bool {
	dirs := []string{gitDir}
	if linked, _, _ := w.find(filepath.Join(gitDir, "worktrees")); linked != nil && linked.Mode.IsDir() {
		names, _ := linked.names() // git cannot use those that cannot be read
		for _, name := range names {
			dirs = append(dirs, filepath.Join(gitDir, "worktrees", name))
		}
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return strings.TrimSpace(w.text(dir, "HEAD")) == "ref: "+branch && !rec.changed(dir, "HEAD") && !rec.changed(dir, "logs", "HEAD")
	})
}
