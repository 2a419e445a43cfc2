package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// An update brings the index and the work tree from one commit to another, and
// carries over the changes to the files in which the two agree.
type update struct {
	*repo
	// leaving are on disk as they are staged, and coming are to be written.
	leaving, coming []side
	// gone and fresh are the changes to the index.
	gone  map[string]bool
	fresh []index.Entry
	// removed has the folded name of each that is leaving.
	removed map[string]bool
}

func (r *repo) planUpdate(from, to id) (*update, error) {
	x, err := r.readIndex()
	if err != nil {
		return nil, err
	} else if slices.ContainsFunc(x.Entries, func(e index.Entry) bool { return e.Stage != 0 }) {
		return nil, errors.New("the index has unmerged paths, so nothing was changed: resolve their conflicts first")
	}
	changes, err := r.compareCommits(from, to)
	if err != nil {
		return nil, err
	}
	u := &update{repo: r, gone: map[string]bool{}, removed: map[string]bool{}}
	var edited, untracked []string
	outside := r.sparseFilter()
	for _, c := range changes {
		if ok, err := u.plan(c, outside(c.name())); err != nil {
			return nil, err
		} else if !ok {
			edited = append(edited, c.name())
		}
	}
	if name := fileAndFolder(merged(x.Entries, u.gone, u.fresh)); name != "" && len(edited) == 0 {
		edited = append(edited, name)
	}
	for _, file := range u.coming {
		if name := u.obstacle(file); name != "" && len(edited) == 0 {
			untracked = append(untracked, name)
		}
	}
	if len(edited) > 0 {
		return nil, fmt.Errorf("your local changes to these files would be overwritten, so nothing was changed; commit them first:%s", r.some(edited))
	} else if len(untracked) > 0 {
		return nil, fmt.Errorf("these untracked or ignored files would be overwritten, so nothing was changed; move or delete them first:%s", r.some(slices.Compact(untracked)))
	}
	return u, nil
}

// some lists the first few paths, each on a line of its own.
func (r *repo) some(names []string) (text string) {
	const most = 20
	for _, name := range names[:min(len(names), most)] {
		text += "\n\t" + r.relative(name)
	}
	if len(names) > most {
		text += fmt.Sprintf("\n\tand %d more", len(names)-most)
	}
	return text
}

// plan takes in one difference between the commits. It returns false if a local change is in its way.
func (u *update) plan(c change, outsideSparse bool) (bool, error) {
	name := c.name()
	e := index.Find(u.index.Entries, name)
	staged := sideOf(e)
	if staged.same(c.new) && (e == nil || !e.IntentToAdd) {
		return true, nil
	}
	skipped := outsideSparse && (e == nil || e.SkipWorktree)
	if err := u.mayUpdate(name, skipped); err != nil {
		return false, err
	} else if !staged.same(c.old) {
		return false, nil
	}
	now := u.lstat(name)
	isModule := staged.mode == filemode.Submodule && now != nil && now.Type.IsDir()
	switch {
	case isModule && c.new.mode == filemode.Submodule:
		u.note("The submodule %s stays at the commit that it had. To follow: git submodule update", name)
	case e != nil && now != nil && !isModule && !u.matches(e, now):
		return false, nil
	default:
		if e != nil && now != nil {
			u.leaving, u.removed[u.config.folded(name)] = append(u.leaving, staged), true
		}
		if c.new.present() && !skipped {
			u.coming = append(u.coming, c.new)
		}
	}
	if u.gone[name] = true; c.new.present() {
		u.fresh = append(u.fresh, index.Entry{Name: name, ID: c.new.id, Mode: c.new.mode, SkipWorktree: skipped})
	}
	return true, nil
}

// mayUpdate refuses a path that git would not check out, or that the gate would not let change.
func (u *update) mayUpdate(name string, onlyInIndex bool) error {
	if slices.ContainsFunc(strings.Split(name, "/"), isDotGit) {
		return fmt.Errorf("a commit has the path %q, which git does not allow, so nothing was changed", name)
	} else if onlyInIndex {
		return nil
	} else if u.hidden(name) {
		return fmt.Errorf("a hidden path differs between the two commits, and cannot be brought up to date, so nothing was changed: switch with git. (%w)", u.mustSee(name))
	} else if _, write := mcprun.Allows(u.onDisk(name)); !write {
		return fmt.Errorf("%w: it differs between the two commits, so switch with git", refuseWrite(u.onDisk(name)))
	}
	return nil
}

// obstacle returns what is not tracked, and lies where a file or a folder above it has to go.
func (u *update) obstacle(file side) string {
	for name := file.name; name != "."; name = path.Dir(name) {
		switch now := u.lstat(name); {
		case now == nil:
		case !now.Type.IsDir() && !u.removed[u.config.folded(name)]:
			return name
		case now.Type.IsDir() && name == file.name && file.mode != filemode.Submodule:
			return u.survivorIn(name)
		}
	}
	return ""
}

// survivorIn returns a file that the update would leave in a folder, or "".
func (u *update) survivorIn(folder string) string {
	entries, _ := mcprun.ReadDir(u.onDisk(folder))
	for _, entry := range entries {
		name := folder + "/" + entry.Name
		if entry.Type.IsDir() {
			name = u.survivorIn(name)
		}
		if name != "" && !u.removed[u.config.folded(name)] {
			return name
		}
	}
	return ""
}
