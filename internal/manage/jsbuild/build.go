package jsbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// A Server is a Node program on disk.
type Server struct {
	// Dir is the folder of its package.json.
	Dir string
	// Entry is its main file, relative to Dir.
	Entry string
	// Root, if set, marks a stranger's package: it is the folder that npm
	// installed it into, and nothing outside that is read.
	Root string
}

// A Result is a built server.
type Result struct {
	Module []byte
	Survey
}

// Build bundles a server and joins it to the engine, which cacheDir keeps
// between builds unless it is "".
func Build(ctx context.Context, server Server, cacheDir string) (*Result, error) {
	made, err := bundle(server)
	if err != nil {
		return nil, err
	}
	p, err := loadPlatform(ctx, cacheDir)
	if err != nil {
		return nil, err
	}
	files, err := made.appFiles()
	if err != nil {
		return nil, err
	}
	files[jspack.PlatformFile], files[jspack.BundleFile] = p.script, made.script
	files[jspack.NoticesFile] = slices.Concat(p.notices, notices(made.Dir, made.inputs))
	if files[jspack.LinesFile], err = json.Marshal(made.lines); err != nil {
		return nil, err
	}
	module, err := jspack.Join(p.engine, files)
	return &Result{Module: module, Survey: made.survey()}, err
}

// Inspect reports what a server would need, without fetching the engine.
func Inspect(server Server) (*Survey, error) {
	made, err := bundle(server)
	if err != nil {
		return nil, err
	}
	return new(made.survey()), nil
}

// resolved returns s with the paths that esbuild will report.
func (s Server) resolved() (_ Server, err error) {
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return s, err
	}
	if s.Dir, err = filepath.EvalSymlinks(s.Dir); err != nil {
		return s, err
	}
	entry, err := filepath.EvalSymlinks(filepath.Join(s.Dir, filepath.FromSlash(s.Entry)))
	if err != nil {
		return s, fmt.Errorf("the server's main file %s is missing", s.Entry)
	}
	s.Entry = entry
	return s, nil
}

// holds reports whether the bundler may read a file whose links are resolved.
func (s Server) holds(file string) bool {
	relative, err := filepath.Rel(s.Root, file)
	return s.Root == "" || err == nil && filepath.IsLocal(relative)
}

// nameOf returns a file's path inside the server's folder. Dependencies appear
// there too, wherever they were installed, so no path of this machine is kept.
func (s Server) nameOf(file string) string {
	relative, _ := filepath.Rel(s.Dir, file)
	if filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	if _, below, ok := strings.Cut(filepath.ToSlash(file), "/node_modules/"); ok {
		return "node_modules/" + below
	}
	return path.Clean("/" + filepath.ToSlash(relative))[1:]
}

// guestPath returns where the server believes a file to be.
func (s Server) guestPath(file string) string { return path.Join(jspack.AppPath, s.nameOf(file)) }
