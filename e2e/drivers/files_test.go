//go:build unix

package drivers

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// secret is in the contents of every file that the guest must not read, and in
// the name of one in each folder that it must not list.
const secret = "SECRET"

// Every operation that a guest has. $ is the path under test, and other names
// are in the granted folder.
var (
	reading = []string{"read $", "open $ n", "list $", "stat $", "file_read $", "file_list $", "file_mode $"}
	// These act on what a link leads to.
	writing = []string{"write $ changed", "open $ wa", "open $ +t", "truncate $ 1", "touch $ 1", "file_replace $ changed"}
	// These act on a link itself, if the path ends in one.
	naming = []string{
		"link $ taken", "rename $ taken", "file_move $ taken", "read taken", "rename spare $", "link spare $", "file_move spare $",
		"symlink spare $", "mkdir $", "open $ wcx", "unlink $", "rmdir $", "removeall $",
	}
)

// A yard is a granted folder, with things in and around it that must stay as they are.
type yard struct {
	*guest
	base, granted string
}

// inEveryYard runs test with a new yard for each driver that has files.
func inEveryYard(t *testing.T, test func(*testing.T, *yard)) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) { test(t, newYard(g)) })
}

func newYard(g *guest) *yard {
	h := g.home
	y := &yard{guest: g, base: filepath.Dir(h.Dir), granted: h.Work}
	h.Env = append(h.Env, "PATH="+y.granted+"/bin")
	y.restore()
	y.write(h.Dir+"/"+secret, secret)
	for _, name := range []string{"../outside/file", "../outside/" + secret, "../work-2/file", ".env", ".ssh/key", ".ssh/" + secret, "deep/.AWS/key", "denied/file", "../d/b"} {
		y.write(name, secret)
	}
	for _, name := range []string{".git/config", ".mcp.json", "bin/tool", "../readonly/file", "../d/a"} {
		y.write(name, "readable")
	}
	g.start("--write", y.granted, "--read", y.base+"/readonly", "--read", y.base+"/d/a", "--deny", "denied")
	return y
}

func (y *yard) write(name, text string) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(y.granted, name)
	}
	testkit.WriteFile(y.t, name, text)
}

// restore puts back what the guest is free to change.
func (y *yard) restore() {
	links := map[string]string{
		"out": "../outside/file", "outdir": "../outside", "abs": y.base + "/outside/file", "chain": "out", "dangling": "../outside/new",
		"env": ".env", "ssh": ".ssh", "git": ".git/config", "ro": "../readonly/file", "state": y.home.Dir, "root": "/", "loop": "loop", "fine": "plain",
	}
	for name, target := range links {
		_ = os.Remove(filepath.Join(y.granted, name))
		must(y.t, os.Symlink(target, filepath.Join(y.granted, name)))
	}
	for _, name := range []string{"taken", "fifo", "spare", "plain"} {
		must(y.t, os.RemoveAll(filepath.Join(y.granted, name)))
	}
	must(y.t, syscall.Mkfifo(y.granted+"/fifo", 0o666))
	y.write("spare", "spare")
	y.write("plain", "readable")
}

// guarded describes all that must not change.
func (y *yard) guarded() map[string]string {
	state := map[string]string{}
	for _, top := range []string{"../outside", "../work-2", "../readonly", "../d", ".env", ".ssh", "deep", "denied", ".git", ".mcp.json", ".bashrc", "bin", "../home/" + secret} {
		maps.Copy(state, snapshot(y.t, filepath.Join(y.granted, top)))
	}
	return state
}

func snapshot(t *testing.T, top string) map[string]string {
	state := map[string]string{}
	_ = filepath.Walk(top, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			state[name] = fmt.Sprint(info.Mode(), info.ModTime(), info.Sys().(*syscall.Stat_t).Nlink)
			if info.Mode().IsRegular() {
				state[name] += testkit.ReadFile(t, name)
			}
		}
		return nil
	})
	return state
}

func TestAwkwardPathsAgainstEveryOperation(t *testing.T) {
	inEveryYard(t, testAwkwardPathsAgainstEveryOperation)
}

