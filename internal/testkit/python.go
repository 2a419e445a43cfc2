package testkit

import "path/filepath"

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
