package main

import (
	"context"
	"fmt"
	"strings"
)

type fileChange struct {
	Path    string  `json:"path" description:"From the repository's top."`
	Content *string `json:"content" description:"The file's whole new text."`
	Delete  bool    `json:"delete,omitempty" description:"Delete the file, in place of content."`
}

type commitArgs struct {
	Repo    string       `json:"repo" description:"OWNER/NAME or its URL."`
	Branch  string       `json:"branch" description:"A new or existing branch."`
	Message string       `json:"message" description:"The commit's message."`
	Files   []fileChange `json:"files" description:"The files to add, replace or delete."`
	Base    string       `json:"base,omitempty" description:"The branch that a new one starts from. The default is the repository's."`
	DryRun  bool         `json:"dry_run,omitempty" description:"Only show what would be done."`
}

type object struct {
	SHA string
	URL string `json:"html_url"`
}

// A draft is a commit that is being prepared.
type draft struct {
	place
	// parent and tree are those of the commit that it follows.
	parent, tree string
	// from is the branch that a new one starts from, or "" if the branch exists.
	from    string
	trees   map[string]tree
	entries []map[string]any
	summary *list
}

// commitFiles makes a tree and a commit, and only then moves the branch. A
// failure on the way changes nothing that anyone sees, and the move is never forced.
func commitFiles(ctx context.Context, args commitArgs) (string, error) {
	p, err := parsePlace(args.Repo)
	if err != nil {
		return "", err
	}
	if len(args.Files) == 0 {
		return "", advised{what: "There are no files.", next: "give at least one."}
	}
	// GitHub would take this for part of the name, and make refs/heads/refs/heads/….
	args.Branch, args.Base = strings.TrimPrefix(args.Branch, "refs/heads/"), strings.TrimPrefix(args.Base, "refs/heads/")
	d := &draft{place: p, trees: map[string]tree{}, summary: newList("change", "path")}
	if err := d.start(ctx, args.Branch, args.Base); err != nil {
		return "", err
	}
	for _, file := range args.Files {
		if err := d.stage(ctx, file); err != nil {
			return "", err
		}
	}
	where := fmt.Sprintf("the branch %s of %s", args.Branch, p.repo)
	if d.from != "" {
		where += ", new from " + d.from
	}
	if args.DryRun {
		return preview("commit %q to %s:\n%s", args.Message, where, d.summary), nil
	}
	commit, err := d.publish(ctx, args.Branch, args.Message)
	return fmt.Sprintf("Committed %s to %s: %s\n%s", commit.SHA, where, commit.URL, d.summary), err
}

func (d *draft) start(ctx context.Context, branch, base string) (err error) {
	if d.parent, err = d.head(ctx, branch); isNotFound(err) {
		if d.from, err = d.branchOrDefault(ctx, base); err == nil {
			d.parent, err = d.head(ctx, d.from)
		}
	}
	if err != nil {
		return err
	}
	var commit struct{ Tree object }
	err = get(ctx, d.api()+"/git/commits/"+d.parent, &commit)
	d.tree = commit.Tree.SHA
	return err
}

func (p place) head(ctx context.Context, branch string) (string, error) {
	escaped, err := escapePath(branch)
	if err != nil {
		return "", err
	}
	var ref struct{ Object object }
	err = get(ctx, p.api()+"/git/ref/heads/"+escaped, &ref)
	return ref.Object.SHA, err
}

func (d *draft) stage(ctx context.Context, file fileChange) error {
	path := strings.TrimPrefix(file.Path, "/")
	if _, err := escapePath(path); err != nil {
		return err
	}
	mode, err := d.modeOf(ctx, path)
	entry, change := map[string]any{"path": path, "type": "blob", "mode": mode, "content": file.Content}, "replace"
	switch {
	case err != nil:
		return err
	case file.Delete == (file.Content != nil):
		return advised{what: path + " needs either content or delete.", next: "give one of them."}
	case mode != "" && !strings.HasPrefix(mode, "100"):
		return advised{what: path + " is a folder, a link or a submodule.", next: "name a file."}
	case file.Delete && mode == "":
		return advised{what: path + " does not exist.", next: "find it with read_contents."}
	case file.Delete:
		delete(entry, "content")
		entry["sha"], change = nil, "delete"
	case mode == "":
		entry["mode"], change = "100644", "add"
	}
	d.entries = append(d.entries, entry)
	d.summary.add(change, path)
	return nil
}

// modeOf returns a path's mode, so that a script stays executable, or "" if
// there is nothing at it.
func (d *draft) modeOf(ctx context.Context, path string) (mode string, err error) {
	const folder = "040000"
	id, mode := d.tree, folder
	for name := range strings.SplitSeq(path, "/") {
		if mode != folder {
			return "", advised{what: path + " lies under something that is not a folder.", next: "choose another path."}
		}
		t, known := d.trees[id]
		if !known {
			if err := get(ctx, d.api()+"/git/trees/"+id, &t); err != nil {
				return "", err
			}
			d.trees[id] = t
		}
		mode = ""
		for _, item := range t.Tree {
			if item.Path == name {
				id, mode = item.SHA, item.Mode
			}
		}
		if mode == "" && t.Truncated {
			return "", advised{what: path + " is in a folder too large for GitHub to list.", next: "have the user commit it with git."}
		}
		if mode == "" {
			break
		}
	}
	return mode, nil
}

func (d *draft) publish(ctx context.Context, branch, message string) (commit object, err error) {
	var made object
	if err := write(ctx, "POST", d.api()+"/git/trees", map[string]any{"base_tree": d.tree, "tree": d.entries}, &made); err != nil {
		return commit, err
	}
	if err := write(ctx, "POST", d.api()+"/git/commits", map[string]any{"message": message, "tree": made.SHA, "parents": []string{d.parent}}, &commit); err != nil {
		return commit, err
	}
	if d.from != "" {
		return commit, write(ctx, "POST", d.api()+"/git/refs", map[string]any{"ref": "refs/heads/" + branch, "sha": commit.SHA}, &made)
	}
	escaped, _ := escapePath(branch) // head has checked it
	return commit, write(ctx, "PATCH", d.api()+"/git/refs/heads/"+escaped, map[string]any{"sha": commit.SHA, "force": false}, &made)
}
