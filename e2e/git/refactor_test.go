//go:build unix

package git

import (
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A developer lets a model refactor a repository: search, edit, move, delete, review, commit, undo.
func TestAModelRefactorsARepositoryAndTakesItBack(t *testing.T) {
	u := newHome(t, "")
	r := u.newRepo(t, `mkdir -p src/old; echo TOKEN=1 > .env; echo /build > .gitignore
		(echo 'func fetchUser() {}'; seq 20) > src/user.go; printf 'fetchUser()\nfetchUser()\n' > src/main.go; echo 'dead code' > src/old/unused.go
		printf '#!/bin/sh\n' > run; chmod +x run; c first; git gc -q; mkdir build; echo fetchUser > build/out; echo TOKEN=2 > .env`)
	const state = "git rev-parse HEAD; git symbolic-ref HEAD; git branch; git ls-files --stage; git status --porcelain; git reflog"
	before, files := r.sh(state), r.files()
	u.MustRun("install", "git", "--write", r.dir, "--yes")
	u.session = u.Connect(testkit.ClientOptions{Handlers: testkit.AnsweringClient(new(testkit.Buffer))}, "--write", r.dir)
	model := u.session

	r.call("status", nil, "working tree clean")
	r.call("create_branch", args{"branch_name": "rename"})
	r.call("checkout", args{"branch_name": "rename"})
	testkit.Contains(t, model.MustCall("fs_search_content", args{"path": ".", "pattern": "fetchUser"}), "3 occurrences")
	for _, name := range []string{"src/user.go", "src/main.go"} {
		model.MustCall("fs_edit_file", args{"path": name, "edits": []args{{"oldText": "fetchUser", "newText": "loadUser", "replaceAll": true}}})
	}
	model.MustCall("fs_move_file", args{"source": "src/user.go", "destination": "src/account.go"})
	model.MustCall("fs_delete", args{"path": "src/old", "recursive": true})

	r.call("status", nil, "deleted:    src/old/unused.go", "modified:   src/main.go", "\tsrc/account.go")
	r.call("add", all)
	r.agree("diff_staged", nil, "Staged changes:\n", "diff", "--cached")
	r.call("diff_staged", nil, "rename to src/account.go", "+func loadUser() {}")
	r.agree("diff_staged", args{"path": "src/m*"}, "Staged changes:\n", "diff", "--cached", "--", "src/m*")
	r.call("diff_staged", args{"path": "docs"}, "That path has no changes")
	staged := r.sh(state)
	r.call("commit", args{"message": "Rename fetchUser"})
	r.equal("what is left", r.git("status", "--porcelain"), " M .env")
	r.equal("the commit", r.git("show", "--format=%an: %s", "--name-status", "--no-renames"),
		"Ana Söder: Rename fetchUser\n\nA\tsrc/account.go\nM\tsrc/main.go\nD\tsrc/old/unused.go\nD\tsrc/user.go")
	r.fsck()

	testkit.Contains(t, u.MustRun("changes").Stdout, "commit", "edit_file", "delete")
	model.MustCall("mcprun_undo", nil)
	r.equal("the repository after the commit is undone", r.sh(state), staged)
	r.agree("diff_staged", nil, "Staged changes:\n", "diff", "--cached")
	r.call("commit", args{"message": "Rename it to loadUser"})
	r.call("checkout", args{"branch_name": "main"})
	r.equal("the files of main", r.files(), files)

	u.MustRun("undo", "--since", "1h", "--yes")
	r.equal("the repository after all is undone", r.sh(state), before)
	r.equal("the files after all is undone", r.files(), files)
	r.call("status", nil, "On branch main", "working tree clean")
	r.fsck()
}
