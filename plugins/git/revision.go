package main

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

// commitAt returns the commit that a revision names, through any tags.
func (r *repo) commitAt(revision string) (id, error) {
	found, err := r.resolve(revision)
	if err != nil {
		return id{}, err
	}
	return r.asCommit(found, revision)
}

func (r *repo) asCommit(object id, revision string) (id, error) {
	object, kind, err := r.objects.Peel(object)
	if err == nil && kind != plumbing.CommitObject {
		err = fmt.Errorf("%s is a %s, not a commit", revision, kind)
	}
	return object, err
}

// resolve returns the object that a name and any ~N, ^N and ^{} after it stand for.
func (r *repo) resolve(revision string) (id, error) {
	if strings.HasPrefix(revision, "-") {
		return id{}, fmt.Errorf("%q is not a revision: it cannot start with '-'", revision)
	}
	revision = strings.TrimSpace(revision)
	end := strings.IndexAny(revision+"~", "~^")
	object, err := r.resolveName(revision[:end])
	for steps := revision[end:]; steps != "" && err == nil; {
		if object, err = r.asCommit(object, revision); err != nil {
			break
		}
		operator, rest := steps[0], strings.TrimLeft(steps[1:], "0123456789")
		n, bad := strconv.Atoi(steps[1 : len(steps)-len(rest)])
		if len(rest)+1 == len(steps) {
			n, bad = 1, nil
		}
		for _, peel := range []string{"^{}", "^{commit}"} {
			if strings.HasPrefix(steps, peel) {
				n, rest = 0, steps[len(peel):]
			}
		}
		if steps = rest; bad != nil || operator != '~' && operator != '^' {
			return id{}, fmt.Errorf("%q is not a revision that is understood here: use a name or a hash, with ~N, ^N or @{N}", revision)
		} else if operator == '~' {
			object, err = r.ancestor(object, n, 1, revision)
		} else {
			object, err = r.ancestor(object, min(n, 1), n, revision)
		}
	}
	return object, err
}

// ancestor goes to the given parent, a number of times.
func (r *repo) ancestor(commit id, times, parent int, revision string) (id, error) {
	for range times {
		n, err := r.node(commit)
		if err != nil {
			return id{}, err
		} else if parent > len(n.parents) && r.shallow[commit] {
			return id{}, fmt.Errorf("%s lies beyond the history that this shallow clone has", revision)
		} else if parent > len(n.parents) {
			return id{}, fmt.Errorf("there is no %s: the commit %s has %s", revision, r.objects.Short(commit), count(len(n.parents), "parent"))
		}
		commit = n.parents[parent-1]
	}
	return commit, nil
}

func (r *repo) resolveName(name string) (id, error) {
	if base, selector, ok := strings.Cut(name, "@{"); ok && strings.HasSuffix(selector, "}") {
		return r.resolveSelector(base, selector[:len(selector)-1])
	} else if name == "@" {
		name = "HEAD"
	}
	if whole, ok := objects.ParseID(name); ok && r.objects.Has(whole) {
		return whole, nil
	}
	if full, found, err := r.findRef(name); full != "" || err != nil {
		return found, err
	} else if name == "HEAD" {
		return id{}, errNoCommits
	}
	hex := strings.ToLower(name)
	if at := strings.LastIndex(hex, "-g"); at >= 0 { // as git describe writes it
		hex = hex[at+2:]
	}
	if len(hex) >= 4 && len(hex) <= 2*len(id{}) && strings.Trim(hex, "0123456789abcdef") == "" {
		switch found := r.objects.WithPrefix(hex); len(found) {
		case 1:
			return found[0], nil
		case 2:
			return id{}, fmt.Errorf("%s is the start of several hashes: give more of it", name)
		}
	}
	return id{}, fmt.Errorf("%q is not a branch, a tag or a commit of this repository", name)
}

var errNoCommits = errors.New("the current branch has no commits yet")

// resolveSelector reads NAME@{upstream}, NAME@{N} and @{-N}.
func (r *repo) resolveSelector(base, selector string) (id, error) {
	head, err := r.head()
	full := head.name
	if err == nil && base != "" {
		full, _, err = r.findRef(base)
	}
	if err != nil {
		return id{}, err
	}
	n, notNumber := strconv.Atoi(selector)
	switch moves := r.movesOf(full); {
	case selector == "u" || selector == "upstream":
		if full == "HEAD" {
			full = head.name
		}
		if upstream := r.upstreamOf(full); upstream != "" {
			return r.resolveName(upstream)
		}
		return id{}, fmt.Errorf("%s has no upstream branch", shortName(full))
	case notNumber != nil || selector == "-0":
		return id{}, fmt.Errorf("@{%s} is not understood here: use a number or upstream, or git_log with a date", selector)
	case n >= 0 && n < len(moves):
		return moves[n].to, nil
	case n < 0 && base == "":
		if previous := r.previousBranch(-n); previous != "" && !strings.Contains(previous, "@{") {
			return r.resolveName(previous)
		}
	}
	return id{}, fmt.Errorf("the log has no %s@{%s}", base, selector)
}

// previousBranch returns what was checked out n switches ago, or "".
func (r *repo) previousBranch(n int) string {
	for _, m := range r.movesOf("HEAD") {
		if rest, ok := strings.CutPrefix(m.message, switched); ok {
			if n--; n == 0 {
				name, _, _ := strings.Cut(rest, " to ")
				return name
			}
		}
	}
	return ""
}

// entryAt returns what a tree has at a path. Its mode is empty if that is nothing.
func (r *repo) entryAt(tree id, name string) (objects.TreeEntry, error) {
	found := objects.TreeEntry{Mode: filemode.Dir, ID: tree}
	for rest := name; rest != ""; {
		if found.Mode != filemode.Dir {
			return objects.TreeEntry{}, nil
		}
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		entries, err := r.objects.Tree(found.ID)
		if err != nil {
			return found, err
		}
		found = objects.TreeEntry{}
		for _, e := range entries {
			if e.Name == part {
				found = e
			}
		}
	}
	return found, nil
}

// inside turns a path that the caller gave into one of the repository, "" being its top.
func (r *repo) inside(typed string) (string, error) {
	name := path.Join(r.prefix, typed)
	if full := from("", typed); path.IsAbs(full) {
		if rest, ok := strings.CutPrefix(full+"/", strings.TrimSuffix(r.typed, "/")+"/"); ok {
			name = path.Join(r.prefix, rest)
		} else if rest, ok := strings.CutPrefix(full+"/", strings.TrimSuffix(r.root, "/")+"/"); ok && r.root != "" {
			name = path.Clean(rest)
		} else {
			name = ".."
		}
	}
	if name == ".." || strings.HasPrefix(name, "../") || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("the path %q is outside the repository", typed)
	} else if name == "." {
		return "", nil
	}
	return r.config.composed(name), nil
}
