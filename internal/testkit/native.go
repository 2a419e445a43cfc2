package testkit

import (
	"io/fs"
	"os"
	"path/filepath"
)

// NativeGuest returns testdata/guests/name, built as a program for this machine.
func NativeGuest(t T, name string) []byte {
	t.Helper()
	dir := workspace("native", name)
	program := filepath.Join(dir, name)
	check(t, once(dir, func() error {
		DependOn(filepath.Join("testdata", "guests", name), filepath.Join("testdata", "guests", "internal"))
		// Without -trimpath, it shares the standard library that the tests were built with.
		_, err := goCommand(filepath.Join(Root(), "testdata", "guests", name), []string{"CGO_ENABLED=0"},
			"build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, ".")
		return err
	}))
	data, err := os.ReadFile(program)
	check(t, err)
	return data
}

// DropRoot makes h's commands run as an ordinary user, if the test runs as root.
func (h *Home) DropRoot() {
	h.t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	// The home loses the shared cache, and every server would compile this plugin in the background.
	h.MustRun("disable", "time")
	const nobody = 65534
	base := filepath.Dir(h.Dir)
	program, err := os.ReadFile(Binary(h.t))
	check(h.t, err)
	check(h.t, os.WriteFile(filepath.Join(base, "mcprun"), program, 0o755))
	check(h.t, os.Chmod(filepath.Dir(base), 0o755))
	check(h.t, os.RemoveAll(filepath.Join(h.Dir, "cache")))
	check(h.t, filepath.WalkDir(base, func(name string, _ fs.DirEntry, _ error) error { return os.Lchown(name, nobody, nobody) }))
	h.Launcher = []string{Program(h.t, "setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", filepath.Join(base, "mcprun")}
}
