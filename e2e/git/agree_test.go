//go:build unix

package git

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

var (
	seeds = flag.Int("seeds", 2, "how many histories to generate")
	every = flag.Int("every", 80, "compare one in so many of this project's commits and files")
)

func TestAgreesWithGitOnACloneOfThisProject(t *testing.T) {
	u := newUser(t)
	r := u.folder(t, "")
	if count, err := r.try("git", "-C", testkit.Root(), "rev-list", "--count", "HEAD"); err != nil || len(count) < len("100\n") {
		t.Skip("this checkout has no history to clone")
	}
	r.git("clone", "-q", testkit.Root(), "clone")
	r = r.at("clone")
	r.agreeOnChanges()
	r.agreeOnLog(args{})
	r.agree("branch", args{"branch_type": "all"}, "", "branch", "--all")
	for i, commit := range strings.Fields(r.git("rev-list", "--no-merges", "HEAD")) {
		if i%*every == 0 && !strings.Contains(r.call("show", args{"revision": commit}), "\nNote: ") { // a few have a file that is hidden by its name
			r.agreeOnCommit(commit)
		}
	}
	for i, name := range strings.Fields(r.git("ls-files", "*.md", "hostfuncs/*.go", "cmd/*.go")) {
		if i%*every == 0 {
			r.agreeOnBlame("HEAD", name)
			r.agreeOnLog(args{"path": name}, "--", name)
			r.agreeOnLog(args{"path": name, "follow": true}, "--follow", "--", name)
		}
	}

	r.sh("git checkout -qb work; echo more >> README.md; git mv docs/files.md docs/paths.md; rm LICENSE; mkdir -p new/deep; echo x > new/deep/file; chmod +x go.mod")
	r.agreeOnChanges()
	r.agree("diff", args{"target": "HEAD~3", "context_lines": 1}, "Diff with HEAD~3:\n", "diff", "-U1", "HEAD~3")
	twin := r.twin()
	r.both(twin, "add", args{"files": []string{"."}}, "add", ".")
	r.both(twin, "commit", args{"message": "Change it"}, "commit", "-m", "Change it")
	r.both(twin, "checkout", args{"branch_name": "HEAD~4"}, "checkout", "HEAD~4")
	r.both(twin, "checkout", args{"branch_name": "work"}, "checkout", "work")
	r.fsck()
}

// A story makes the same random changes in two repositories: one in which the plugin works, and one in which git does.
type story struct {
	*repo
	twin   *repo
	random *rand.Rand
}

func TestAgreesWithGitOnGeneratedHistories(t *testing.T) {
	u := newUser(t)
	setups := []string{
		"",
		"git config core.autocrlf true; git config index.version 4",
		`printf '* text=auto\n*.c eol=crlf\n*.bin binary\nd/** -text\n' > .gitattributes`,
		"git config core.autocrlf input; git config core.fileMode false; git config core.untrackedCache true",
	}
	for seed := 1; seed <= *seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := u.newRepo(t, `printf '*.log\n!keep.log\n/out/\n' > .gitignore; `+setups[seed%len(setups)]+"\nc first")
			s := story{r, r.twin(), rand.New(rand.NewPCG(uint64(seed), 1))}
			for range 25 {
				for range s.random.IntN(5) {
					s.edit()
				}
				s.act()
			}
			s.agreeOnHistory()
			s.fsck()
		})
	}
}

func pick[T any](s story, options ...T) T { return options[s.random.IntN(len(options))] }

func (s story) name() string {
	return pick(s, "", "", "d/", "d/e/", "d.x/", "out/", "sp ace/") + pick(s, "a", "b.c", "d", "e", "é 中.txt", "x.log", "keep.log", "y.bin", `q"t`)
}

func (s story) lines(n int) (lines []string) {
	for range n {
		lines = append(lines, pick(s, "", "", "\t", "\t\t")+pick(s, "", "}", "if x {", "return", fmt.Sprint("line number ", s.random.IntN(1000)), fmt.Sprint("func f", s.random.IntN(50), "() {"))+"\n")
	}
	return lines
}

