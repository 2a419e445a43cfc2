//go:build unix

package git

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

var all = args{"files": []string{"."}}

func TestBadArgumentsChangeNothing(t *testing.T) {
	u := newUser(t)
	r := u.newRepo(t, twoBranches+"echo '*.log' > .gitignore; touch x.log new; ln -s src link")
	twin := r.twin()
	for files, want := range map[string]string{
		"new nothing": "did not match", "new x.log": "is ignored", "../x": "outside the repository", "/etc/passwd": "outside the repository",
		".git/config": "inside .git", "link/a": "did not match", ":!new": "magic", "": "no files were given",
	} {
		r.refuse("add", args{"files": append([]string{}, strings.Fields(files)...)}, want)
	}
	for _, name := range []string{"a b", "../../config", "a..b", "-f", "HEAD", "x.lock", "a/", "", "a\nb", "a@{1}"} {
		r.refuse("create_branch", args{"branch_name": name}, "not a valid branch name")
	}
	r.refuse("create_branch", args{"branch_name": "other"}, "already exists")
	r.refuse("create_branch", args{"branch_name": "other/x"}, "already exists")
	for _, name := range []string{"nothing", "--force", "../config", "top", "", "HEAD~99", "HEAD^{/x}", "@{-0}", "@{", "HEAD~99999999999999999999"} {
		r.refuse("checkout", args{"branch_name": name})
		r.refuse("show", args{"revision": name})
	}
	r.refuse("commit", args{"message": " \n"}, "message is empty")
	r.refuse("blame", args{"path": "top", "start_line": 9}, "has 2 lines")
	r.refuse("blame", args{"path": "src"}, "no file src")
	r.matches(twin)
	u.folder(t, "").refuse("status", nil, "not in a git repository")
	testkit.Contains(t, u.session.MustFail("git_status", args{"repo_path": u.User}), "outside the granted folders", "mcprun grant git --read")
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	u := newUser(t)
	for script, want := range map[string]string{
		"rm -rf .git; git init -q --object-format=sha256":                                              "sha256",
		"git update-index --split-index":                                                               "split index",
		`printf '[core]\nrepositoryformatversion=1\n[extensions]\nrefStorage=reftable' >> .git/config`: "reftable",
		`printf '[core]\nrepositoryformatversion=1\n[extensions]\nfuture=yes' >> .git/config`:          "extension future",
		"git config core.worktree /elsewhere":                                                          "core.worktree",
	} {
		u.newRepo(t, "echo a > a; c first; "+script).refuse("status", nil, want)
	}
}

func TestADamagedRepositoryIsAClearError(t *testing.T) {
	u := newUser(t)
	const loose = `object() { echo .git/objects/$(git rev-parse $1 | sed 's,..,&/,'); }; chmod -R u+w .git; `
	for script, want := range map[string]string{
		"echo junk > .git/index":                                                 "index is damaged",
		"printf x | dd of=.git/index bs=1 seek=70 conv=notrunc":                  "index is damaged",
		"echo junk > .git/HEAD":                                                  "HEAD is damaged",
		": > .git/refs/heads/main":                                               "refs/heads/main is damaged",
		"echo 'ref: refs/heads/main' > .git/refs/heads/main":                     "circle",
		"echo 'ref: ../../top' > .git/HEAD":                                      "not the name of a ref",
		"echo junk > .git/packed-refs":                                           "packed-refs is damaged",
		"echo '[core' >> .git/config":                                            "config is damaged, at line",
		`printf '[include]\npath=config\n' >> .git/config`:                       "circle",
		loose + "rm $(object HEAD)":                                              "missing",
		loose + ": > $(object HEAD:src)":                                         "damaged",
		"git gc -q; chmod -R u+w .git; truncate -s 200 .git/objects/pack/*.pack": "damaged",
		"git gc -q; chmod -R u+w .git; truncate -s 100 .git/objects/pack/*.idx":  "damaged",
		"rm -rf .git; echo junk > .git":                                          "neither a folder nor a file that names one",
		// Ten trees that name a billion files.
		`t=$(git rev-parse HEAD:docs); for i in $(seq 9); do t=$(for n in $(seq 10); do printf '40000 tree %s\t%s\n' $t $n; done | git mktree); done
		git update-ref HEAD $(git commit-tree -m bomb $t)`: "more than 250000 files",
	} {
		u.newRepo(t, twoBranches+"echo "+fmt.Sprint(len(script))+" > docs/d; c unique\n"+script).refuse("status", nil, want)
	}

	// An object that claims a gigabyte, and one that holds more than it claims.
	r := u.newRepo(t, twoBranches)
	blob := strings.TrimSpace(r.git("rev-parse", "HEAD:top"))
	for header, want := range map[string]string{"blob 1000000000\x00": "limit of 48 MiB", "blob 5\x00": "damaged"} {
		var data bytes.Buffer
		w := zlib.NewWriter(&data)
		_, _ = w.Write(append([]byte(header), make([]byte, 1<<20)...))
		_ = w.Close()
		file := filepath.Join(r.dir, ".git/objects", blob[:2], blob[2:])
		_ = os.Remove(file)
		testkit.WriteFile(t, file, data.String())
		r.refuse("show", args{"revision": "HEAD:top"}, want)
	}
}

