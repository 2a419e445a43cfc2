package main

import (
	"cmp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// A side is one version of a file. The zero one stands for none.
type side struct {
	name string
	mode filemode.FileMode
	id   id
	// disk is set for a file in the work tree. Its id is zero until it is hashed, and staged is its blob in the index.
	disk   *mcprun.Details
	staged id
	// These say that a submodule is as its folder has it, and what that holds beyond its commit.
	checkedOut, modified, untracked bool
}

func (s side) present() bool { return s.mode != filemode.Empty }

func (s side) isFile() bool { return s.mode == filemode.Regular || s.mode == filemode.Executable }

// sameKind tells files, links and submodules apart.
func (s side) sameKind(other side) bool { return s.mode&^0o777 == other.mode&^0o777 }

func (s side) same(other side) bool { return s.mode == other.mode && s.id == other.id }

func sideOf(e *index.Entry) side {
	if e == nil {
		return side{}
	}
	return side{name: e.Name, mode: e.Mode, id: e.ID}
}

// A change is what happened to one file.
type change struct {
	old, new side
	// similarity is set for a rename, out of linediff.Identical.
	similarity int
	// conflict has a bit for each stage of an unmerged path: 1 for the base, 2 for ours and 4 for theirs.
	conflict uint8
	withheld bool
}

func (c change) name() string { return cmp.Or(c.new.name, c.old.name) }

// conflictOf describes an unmerged path, with our version as the old one.
func conflictOf(stages []index.Entry) change {
	c := change{old: side{name: stages[0].Name}}
	for i, e := range stages {
		if c.conflict |= 1 << (e.Stage - 1); e.Stage == 2 {
			c.old = sideOf(&stages[i])
		}
	}
	return c
}

// compareFiles returns what turns the files of a commit into others, which may be an index's.
func compareFiles(old, new []index.Entry) (changes []change) {
	for len(old)+len(new) > 0 {
		if len(new) > 0 && new[0].IntentToAdd {
			new = new[1:]
			continue
		}
		var before *index.Entry
		if len(new) == 0 || len(old) > 0 && old[0].Name <= new[0].Name {
			if before, old = &old[0], old[1:]; len(new) == 0 || before.Name != new[0].Name {
				changes = append(changes, change{old: sideOf(before)})
				continue
			}
		}
		after, size := &new[0], 1
		if after.Stage != 0 {
			size = len(new) - len(index.From(new, after.Name+"\x00"))
			changes = append(changes, conflictOf(new[:size]))
		} else if before == nil || before.ID != after.ID || before.Mode != after.Mode {
			changes = append(changes, change{old: sideOf(before), new: sideOf(after)})
		}
		new = new[size:]
	}
	return changes
}

// A treeWalk compares two trees, and passes over the folders in which they are equal.
type treeWalk struct {
	*repo
	spec    pathspec
	enough  int // the number of changes at which it may stop
	seen    int
	changes []change
}

func (r *repo) compareTrees(old, new id) ([]change, error) {
	w := treeWalk{repo: r, enough: 2*maxNames + 1}
	err := w.compare("", old, new)
	return w.changes, err
}

// treesDiffer reports whether two trees differ in anything that spec picks.
func (r *repo) treesDiffer(old, new id, spec pathspec) (bool, error) {
	w := treeWalk{repo: r, spec: spec, enough: 1}
	err := w.compare("", old, new)
	return len(w.changes) > 0, err
}

func (w *treeWalk) compare(folder string, oldTree, newTree id) error {
	if oldTree == newTree {
		return nil
	}
	old, err := w.objects.Tree(oldTree)
	if err != nil {
		return err
	}
	new, err := w.objects.Tree(newTree)
	if w.seen += max(len(old), len(new)); w.seen > maxNames || len(folder) > maxPath {
		return errHugeTree
	}
	for len(old)+len(new) > 0 && err == nil && len(w.changes) < w.enough {
		var before, after objects.TreeEntry
		order := treeOrder(old, new)
		if order <= 0 {
			before, old = old[0], old[1:]
		}
		if order >= 0 {
			after, new = new[0], new[1:]
		}
		if before != after {
			err = w.compareEntries(folder+cmp.Or(before.Name, after.Name), before, after)
		}
	}
	return err
}

func (w *treeWalk) compareEntries(name string, before, after objects.TreeEntry) error {
	if before.Mode == filemode.Dir || after.Mode == filemode.Dir {
		if w.spec.reaches(name) {
			return w.compare(name+"/", before.ID, after.ID)
		}
	} else if w.spec.picks(name) {
		w.changes = append(w.changes, change{old: sideAt(name, before), new: sideAt(name, after)})
	}
	return nil
}

func sideAt(name string, e objects.TreeEntry) side {
	if e.Mode == filemode.Empty || e.Mode == filemode.Dir {
		return side{}
	}
	return side{name: name, mode: e.Mode, id: e.ID}
}

// treeOrder says which list's first entry comes first. A folder sorts as if its name ended in a slash.
func treeOrder(a, b []objects.TreeEntry) int {
	if len(a) == 0 || len(b) == 0 {
		return len(b) - len(a)
	} else if a[0].Name == b[0].Name && a[0].Mode == b[0].Mode {
		return 0
	}
	key := func(e objects.TreeEntry) string {
		if e.Mode == filemode.Dir {
			return e.Name + "/"
		}
		return e.Name
	}
	return strings.Compare(key(a[0]), key(b[0]))
}
