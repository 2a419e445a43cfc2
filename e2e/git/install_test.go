//go:build unix

package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheUsersGitSettingsAreTakenAtInstall(t *testing.T) {
	u := newHome(t, "[core]\n\tautocrlf = input\n[http]\n\textraHeader = Authorization: TOKEN\n[includeIf \"gitdir:job/\"]\n\tpath = job.inc\n[includeIf \"gitdir:~/nowhere/\"]\n\tpath = never.inc\n")
	testkit.WriteFile(t, filepath.Join(u.User, "job.inc"), "[user]\n\temail = ana@job.example\n[core]\n\thooksPath = ~/hooks\n")
	testkit.WriteFile(t, filepath.Join(u.User, "never.inc"), "[commit]\n\tgpgSign = true\n")
	testkit.WriteFile(t, filepath.Join(u.User, "hooks/post-commit"), "")
	testkit.WriteFile(t, filepath.Join(u.User, ".config/git/ignore"), "# editors\r\n*.swp\r\n")
	screen := u.MustRun("install", "git", "--write", u.base, "--yes").Output()
	testkit.Contains(t, strings.Join(strings.Fields(screen), " "), "stage, commit and move branches", "never their config or hooks", "user.email=ana@example.com")
	if record := u.MustRun("inspect", "git", "--json").Stdout + u.folder(t, "").sh("grep -r TOKEN "+u.Dir+"/plugins || true"); strings.Contains(record, "TOKEN") {
		t.Errorf("a setting that is not listed was taken: %s", record)
	}
	u.connect()
	commit := func(r *repo, want ...string) string {
		r.sh(`printf 'a\r\n' >> a; touch a.swp`)
		r.call("add", all)
		r.call("commit", args{"message": "m"}, want...)
		return r.git("log", "-1", "--format=%an <%ae>")
	}
	r := u.newRepo(t, "git init -q job/app; echo job > .gitignore")
	r.equal("the author", commit(r), "Ana Söder <ana@example.com>")
	r.equal("the files", r.sh("git ls-files; git show HEAD:a"), ".gitignore\na\na")
	r.equal("the author at work", commit(r.at("job/app"), "would have run: post-commit"), "Ana Söder <ana@job.example>")

	r.git("config", "--global", "user.name", "Ana Berg")
	u.MustRun("config", "git", "email=bot@example.com")
	u.MustRun("update", "git", "--yes")
	u.connect()
	r.equal("the author after an update", commit(r), "Ana Berg <bot@example.com>")

	r.git("config", "--global", "--unset", "user.name")
	u.MustRun("update", "git", "--yes")
	u.connect()
	r.sh("echo b > b; git add b")
	r.refuse("commit", args{"message": "m"}, "the author is not known", "mcprun config git name=")
}

func TestAProjectsFileDoesNotShareThem(t *testing.T) {
	u := newHome(t, "")
	u.folder(t, "").sh("git init -q")
	u.MustRun("install", "git", "--project", "--write", ".", "--yes")
	if file := testkit.ReadFile(t, filepath.Join(u.Work, ".mcprun.toml")); strings.Contains(file, "ana@") || !strings.Contains(file, "git") {
		t.Errorf("the project's file is:\n%s", file)
	}
	testkit.Contains(t, u.MustRun("inspect", "git").Output(), "ana@example.com")
}

func TestCommittingIsGrantedAndRevoked(t *testing.T) {
	u := newUser(t)
	r := u.newRepo(t, "echo a > a")
	u.MustRun("revoke", "git", "--git")
	u.connect()
	r.agreeOnStatus()
	r.refuse("add", all, "writing to git repositories is not granted", "mcprun grant git --git")
	u.MustRun("grant", "git", "--git")
	u.MustRun("install", "time", "--yes")
	u.MustFail([]string{"grant", "time", "--git"}, "does not declare")
	u.connect("--write", u.base)
	r.call("add", all)
	u.session.MustFail("fs_write_file", args{"path": r.dir + "/.git/refs/heads/x", "content": ""}, "is run by other programs")

	u.MustRun("revoke", "git", "--write", u.base)
	u.MustRun("grant", "git", "--read", u.base)
	if names := u.connect().session.ToolNames(); slices.Contains(names, "git_commit") || !slices.Contains(names, "git_blame") {
		t.Errorf("with nothing to write, the tools are %v", names)
	}
}

func TestImportReplacesTheReferenceServer(t *testing.T) {
	u := newHome(t, "")
	r := u.newRepo(t, "mkdir src; echo a > src/a")
	entry := fmt.Sprintf(`{"mcpServers": {"my-git": {"command": "uvx", "args": ["mcp-server-git", "--repository", %q]}}}`, r.dir+"/src")
	for _, host := range [][2]string{{"cursor", ".cursor/mcp.json"}, {"gemini", ".gemini/settings.json"}} {
		testkit.WriteFile(t, filepath.Join(u.User, host[1]), entry)
		u.MustRun("import", host[0], "--yes")
	}
	if names := u.connect().session.ToolNames(); slices.Contains(names, "git-2_status") {
		t.Errorf("the second host got a second copy: %v", names)
	}
	r.call("add", all)
	r.call("commit", args{"message": "First"})
	r.equal("the author", r.git("log", "--format=%an"), "Ana Söder")
}

func TestAnImportWithNoRepositorySharesTheInstalledPlugin(t *testing.T) {
	u := newHome(t, "")
	r := u.newRepo(t, "echo a > a")
	testkit.Contains(t, u.MustRun("install", "git", "--yes").Stderr, "mcprun grant git --write FOLDER")
	u.MustRun("grant", "git", "--write", r.dir)
	for _, name := range []string{"first", "second"} {
		testkit.WriteFile(t, filepath.Join(u.User, ".cursor/mcp.json"), fmt.Sprintf(`{"mcpServers": {%q: {"command": "uvx", "args": ["mcp-server-git"]}}}`, name))
		testkit.Contains(t, u.MustRun("import", "cursor", "--yes").Stderr, name+" is already installed, as git.")
	}
	testkit.Contains(t, u.MustRun("import", "cursor", "--undo").Stderr, "An earlier import moved first.")
}

func TestThePageWorks(t *testing.T) {
	u := newHome(t, "")
	testkit.Contains(t, testkit.RunDoc(t, u.Home, "docs/git.md"), "Changes committed successfully", "Ana Söder")
}
