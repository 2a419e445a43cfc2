package testkit

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// jcoWASI is the release of WASI's WIT, among those that jco carries, that the guest imports.
const jcoWASI = "0.2.12"

// Jco runs the JavaScript toolchain for components.
func Jco(t T, args ...string) {
	t.Helper()
	check(t, jco(t)(args...))
}

func jco(t T) func(args ...string) error {
	t.Helper()
	node, main := Node(t), filepath.Join(NodeModule(t, "@bytecodealliance/jco"), "dist", "jco.js")
	return func(args ...string) error { return runQuietly(node, append([]string{main}, args...)...) }
}

// JcoComponent returns testdata/guests/jco as jco builds it. No two builds are
// alike, and each has to be compiled anew, so one is kept for each state of the source.
func JcoComponent(t T) []byte {
	t.Helper()
	run, home := jco(t), NodeModule(t, "@bytecodealliance/jco")
	source, sum := os.DirFS(filepath.Join(Root(), "testdata", "guests", "jco")), sha256.New()
	check(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		fmt.Fprintf(sum, "%q %q\n", name, data)
		return err
	}))
	version, err := os.ReadFile(filepath.Join(home, "package.json"))
	check(t, err)
	sum.Write(version)
	dir, work := filepath.Join(cacheDir, "jco", fmt.Sprintf("%x", sum.Sum(nil)[:8])), t.TempDir()
	built := filepath.Join(dir, "plugin.wasm")
	check(t, once(dir, func() error {
		if _, err := os.Stat(built); err == nil {
			return nil
		} else if err := os.CopyFS(work, source); err != nil {
			return err
		} else if err := os.CopyFS(filepath.Join(work, "wit", "deps"), os.DirFS(filepath.Join(home, "lib", "wit", "builtin", jcoWASI))); err != nil {
			return err
		} else if err := run("componentize", filepath.Join(work, "index.js"), "--wit", filepath.Join(work, "wit"), "--world-name", "guest", "--bundle", "--out", built+".new"); err != nil {
			return err
		}
		return os.Rename(built+".new", built)
	}))
	wasm, err := os.ReadFile(built)
	check(t, err)
	return wasm
}