func TestGitsOwnLocksAreRespected(t *testing.T) {
	r := newUser(t).newRepo(t, twoBranches+"echo new > new; git add new; echo more > more")
	twin := r.twin()
	for _, c := range []struct {
		lock, tool string
		arguments  args
	}{
		{"index", "add", all}, {"refs/heads/main", "commit", args{"message": "m"}}, {"HEAD", "checkout", args{"branch_name": "other"}},
	} {
		r.sh("echo theirs > .git/" + c.lock + ".lock")
		r.refuse(c.tool, c.arguments, c.lock+".lock exists")
		r.equal("the other program's lock", r.sh("cat .git/"+c.lock+".lock; rm .git/"+c.lock+".lock"), "theirs")
		r.matches(twin)
	}
	r.both(twin, "commit", args{"message": "m"}, "commit", "-m", "m")
}

func TestACheckoutLosesNothing(t *testing.T) {
	u := newUser(t)
	for script, want := range map[string]string{
		"echo mine >> src/a":                                                       "local changes",
		"echo mine >> src/a; git add src/a":                                        "local changes",
		"echo mine > docs/e":                                                       "docs/e",
		"echo e > .gitignore; echo mine > docs/e":                                  "ignored files",
		"mkdir docs/e; echo mine > docs/e/deep":                                    "docs/e/deep",
		"mkdir docs/e; echo mine > docs/e/.env":                                    "nothing was changed",
		"git checkout -q other; ln -s /etc/passwd z; c link; git checkout -q main": "relative path",
		"git checkout -q other; mkdir .husky; echo run > .husky/x; c hook; git checkout -q main":                                        "is run by other programs",
		"git checkout -q other; echo 'e ident' > .gitattributes; c ident; git checkout -q main":                                         "attribute ident",
		`t=$(printf '40000 tree %s\t.git\n' $(git rev-parse HEAD:docs) | git mktree); git branch -f other $(git commit-tree -m bad $t)`: "git does not allow",
	} {
		r := u.newRepo(t, twoBranches+script)
		twin := r.twin()
		r.refuse("checkout", args{"branch_name": "other"}, want)
		r.matches(twin)
	}
}

func TestHooksSigningAndFiltersAreNeverSkippedInSilence(t *testing.T) {
	u := newUser(t)
	const staged, hook = "echo a > a; git add a; mkdir -p .git/hooks h; ", "echo 'exit 1' > $hook; chmod +x $hook"
	message := args{"message": "m"}
	hooked := u.newRepo(t, staged+"hook=.git/hooks/pre-commit; "+hook)
	hooked.refuse("commit", message, "pre-commit", "mcprun config git hooks=skip")
	u.newRepo(t, staged+"git config core.hooksPath h; hook=h/commit-msg; "+hook).refuse("commit", message, "commit-msg")
	u.newRepo(t, staged+"git config core.hooksPath /somewhere/else").refuse("commit", message, "pre-commit")
	u.newRepo(t, staged+"git config include.path ~/more").refuse("commit", message, "config includes")
	u.newRepo(t, staged+"hook=.git/hooks/post-commit; "+hook).call("commit", message, "git would have run: post-commit")
	if text := u.newRepo(t, staged+"touch .git/hooks/pre-commit").call("commit", message); strings.Contains(text, "Note") {
		t.Errorf("a hook that is not executable counts: %s", text)
	}
	signed := u.newRepo(t, staged+"git config commit.gpgSign true")
	signed.refuse("commit", message, "cannot sign", "signing=skip")

	// The file is as Git LFS checks it out, and its pointer is what is committed.
	lfs := u.newRepo(t, `echo large > x.psd; printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 6\n' $(sha256sum x.psd | cut -c-64) > p; mv p x.psd
		echo '*.psd filter=lfs -text' > .gitattributes; c first; echo large > x.psd; git read-tree HEAD`)
	lfs.call("status", nil, "working tree clean")
	lfs.sh("echo other > x.psd; echo b > b")
	lfs.call("diff_unstaged", nil, "only git itself can apply filter=lfs")
	lfs.refuse("add", all, "x.psd has the attribute filter=lfs")
	lfs.equal("what is staged", lfs.git("diff", "--cached"), "")
	lfs.call("add", args{"files": []string{"b"}})

	u.MustRun("config", "git", "hooks=skip", "signing=skip")
	u.connect()
	hooked.call("commit", message, "git would have run: pre-commit")
	signed.call("commit", message, "is not signed")
}

func TestALargeFileIsStagedInPieces(t *testing.T) {
	r := newUser(t).newRepo(t, "head -c 17000000 /dev/zero > large")
	r.both(r.twin(), "add", all, "add", ".")
	r.call("diff_staged", nil, "Binary files /dev/null and b/large differ")
	r.call("commit", args{"message": "Large"})
	r.fsck()
}
