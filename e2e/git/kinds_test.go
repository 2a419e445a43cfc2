//go:build unix

package git

import (
	"strings"
	"testing"
)

const twoBranches = `mkdir -p src/deep docs; seq 30 > src/a; seq 5 > src/deep/b; echo d > docs/d; echo top > top; c first
git checkout -qb other; seq 31 > src/a; echo e > docs/e; git rm -q src/deep/b; c second; git checkout -q main; echo more >> top; c third
`

// Each kind of repository goes through a day's work, beside a twin in which git does the same.
func TestRepositoriesAsPeopleHaveThem(t *testing.T) {
	u := newUser(t)
	for name, script := range map[string]string{
		"packed":             "git gc -q --aggressive",
		"deltas by hash":     "git -c repack.useDeltaBaseOffset=false repack -qadf",
		"many packs":         "for i in $(seq 30); do echo $i >> docs/d; c $i; git repack -qd; done",
		"index version 4":    "git update-index --index-version 4",
		"index caches":       "git config index.threads 2; git update-index --untracked-cache; GIT_OPTIONAL_LOCKS=1 git status",
		"intent to add":      "echo n > planned; git add -N planned; mv docs/d docs/moved; git add -N docs/moved",
		"assumed unchanged":  "git update-index --assume-unchanged docs/d; echo local >> docs/d",
		"skipped":            "git update-index --skip-worktree docs/d; rm docs/d",
		"sparse":             "git sparse-checkout set src",
		"sparse index":       "git sparse-checkout set --sparse-index src",
		"detached":           "git tag -am one v1; git checkout -q v1",
		"links as files":     "ln -s top link; c link; git config core.symlinks false; rm link; git checkout -q link",
		"nested ignores":     `mkdir -p .git/info src/gen/x; echo local > .git/info/exclude; printf '\357\273\277gen/*\r\n!gen/keep\r\n[a-c]?.tmp\r\n' > src/.gitignore; touch local src/local src/gen/keep src/gen/x/y src/b1.tmp src/d1.tmp`,
		"old config":         `printf '[color.diff] old = red\n[alias]\n\tl = "!f() { git log; }; f" # c\n\tm = log \\\n --oneline\n[CORE]\n\tautoCRLF\n[include]\n\tpath = more\n' >> .git/config; printf '[user]\nname=Other\n' > .git/more`,
		"replaced":           "git replace --graft HEAD",
		"a repository in it": "git init -q inner; cd inner; echo i > i; c inner",
		"letter case":        "git config core.ignoreCase true; echo '*.TMP' > .gitignore; touch x.tmp",
		"one second":         "echo aaa > docs/r; touch -d 2020-01-01 docs/r; git add docs/r; echo bbb > docs/r; touch -d 2020-01-01 docs/r .git/index",
	} {
		t.Run(name, func(t *testing.T) {
			r := u.newRepo(t, twoBranches+script)
			r.work(r.twin())
		})
	}
	t.Run("shallow", func(t *testing.T) {
		r := u.newRepo(t, twoBranches+`git clone -q --depth 1 --no-single-branch "file://$PWD" clone; git -C clone branch -q other origin/other`).at("clone")
		r.call("log", nil, "This clone is shallow")
		r.refuse("show", args{"revision": "HEAD~1"}, "shallow clone")
		r.work(r.twin())
	})
	t.Run("borrowed objects", func(t *testing.T) {
		r := u.newRepo(t, twoBranches+"git clone -q --shared . clone; cd clone; git branch -q other origin/other; git reset -q --hard HEAD~").at("clone")
		r.work(r.twin())
	})
	t.Run("linked work tree", func(t *testing.T) {
		main := u.newRepo(t, twoBranches)
		twin := main.twin()
		for _, r := range []*repo{main, twin} {
			r.sh(`git worktree add -q -b linked "$PWD-linked"`)
		}
		r := u.folder(t, main.dir[len(u.base):]+"-linked")
		r.work(u.folder(t, twin.dir[len(u.base):]+"-linked"))
		r.refuse("checkout", args{"branch_name": "main"}, "already checked out at "+main.dir)
		main.agreeOnChanges()
	})
}

