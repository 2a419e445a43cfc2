package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

type logArgs struct {
	inRepo
	MaxCount int    `json:"max_count" default:"10" description:"How many commits to list."`
	Start    string `json:"start_timestamp,omitempty" description:"Only commits since then: 2024-01-15T14:30:25, 2024-01-15, Jan 15 2024, yesterday or 2 weeks ago."`
	End      string `json:"end_timestamp,omitempty" description:"Only commits until then, in the same forms."`
	Path     string `json:"path,omitempty" description:"Only commits that changed this file, folder or glob."`
	Follow   bool   `json:"follow,omitempty" description:"Go on under the earlier names of the file in path."`
	Revision string `json:"revision,omitempty" description:"Where to start, or a range such as main..HEAD. The default is HEAD."`
}

// A logWalk picks the commits of a log.
type logWalk struct {
	*repo
	since, until int64
	spec         pathspec
	follow       bool
	inRange      func(id) bool
}

func log(r *repo, in logArgs) (string, error) {
	w, starts, err := r.newLogWalk(in)
	if err != nil {
		return "", err
	}
	var entries []string
	size := 0
	if in.MaxCount == 0 {
		starts = nil
	}
	err = r.walk(starts, func(n *node) ([]id, bool, error) {
		parents, listed, err := w.visit(n)
		if !listed || err != nil {
			return parents, true, err
		}
		c, err := r.objects.Commit(n.id)
		if err != nil {
			return nil, false, err
		}
		entry := fmt.Sprintf("Commit: %s\nAuthor: %s\nDate: %s\nMessage: %s\n", n.id, c.Author.Name, c.Author.Time().Format("2006-01-02 15:04:05-07:00"), c.Message)
		if entries, size = append(entries, entry), size+len(entry); size > maxResult {
			r.note("The log is cut at %d MiB, after %s.", maxResult>>20, count(len(entries), "commit"))
		}
		return parents, len(entries) != in.MaxCount && size <= maxResult, nil
	})
	return "Commit history:\n" + strings.Join(entries, "\n"), err
}

func (r *repo) newLogWalk(in logArgs) (w *logWalk, starts []id, err error) {
	w = &logWalk{repo: r, since: math.MinInt64, until: math.MaxInt64, follow: in.Follow, inRange: func(id) bool { return true }}
	if in.Start != "" {
		w.since, _, err = parsePeriod(in.Start, now())
	}
	if in.End != "" && err == nil {
		_, w.until, err = parsePeriod(in.End, now())
	}
	if in.Path != "" && err == nil {
		w.spec, err = r.parsePathspec(in.Path)
	} else if in.Follow {
		err = errors.New("follow needs the path of a file")
	}
	if err != nil {
		return nil, nil, err
	}
	if !strings.Contains(in.Revision, "..") {
		start, err := r.commitAt(cmp.Or(in.Revision, "HEAD"))
		return w, []id{start}, err
	}
	left, right, symmetric, err := r.parseRange(in.Revision)
	if err != nil {
		return nil, nil, err
	}
	d, err := r.diverge(left, right)
	w.inRange = func(commit id) bool {
		return d.reached[commit] == fromRight || symmetric && d.reached[commit] == fromLeft
	}
	return w, []id{left, right}, err
}

// visit returns the parents to go on to, and whether the commit is listed.
func (w *logWalk) visit(n *node) (parents []id, listed bool, err error) {
	if n.time < w.since || !w.inRange(n.id) {
		return nil, false, nil
	} else if w.shallow[n.id] {
		w.note("This clone is shallow, and has no history before %s.", w.objects.Short(n.id))
	}
	listed = n.time <= w.until
	if w.spec == nil || w.follow && len(n.parents) > 1 {
		return n.parents, listed && w.spec == nil, nil
	}
	// If the path is as in one parent, its history is that parent's alone.
	for i := range max(len(n.parents), 1) {
		var parent id
		if i < len(n.parents) {
			parent = n.parents[i]
		}
		tree, err := w.treeOf(parent)
		if err != nil {
			return nil, false, err
		}
		if differ, err := w.treesDiffer(tree, n.tree, w.spec); !differ || err != nil {
			return n.parents[i:min(i+1, len(n.parents))], false, err
		}
	}
	if w.follow && len(n.parents) == 1 {
		err = w.followRename(n)
	}
	return n.parents, listed, err
}

func (w *logWalk) followRename(n *node) error {
	entry, err := w.entryAt(n.tree, w.spec[0])
	if now := sideAt(w.spec[0], entry); err == nil && now.present() {
		var old side
		if old, err = w.earlier(n.parents[0], now, n.id); old.present() {
			w.spec = pathspec{old.name}
		}
	}
	return err
}

// earlier returns what a file of commit was in its parent, under any name.
func (r *repo) earlier(parent id, now side, commit id) (side, error) {
	old, err := r.fileAt(parent, now.name)
	if err != nil || old.present() {
		return old, err
	}
	return r.renamedFrom(parent, now, commit)
}

// fileAt returns what a commit has at a path, unless that is a folder.
func (r *repo) fileAt(commit id, name string) (side, error) {
	tree, err := r.treeOf(commit)
	if err != nil {
		return side{}, err
	}
	entry, err := r.entryAt(tree, name)
	return sideAt(name, entry), err
}
