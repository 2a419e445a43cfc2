package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// standing is how HEAD, the index and the work tree differ, in visible paths.
type standing struct {
	head                       ref
	staged, unmerged, unstaged []change
	untracked                  []side
	hiddenStaged               int
}

func (r *repo) standing(depth int) (*standing, error) {
	head, err := r.head()
	if err != nil {
		return nil, err
	}
	changes, err := r.stagedChanges(head.id)
	if err != nil {
		return nil, err
	}
	found, err := r.scan(nil, depth)
	if err != nil {
		return nil, err
	}
	s := &standing{head: head, untracked: found.untracked, unstaged: slices.DeleteFunc(found.changes, func(c change) bool { return c.conflict != 0 })}
	changes, s.hiddenStaged = r.withoutHidden(r.findRenames(changes))
	for _, c := range changes {
		if c.conflict != 0 {
			s.unmerged = append(s.unmerged, c)
		} else {
			s.staged = append(s.staged, c)
		}
	}
	// Only a file that git add -N named can be the target of a rename.
	if slices.ContainsFunc(s.unstaged, func(c change) bool { return !c.old.present() }) && r.hashChanges(s.unstaged) == nil {
		s.unstaged = r.findRenames(s.unstaged)
	}
	return s, nil
}

// status gives the words of git status, without the hints about git's own commands.
func status(r *repo, _ inRepo) (string, error) {
	depth := untrackedFolders
	const key = "status.showuntrackedfiles"
	if value := r.config.get(key); value == "all" {
		depth = untrackedFiles
	} else if value != "normal" && !r.config.flag(key, true) {
		depth = noUntracked
	}
	s, err := r.standing(depth)
	if err != nil {
		return "", err
	}
	out, err := r.describeHead(s)
	out = "Repository status:\n" + out
	if s.head.id.IsZero() {
		out += "\nNo commits yet\n\n"
	}
	out += section("Changes to be committed", s.staged, r.statusLine) + section("Unmerged paths", s.unmerged, r.statusLine) +
		section("Changes not staged for commit", s.unstaged, r.statusLine) +
		section("Untracked files", s.untracked, func(f side) string { return r.relative(f.name) })
	if s.hiddenStaged > 0 {
		r.note("Staged changes to %s are left out here, and would be part of a commit.", count(s.hiddenStaged, "hidden path"))
	}
	for _, c := range s.unstaged {
		if c.new.disk != nil && c.new.isFile() {
			if foreign := r.conversionOf(c.name()).foreign; foreign != "" && foreign != "filter=lfs" {
				r.note("Only git itself can apply %s, so a file with that attribute may be listed though it has not changed.", foreign)
			}
		}
	}
	return strings.TrimSuffix(out+r.verdict(s, depth), "\n"), err
}

func section[T any](title string, items []T, line func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	var out strings.Builder
	for _, item := range items {
		out.WriteString("\t" + line(item) + "\n")
	}
	return title + ":\n" + out.String() + "\n"
}

func (r *repo) verdict(s *standing, depth int) string {
	committable := len(s.staged)+s.hiddenStaged > 0 || len(s.unmerged) == 0 && len(r.mergeHeads()) > 0
	switch {
	case committable && depth == noUntracked:
		return "Untracked files not listed\n"
	case committable:
		return ""
	case len(s.unstaged)+len(s.unmerged) > 0:
		return "no changes added to commit\n"
	case len(s.untracked) > 0:
		return "nothing added to commit but untracked files present\n"
	case s.head.id.IsZero() || depth == noUntracked:
		return "nothing to commit\n"
	}
	return "nothing to commit, working tree clean\n"
}

// relative spells a path from repo_path.
func (r *repo) relative(name string) string {
	if r.prefix != "" {
		rel, _ := filepath.Rel("/"+r.prefix, "/"+name)
		name = rel + name[len(strings.TrimSuffix(name, "/")):]
	}
	return r.quote(name)
}