func (r *repo) work(twin *repo) {
	r.agreeOnChanges()
	for _, each := range []*repo{r, twin} {
		each.sh("echo new > src/new; sed 's/^7$/seven/' top > x; echo end >> x; mv x top")
	}
	r.agreeOnChanges()
	r.at("src").agreeOnStatus()
	r.both(twin, "add", args{"files": []string{"src/new"}}, "add", "src/new")
	r.agreeOnChanges()
	r.both(twin, "commit", args{"message": "One"}, "commit", "-m", "One")
	r.both(twin, "checkout", args{"branch_name": "other"}, "checkout", "other")
	r.both(twin, "add", args{"files": []string{"."}}, "add", ".")
	r.both(twin, "commit", args{"message": "Two"}, "commit", "-m", "Two")
	r.equal("the author", r.git("log", "-1", "--format=%an %ae"), twin.git("log", "-1", "--format=%an %ae"))
	r.agreeOnChanges()
	r.agreeOnCommit("HEAD")
	r.agreeOnLog(args{})
	r.agreeOnBlame("HEAD", "top")
	r.agree("branch", args{"branch_type": "all"}, "", "branch", "--all")
	r.agree("branch", args{"branch_type": "remote"}, "", "branch", "--remotes")
	r.both(twin, "checkout", args{"branch_name": "other"}, "checkout", "other")
	r.fsck()
}

func TestTheFirstCommit(t *testing.T) {
	r := newUser(t).newRepo(t, "")
	r.agreeOnChanges()
	r.refuse("log", nil, "no commits yet")
	r.refuse("commit", args{"message": "Empty"}, "no changes are staged")
	r.sh("echo a > a")
	r.agreeOnChanges()
	r.call("add", args{"files": []string{r.dir + "/a"}}, "Files staged successfully")
	r.call("add", args{"files": []string{"a"}}, "No changes were staged")
	r.equal("what git's plumbing takes for changed", r.git("diff-files"), "")
	r.agreeOnChanges()
	r.call("reset", nil, "All staged changes reset")
	r.agreeOnChanges()
	r.call("add", args{"files": []string{"."}})
	result := r.call("commit", args{"message": "First\n\nBody"})
	r.equal("the result", result, "Changes committed successfully with hash "+r.git("rev-parse", "HEAD"))
	r.equal("the log", r.call("log", nil), "Commit history:\n"+r.git("log", "--date=format:%F %T+05:30", "--format=Commit: %H%nAuthor: Ana Söder%nDate: %ad%nMessage: %B"))
	r.equal("the reflog", r.git("reflog", "main", "--format=%gs %gn"), "commit (initial): First Ana Söder")
	r.equal("a branch", r.call("create_branch", args{"branch_name": "b"}), "Created branch 'b' from 'main'")
	r.equal("a switch", r.call("checkout", args{"branch_name": "b"}), "Switched to branch 'b'")
	r.equal("what git takes for the last branch", r.git("rev-parse", "--abbrev-ref", "@{-1}"), "main")
	r.sh("printf 'a\nb\n' > a")
	r.call("blame", args{"path": "a", "start_line": 2}, "00000000 (Not Committed Yet ", " 2) b\n")
	r.fsck()
}

func TestOperationsInProgress(t *testing.T) {
	u := newUser(t)
	conflict := twoBranches + "seq 32 > src/a; echo mine > docs/e; echo 6 >> src/deep/b; c fourth\n"
	r := u.newRepo(t, conflict+"git merge -q other || true")
	twin := r.twin()
	r.agreeOnStatus()
	r.agree("diff_staged", nil, "Staged changes:\n", "diff", "--cached")
	r.call("diff_unstaged", nil, "* Unmerged path src/a\n", "+<<<<<<< HEAD")
	r.agree("show", args{"revision": ":3:docs/e"}, "", "show", ":3:docs/e")
	r.refuse("commit", args{"message": "Merge"}, "docs/e is unmerged")
	r.refuse("checkout", args{"branch_name": "other"}, "merge is in progress")
	r.both(twin, "add", args{"files": []string{"."}}, "add", ".")
	r.agreeOnChanges()
	r.both(twin, "commit", args{"message": "Merge"}, "commit", "-m", "Merge")
	r.equal("the parents", r.git("rev-parse", "HEAD^@"), twin.git("rev-parse", "HEAD^@"))
	r.agreeOnChanges()
	r.fsck()

	r = u.newRepo(t, conflict+"git merge -q other || true")
	r.both(r.twin(), "reset", nil, "reset")
	r.agreeOnChanges()

	r = u.newRepo(t, conflict+"git -c user.name=Picker checkout -q other; git -c user.name=Bo commit -q --amend --reset-author -m bo; git checkout -q main; git cherry-pick other || true")
	r.call("status", nil, "A cherry-pick is in progress")
	r.call("add", args{"files": []string{"."}})
	r.call("commit", args{"message": "Picked"})
	r.equal("the people", r.git("log", "-1", "--format=%an, %cn"), "Bo, Ana Söder")
	r.agreeOnStatus()

	r = u.newRepo(t, conflict+"git rebase -q other || true")
	r.call("status", nil, "A rebase is in progress", "both modified:   src/a")
	r.call("add", args{"files": []string{"."}})
	r.sh("GIT_EDITOR=true git rebase --continue")
	r.fsck()

	r = u.newRepo(t, conflict+"echo x >> top; git merge -q --autostash other || true; git add .")
	r.refuse("commit", args{"message": "Merge"}, "autostash")
}

