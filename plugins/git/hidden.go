package main

import (
	"fmt"
	"path"
	"slices"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// The gate hides a path in the work tree, but its history is in .git, which the gate
// cannot read. So each path is put to the gate before its history is shown.

func visible(name string) bool {
	read, _ := mcprun.Allows(name)
	return read
}

// hidden reports whether the gate hides a path of the repository, there or not.
func (r *repo) hidden(name string) bool {
	if r.root == "" && !visible(path.Join(r.gitDir, name)) {
		return true // as .env is, wherever it would be
	}
	return slices.ContainsFunc(r.homes, func(home string) bool { return !visible(path.Join(home, name)) })
}

// mustSee refuses a hidden path that the caller named.
func (r *repo) mustSee(name string) error {
	if !r.hidden(name) {
		return nil
	}
	for _, home := range r.homes {
		if full := path.Join(home, name); !visible(full) {
			// Asking the gate makes mcprun tell the user why, and what would allow it.
			if _, err := mcprun.FileMode(full); err != nil {
				return explain(err)
			}
		}
	}
	return fmt.Errorf("%s is hidden from this plugin, and so is its history", name)
}

const withheld = "Its contents are not shown, as they are those of a hidden file."

// holders reports whether the index has a blob at a visible path, and at a hidden one.
func (r *repo) holders(blob id) (shown, secret bool, err error) {
	if r.pathsOf == nil && r.root != "" {
		x, err := r.readIndex()
		if err != nil {
			return false, false, err
		}
		r.pathsOf = make(map[id][]string, len(x.Entries))
		for _, e := range x.Entries {
			r.pathsOf[e.ID] = append(r.pathsOf[e.ID], e.Name)
		}
	}
	paths := r.pathsOf[blob]
	shown = slices.ContainsFunc(paths, func(name string) bool { return !r.hidden(name) })
	return shown, !shown && len(paths) > 0 && blob != emptyBlob, nil
}

// isSecret reports whether a blob is what a hidden file holds, and no visible one:
// it may once have had another name.
func (r *repo) isSecret(blob id) (bool, error) {
	_, secret, err := r.holders(blob)
	return secret, err
}

// withoutHidden drops the changes to hidden paths. Of a rename to or from one, it
// keeps the visible half, without contents.
func (r *repo) withoutHidden(changes []change) (kept []change, dropped int) {
	for _, c := range changes {
		oldHidden, newHidden := c.old.present() && r.hidden(c.old.name), c.new.present() && r.hidden(c.new.name)
		if oldHidden || newHidden || c.conflict != 0 && r.hidden(c.name()) {
			dropped++
			if c.similarity == 0 || oldHidden && newHidden {
				continue
			} else if oldHidden {
				c = change{new: c.new, withheld: true}
			} else {
				c = change{old: c.old, withheld: true}
			}
		}
		kept = append(kept, c)
	}
	return kept, dropped
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