func (r *repo) statusLine(c change) string {
	what, name := "modified:", r.relative(c.name())
	switch {
	case c.conflict != 0:
		what = [...]string{"", "both deleted", "added by us", "deleted by them", "added by them", "deleted by us", "both added", "both modified"}[c.conflict]
		return fmt.Sprintf("%-17s%s", what+":", name)
	case c.similarity > 0:
		what, name = "renamed:", r.relative(c.old.name)+" -> "+name
	case !c.old.present():
		what = "new file:"
	case !c.new.present():
		what = "deleted:"
	case !c.old.sameKind(c.new):
		what = "typechange:"
	case c.new.mode == filemode.Submodule && c.new.checkedOut:
		var states []string
		for i, is := range []bool{c.old.id != c.new.id, c.new.modified, c.new.untracked} {
			if is {
				states = append(states, [...]string{"new commits", "modified content", "untracked content"}[i])
			}
		}
		name += " (" + strings.Join(states, ", ") + ")"
	}
	return fmt.Sprintf("%-12s%s", what, name)
}

func (r *repo) describeHead(s *standing) (text string, err error) {
	if !s.head.detached() {
		text, err = r.describeUpstream(s.head)
		text = "On branch " + strings.TrimPrefix(s.head.name, branches) + "\n" + text
	} else if text = r.describeDetached(s.head) + "\n"; text == "\n" {
		text = "Not currently on any branch.\n"
	}
	switch operation := r.underWay(); {
	case operation == "merge" && len(s.unmerged) > 0:
		text += "You have unmerged paths.\n\n"
	case operation == "merge":
		text += "All conflicts fixed but you are still merging.\n\n"
	case operation != "":
		text += "A " + operation + " is in progress.\n\n"
	}
	return text + r.describeSparse(), err
}

func (r *repo) describeSparse() string {
	total, skipped := len(r.index.Entries), 0
	if total == 0 || !r.config.flag("core.sparsecheckout", false) {
		return ""
	} else if r.config.flag("index.sparse", false) {
		return "You are in a sparse checkout.\n\n"
	}
	for _, e := range r.index.Entries {
		if e.SkipWorktree {
			skipped++
		}
	}
	return fmt.Sprintf("You are in a sparse checkout with %d%% of tracked files present.\n\n", 100-100*skipped/total)
}

func (r *repo) describeUpstream(head ref) (string, error) {
	name := r.upstreamOf(head.name)
	if !validRef(name) || head.id.IsZero() {
		return "", nil
	}
	upstream, err := r.readRef(name)
	if name = "'" + shortName(name) + "'"; err != nil || upstream.id.IsZero() {
		return "Your branch is based on " + name + ", but the upstream is gone.\n\n", err
	} else if upstream.id == head.id {
		return "Your branch is up to date with " + name + ".\n\n", nil
	}
	d, err := r.diverge(head.id, upstream.id)
	ahead, behind := d.count(fromLeft), d.count(fromRight)
	switch {
	case behind == 0:
		return fmt.Sprintf("Your branch is ahead of %s by %s.\n\n", name, count(ahead, "commit")), err
	case ahead == 0:
		return fmt.Sprintf("Your branch is behind %s by %s, and can be fast-forwarded.\n\n", name, count(behind, "commit")), err
	}
	return fmt.Sprintf("Your branch and %s have diverged,\nand have %d and %d different commits each, respectively.\n\n", name, ahead, behind), err
}

// describeDetached says where HEAD was detached, or returns "" if its log does not tell.
func (r *repo) describeDetached(head ref) string {
	for _, m := range r.movesOf("HEAD") {
		if !strings.HasPrefix(m.message, switched) {
			continue
		}
		_, typed, _ := strings.Cut(m.message, " to ")
		where := r.objects.Short(m.to)
		if full, object, _ := r.findRef(typed); full != "" && full != "HEAD" {
			if commit, _ := r.asCommit(object, typed); commit == m.to {
				where = strings.TrimPrefix(strings.TrimPrefix(full, tags), remotes)
			}
		}
		if m.to == head.id {
			return "HEAD detached at " + where
		}
		return "HEAD detached from " + where
	}
	return ""
}
