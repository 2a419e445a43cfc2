//go:build unix

package git

import (
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// Each call is an entry of its own, which is undone although git has been at work since.
func TestUndoBesideRealGit(t *testing.T) {
	u := newHome(t, "")
	r := u.newRepo(t, `echo 1 > a; echo 1 > b; c first; git checkout -qb side; echo 2 > a; c second; git checkout -q main`)
	u.MustRun("install", "git", "--write", r.dir, "--yes")
	u.session = u.Connect(testkit.ClientOptions{})
	const state = "git symbolic-ref HEAD; git for-each-ref; git ls-files --stage; git status --porcelain"
	const refresh = "touch -d '-1 hour' a b; cp .git/index .git/was; GIT_OPTIONAL_LOCKS=1 git status; ! cmp -s .git/index .git/was"
	undone := func(what, want string) {
		t.Helper()
		u.MustRun("undo", "--yes")
		r.equal("the repository without "+what, r.sh(state), want)
	}
	conflict := func(want string) {
		t.Helper()
		before, result := r.sh(state), u.Run("undo", "--yes")
		testkit.Contains(t, result.Stdout+result.Stderr, want, "nothing was undone")
		r.equal("the repository after a conflict", r.sh(state), before)
	}

	r.sh("echo 2 > b; echo new > c")
	start := r.sh(state)
	r.call("add", args{"files": []string{"b"}})
	r.sh(refresh)
	one := r.sh(state)
	r.call("add", args{"files": []string{"c"}})
	two := r.sh(state)
	r.call("reset", nil)
	undone("the reset", two)
	r.sh("touch .git/index.lock")
	conflict("is locked by git")
	r.sh("rm .git/index.lock; git update-index --chmod=+x a")
	conflict("index has been changed since")
	r.sh("git update-index --chmod=-x a")
	undone("the second add", one)
	undone("the first add", start)

	r.call("checkout", args{"branch_name": "-"}, "'side'")
	testkit.Contains(t, u.MustRun("changes", "--limit", "1").Stdout, "git_checkout  modified "+r.dir+"/a\n", ".git/HEAD")
	r.sh(refresh)
	undone("the checkout", start)

	r.call("create_branch", args{"branch_name": "new"})
	r.sh("git checkout -q new")
	conflict("has been checked out since")
	r.sh("git checkout -q main")
	undone("the branch", start)
	r.call("create_branch", args{"branch_name": "packed"})
	r.sh("git pack-refs --all")
	conflict("has been packed by git since, and would stay")
	testkit.Contains(t, u.MustRun("undo", "--yes", "--force").Stderr, "Undone in part", `refs/heads/packed" stays`)
	r.fsck()
}