func TestSubmodules(t *testing.T) {
	u := newUser(t)
	library := u.newRepo(t, "echo 1 > f; c one; echo 2 > f; c two")
	r := u.newRepo(t, "echo a > a; c first; git branch bare; git submodule -q add "+library.dir+" lib; c library")
	for _, script := range []string{"", "touch lib/new", "echo 3 > lib/f", "cd lib; c three"} {
		r.sh(script)
		r.agreeOnChanges()
	}
	r.at("lib").agreeOnLog(args{})
	r.at("lib").refuse("create_branch", args{"branch_name": "b"}, "is run by other programs")
	r.refuse("add", args{"files": []string{"lib/f"}}, "inside lib")
	twin := r.twin()
	r.both(twin, "add", args{"files": []string{"lib"}}, "add", "lib")
	r.both(twin, "commit", args{"message": "Bump"}, "commit", "-m", "Bump")
	r.agreeOnCommit("HEAD")
	r.both(twin, "checkout", args{"branch_name": "bare"}, "checkout", "bare")
	r.both(twin, "checkout", args{"branch_name": "main"}, "checkout", "main")
	r.sh("git submodule -q deinit -f lib")
	r.agreeOnChanges()
	r.fsck()
}

func TestRevisionsAndDates(t *testing.T) {
	r := newUser(t).newRepo(t, twoBranches+"git tag -am tag v1")
	r.sh("git merge -q --no-edit other; git branch -q -u other; git clone -q . clone; git clone -q --bare . bare.git")
	for _, revision := range []string{"@", "v1", "HEAD^2", "HEAD^^", "main~1^{commit}", "@{1}", "@{-1}", "@{u}", "heads/other", r.git("rev-parse", "HEAD")[:6], strings.TrimSpace(r.git("describe"))} {
		r.agreeOnCommit(revision)
	}
	r.equal("a folder", r.call("show", args{"revision": "HEAD:"}), "docs/\nsrc/\ntop")
	r.at("src").agree("show", args{"revision": "HEAD:./a"}, "", "show", "HEAD:./a")
	for _, date := range []string{"2023-11-14T22:15:40Z", "2023-11-15 03:45:40", "Tue, 14 Nov 2023 19:45:40 -0230", "Jan 15 2024", "2 weeks ago", "yesterday", "@1700000150"} {
		r.agreeOnLog(args{"start_timestamp": date}, "--since="+date)
		r.agreeOnLog(args{"end_timestamp": date}, "--until="+date)
	}
	r.agreeOnLog(args{"start_timestamp": "2023-11-15", "end_timestamp": "2023-11-15"})
	r.refuse("log", args{"start_timestamp": "whenever"}, `"whenever" is not a time`)

	r.at("bare.git").agreeOnCommit("HEAD")
	r.at("bare.git").refuse("status", nil, "bare repository")
	clone := r.at("clone")
	clone.call("checkout", args{"branch_name": "other"}, "Switched to branch 'other'", "does not track it")
	clone.call("checkout", args{"branch_name": "origin/main"}, "HEAD is now detached at")
	clone.agreeOnStatus()
	clone.sh("git checkout -q main; git reset -q --hard HEAD^; echo x > x; c mine")
	clone.agreeOnStatus()
}