// edit changes a file in both work trees. What cannot be done, such as writing in a file as if it were a folder, fails in both.
func (s story) edit() {
	name, other, kind := s.name(), s.name(), s.random.IntN(14)
	if tracked := strings.Split(s.git("ls-files", "-z"), "\x00"); kind > 2 && len(tracked) > 1 && !strings.HasPrefix(tracked[kind%(len(tracked)-1)], ".git") {
		name = tracked[kind%(len(tracked)-1)]
	}
	old, _ := os.ReadFile(filepath.Join(s.dir, name))
	lines := strings.SplitAfter(string(old), "\n")
	for range 1 + s.random.IntN(3) {
		at := s.random.IntN(len(lines))
		lines = slices.Replace(lines, at, min(at+s.random.IntN(3), len(lines)-1), s.lines(s.random.IntN(5+20/len(lines)))...)
	}
	text := strings.Join(lines, "")
	text = pick(s, text, text, text, text, text, text, strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "\r\n"))
	if strings.HasSuffix(name, ".bin") {
		text = "\x00\n" + text
	}
	for _, r := range []*repo{s.repo, s.twin} {
		file := filepath.Join(r.dir, name)
		switch _ = os.MkdirAll(filepath.Dir(file), 0o777); kind {
		case 3:
			_ = os.RemoveAll(file)
		case 4, 5:
			_ = os.MkdirAll(filepath.Dir(filepath.Join(r.dir, other)), 0o777)
			_ = os.Rename(file, filepath.Join(r.dir, other))
		case 6:
			_ = os.Chmod(file, 0o755)
		case 7:
			_ = os.RemoveAll(file)
			_ = os.Symlink("nowhere/"+filepath.Base(other), file)
		default:
			_ = os.WriteFile(file, []byte(text), 0o666)
		}
	}
}

func (s story) act() {
	s.agreeOnChanges()
	switch s.random.IntN(10) {
	case 0:
		name := pick(s, s.name(), "d", "*.c", "d/*")
		if _, err := s.try("git", "add", "--dry-run", "--", name); err == nil { // git stages the rest when it refuses a part
			s.both(s.twin, "add", args{"files": []string{name}}, "add", "--", name)
		}
	case 1:
		s.both(s.twin, "add", args{"files": []string{"."}}, "add", ".")
		s.agreeOnChanges()
		s.both(s.twin, "reset", nil, "reset")
	case 2:
		s.commit()
		fallthrough
	case 3, 4:
		name := pick(s, "one", "two", "topic/x", "topic")
		s.both(s.twin, "create_branch", args{"branch_name": name}, "branch", name)
		name = pick(s, name, "main", "one")
		s.both(s.twin, "checkout", args{"branch_name": name}, "checkout", "--no-overwrite-ignore", name, "--")
	case 5:
		s.commit()
		// The same merge in both, with any conflict staged as it is.
		for _, r := range []*repo{s.repo, s.twin} {
			_, _ = r.try("git", "merge", "--no-commit", "--no-ff", "main", "-Xours")
		}
		s.agreeOnStatus()
		s.commit()
	case 6:
		s.git("-c", "gc.reflogExpire=never", "gc", "-q")
		fallthrough
	default:
		s.commit()
	}
}

func (s story) commit() {
	message := fmt.Sprintf("\nChange %d  \n\n\nBecause.\n\n", s.random.IntN(1000))
	s.both(s.twin, "add", args{"files": []string{"."}}, "add", ".")
	s.agreeOnChanges()
	s.both(s.twin, "commit", args{"message": message}, "commit", "-m", message)
	const last = "git log -1 --format='%an <%ae> %cn%n%B'; git rev-list --count HEAD; git reflog --format=%gs | grep -v '^reset' | head -1"
	s.equal("the commit", s.sh(last), s.twin.sh(last))
}

func (s story) agreeOnHistory() {
	s.agreeOnLog(args{})
	s.agree("diff", args{"target": "main"}, "Diff with main:\n", "diff", "main", "--")
	s.agree("diff", args{"target": "main...HEAD", "context_lines": 0}, "Diff with main...HEAD:\n", "diff", "-U0", "main...HEAD")
	s.agreeOnLog(args{"revision": "main..HEAD"}, "main..HEAD")
	s.agree("branch", args{"branch_type": "local", "contains": "HEAD~2"}, "", "branch", "--contains", "HEAD~2")
	s.agree("branch", args{"branch_type": "local", "not_contains": "HEAD"}, "", "branch", "--no-contains", "HEAD")
	for _, commit := range strings.Fields(s.git("rev-list", "--all")) {
		s.agreeOnCommit(commit)
	}
	for name := range strings.SplitSeq(s.git("ls-tree", "-rz", "--name-only", "HEAD"), "\x00") {
		if name != "" && !strings.Contains(s.git("show", "HEAD:"+name), "\x00") {
			s.agreeOnBlame("HEAD", name)
			s.agreeOnLog(args{"path": name}, "--", name)
			s.agree("show", args{"revision": "HEAD:" + name}, "", "show", "HEAD:"+name)
		}
	}
}
