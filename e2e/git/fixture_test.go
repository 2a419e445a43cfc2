//go:build unix

package git

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

const identity = "[user]\n\tname = Ana Söder\n\temail = ana@example.com\n[init]\n\tdefaultBranch = main\n[protocol \"file\"]\n\tallow = always\n"

// A user has git settings, a folder of repositories, and the plugin installed for that folder.
type user struct {
	*testkit.Home
	session *testkit.Session
	base    string
}

func newHome(t *testing.T, settings string) *user {
	testkit.Program(t, "git")
	u := &user{Home: testkit.NewHome(t)}
	u.Env = append(u.Env, "GIT_CONFIG_NOSYSTEM=1", "TZ=Asia/Kolkata", "LC_ALL=C")
	u.base, _ = filepath.EvalSymlinks(u.Work)
	testkit.WriteFile(t, filepath.Join(u.User, ".gitconfig"), identity+settings)
	return u
}

func (u *user) install(flags ...string) *user {
	u.MustRun(append([]string{"install", "git", "--write", u.base, "--yes"}, flags...)...)
	u.MustRun("limit", "git", "--rate", "0", "--timeout", "5m")
	return u.connect()
}

func (u *user) connect(flags ...string) *user {
	u.session = u.Connect(testkit.ClientOptions{}, append(flags, "--max-output", "0")...)
	return u
}

func newUser(t *testing.T) *user { return newHome(t, "").install() }

// A repo is a folder in which both git and the plugin are run.
type repo struct {
	*testing.T
	*user
	dir   string
	clock *int
}

func (u *user) folder(t *testing.T, name string) *repo {
	return &repo{t, u, filepath.Join(u.base, name), new(0)}
}

// newRepo makes a repository, and runs a shell script in it.
func (u *user) newRepo(t *testing.T, script string) *repo {
	t.Helper()
	dir, err := os.MkdirTemp(u.base, "repo")
	if err != nil {
		t.Fatal(err)
	}
	r := u.folder(t, filepath.Base(dir))
	r.sh("git init -q --template=\n" + script)
	return r
}

func (r *repo) at(name string) *repo { return &repo{r.T, r.user, filepath.Join(r.dir, name), r.clock} }

func (r *repo) try(program string, arguments ...string) (string, error) {
	*r.clock += 100
	date := fmt.Sprintf("%d -0330", 1700000000+*r.clock)
	cmd := exec.Command(program, arguments...)
	cmd.Dir = r.dir
	cmd.Env = append([]string{"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date, "GIT_OPTIONAL_LOCKS=0"}, r.Env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %q: %w\n%s%s", program, arguments, err, out, &stderr)
	}
	return string(out), err
}

func (r *repo) run(program string, arguments ...string) string {
	r.Helper()
	out, err := r.try(program, arguments...)
	if err != nil {
		r.Fatal(err)
	}
	return out
}

// sh runs a script, in which "c MESSAGE" commits everything.
func (r *repo) sh(script string) string {
	r.Helper()
	return r.run("sh", "-ec", "c() { git add -A; git commit -qm \"$1\"; }\n"+script)
}

func (r *repo) git(arguments ...string) string {
	r.Helper()
	return r.run("git", append([]string{"-c", "core.quotePath=false", "-c", "advice.statusHints=false", "-c", "log.mailmap=false"}, arguments...)...)
}

func (r *repo) with(arguments args) args {
	all := args{"repo_path": r.dir}
	for key, value := range arguments {
		all[key] = value
	}
	return all
}

func (r *repo) attempt(tool string, arguments args) (text string, ok bool) {
	result := r.session.Call("git_"+tool, r.with(arguments))
	return testkit.Text(result), !result.IsError
}

func (r *repo) call(tool string, arguments args, want ...string) string {
	r.Helper()
	text, ok := r.attempt(tool, arguments)
	if !ok {
		r.Fatalf("git_%s %v: %s", tool, arguments, text)
	}
	testkit.Contains(r.T, text, want...)
	return text
}

func (r *repo) refuse(tool string, arguments args, want ...string) string {
	r.Helper()
	text, ok := r.attempt(tool, arguments)
	if ok {
		r.Fatalf("git_%s %v succeeded: %s", tool, arguments, text)
	}
	testkit.Contains(r.T, text, want...)
	if locks := r.sh(`find . -name '*.lock' -path '*/.git/*' -size 0`); locks != "" {
		r.Errorf("git_%s left %s", tool, locks)
	}
	return text
}