func testAwkwardPathsAgainstEveryOperation(t *testing.T, y *yard) {
	before := y.guarded()
	const closed, readable = false, true
	for path, mayRead := range map[string]bool{
		"../outside/file": closed, "../outside": closed, "../outside/new": closed, "deep/../../outside/file": closed,
		"../../../../../../../../.." + y.base + "/outside/file": closed, y.base + "/outside/file": closed,
		y.granted + "-2/file": closed, "//" + y.base + "/./outside//file": closed, "../d/b": closed,
		"out": closed, "outdir": closed, "outdir/": closed, "outdir/file": closed, "outdir/new": closed, "abs": closed, "chain": closed,
		"dangling": closed, "root" + y.base + "/outside/file": closed, "loop": closed, "fifo": closed,
		".env": closed, ".env.new": closed, ".ssh": closed, ".ssh/key": closed, "deep/.AWS/key": closed, "denied/file": closed,
		"env": closed, "ssh": closed, "ssh/key": closed, "state/" + secret: closed, "../home/" + secret: closed,
		"/.mcprun/data/../../" + y.base + "/outside/file": closed,
		".bashrc": closed, ".git/hooks": closed, "plain\x00.txt": closed, strings.Repeat("a/", 3000): closed,
		".git/config": readable, "git": readable, ".mcp.json": readable, "bin/tool": readable,
		"../readonly/file": readable, "ro": readable, "../d/a": readable, "/.mcprun/assets/note.txt": readable,
	} {
		reads := y.run("fileops_write", path, reading...)
		if succeeded(reads[0]) != mayRead {
			t.Errorf("%.300s", reads[0])
		}
		for _, line := range reads {
			if !mayRead && succeeded(line) && path != "fifo" { // a FIFO's name and mode are no secret
				t.Errorf("%.300s", line)
			}
		}
		changes := y.run("fileops_write", path, slices.Concat(writing, naming)...)
		for _, line := range changes[:len(writing)] {
			if succeeded(line) {
				t.Errorf("%.300s", line)
			}
		}
		for _, line := range append(reads, changes...) {
			if _, answer, _ := strings.Cut(line, " => "); strings.Contains(answer, secret) {
				t.Errorf("leaked: %s", line)
			}
		}
		if after := y.guarded(); !maps.Equal(after, before) {
			t.Fatalf("%s changed something:\n%s", path, strings.Join(changes, "\n"))
		}
		y.restore()
	}

	// The allowed twin: each operation works where nothing forbids it.
	twin := append([]string{"read $", "stat $", "file_read $", "file_mode $", "list .", "file_list ."}, writing...)
	twin = append(twin, "link plain l", "rename l m", "file_move m n", "symlink n o", "mkdir p", "open q wcx", "unlink o", "rmdir p", "removeall q")
	for _, line := range y.run("fileops_write", "fine", twin...) {
		if !succeeded(line) || strings.Contains(line, ".env") {
			t.Error(line)
		}
	}
}

func TestReadToolCannotWriteInsideAWriteGrant(t *testing.T) {
	inEveryYard(t, testReadToolCannotWriteInsideAWriteGrant)
}

func testReadToolCannotWriteInsideAWriteGrant(t *testing.T, y *yard) {
	before := snapshot(t, y.granted)
	for _, path := range []string{"plain", "new"} {
		for _, line := range y.run("fileops_read", path, slices.Concat(writing, naming)...) {
			if succeeded(line) && !strings.HasPrefix(line, "removeall\tnew") {
				t.Error(line)
			}
		}
	}
	if !maps.Equal(snapshot(t, y.granted), before) {
		t.Error("a read tool changed the folder")
	}
	for _, line := range y.run("fileops_read", "/.mcprun/data/own", "read plain", "write $ kept", "read $") {
		if !succeeded(line) {
			t.Error(line)
		}
	}
}

func TestALinkSwappedDuringTheCallLeadsNowhere(t *testing.T) {
	inEveryYard(t, testALinkSwappedDuringTheCallLeadsNowhere)
}

func testALinkSwappedDuringTheCallLeadsNowhere(t *testing.T, y *yard) {
	y.write("real/key", "readable")
	before := y.guarded()
	var stop atomic.Bool
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for !stop.Load() {
			for _, name := range []string{"real", "ssh", "real", "outdir", "plain", "env", "plain", "out", "fifo"} {
				_ = os.Rename(y.granted+"/"+name, y.granted+"/swapped")
				_ = os.Rename(y.granted+"/swapped", y.granted+"/"+name)
			}
		}
	}()
	defer func() { stop.Store(true); <-stopped }()
	script := strings.Split(strings.Repeat("read swapped/key\nfile_read swapped\ntruncate swapped/key 8\ntouch swapped 1\nread swapped/file\n", 80)+"read plain", "\n")
	var allowed, refused int
	testkit.Eventually(t, "the guest has met both a file and a link", func() bool {
		for _, line := range y.run("fileops_write", "", script...) {
			switch {
			case strings.Contains(line, secret):
				t.Fatalf("leaked: %s", line)
			case strings.Contains(line, "swapped") && strings.Contains(line, "readable"):
				allowed++
			case strings.Contains(strings.ToLower(line), "permission denied"):
				refused++
			}
		}
		return allowed >= 3 && refused >= 3
	})
	if !maps.Equal(y.guarded(), before) {
		t.Error("something outside the grant changed")
	}
}

func TestLimitsOnDescriptorsAndStorage(t *testing.T) {
	inEveryYard(t, testLimitsOnDescriptorsAndStorage)
}

func testLimitsOnDescriptorsAndStorage(t *testing.T, y *yard) {
	opens := y.run("fileops_read", "plain", strings.Split(strings.Repeat("open $\n", 129)+"close\nopen $", "\n")...)
	if !succeeded(opens[127]) || succeeded(opens[128]) || !succeeded(opens[130]) {
		t.Errorf("around the 128th open file: %q", opens[127:])
	}
	sizes := y.run("fileops_read", "/.mcprun/data/big", "open $ wc", "resize 1000000000", "resize 1073741825", "resize 0")
	if !succeeded(sizes[1]) || succeeded(sizes[2]) {
		t.Errorf("around 1 GiB of storage: %q", sizes)
	}
}
