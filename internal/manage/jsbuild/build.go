package jsbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcprun/mcprun/internal/base/places"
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
	// Command is the name that npx starts it by, if it has one.
	Command string
	// Loose marks a file that is run by itself, and not as its package's program.
	// It gets only the packages that its code names.
	Loose bool

	script *script
}

// A Result is a built server.
type Result struct {
	Module []byte
	Survey
}

// Build joins a server and its packages to the engine, which cacheDir keeps
// between builds unless it is "".
func Build(ctx context.Context, server Server, cacheDir string) (*Result, error) {
	c, err := collect(ctx, server)
	if err != nil {
		return nil, err
	}
	p, err := loadPlatform(ctx, cacheDir)
	if err != nil {
		return nil, err
	}
	if c.files[jspack.HeadFile], err = json.Marshal(c.head()); err != nil {
		return nil, err
	}
	c.files[jspack.PlatformFile], c.files[jspack.NoticesFile] = p.script, p.notices
	module, err := jspack.Join(p.engine, c.files)
	survey := c.survey()
	survey.LeftOut, survey.Carried, survey.Fetched = firstFiles(c.leftOut, maxReported), firstFiles(c.carried, maxSuggested), c.fetched
	return &Result{Module: module, Survey: survey}, err
}

func firstFiles(files []string, limit int) []string {
	if files = slices.Compact(slices.Sorted(slices.Values(files))); len(files) > limit {
		return append(files[:limit], fmt.Sprintf("%d more files", len(files)-limit))
	}
	return files
}

func collect(ctx context.Context, server Server) (*contents, error) {
	p, err := trace(ctx, server)
	if err != nil {
		return nil, err
	}
	return gather(ctx, lay(p))
}

// Inspect reports what a server would need, without fetching the engine.
func Inspect(server Server) (*Survey, error) {
	p, err := trace(context.Background(), server)
	if err != nil {
		return nil, err
	}
	return new(p.survey()), nil
}

// resolved returns s with real, absolute paths.
func (s Server) resolved() (_ Server, err error) {
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return s, err
	}
	if s.Dir, err = places.EvalLinks(s.Dir); err != nil {
		return s, err
	}
	entry, err := places.EvalLinks(filepath.Join(s.Dir, filepath.FromSlash(s.Entry)))
	if err != nil {
		return s, fmt.Errorf("the server's main file %s is missing", s.Entry)
	}
	s.Entry = entry
	return s, nil
}

// holds reports whether the builder may read a file whose links are resolved.
func (s Server) holds(file string) bool {
	if s.script != nil {
		return file == s.Entry || s.script.refusal(file) == ""
	}
	relative, err := filepath.Rel(s.Root, file)
	return s.Root == "" || err == nil && filepath.IsLocal(relative)
}
