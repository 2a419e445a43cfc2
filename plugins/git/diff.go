package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
)

type diffArgs struct {
	inRepo
	ContextLines int    `json:"context_lines" default:"3" minimum:"0" maximum:"1000000" description:"How many unchanged lines to show around each change."`
	Path         string `json:"path,omitempty" description:"Show only the changes to this file, folder or glob."`
}

type diffTargetArgs struct {
	diffArgs
	Target string `json:"target" description:"A branch, tag or commit, or a range such as main...HEAD."`
}

func (r *repo) titledPatch(title string, changes []change, in diffArgs) (_ string, err error) {
	var spec pathspec
	if in.Path != "" {
		if spec, err = r.parsePathspec(in.Path); err != nil {
			return "", err
		}
	}
	text, err := r.patch(changes, in.ContextLines, spec)
	return title + ":\n" + strings.TrimSuffix(text, "\n"), err
}

func diffUnstaged(r *repo, in diffArgs) (string, error) {
	changes, err := r.workChanges()
	if err != nil {
		return "", err
	}
	return r.titledPatch("Unstaged changes", changes, in)
}

// workChanges compares the work tree with the index, and hashes what has changed.
func (r *repo) workChanges() ([]change, error) {
	s, err := r.scan(nil, noUntracked)
	if err != nil {
		return nil, err
	}
	return s.changes, r.hashChanges(s.changes)
}

func (r *repo) hashChanges(changes []change) (err error) {
	for i := 0; i < len(changes) && err == nil; i++ {
		if now := &changes[i].new; now.disk != nil {
			now.id, err = r.hashFile(now.name, now.disk, now.staged)
		}
	}
	return err
}

// stagedChanges compares the index with a commit. It includes hidden paths.
func (r *repo) stagedChanges(commit id) ([]change, error) {
	x, err := r.readIndex()
	if err != nil {
		return nil, err
	}
	files, err := r.filesOf(commit)
	if err != nil {
		return nil, err
	} else if lastTree.against != x.Index {
		lastTree.against, lastTree.changes = x.Index, compareFiles(files, x.Entries)
	}
	return slices.Clone(lastTree.changes), nil
}

func diffStaged(r *repo, in diffArgs) (string, error) {
	head, err := r.head()
	if err != nil {
		return "", err
	}
	changes, err := r.stagedChanges(head.id)
	if err != nil {
		return "", err
	}
	return r.titledPatch("Staged changes", changes, in)
}

func diffTarget(r *repo, in diffTargetArgs) (string, error) {
	compare := r.compareWithWorkTree
	if strings.Contains(in.Target, "..") {
		compare = r.compareRange
	}
	changes, err := compare(in.Target)
	if err != nil {
		return "", err
	}
	return r.titledPatch("Diff with "+in.Target, changes, in.diffArgs)
}

// compareWithWorkTree lays the unstaged changes over the staged ones.
func (r *repo) compareWithWorkTree(revision string) ([]change, error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return nil, err
	}
	changes, err := r.workChanges()
	if err != nil {
		return nil, err
	}
	files, err := r.filesOf(commit)
	if err != nil {
		return nil, err
	}
	unstaged := map[string]bool{}
	for i, c := range changes {
		unstaged[c.name()] = true
		changes[i] = change{old: sideOf(index.Find(files, c.name())), new: c.new}
	}
	for _, c := range compareFiles(files, r.index.Entries) {
		if !unstaged[c.name()] {
			changes = append(changes, c)
		}
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.old.same(c.new) && !c.new.modified && c.conflict == 0 })
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.name(), b.name()) })
	return changes, nil
}

// parseRange reads A..B or A...B, in which a missing end is HEAD.
func (r *repo) parseRange(text string) (from, to id, symmetric bool, err error) {
	first, second, _ := strings.Cut(text, "..")
	second, symmetric = strings.CutPrefix(second, ".")
	if from, err = r.commitAt(cmp.Or(first, "HEAD")); err == nil {
		to, err = r.commitAt(cmp.Or(second, "HEAD"))
	}
	return from, to, symmetric, err
}

func (r *repo) compareRange(text string) ([]change, error) {
	from, to, symmetric, err := r.parseRange(text)
	if err == nil && symmetric {
		var d divergence
		if d, err = r.diverge(from, to); err == nil && d.base.IsZero() {
			err = errors.New("the two ends of " + text + " have no commit in common")
		}
		from = d.base
	}
	if err != nil {
		return nil, err
	}
	return r.compareCommits(from, to)
}

// compareCommits takes the zero ID for a commit with no files.
func (r *repo) compareCommits(from, to id) ([]change, error) {
	old, err := r.treeOf(from)
	if err != nil {
		return nil, err
	}
	new, err := r.treeOf(to)
	if err != nil {
		return nil, err
	}
	return r.compareTrees(old, new)
}

// renamedFrom returns the file of parent that commit has under a new name, if any that is visible.
// The zero commit stands for the index.
func (r *repo) renamedFrom(parent id, now side, commit id) (side, error) {
	var changes []change
	var err error
	if commit.IsZero() {
		changes, err = r.stagedChanges(parent)
	} else {
		changes, err = r.compareCommits(parent, commit)
	}
	if err != nil {
		return side{}, fmt.Errorf("cannot follow %s to an earlier name: %w", now.name, err)
	}
	changes = append(slices.DeleteFunc(changes, func(c change) bool { return c.new.present() || c.old.mode == filemode.Submodule }), change{new: now})
	changes = r.findRenames(changes)
	old := changes[len(changes)-1].old
	if old.present() && r.hidden(old.name) {
		r.note("%s had another name before, which is hidden, so its history is not followed there.", now.name)
		return side{}, nil
	}
	return old, nil
}
