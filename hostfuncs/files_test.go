//go:build unix

package hostfuncs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	experimental "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/manifest"
)

// A fileBench is a temporary folder, which "@" stands for in paths, and a gate on it.
type fileBench struct {
	*testing.T
	wasiFS
	base    string
	current *Call
}

// newFileBench makes each named file, with its name as contents. "a/" is a
// folder and "a -> b" a link.
func newFileBench(t *testing.T, names ...string) *fileBench {
	b := &fileBench{T: t, base: realPath(t.TempDir())}
	for _, name := range names {
		name, target, isLink := strings.Cut(name, " -> ")
		b.must(os.MkdirAll(filepath.Dir(b.base+"/"+name), 0o777))
		if isLink {
			b.must(os.Symlink(b.abs(target), b.base+"/"+name))
		} else if !strings.HasSuffix(name, "/") {
			b.must(os.WriteFile(b.base+"/"+name, []byte(name), 0o666))
		}
	}
	return b
}

func (b *fileBench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *fileBench) abs(name string) string { return strings.ReplaceAll(name, "@", b.base) }

// grant takes flags such as "read @/a" and "deny *.pem", and starts a write call.
func (b *fileBench) grant(flags ...string) *fileBench {
	m := &manifest.Manifest{Name: "test", Capabilities: manifest.Capabilities{Files: manifest.FilesWrite}}
	var g manifest.Grant
	for _, flag := range flags {
		kind, value, _ := strings.Cut(b.abs(flag), " ")
		if kind == "deny" {
			g.Deny = append(g.Deny, value)
			continue
		}
		p, err := manifest.ParsePathGrant(value, kind == "write")
		b.must(err)
		g.Paths = append(g.Paths, p)
	}
	access, err := manifest.Intersect(m, g)
	b.must(err)
	files, err := NewFiles(FilesConfig{
		Access: access, Hidden: []string{b.abs("@/state/mcprun")}, Storage: b.abs("@/state/mcprun/data"), Descriptors: NewDescriptors(4),
	})
	b.must(err)
	b.Cleanup(func() { _ = files.Close() })
	granted := &fileBench{T: b.T, wasiFS: wasiFS{files}, base: b.base}
	granted.begin(manifest.RiskWrite)
	return granted
}

func (b *fileBench) begin(risk manifest.Risk) {
	b.current = &Call{Risk: risk}
	b.Enter(b.current)
}

// rights returns "rw", "r" or "" for an existing file.
func (b *fileBench) rights(name string) (rights string) {
	for _, mode := range []struct {
		letter string
		flag   experimental.Oflag
	}{{"r", experimental.O_RDONLY}, {"w", experimental.O_WRONLY}} {
		if file, errno := b.OpenFile(b.abs(name), mode.flag, 0); errno == 0 {
			rights += mode.letter
			_ = file.Close()
		}
	}
	return rights
}

