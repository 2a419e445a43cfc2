package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
	"github.com/mcprun/mcprun/plugins/git/internal/index"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

type addArgs struct {
	inRepo
	Files []string `json:"files" description:"Files, folders or globs. [\".\"] stages everything."`
}

func add(r *repo, in addArgs) (string, error) {
	if len(in.Files) == 0 {
		return "", errors.New(`no files were given: pass one or more paths, or ["."] to stage everything`)
	}
	spec, err := r.parsePathspec(in.Files...)
	if err != nil {
		return "", err
	}
	if _, write := mcprun.Allows(r.gitDir + "/index.lock"); !write {
		return "", refuseWrite(r.gitDir + "/index.lock")
	}
	// Files are read before the lock is taken, so that a call that runs out of time leaves none behind.
	const tries = 3
	for range tries {
		var text string
		if text, err = r.stage(spec, in.Files); !errors.Is(err, errIndexChanged) {
			return text, err
		}
		r.index = nil
	}
	return "", err
}

func (r *repo) stage(spec pathspec, typed []string) (string, error) {
	s, err := r.scan(spec, untrackedFiles)
	if err != nil {
		return "", err
	}
	for i, pattern := range spec {
		if err := s.mustPickSomething(pattern, typed[i]); err != nil {
			return "", err
		}
	}
	changes, outside := s.changes, r.sparseFilter()
	for _, file := range s.untracked {
		if file.mode == filemode.Submodule {
			file, err = r.embedded(file.name)
		} else if outside(file.name) {
			err = fmt.Errorf("%s lies outside the sparse checkout, so nothing was staged", file.name)
		}
		if err != nil {
			return "", err
		}
		changes = append(changes, change{new: file})
	}
	fresh, differs, err := r.storeChanges(changes)
	if err == nil && len(changes) > 0 {
		err = r.replaceEntries(changes, fresh)
	}
	if err != nil {
		return "", err
	} else if !differs {
		return "No changes were staged: the given paths had nothing new to stage. git_status shows what is modified or untracked.", nil
	}
	return "Files staged successfully", nil
}

// mustPickSomething refuses a pattern that git add would: one that names an ignored path, or nothing.
func (s *scan) mustPickSomething(pattern, typed string) error {
	tracked := s.index.Entries
	if index.Find(tracked, pattern) != nil || len(index.Under(tracked, pattern)) > 0 || pattern == "" {
		return nil
	}
	if slices.ContainsFunc(s.ignored, func(name string) bool { return within(pattern, name) }) && s.lstat(pattern) != nil {
		return fmt.Errorf("%s is ignored by a .gitignore or another of git's ignore files, so nothing was staged", typed)
	}
	for folder := folderOf(pattern); folder != ""; folder = folderOf(folder[:len(folder)-1]) {
		if name := folder[:len(folder)-1]; s.lstat(name+"/.git") != nil || isDotGit(name[len(folderOf(name)):]) {
			return fmt.Errorf("%s is inside %s, which is not part of this repository's files, so nothing was staged", typed, name)
		}
	}
	if s.lstat(pattern) != nil || glob.HasWildcard(pattern) &&
		(slices.ContainsFunc(s.untracked, func(f side) bool { return picks(pattern, f.name) }) ||
			slices.ContainsFunc(tracked, func(e index.Entry) bool { return picks(pattern, e.Name) && !s.hidden(e.Name) })) {
		return nil
	}
	return fmt.Errorf("the path %q did not match any files, so nothing was staged", typed)
}

// storeChanges returns the entries for the new sides, and whether any is more than a new time.
func (r *repo) storeChanges(changes []change) (fresh []index.Entry, differs bool, err error) {
	for _, c := range changes {
		e := index.Entry{Name: c.new.name, ID: c.new.id, Mode: c.new.mode}
		if d := c.new.disk; d != nil {
			if e.ID, err = r.storeFile(e.Name, d, c.new.staged); err != nil {
				return nil, false, err
			}
			e.Stat = statOf(d)
		}
		if c.new.present() {
			fresh = append(fresh, e)
		}
		differs = differs || c.conflict != 0 || !c.old.same(sideOf(&e))
	}
	return fresh, differs, nil
}

