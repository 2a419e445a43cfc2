package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/mcprun/mcprun/plugins/git/internal/objects"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const branches, remotes, tags = "refs/heads/", "refs/remotes/", "refs/tags/"

// A ref is where a name leads.
type ref struct {
	// name is the last of a chain of symbolic refs: for HEAD, the branch unless it is detached.
	name string
	// id is zero if there is no such ref, as for a branch with no commit yet.
	id id
}

func (h ref) detached() bool { return h.name == "HEAD" }

func shortName(name string) string { return plumbing.ReferenceName(name).Short() }

// validRef also keeps a name from leading to any file but a ref's.
func validRef(name string) bool {
	if strings.HasPrefix(name, "refs/") {
		// go-git refuses a dash or an "@" in places where git takes them.
		return plumbing.ReferenceName(strings.ReplaceAll(strings.ReplaceAll(name+"/", "/-", "/x"), "/@/", "/x/")[:len(name)]).Validate() == nil
	}
	return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// dirOf returns the folder that holds a ref and its log.
func (r *repo) dirOf(name string) string {
	if !strings.HasPrefix(name, "refs/") || strings.HasPrefix(name, "refs/bisect/") || strings.HasPrefix(name, "refs/worktree/") {
		return r.gitDir
	}
	return r.commonDir
}

func (r *repo) readRef(name string) (ref, error) {
	const maxSymbolic = 5 // as in git
	for range maxSymbolic {
		if !validRef(name) {
			return ref{}, fmt.Errorf("%q is not the name of a ref", name)
		}
		text, err := readText(r.dirOf(name) + "/" + name)
		if absent(err) || errors.Is(err, syscall.EISDIR) {
			packed, err := r.packedRefs()
			return ref{name, packed[name]}, err
		} else if err != nil {
			return ref{}, explain(err)
		}
		if target, symbolic := strings.CutPrefix(text, "ref:"); symbolic {
			name = strings.TrimSpace(target)
		} else if found, ok := objects.ParseID(text[:min(len(text), 2*len(id{}))]); ok {
			return ref{name, found}, nil
		} else {
			return ref{}, fmt.Errorf("the ref %s is damaged", name)
		}
	}
	return ref{}, fmt.Errorf("the ref %s leads round in a circle", name)
}

func (r *repo) head() (ref, error) { return r.readRef("HEAD") }

func (r *repo) packedRefs() (map[string]id, error) {
	if r.packed != nil {
		return r.packed, nil
	}
	text, err := readText(r.commonDir + "/packed-refs")
	if err != nil && !absent(err) {
		return nil, explain(err)
	}
	packed := map[string]id{}
	for line := range strings.Lines(text) {
		hex, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if found, ok := objects.ParseID(hex); ok {
			packed[name] = found
		} else if line[0] != '#' && line[0] != '^' {
			return nil, fmt.Errorf("%s/packed-refs is damaged", r.commonDir)
		}
	}
	r.packed = packed
	return packed, nil
}

// refNames returns the refs below a prefix that ends in a slash, sorted.
func (r *repo) refNames(prefix string) ([]string, error) {
	packed, err := r.packedRefs()
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(packed)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
	for folders := []string{prefix}; len(folders) > 0; folders = folders[1:] {
		entries, err := mcprun.ReadDir(r.commonDir + "/" + folders[0])
		if err != nil && !absent(err) {
			return nil, explain(err)
		}
		for _, entry := range entries {
			if name := folders[0] + entry.Name; entry.Type.IsDir() {
				folders = append(folders, name+"/")
			} else if validRef(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// readReplacements follows git replace.
func (r *repo) readReplacements() error {
	const prefix = "refs/replace/"
	names, err := r.refNames(prefix)
	if err != nil || !r.config.flag("core.usereplacerefs", true) {
		return err
	}
	r.objects.Replaced = map[id]id{}
	for _, name := range names {
		if old, ok := objects.ParseID(name[len(prefix):]); ok {
			replacement, err := r.readRef(name)
			if err != nil {
				return err
			}
			r.objects.Replaced[old] = replacement.id
		}
	}
	return nil
}

// findRef returns the full name of what a short one stands for, in git's order, or "".
func (r *repo) findRef(short string) (string, id, error) {
	for _, name := range []string{short, "refs/" + short, tags + short, branches + short, remotes + short, remotes + short + "/HEAD"} {
		if validRef(name) {
			if found, err := r.readRef(name); err != nil || !found.id.IsZero() {
				return name, found.id, err
			}
		}
	}
	return "", id{}, nil
}

// upstreamOf returns the ref that a branch tracks, or "".
func (r *repo) upstreamOf(branch string) string {
	section := "branch." + strings.TrimPrefix(branch, branches)
	remote, merge := r.config.get(section+".remote"), r.config.get(section+".merge")
	if remote == "." {
		return merge
	}
	for _, spec := range r.config.values["remote."+remote+".fetch"] {
		theirs, ours, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		before, after, starred := strings.Cut(theirs, "*")
		middle, starts := strings.CutPrefix(merge, before)
		if middle, ends := strings.CutSuffix(middle, after); starts && ends && (starred || middle == "") {
			return strings.Replace(ours, "*", middle, 1)
		}
	}
	return ""
}

// A move is one line of a ref's log.
type move struct {
	to      id
	message string
}

// movesOf returns a ref's log, newest first.
func (r *repo) movesOf(name string) (moves []move) {
	text, _ := readText(r.dirOf(name) + "/logs/" + name)
	for line := range strings.Lines(text) {
		line, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			moves = append(moves, move{plumbing.NewHash(fields[1]), message})
		}
	}
	slices.Reverse(moves)
	return moves
}

const switched = "checkout: moving from "

// checkedOutElsewhere returns the folder of each branch that another work tree is on.
func (r *repo) checkedOutElsewhere() map[string]string {
	where := map[string]string{}
	take := func(gitDir, dotGit string) {
		if head, err := readText(gitDir + "/HEAD"); err == nil && gitDir != r.gitDir {
			where[strings.TrimPrefix(head, "ref: ")] = strings.TrimSuffix(dotGit, "/.git")
		}
	}
	if !r.config.flag("core.bare", false) {
		take(r.commonDir, r.commonDir)
	}
	linked, _ := mcprun.ReadDir(r.commonDir + "/worktrees")
	for _, entry := range linked {
		gitDir := r.commonDir + "/worktrees/" + entry.Name
		dotGit, _ := readText(gitDir + "/gitdir")
		take(gitDir, dotGit)
	}
	return where
}
