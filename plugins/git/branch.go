package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type branchArgs struct {
	inRepo
	BranchType  string `json:"branch_type" enum:"local,remote,all" default:"local" description:"Which branches to list."`
	Contains    string `json:"contains,omitempty" description:"Only those that hold this commit."`
	NotContains string `json:"not_contains,omitempty" description:"Only those that do not hold this commit."`
}

// listBranches gives the lines of git branch.
func listBranches(r *repo, in branchArgs) (string, error) {
	head, err := r.head()
	if err != nil {
		return "", err
	}
	names, err := r.refNames("refs/")
	if err != nil {
		return "", err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return (in.BranchType == "remote" || !strings.HasPrefix(name, branches)) && (in.BranchType == "local" || !strings.HasPrefix(name, remotes))
	})
	if head.detached() && in.BranchType != "remote" {
		names = slices.Insert(names, 0, "HEAD")
	}
	for i, revision := range []string{in.Contains, in.NotContains} {
		if revision != "" && err == nil {
			names, err = r.byHolding(names, revision, i == 0)
		}
	}
	elsewhere := r.checkedOutElsewhere()
	var lines []string
	for _, name := range names {
		mark, shown := "  ", strings.TrimPrefix(strings.TrimPrefix(name, branches), "refs/")
		if name == head.name {
			mark = "* "
		} else if elsewhere[name] != "" {
			mark = "+ "
		}
		if target, err := r.readRef(name); err != nil || target.id.IsZero() {
			r.note("%s is broken, and is left out.", name)
			continue
		} else if name == "HEAD" {
			shown = "(" + cmp.Or(r.describeDetached(head), "no branch") + ")"
		} else if target.name != name {
			shown += " -> " + shortName(target.name)
		}
		if in.BranchType == "remote" {
			shown = strings.TrimPrefix(shown, "remotes/")
		}
		lines = append(lines, mark+shown)
	}
	return strings.Join(lines, "\n"), err
}

// byHolding keeps the refs that have a commit in their history, or those that do not.
func (r *repo) byHolding(names []string, revision string, want bool) (kept []string, _ error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return nil, err
	}
	holds := r.holderOf(commit)
	for _, name := range names {
		tip, err := r.readRef(name)
		if err != nil || tip.id.IsZero() {
			continue
		}
		if has, err := holds(tip.id); err != nil {
			return nil, err
		} else if has == want {
			kept = append(kept, name)
		}
	}
	return kept, nil
}

type createBranchArgs struct {
	inRepo
	BranchName string `json:"branch_name" description:"The new branch's name."`
	BaseBranch string `json:"base_branch,omitempty" description:"The branch, tag or commit at which it starts. The default is the current one."`
}

func createBranch(r *repo, in createBranchArgs) (string, error) {
	head, err := r.head()
	if err != nil {
		return "", err
	}
	start, err := r.commitAt(cmp.Or(in.BaseBranch, "HEAD"))
	if err != nil {
		return "", err
	}
	base := cmp.Or(in.BaseBranch, strings.TrimPrefix(head.name, branches))
	l, err := r.lockNewBranch(in.BranchName)
	if err != nil {
		return "", err
	}
	defer l.release()
	if err := r.startBranch(l, in.BranchName, start, base); err != nil {
		return "", err
	}
	r.noteHooks("reference-transaction")
	return fmt.Sprintf("Created branch '%s' from '%s'", in.BranchName, base), nil
}

func (r *repo) lockNewBranch(short string) (*lock, error) {
	name := branches + short
	if !validRef(name) || short == "HEAD" || short[0] == '-' {
		return nil, fmt.Errorf(`%q is not a valid branch name: leave out spaces, "..", any of ~^:?*[\ and a leading dash`, short)
	}
	names, err := r.refNames(branches)
	if err != nil {
		return nil, err
	}
	for _, other := range names {
		if a, b := r.config.folded(name), r.config.folded(other); within(a, b) || within(b, a) {
			return nil, fmt.Errorf("cannot create the branch '%s': %s already exists", short, other)
		}
	}
	return r.lockRef(name, ref{name: name})
}

func (r *repo) startBranch(l *lock, short string, at id, base string) error {
	if err := r.logMove(branches+short, id{}, at, "branch: Created from "+base); err != nil {
		return err
	}
	removeEmpty(l.name) // what deleted branches below that name have left
	return l.commit([]byte(at.String() + "\n"))
}