// replaceEntries writes an index in which the changed paths have the fresh entries, or none.
func (r *repo) replaceEntries(changes []change, fresh []index.Entry) error {
	gone := map[string]bool{}
	for _, c := range changes {
		gone[c.name()] = true
	}
	// A file takes the place of a folder of its name, and a folder that of a file.
	for _, e := range fresh {
		displaced := slices.Clip(index.Under(r.index.Entries, e.Name))
		for at := len(e.Name); at > 0; at = strings.LastIndexByte(e.Name[:at], '/') {
			if above := index.Find(r.index.Entries, e.Name[:at]); above != nil {
				displaced = append(displaced, *above)
			}
		}
		for _, old := range displaced {
			if !gone[old.Name] && r.hidden(old.Name) {
				return fmt.Errorf("%s would take the place of a hidden path, so nothing was staged", e.Name)
			}
			gone[old.Name] = true
		}
	}
	l, err := r.lockIndex()
	if err != nil {
		return err
	}
	defer l.release()
	return r.writeIndex(l, merged(r.index.Entries, gone, fresh))
}

// merged returns a sorted copy of entries, without the paths in gone and with the fresh ones.
func merged(entries []index.Entry, gone map[string]bool, fresh []index.Entry) []index.Entry {
	slices.SortFunc(fresh, index.Compare)
	all := make([]index.Entry, 0, len(entries)+len(fresh))
	for _, e := range entries {
		for len(fresh) > 0 && fresh[0].Name <= e.Name {
			all, fresh = append(all, fresh[0]), fresh[1:]
		}
		if !gone[e.Name] {
			all = append(all, e)
		}
	}
	return append(all, fresh...)
}

func reset(r *repo, _ inRepo) (string, error) {
	if err := r.needWorkTree(); err != nil {
		return "", err
	} else if r.onlyGitCanEnd() {
		return "", fmt.Errorf("the %s in progress has further steps, or an autostash, so only git can end it", r.underWay())
	}
	l, err := r.lockIndex()
	if err != nil {
		return "", err
	}
	defer l.release()
	head, err := r.head()
	if err != nil {
		return "", err
	}
	entries, err := r.unstagedEntries(head.id)
	if err == nil {
		err = r.writeIndex(l, entries)
	}
	if err != nil {
		return "", err
	}
	before := r.underWay()
	if r.endOperation(); before != r.underWay() {
		r.note("That also ended the %s that was in progress, as git reset does. Its changes are still in the files.", before)
	}
	return "All staged changes reset", nil
}

// unstagedEntries returns the index with every visible path as a commit has it.
func (r *repo) unstagedEntries(commit id) ([]index.Entry, error) {
	changes, err := r.stagedChanges(commit)
	if err != nil {
		return nil, err
	}
	files, _ := r.filesOf(commit) // which has just worked
	for i, e := range r.index.Entries {
		if e.IntentToAdd && index.Find(files, e.Name) == nil {
			changes = append(changes, change{new: sideOf(&r.index.Entries[i])})
		}
	}
	gone, hidden, outside := map[string]bool{}, 0, r.sparseFilter()
	var fresh []index.Entry
	for _, c := range changes {
		if r.hidden(c.name()) {
			hidden++
		} else if gone[c.name()] = true; index.Find(files, c.name()) != nil {
			e := *index.Find(files, c.name())
			e.SkipWorktree = outside(e.Name) && r.lstat(e.Name) == nil
			fresh = append(fresh, e)
		}
	}
	if hidden > 0 {
		r.note("The staged changes to %s are left as they are.", count(hidden, "hidden path"))
	}
	entries := merged(r.index.Entries, gone, fresh)
	if name := fileAndFolder(entries); name != "" {
		return nil, errors.New("a hidden path is staged in the place of another, so only git can reset the index")
	}
	return entries, nil
}