func (b *fileBench) names(name string) string {
	b.Helper()
	folder, errno := b.OpenFile(b.abs(name), experimental.O_DIRECTORY, 0)
	if errno != 0 {
		b.Fatalf("opening %s: %v", name, errno)
	}
	defer folder.Close()
	entries, _ := folder.Readdir(-1)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (b *fileBench) expect(what string, got, want any) {
	b.Helper()
	if got != want {
		b.Errorf("%s: got %v, want %v", what, got, want)
	}
}

const noErrno = experimental.Errno(0)

func TestFileRights(t *testing.T) {
	b := newFileBench(t, "a/f", "a/g", "a/sub/f", "a/sub/key.pem", "a/secret/f", "a/.env", "a/.ENV.local", "a/.env.example",
		"a/.ssh/config", "a/.ßh/f", "a/.git/config", "a/.g\u200cit/config", "a/.config/gh/hosts.yml", "a/.config/other", "a/bin/tool",
		"a/.mcp.json", "a/dotfiles/rc", "a/.zshrc -> dotfiles/rc", "a/.bashrc -> f", "a/abs -> @/a/f", "ab/f", "via -> a", "innocent -> a/.ssh", "state/mcprun/key")
	t.Setenv("PATH", b.abs("@/via/bin"))
	for _, c := range []struct{ grants, path, want string }{
		{"read @/a", "@/a/f", "r"},
		{"write @/a", "@/a/f", "rw"},
		{"write @/a", "@/a/abs", "rw"},
		{"write @/a", "@/ab/f", ""},
		{"write @/a/f", "@/a/f", "rw"},
		{"write @/a/f", "@/a/g", ""},
		{"write @/via", "@/via/f", "rw"},
		{"write @/via", "@/a/f", "rw"},
		{"write @/a::/", "/f", "rw"},
		{"write @/a::/work", "/work/abs", "rw"},
		{"write @/a::/work", "@/a/f", ""},
		{"write @/a/f::/in/file", "/in/file", "rw"},
		{"read @/a, write @/a/sub", "@/a/sub/f", "rw"},
		{"write @/a, read @/a/sub", "@/a/sub/f", "r"},
		{"write @/a, read @/a/SUB", "@/a/sub/f", "r"},
		{"read @/a, write @/a/SUB", "@/a/sub/f", "r"},

		{"write @/a", "@/a/.env", ""},
		{"write @/a", "@/a/.ENV.local", ""},
		{"write @/a", "@/a/.env.example", "rw"},
		{"write @/a", "@/a/.ßh/f", ""},
		{"write @/a, read @/a/.env", "@/a/.env", "r"},
		{"read @/a/.ssh", "@/a/.ssh/config", "r"},
		{"read @/innocent", "@/innocent/config", ""},
		{"write @/a/.config", "@/a/.config/gh/hosts.yml", ""},
		{"write @/a/.config", "@/a/.config/other", "rw"},
		{"write @/a", "@/a/.git/config", "r"},
		{"write @/a", "@/a/.g\u200cit/config", "r"},
		{"write @/a/.git", "@/a/.git/config", "rw"},
		{"write @/a", "@/a/.mcp.json", "r"},
		{"write @/a", "@/a/.bashrc", "r"},
		{"write @/a", "@/a/bin/tool", "r"},
		{"write @/a/bin", "@/a/bin/tool", "rw"},
		{"write @", "@/state/mcprun/key", ""},
		{"write @/state/mcprun", "@/state/mcprun/key", ""},
		{"read /", "/dev/null", ""},
		{"read /", "@/a/f", "r"},

		{"write @/a, deny *.PEM", "@/a/sub/key.pem", ""},
		{"write @/a, deny *.PEM", "@/a/sub/f", "rw"},
		{"write @/a, deny secret/", "@/a/secret/f", ""},
		{"write @/a, deny sec*", "@/a/secret/f", ""},
		{"write @/a, deny ./secret/**", "@/a/secret/f", ""},
		{"write @/a, deny @/via/secret", "@/a/secret/f", ""},
		{"write @/a, deny @/via/*/f", "@/a/secret/f", ""},
		{"write @/a::/work, deny /work/secret", "/work/secret/f", ""},
		{"write @/a, read @/a/secret/f, deny secret", "@/a/secret/f", ""},
		{"read @/a/sub/key.pem, deny *.pem", "@/a/sub/key.pem", ""},
		{"write @/a/sub, deny a", "@/a/sub/f", "rw"},
		{"write @/a/sub, deny a/**", "@/a/sub/f", "rw"},
		{"write @/a/sub, deny a/sub/key.pem", "@/a/sub/key.pem", ""},
		{"write @/a/sub, deny ./A/sub/*.pem", "@/a/sub/key.pem", ""},
		{"write @/a/sub, deny a/sub/*.pem", "@/a/sub/f", "rw"},
		{"write @/a/sub, deny b/sub/f", "@/a/sub/f", "rw"},
		{"write @/a, deny ../../a/secret", "@/a/secret/f", ""},
	} {
		b.expect(c.grants+": "+c.path, b.grant(strings.Split(c.grants, ", ")...).rights(c.path), c.want)
	}

	b.expect("a start-up file's target", b.grant("write @/a").rights("@/a/dotfiles/rc"), "rw")
	t.Setenv("HOME", b.abs("@/a"))
	b.expect("the same, linked from home", b.grant("write @/a").rights("@/a/dotfiles/rc"), "r")
}

func TestTheRunningBinaryIsNeverWritable(t *testing.T) {
	binary, _ := os.Executable()
	b := newFileBench(t).grant("write " + binary)
	b.expect("its ruling", b.policy.judge(realPath(binary)), ownBinary)
	b.expect("its rights", b.rights(binary), "r")
}

func TestListingsShowOnlyWhatIsVisible(t *testing.T) {
	b := newFileBench(t, "a/f", "a/.env", "a/k.pem", "a/.git/", "d/one", "d/two", "other/").grant("read @/a", "read @/d/one", "read @/other::@/a/in/here", "deny *.pem")
	b.expect("a grant", b.names("@/a"), ".git f in")
	b.expect("above grants", b.names("@"), "a d")
	b.expect("above a file", b.names("@/d"), "one")
	b.expect("above a mount in a grant", b.names("@/a/in"), "here")
	b.expect("denials", len(b.current.Denials()), 0)
	_, err := b.ReadDir(b.base)
	b.expect("a bare parent in bulk", errnoOf(err), experimental.EACCES)
}

func TestADenialNamesTheNarrowestFlag(t *testing.T) {
	b := newFileBench(t, "ro/sub/f", "rw/.git/config", "rw/out -> ../x/f", "x/f")
	for _, c := range []struct{ op, path, want string }{
		{"read", "@/x/f", "--read @/x/f"},
		{"read", "@/x/missing", "--read @/x/missing"},
		{"read", "@/rw/out", "--read @/x/f"},
		{"read", "@/rw/.env", "--read @/rw/.env"},
		{"read", "/proc/self/environ", ""},
		{"read", "@/rw/k.pem", ""},
		{"write", "@/x/f", "--write @/x"},
		{"write", "/in/sub/f", "--write @/ro/sub"},
		{"write", "/in/f", "--write @/ro::/in"},
		{"write", "@/rw/.git/config", "--write @/rw/.git/config"},
	} {
		g := b.grant("read @/ro::/in", "write @/rw", "deny *.pem")
		if c.op == "read" {
			_, _ = g.Stat(b.abs(c.path))
		} else {
			_ = g.Replace(b.abs(c.path), nil)
		}
		if denials := g.current.Denials(); len(denials) != 1 || denials[0].Resource != b.abs(c.path) || strings.Join(denials[0].Flag, " ") != b.abs(c.want) {
			t.Errorf("%s %s: got %+v, want %s", c.op, c.path, denials, c.want)
		}
	}
}

func TestAnOpenDescriptorFollowsTheCurrentCall(t *testing.T) {
	b := newFileBench(t, "a/f").grant("write @/a")
	file, _ := b.OpenFile(b.abs("@/a/f"), experimental.O_RDWR, 0)
	private := 0
	for _, c := range []struct {
		risk manifest.Risk
		want experimental.Errno
	}{{manifest.RiskRead, experimental.EROFS}, {manifest.RiskWrite, 0}} {
		b.begin(c.risk)
		b.current.OnPrivate = func() { private++ }
		_, errno := file.Write([]byte("x"))
		b.expect("write", errno, c.want)
		_, errno = file.Pwrite([]byte("x"), 1)
		b.expect("pwrite", errno, c.want)
		b.expect("truncate", file.Truncate(2), c.want)
		b.expect("times", file.Utimens(0, 0), c.want)
		_, _ = file.Pread(make([]byte, 1), 0)
		b.expect("touched", fmt.Sprint(b.current.Files()), b.abs("[@/a/f]"))
	}
	b.expect("calls that read private data", private, 2)
	b.Enter(nil)
	_, errno := file.Pread(make([]byte, 1), 0)
	b.expect("read between calls", errno, experimental.EACCES)
}

func TestOpenFilesAreCounted(t *testing.T) {
	b := newFileBench(t, "a/f").grant("read @/a")
	var last experimental.File
	for range 4 {
		last, _ = b.OpenFile(b.abs("@/a/f"), 0, 0)
	}
	b.expect("past the limit", b.rights("@/a/f"), "")
	_ = last.Close()
	b.expect("after a close", b.rights("@/a/f"), "r")
}

func TestRenamesAndLinksGainNothing(t *testing.T) {
	b := newFileBench(t, "a/plain/f", "a/plain/deep/up -> ../../ro/f", "a/repo/.git/config", "a/keys/k.txt", "a/staged/mcp.json", "a/staged/sub/tool",
		"a/.docker/config.json", "a/ro/f", "a/f", "a/out -> ../x", "x/f", "b/")
	t.Setenv("PATH", b.abs("@/a/tools/sub"))
	b = b.grant("write @/a", "read @/a/ro", "write @/b", "deny keys/*.txt")
	for _, c := range []struct {
		op, from, to string
		allowed      bool
	}{
		{"rename", "@/a/keys", "@/a/open", false},
		{"rename", "@/a/.docker", "@/a/open", false},
		{"rename", "@/a/repo", "@/a/moved", false},
		{"rename", "@/a/staged", "@/a/.cursor", false},
		{"rename", "@/a/staged", "@/a/tools", false},
		{"rename", "@/a/ro", "@/a/rw", false},
		{"rename", "@/a", "@/b/a", false},
		{"rename", "@/a/plain/deep", "@/a/deep", false},
		{"rename", "@/a/plain/deep/up", "@/a/up", false},
		{"rename", "@/a/f", storagePath + "/f", false},
		{"link", "@/a/ro/f", "@/a/hard", false},
		{"link", "@/a/repo/.git/config", "@/a/hard", false},
		{"symlink", "staged", "@/a/.cursor", false},
		{"symlink", "staged", "@/a/tools", false},
		{"symlink", "out/f", "@/a/soft", false},
		{"symlink", "later/../../x", "@/a/soft", false},
		{"symlink", "keys/k.txt", "@/a/soft", false},
		{"symlink", "../key", storagePath + "/soft", false},

		{"symlink", "../b/later", "@/a/soft", true},
		{"symlink", "later", storagePath + "/soft", true},
		{"link", "@/a/f", "@/b/hard", true},
		{"rename", "@/a/plain", "@/a/renamed", true},
		{"rename", "@/a/staged", "@/b/staged", true},
	} {
		do := map[string]func(from, to string) experimental.Errno{"rename": b.Rename, "link": b.Link, "symlink": b.Symlink}[c.op]
		b.begin(manifest.RiskWrite)
		errno := do(b.abs(c.from), b.abs(c.to))
		if (errno == 0) != c.allowed || (len(b.current.Denials()) == 0) != c.allowed {
			t.Errorf("%v: got %v and denials %v", c, errno, b.current.Denials())
		}
	}
}

func TestStorageIsWritableAtEveryLevelUpToItsLimit(t *testing.T) {
	b := newFileBench(t).grant()
	b.quota.limit = 10 * entryCost
	b.begin(manifest.RiskRead)
	b.expect("written before", b.WroteStorage(), false)
	create := func(name string) experimental.File {
		file, errno := b.OpenFile(storagePath+"/"+name, experimental.O_RDWR|experimental.O_CREAT, 0)
		b.expect("create", errno, noErrno)
		return file
	}
	first, second := create("first"), create("second")
	b.expect("most of the room", first.Truncate(7*entryCost), noErrno)
	b.expect("written after", b.WroteStorage(), true)
	_, errno := second.Pwrite([]byte("x"), 2*entryCost)
	b.expect("past the limit", errno, experimental.EIO)
	b.expect("a replace past it", errnoOf(b.Replace(storagePath+"/third", make([]byte, entryCost))), experimental.EIO)
	b.expect("unlink", b.Unlink(storagePath+"/first"), noErrno)
	b.expect("while it is still open", second.Truncate(5*entryCost), experimental.EIO)
	_ = first.Close()
	b.expect("once it is closed", second.Truncate(5*entryCost), noErrno)

	b.expect("mkdir", b.Mkdir(storagePath+"/é", 0), noErrno)
	b.must(b.Move(storagePath+"/second", storagePath+"/é/second"))
	b.expect("with a full subfolder", errnoOf(b.Replace(storagePath+"/third", make([]byte, 5*entryCost))), experimental.EIO)

	b.begin(manifest.RiskRead)
	b.expect("listing", b.names(storagePath), "é")
	b.expect("written by a reader", b.WroteStorage(), false)
}

func TestReplaceKeepsTheModeAndLeavesNothingBehind(t *testing.T) {
	b := newFileBench(t, "a/f", "a/link -> f")
	defer syscall.Umask(syscall.Umask(0o027))
	b.must(os.Chmod(b.abs("@/a/f"), 0o755))
	b.must(b.grant("write @/a/f").Replace(b.abs("@/a/f"), []byte("one")))
	b = b.grant("write @/a")
	b.must(b.ReplaceIf(b.abs("@/a/link"), []byte("one"), []byte("two")))
	b.expect("a stale edit", b.ReplaceIf(b.abs("@/a/f"), []byte("one"), nil), errChanged)
	b.must(b.Replace(b.abs("@/a/new"), nil))
	b.expect("mkdir", b.Mkdir(b.abs("@/a/dir"), 0o700), noErrno)
	for name, want := range map[string]os.FileMode{"f": 0o755, "new": 0o640, "dir": 0o750} {
		mode, _ := b.Mode(b.abs("@/a/" + name))
		b.expect(name, mode, want)
	}
	data, _ := os.ReadFile(b.abs("@/a/f"))
	b.expect("contents", string(data), "two")
	b.expect("names", b.names("@/a"), "dir f link new")
}

func TestConcurrentReplacesLoseNothing(t *testing.T) {
	b := newFileBench(t, "f")
	var writers sync.WaitGroup
	for range 4 {
		g, name, buf := b.grant("write @"), b.abs("@/f"), make([]byte, 100)
		writers.Go(func() {
			for added := 0; added < 10; {
				n, _ := g.ReadFile(name, buf)
				if err := g.ReplaceIf(name, buf[:n], append(buf[:n:n], '+')); err == nil {
					added++
				} else if !errors.Is(err, errChanged) {
					t.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	data, _ := os.ReadFile(b.abs("@/f"))
	b.expect("contents", string(data), "f"+strings.Repeat("+", 40))
}

// The swap happens here exactly between judging a name and opening it.
func TestANameSwappedAfterItWasJudgedIsNotOpened(t *testing.T) {
	for name, swap := range map[string]func(string) error{
		"link": func(name string) error { return os.Symlink(".ssh", name) },
		"FIFO": func(name string) error { return syscall.Mkfifo(name, 0o600) },
	} {
		b := newFileBench(t, "a/.ssh/key", "a/d/").grant("write @/a")
		p, err := b.locate(b.abs("@/a/d"), toRead)
		b.must(err)
		b.must(os.Rename(b.abs("@/a/d"), b.abs("@/a/old")))
		b.must(swap(b.abs("@/a/d")))
		_, openErr := p.open(os.O_RDONLY)
		if _, folderErr := p.openFolder(); openErr == nil || folderErr == nil {
			t.Errorf("a %s was opened: %v, %v", name, openErr, folderErr)
		}
	}
}

func TestAGrantedFolderMayBeMadeAgainButNotRedirected(t *testing.T) {
	b := newFileBench(t, "a/old", "x/f").grant("read @/a", "read @/later")
	b.expect("at first", b.names("@/a"), "old")
	b.must(os.RemoveAll(b.abs("@/a")))
	b.must(os.MkdirAll(b.abs("@/a/new"), 0o777))
	b.must(os.MkdirAll(b.abs("@/later/made"), 0o777))
	b.begin(manifest.RiskRead)
	b.expect("made again", b.names("@/a"), "new")
	b.expect("made late", b.names("@/later"), "made")
	b.must(os.RemoveAll(b.abs("@/a")))
	b.must(os.Symlink("x", b.abs("@/a")))
	b.begin(manifest.RiskRead)
	b.expect("redirected", b.rights("@/a/f"), "")
}

func TestABulkReadSeesAFolderThatWasReplaced(t *testing.T) {
	b := newFileBench(t, "a/d/f", "a/second/f", "a/third/f").grant("write @/a")
	read := func() string {
		buf := make([]byte, 20)
		n, _ := b.ReadFile(b.abs("@/a/d/f"), buf)
		return string(buf[:n])
	}
	b.expect("twice", read()+" "+read(), "a/d/f a/d/f")
	b.must(b.Move(b.abs("@/a/d"), b.abs("@/a/first")))
	b.must(b.Move(b.abs("@/a/second"), b.abs("@/a/d")))
	b.expect("by the guest", read(), "a/second/f")
	b.must(os.Rename(b.abs("@/a/d"), b.abs("@/a/second")))
	b.must(os.Rename(b.abs("@/a/third"), b.abs("@/a/d")))
	b.begin(manifest.RiskRead)
	b.expect("between calls", read(), "a/third/f")
}

func TestGuestPath(t *testing.T) {
	b := newFileBench(t, "one", "user/notes/")
	t.Setenv("HOME", b.abs("@/user"))
	b = b.grant("read @/one", "read @/user/notes::/notes")
	for typed, want := range map[string]string{"a/../b": "/notes/b", "": "/notes", "~/notes/b": "/notes/b", "~": "@/user", "~b": "/notes/~b", "/x//y/": "/x/y"} {
		b.expect(typed, b.GuestPath(typed), b.abs(want))
	}
}
