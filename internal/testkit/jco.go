package testkit

import (
	"bytes"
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

// Assemble returns the binary of a component or a module in WebAssembly's text format.
func Assemble(t T, text string) []byte {
	t.Helper()
	run, source := jco(t), WriteFile(t, filepath.Join(t.TempDir(), "source.wat"), text)
	return kept(t, []byte(text), func(out string) error { return run("parse", source, "--output", out) })
}

// Greeter returns "component" or "module" of testdata/guests/greeter.
func Greeter(t T, form string) []byte {
	t.Helper()
	return Assemble(t, ReadFile(t, filepath.Join(Root(), "testdata", "guests", "greeter", form+".wat")))
}

// kept returns what jco builds from a source, and builds it only once on this machine.
func kept(t T, source []byte, build func(out string) error) []byte {
	t.Helper()
	version := ReadFile(t, filepath.Join(NodeModule(t, "@bytecodealliance/jco"), "package.json"))
	sum := sha256.Sum256(append(source, version...))
	built := filepath.Join(cacheDir, "jco", fmt.Sprintf("%x", sum[:8]), "plugin.wasm")
	check(t, once(filepath.Dir(built), func() error {
		if _, err := os.Stat(built); err == nil {
			return nil
		} else if err := build(built + ".new"); err != nil {
			return err
		}
		return os.Rename(built+".new", built)
	}))
	return []byte(ReadFile(t, built))
}

func jco(t T) func(args ...string) error {
	t.Helper()
	node, main := Node(t), filepath.Join(NodeModule(t, "@bytecodealliance/jco"), "dist", "jco.js")
	return func(args ...string) error { return runQuietly(node, append([]string{main}, args...)...) }
}

// JcoComponent returns testdata/guests/jco as jco builds it.
func JcoComponent(t T) []byte {
	t.Helper()
	run, home := jco(t), NodeModule(t, "@bytecodealliance/jco")
	source, all := os.DirFS(filepath.Join(Root(), "testdata", "guests", "jco")), new(bytes.Buffer)
	check(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		fmt.Fprintf(all, "%q %q\n", name, data)
		return err
	}))
	work := t.TempDir()
	return kept(t, all.Bytes(), func(out string) error {
		if err := os.CopyFS(work, source); err != nil {
			return err
		} else if err := os.CopyFS(filepath.Join(work, "wit", "deps"), os.DirFS(filepath.Join(home, "lib", "wit", "builtin", jcoWASI))); err != nil {
			return err
		}
		return run("componentize", filepath.Join(work, "index.js"), "--wit", filepath.Join(work, "wit"), "--world-name", "guest", "--bundle", "--out", out)
	})
}