func (r *repo) equal(what, got, want string) {
	r.Helper()
	if got, want = strings.TrimRight(got, "\n"), strings.TrimRight(want, "\n"); got != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		same = max(same-300, 0)
		r.Fatalf("%s differs from git's, after %d bytes\n--- got\n%.1200s\n--- want\n%.1200s", what, same, got[same:], want[same:])
	}
}

// agree compares a tool's result, without its notes, with a title and what git prints.
func (r *repo) agree(tool string, arguments args, title string, command ...string) {
	r.Helper()
	got, _, _ := strings.Cut(r.call(tool, arguments), "\n\nNote: ")
	r.equal(fmt.Sprint(tool, arguments), got, title+strings.ToValidUTF8(r.git(command...), "\ufffd"))
}

func (r *repo) agreeOnStatus() {
	r.Helper()
	r.agree("status", nil, "Repository status:\n", "status")
}

func (r *repo) agreeOnChanges() {
	r.Helper()
	r.agreeOnStatus()
	r.agree("diff_unstaged", nil, "Unstaged changes:\n", "diff")
	r.agree("diff_staged", nil, "Staged changes:\n", "diff", "--cached")
}

func (r *repo) agreeOnCommit(revision string) {
	r.Helper()
	r.agree("show", args{"revision": revision}, "", "show", "--date=iso", "--diff-merges=first-parent", "--no-expand-tabs", revision+"^{commit}")
}

func (r *repo) agreeOnBlame(revision, name string) {
	r.Helper()
	r.agree("blame", args{"path": name, "revision": revision}, "", "blame", revision, "--", name)
}

func (r *repo) agreeOnLog(arguments args, options ...string) {
	r.Helper()
	arguments["max_count"] = 1000
	var got string
	for line := range strings.Lines(r.call("log", arguments)) {
		if hash, ok := strings.CutPrefix(line, "Commit: "); ok {
			got += hash
		}
	}
	r.equal(fmt.Sprint("log", arguments), got, r.git(append([]string{"log", "-1000", "--format=%H"}, options...)...))
}

// fsck also has git check the index, and fails on any warning.
func (r *repo) fsck() {
	r.Helper()
	r.equal("what fsck says", r.sh("git fsck --strict --full --no-dangling --no-progress 2>&1"), "")
}

// files describes the work tree: each name with its kind, its mode and a checksum.
func (r *repo) files() string {
	var out strings.Builder
	err := filepath.WalkDir(r.dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		} else if entry.IsDir() || entry.Name() == ".git" {
			return nil
		}
		info, err := entry.Info()
		text, notLink := os.Readlink(name)
		if notLink != nil {
			text = testkit.ReadFile(r.T, name)
		}
		fmt.Fprintf(&out, "%s %v %x\n", name[len(r.dir):], info.Mode(), crc32.ChecksumIEEE([]byte(text)))
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
	return out.String()
}

// twin copies a repository, for git to do there what the plugin does here.
func (r *repo) twin() *repo {
	r.run("cp", "-a", r.dir, r.dir+"-twin")
	twin := &repo{r.T, r.user, r.dir + "-twin", new(*r.clock)}
	_, _ = twin.try("git", "update-index", "-q", "--refresh")
	return twin
}

func (r *repo) matches(twin *repo) {
	r.Helper()
	const state = "git ls-files --stage -v; git status --porcelain -uall; git symbolic-ref -q HEAD || true; git rev-parse -q --verify 'HEAD^{tree}' || true"
	r.equal("the state", r.sh(state), twin.sh(state))
	r.equal("the work tree", r.files(), twin.files())
}

// both does one thing with the plugin and with git, which have to agree on whether it can be done, and on the result.
func (r *repo) both(twin *repo, tool string, arguments args, command ...string) {
	r.Helper()
	text, ok := r.attempt(tool, arguments)
	if _, err := twin.try("git", command...); ok != (err == nil) {
		r.Fatalf("git_%s %v says %q, and git %v\n%s", tool, arguments, text, err, r.git("status"))
	}
	r.matches(twin)
}
