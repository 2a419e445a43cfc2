package jsbuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// A program is the files that a server's main file names, directly or not. The
// module carries whole packages, so that need not be all that it will load. The
// trace says what to translate, what to parse ahead, and what to survey.
//
// Its paths are real, and slashed.
type program struct {
	Server
	dir      string
	disk     *disk
	resolver jsload.Resolver
	// units starts with the main file.
	units  []*unit
	byPath map[string]*unit
	// builtins says which files ask for each of Node's modules, and addons which ask for native code.
	builtins map[string][]*unit
	addons   []*unit
	// mistakes are those of an author's own code, where a build is the time to hear of them.
	mistakes []string

	// These are for a script: script_packages.go.
	declared declarations
	wants    []want
	fetched  []string
}

// A unit is a file that the trace reached.
type unit struct {
	path   string
	format jsload.Format
	// content is what the module holds for it, and lines its table if it was translated.
	content []byte
	lines   []int32
	// isText is set for a file that is imported as a string.
	isText bool
	edges  []edge
}

// An edge is a reference that was resolved.
type edge struct {
	jsload.Reference
	to *unit
}

func trace(ctx context.Context, server Server) (*program, error) {
	server, err := server.resolved()
	if err != nil {
		return nil, err
	}
	p := &program{Server: server, dir: slashed(server.Dir), disk: &disk{server, map[string]string{}}, byPath: map[string]*unit{}, builtins: map[string][]*unit{}}
	p.resolver.Files = p.disk
	if p.reach(slashed(server.Entry)); p.script != nil {
		p.declared = p.readDeclarations()
	}
	for i := 0; i < len(p.units) && ctx.Err() == nil; i++ {
		if err := p.read(p.units[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", p.label(p.units[i].path), err)
		}
		if i == len(p.units)-1 && len(p.wants) > 0 && len(p.mistakes) == 0 {
			if err := p.fetchWanted(ctx); err != nil {
				return nil, err
			}
		}
	}
	if len(p.mistakes) > 0 {
		return nil, report(p.mistakes)
	}
	p.retainTypeExports()
	return p, ctx.Err()
}

func (p *program) reach(file string) *unit {
	u := p.byPath[file]
	if u == nil {
		u = &unit{path: file, format: p.resolver.FormatOf(file)}
		p.byPath[file], p.units = u, append(p.units, u)
	}
	return u
}

// dependencyOf names the installed package that holds a file, or is "" for the server's own.
func (p *program) dependencyOf(file string) string {
	if relative, ok := below(p.dir, file); ok {
		file = relative
	}
	_, name := packageOf(file)
	return name
}

// isAuthors reports whether a file is the work of the person who is building.
func (p *program) isAuthors(file string) bool {
	installed := p.script != nil && strings.Contains(p.dir, "/node_modules/") // as by npm install --global
	return p.Root == "" && !installed && p.dependencyOf(file) == ""
}

// label names a file for a person, without the folders above the server's.
func (p *program) label(file string) string {
	if _, rest, ok := strings.Cut(strings.TrimPrefix(file, p.dir), "/node_modules/"); ok {
		return "node_modules/" + rest
	}
	relative, _ := filepath.Rel(p.Dir, native(file))
	return filepath.ToSlash(relative)
}

// read prepares a file, and reaches those that it names.
func (p *program) read(u *unit) (err error) {
	if u.format == jsload.Addon {
		p.addons = append(p.addons, u)
		return nil
	}
	if u.content, err = p.disk.Read(u.path, jspack.MaxFileSize); err != nil {
		return err
	}
	if p.translate(u); u.format == jsload.JSON || u.isText {
		return nil
	}
	if p.script != nil && p.isAuthors(u.path) {
		if prelude := otherRuntime(u.content); prelude != "" {
			u.content = append([]byte(prelude), jsload.Source(u.content)...)
		}
	}
	outline := jsload.Scan(jsload.Source(slices.Clone(u.content)))
	if outline.IsModule {
		u.format = jsload.Module
	}
	for _, r := range outline.References {
		if r.Partial {
			p.reachAll(u, r)
		} else {
			p.follow(u, r)
		}
	}
	return nil
}

func (p *program) follow(u *unit, r jsload.Reference) {
	target, err := p.resolver.Resolve(r.Specifier, u.path, r.Mode)
	if err != nil && (p.isAuthors(u.path) || needsTranslation(u.path)) {
		if file := p.resolveLoosely(u.path, r); file != "" {
			target, err = jsload.Target{Path: file}, nil
		}
	}
	if name, _ := jsload.SplitName(r.Specifier); slices.Contains(addonLoaders, name) || err != nil && strings.HasSuffix(r.Specifier, ".node") {
		p.addons = append(p.addons, u)
	}
	switch {
	case err == nil && target.Format == jsload.Builtin:
		name := strings.TrimPrefix(target.Path, "node:")
		p.builtins[name] = append(p.builtins[name], u)
	case err == nil:
		u.edges = append(u.edges, edge{r, p.reach(target.Path)})
	case p.script != nil && p.isAuthors(u.path) && p.followElsewhere(u, r):
	case p.isAuthors(u.path) && !r.Guarded && (r.Static || r.Mode == jsload.Require && !r.Deferred):
		// A package may name an optional dependency, which Node misses only if the line runs.
		p.mistakes = append(p.mistakes, fmt.Sprintf("%s: %s", p.label(u.path), p.whyNot(u, r, err)))
	}
}

// whyNot says why a reference has no file, which may be there and out of bounds.
func (p *program) whyNot(u *unit, r jsload.Reference, err error) string {
	unbounded := jsload.Resolver{Files: &disk{real: map[string]string{}}}
	if target, err := unbounded.Resolve(r.Specifier, u.path, r.Mode); err == nil && p.script != nil {
		return fmt.Sprintf("%q is not copied into the sandbox, since %s. To package it yourself, use mcprun init", r.Specifier, cmp.Or(p.script.refusal(native(target.Path)), "its package is outside the script's project"))
	}
	return unresolved(r.Specifier, err)
}

func unresolved(specifier string, err error) string {
	if strings.HasPrefix(specifier, "jsr:") || strings.HasPrefix(specifier, "http") && strings.Contains(specifier, "://") {
		return fmt.Sprintf("cannot import %q: packages come only from npm", specifier)
	} else if failed, ok := errors.AsType[*jsload.Error](err); ok && !strings.HasSuffix(failed.Code, "MODULE_NOT_FOUND") {
		return failed.Message
	} else if jsload.IsPath(specifier) {
		return fmt.Sprintf("cannot find %q", specifier)
	}
	return fmt.Sprintf("cannot find %q. If it is a package, run npm install.", specifier)
}

// reachAll reaches the files that a computed specifier such as "./tools/" + name may mean.
func (p *program) reachAll(u *unit, r jsload.Reference) {
	if !strings.HasPrefix(r.Specifier, "./") && !strings.HasPrefix(r.Specifier, "../") || p.dependencyOf(u.path) != "" {
		return
	}
	folder, stem := path.Split(r.Specifier)
	isSpecific := strings.Trim(r.Specifier, "./") != ""
	if folder = p.disk.RealPath(path.Join(path.Dir(u.path), folder)); folder == "" {
		return
	}
	p.walk(folder, func(file string, _ fs.FileInfo) {
		relative, _ := below(folder, file)
		if strings.HasPrefix(relative, stem) && !isHidden(relative) && p.holds(native(file)) && (isCode(file) || isSpecific && path.Ext(file) == ".json") {
			p.reach(file)
		}
	})
}

// walk visits the regular files in a folder, leaving out the packages installed in it.
func (p *program) walk(folder string, visit func(file string, info fs.FileInfo)) {
	_ = filepath.WalkDir(native(folder), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // the server could not read it on Node either
		} else if entry.IsDir() && slashed(file) != folder && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			visit(slashed(file), info)
		}
		return nil
	})
}

func isHidden(relative string) bool { return strings.Contains("/"+relative, "/.") }

func isCode(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(file)) || needsTranslation(file) && !isDeclaration(file)
}

func isDeclaration(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, path.Ext(file)), ".d")
}
