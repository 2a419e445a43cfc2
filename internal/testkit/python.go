package testkit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// UseUV lets the home install pypi: sources, with a cache that outlasts it and the machine's own Python.
func (h *Home) UseUV() {
	h.t.Helper()
	Program(h.t, "uv")
	h.Env = append(h.Env, UVEnviron()...)
}

// UVEnviron returns the variables that UseUV sets.
func UVEnviron() []string {
	return []string{"UV_CACHE_DIR=" + filepath.Join(cacheDir, "uv"), "UV_PYTHON_DOWNLOADS=never", "UV_PYTHON_PREFERENCE=only-system"}
}

func pythonGuests() string { return filepath.Join(Root(), "testdata", "guests", "python") }

// PythonDependencies returns the line of pyproject.toml that the tests' Python
// plugins share. Any other needs a snapshot of its own, which takes 20 seconds.
func PythonDependencies(t T) string {
	return regexp.MustCompile(`(?m)^dependencies = .*$`).FindString(ReadFile(t, filepath.Join(pythonGuests(), "pyproject.toml")))
}

// PythonGuest returns a copy of testdata/guests/python, built with a manifest
// that names one of its files as the entry. It builds each once in a process.
func PythonGuest(t T, manifest string) string {
	t.Helper()
	h, built, dir := NewHome(t), workspace(fmt.Sprintf("python-%.4x", sha256.Sum256([]byte(manifest)))), t.TempDir()
	h.UseUV()
	check(t, once(built, func() error {
		DependOn("testdata/guests/python", "sdk-guest/python", "sdk-guest/wit")
		err := errors.Join(os.RemoveAll(built), os.CopyFS(built, os.DirFS(pythonGuests())))
		if err = errors.Join(err, os.WriteFile(filepath.Join(built, "plugin.toml"), []byte(manifest), 0o666)); err != nil {
			return err
		}
		if r := h.Run("build", built); r.Code != 0 {
			return errors.New(r.Output())
		}
		return nil
	}))
	check(t, os.CopyFS(dir, os.DirFS(built)))
	return dir
}
