//go:build unix

package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	wasi "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

var usual = Limits{Size: 1 << 30, Keep: 30 * 24 * time.Hour}

// A yard is a granted folder, the real gate to it, and a journal.
type yard struct {
	*testing.T
	*Journal
	home, dir string
	gate      *hostfuncs.Files
	owner     string
	// asked has the paths of the changes that could not be kept, and answer is the user's.
	asked  []string
	answer error
}

func newYard(t *testing.T, limits Limits, files ...string) *yard {
	base, err := filepath.EvalSymlinks(t.TempDir())
	y := &yard{T: t, home: base + "/home", dir: base + "/work", owner: "one", answer: errors.New("not allowed")}
	y.must(errors.Join(err, os.Mkdir(y.dir, 0o755)))
	y.Journal = Open(y.home, limits)
	t.Cleanup(func() { y.Close() })
	for i := 0; i < len(files); i += 2 {
		y.write(files[i], files[i+1])
	}
	m := &manifest.Manifest{Name: "p", Capabilities: manifest.Capabilities{Files: "write"}}
	access, err := manifest.Intersect(m, manifest.Grant{Paths: []manifest.PathGrant{{Path: y.dir, Write: true}}})
	y.must(err)
	y.gate, err = hostfuncs.NewFiles(hostfuncs.FilesConfig{Access: access})
	y.must(err)
	t.Cleanup(func() { _ = y.gate.Close() })
	return y
}

func (y *yard) must(err error) {
	if y.Helper(); err != nil {
		y.Fatal(err)
	}
}

func (y *yard) at(name string) string { return filepath.Join(y.dir, name) }

func (y *yard) write(name, text string) {
	y.must(os.MkdirAll(filepath.Dir(y.at(name)), 0o755))
	y.must(os.WriteFile(y.at(name), []byte(text), 0o644))
}

func (y *yard) holds(name, want string) {
	y.Helper()
	if got, err := os.ReadFile(y.at(name)); err != nil || string(got) != want {
		y.Fatalf("%s holds %.80q (%v), want %.80q", name, got, err, want)
	}
}

// begin starts a call, which its recorder's stop ends.
func (y *yard) begin() (r *Recorder, stop func()) {
	r = y.Record(Call{Plugin: y.owner, Owner: y.owner, Tool: "tool"}, "", func(_ context.Context, path string, _ error) error {
		y.asked = append(y.asked, path)
		return y.answer
	})
	y.gate.Enter(&hostfuncs.Call{Risk: manifest.RiskWrite, Watcher: r})
	return r, r.Watch(y.Context())
}

// call returns the ID of the entry for what do does through the gate.
func (y *yard) call(do func()) string {
	r, stop := y.begin()
	do()
	stop()
	return r.ID()
}

func (y *yard) replace(name, text string) string {
	y.Helper()
	return y.call(func() { y.must(y.gate.Replace(y.at(name), []byte(text))) })
}

func (y *yard) open(name string, flag wasi.Oflag) wasi.File {
	y.Helper()
	file, errno := y.gate.FS().OpenFile(y.at(name), flag, 0)
	if errno != 0 {
		y.Fatalf("%s: %v", name, errno)
	}
	return file
}

func (y *yard) undo(ids ...string) string {
	y.Helper()
	plan, err := y.Undo(y.Context(), ids, Options{})
	if err != nil {
		y.Fatalf("%v: %+v", err, plan)
	}
	return plan.ID
}

// conflicts requires that an undo names a path, and changes nothing.
func (y *yard) conflicts(id, name string, force bool) {
	y.Helper()
	before := y.tree()
	plan, err := y.Undo(y.Context(), []string{id}, Options{Force: force})
	if !errors.Is(err, ErrConflict) || !slices.ContainsFunc(plan.Conflicts, func(c Conflict) bool { return c.Path == Path(y.at(name)) }) {
		y.Fatalf("got %v and %+v, want a conflict at %s", err, plan, name)
	}
	y.is(before)
}

func (y *yard) tree() string { return testkit.Tree(y, y.dir) }

func (y *yard) is(want string) {
	y.Helper()
	testkit.SameTree(y, y.dir, want)
}

// used is the size of the journal's files.
func (y *yard) used() (size int64) {
	for _, folder := range y.folders() {
		size += readShelf(folder).size
	}
	return size
}

// age moves all that the journal has into the past.
func (y *yard) age(by time.Duration) {
	y.Close()
	for _, folder := range y.folders() {
		for path, info := range readShelf(folder).files {
			y.must(os.Chtimes(path, time.Time{}, info.ModTime().Add(-by)))
		}
	}
	y.must(os.Remove(filepath.Join(y.Journal.dir, "usage")))
}
