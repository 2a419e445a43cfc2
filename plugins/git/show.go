package main

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/linediff"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

type showArgs struct {
	inRepo
	Revision string `json:"revision" description:"A commit, branch or tag, or REVISION:PATH for a file or folder in it."`
}

const isoDate = "2006-01-02 15:04:05 -0700"

func show(r *repo, in showArgs) (string, error) {
	if revision, name, ok := strings.Cut(in.Revision, ":"); ok {
		return r.showPath(revision, name)
	} else if revision, ok := strings.CutSuffix(in.Revision, "^{tree}"); ok {
		return r.showPath(revision, "")
	}
	object, err := r.resolve(in.Revision)
	if err != nil {
		return "", err
	}
	object, kind, err := r.objects.Peel(object)
	if err != nil {
		return "", err
	} else if kind == plumbing.CommitObject {
		return r.showCommit(object)
	}
	// A hash does not say where a file or folder was, and so whether it is hidden.
	if shown, _, err := r.holders(object); err != nil {
		return "", err
	} else if !shown {
		return "", fmt.Errorf("%s is a %s, which is only shown by its path, since that may be hidden: give REVISION:PATH", in.Revision, kind)
	}
	return r.showBlob(in.Revision, object)
}

func (r *repo) showCommit(commit id) (string, error) {
	n, err := r.node(commit)
	if err != nil {
		return "", err
	}
	c, err := r.objects.Commit(commit)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "commit %s\n", commit)
	if len(n.parents) > 1 {
		out.WriteString("Merge:")
		for _, parent := range n.parents {
			out.WriteString(" " + r.objects.Short(parent))
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "Author: %s <%s>\nDate:   %s\n\n", c.Author.Name, c.Author.Email, c.Author.Time().Format(isoDate))
	for line := range strings.Lines(strings.Trim(c.Message, "\n")) {
		out.WriteString("    " + strings.TrimRight(line, " \t\r\n") + "\n")
	}
	var parent id
	if len(n.parents) > 0 {
		parent = n.parents[0]
	} else if r.shallow[commit] {
		r.note("This clone is shallow and lacks the commit's parent, so every file is shown as new.")
	}
	changes, err := r.compareCommits(parent, commit)
	if err != nil {
		return "", err
	}
	patch, err := r.patch(changes, 3, nil)
	if patch != "" {
		out.WriteString("\n" + patch)
	}
	return out.String(), err
}

// showPath shows a file or folder of a commit, or with no revision, a file of the index.
func (r *repo) showPath(revision, typed string) (string, error) {
	stage := uint8(0)
	if revision == "" && len(typed) > 1 && typed[1] == ':' && typed[0] >= '0' && typed[0] <= '3' {
		stage, typed = typed[0]-'0', typed[2:]
	}
	if !strings.HasPrefix(typed, "./") && !strings.HasPrefix(typed, "../") && !path.IsAbs(typed) {
		typed = strings.Repeat("../", strings.Count(r.prefix, "/")) + typed // it starts at the top, as in git
	}
	name, err := r.inside(typed)
	if err == nil && name != "" {
		err = r.mustSee(name)
	}
	var entry objects.TreeEntry
	if err == nil {
		entry, err = r.lookUp(revision, stage, name)
	}
	switch {
	case err != nil:
		return "", err
	case entry.Mode == filemode.Empty && revision == "":
		return "", fmt.Errorf("the index has no file %s", name)
	case entry.Mode == filemode.Empty:
		return "", fmt.Errorf("the path %s does not exist in %s", name, revision)
	case entry.Mode == filemode.Submodule:
		return fmt.Sprintf("Subproject commit %s", entry.ID), nil
	case entry.Mode != filemode.Dir:
		return r.showBlob(name, entry.ID)
	}
	entries, err := r.objects.Tree(entry.ID)
	var names []string
	for _, e := range entries {
		if r.hidden(path.Join(name, e.Name)) {
			continue
		} else if e.Mode == filemode.Dir {
			e.Name += "/"
		}
		names = append(names, r.quote(e.Name))
	}
	return strings.Join(names, "\n"), err
}

func (r *repo) lookUp(revision string, stage uint8, name string) (entry objects.TreeEntry, _ error) {
	if revision != "" {
		commit, err := r.commitAt(revision)
		if err == nil {
			entry.ID, err = r.treeOf(commit)
		}
		if err != nil {
			return entry, err
		}
		return r.entryAt(entry.ID, name)
	}
	x, err := r.readIndex()
	if err != nil {
		return entry, err
	}
	for rest := index.From(x.Entries, name); len(rest) > 0 && rest[0].Name == name; rest = rest[1:] {
		if rest[0].Stage == stage {
			entry = objects.TreeEntry{Mode: rest[0].Mode, ID: rest[0].ID}
		}
	}
	return entry, nil
}

func (r *repo) showBlob(name string, blob id) (string, error) {
	if secret, err := r.isSecret(blob); err != nil {
		return "", err
	} else if secret {
		return "", errors.New(name + ": " + withheld)
	}
	data, err := r.objects.ReadAs(plumbing.BlobObject, blob)
	if len(data) > maxHeld {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", name, maxHeld>>20)
	} else if text := string(data); !linediff.IsBinary(text) {
		return text, err
	}
	return fmt.Sprintf("%s is a binary file of %d bytes.", name, len(data)), nil
}
