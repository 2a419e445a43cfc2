package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// submodule returns what is checked out in the folder of a submodule. That is
// staged itself if nothing is, or if the settings say not to look.
func (s *scan) submodule(staged side) side {
	now, ignore := staged, s.submoduleIgnore(staged.name)
	if ignore == "all" && s.spec == nil {
		return now
	}
	inner, err := open(s.onDisk(staged.name))
	if inner == nil && err == nil {
		return now
	}
	var head ref
	if err == nil {
		defer inner.objects.Close()
		head, err = inner.head()
	}
	if now.id = cmp.Or(head.id, now.id); err == nil && ignore != "dirty" && s.spec == nil {
		depth := untrackedFolders
		if ignore == "untracked" || s.depth == noUntracked {
			depth = noUntracked
		}
		var state *standing
		if state, err = inner.standing(depth); err == nil {
			now.modified, now.untracked = len(state.staged)+len(state.unstaged) > 0, len(state.untracked) > 0
		}
	}
	if err != nil {
		s.note("The submodule %s was not looked into: %v", staged.name, explain(err))
	}
	return now
}

// submoduleIgnore returns submodule.NAME.ignore for the one at a path.
func (r *repo) submoduleIgnore(name string) string {
	if r.lstat(".gitmodules") == nil {
		return ""
	}
	settings, _ := parseConfig(r.onDisk(".gitmodules"))
	at := slices.IndexFunc(settings, func(s setting) bool { return s.value == name && strings.HasSuffix(s.key, ".path") })
	if at < 0 {
		return ""
	}
	key, shared := strings.TrimSuffix(settings[at].key, "path")+"ignore", ""
	for _, s := range settings {
		if s.key == key {
			shared = s.value
		}
	}
	return cmp.Or(r.config.get(key), shared)
}

// embedded returns the side for an untracked folder that is a repository of its own.
func (r *repo) embedded(folder string) (side, error) {
	name := strings.TrimSuffix(folder, "/")
	inner, err := open(r.onDisk(name))
	var head ref
	if inner != nil && err == nil {
		defer inner.objects.Close()
		head, err = inner.head()
	}
	if err == nil && head.id.IsZero() {
		err = fmt.Errorf("%s is a repository of its own with no commit, so nothing was staged", name)
	}
	r.note("%s is a repository of its own, so only the hash of its commit is staged, and none of its files.", name)
	return side{name: name, mode: filemode.Submodule, id: head.id}, err
}
