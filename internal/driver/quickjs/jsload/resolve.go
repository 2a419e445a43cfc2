package jsload

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// maxSpecifier is the longest path that any system takes. It bounds the folders
// that one resolution searches.
const maxSpecifier = 4096

// A Kind is what a path leads to.
type Kind int

// The kinds of path.
const (
	Absent Kind = iota
	File
	Folder
)

// Files is a file system whose paths are absolute and slash-separated.
type Files interface {
	// Kind follows links.
	Kind(path string) Kind
	// RealPath returns an existing path without its links.
	RealPath(path string) string
	// Read fails for a file of more than limit bytes.
	Read(path string, limit int) ([]byte, error)
}

// A Mode is the way in which a module is asked for.
type Mode string

// The modes are named as the conditions of "exports" are.
const (
	Require Mode = "require"
	Import  Mode = "import"
)

// A Format says how a file is loaded.
type Format string

// The formats.
const (
	Builtin Format = "builtin"
	Module  Format = "module"
	// Script is CommonJS, unless its syntax is that of an ES module.
	Script Format = "script"
	JSON   Format = "json"
	Addon  Format = "addon"
)

// A Target is what a specifier means.
type Target struct {
	Format Format
	// Path is a file's real path, or "node:" and a name.
	Path string
	// Suffix is the query and fragment of an import, which make it a module of its own.
	Suffix string
}

// URL returns the target as an ES module knows it.
func (t Target) URL() string {
	if t.Format == Builtin {
		return t.Path
	}
	return (&url.URL{Scheme: "file", Path: t.Path}).String() + t.Suffix
}

// An Error is a failure to resolve, with the code that Node gives it.
type Error struct {
	Code, Message string
	// URL is set if the specifier names a place, at which there is no file.
	URL string
}

func (e *Error) Error() string { return e.Message }

func failure(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A Resolver finds modules as Node 22 does with --no-addons. It is not safe for concurrent use.
type Resolver struct {
	Files Files
	// Top is a folder that a search from inside it does not leave.
	Top string

	packages     map[string]*packageFile
	packageBytes int
}

// A request is one specifier on its way to a file.
type request struct {
	*Resolver
	specifier, from string
	mode            Mode
}

// Resolve returns what a specifier means in the file from. An error is an *Error.
func (r *Resolver) Resolve(specifier, from string, mode Mode) (Target, error) {
	if len(specifier) > maxSpecifier || len(from) > maxSpecifier || strings.ContainsRune(specifier, 0) {
		return Target{}, failure("ERR_INVALID_MODULE_SPECIFIER", "Invalid module %.100q", specifier)
	}
	q := request{r, specifier, from, mode}
	target, err := q.find(specifier, path.Dir(from))
	if err != nil {
		return Target{}, err
	} else if target.Format == Builtin {
		return target, nil
	}
	target.Path = r.Files.RealPath(target.Path)
	target.Format = r.FormatOf(target.Path)
	return target, nil
}

// FormatOf returns how the file at a real path is loaded.
func (r *Resolver) FormatOf(file string) Format {
	switch path.Ext(file) {
	case ".mjs":
		return Module
	case ".json":
		return JSON
	case ".node":
		return Addon
	case ".js", "":
		if r.IsModuleScope(file) {
			return Module
		}
	}
	return Script
}

// IsModuleScope reports whether the package.json that governs a file has "type": "module".
func (r *Resolver) IsModuleScope(file string) bool {
	scope, _ := r.scope(path.Dir(file))
	return scope != nil && scope.isModule
}

// IsPath reports whether a specifier is a relative or absolute path.
func IsPath(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return specifier != "" && (first == "" || first == "." || first == "..")
}

// SplitName returns the package that a bare specifier names, and the rest as "." or "./rest".
func SplitName(specifier string) (name, subpath string) {
	name, rest, _ := strings.Cut(specifier, "/")
	if strings.HasPrefix(name, "@") && rest != "" {
		base, _, _ := strings.Cut(rest, "/")
		name += "/" + base
	}
	return name, "." + specifier[len(name):]
}

func (q request) find(specifier, dir string) (Target, *Error) {
	if name, ok := BuiltinName(specifier); ok {
		return Target{Format: Builtin, Path: "node:" + name}, nil
	}
	scheme, _, hasScheme := strings.Cut(specifier, ":")
	switch {
	case q.mode == Require && IsPath(specifier):
		return q.search(dir, specifier)
	case IsPath(specifier), q.mode == Import && scheme == "file":
		return q.exactly(dir, specifier)
	case q.mode == Import && hasScheme && !strings.Contains(scheme, "/"):
		return Target{}, failure("ERR_UNSUPPORTED_ESM_URL_SCHEME", "Only file, data and node URLs can be imported. Received protocol '%s:'", scheme)
	case strings.HasPrefix(specifier, "#"):
		return q.internal(specifier, dir)
	}
	return q.bare(specifier, dir)
}

func (q request) notFound(what string) *Error {
	if q.mode == Require {
		return failure("MODULE_NOT_FOUND", "Cannot find module '%s'", q.specifier)
	}
	return failure("ERR_MODULE_NOT_FOUND", "Cannot find %s imported from %s", what, q.from)
}

// exactly returns the file that a URL names, with no guess at an extension.
func (q request) exactly(dir, reference string) (Target, *Error) {
	var suffix string
	if at := strings.IndexAny(reference, "?#"); at >= 0 {
		reference, suffix = reference[:at], reference[at:]
	}
	if rest, ok := strings.CutPrefix(reference, "file:"); ok {
		reference = strings.TrimPrefix(rest, "//localhost")
	}
	file, err := url.PathUnescape(reference)
	if lower := strings.ToLower(reference); err != nil || strings.Contains(lower, "%2f") || strings.Contains(lower, "%5c") {
		return Target{}, failure("ERR_INVALID_MODULE_SPECIFIER", "Invalid module %q imported from %s", q.specifier, q.from)
	}
	target := Target{Path: join(dir, file), Suffix: suffix}
	var missing *Error
	switch kind := q.Files.Kind(target.Path); {
	case kind == File:
		return target, nil
	case kind == Folder && q.mode == Import:
		missing = failure("ERR_UNSUPPORTED_DIR_IMPORT", "Directory import '%s' is not supported resolving ES modules imported from %s", target.Path, q.from)
	default:
		missing = q.notFound("module '" + target.Path + "'")
	}
	if strings.HasSuffix(file, "/") && target.Path != "/" {
		target.Path += "/"
	}
	missing.URL = target.URL()
	return Target{}, missing
}

func join(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// search looks for a file as require does: with each extension, and then as a folder.
func (q request) search(dir, name string) (Target, *Error) {
	file := join(dir, name)
	var candidates []string
	if last := name[strings.LastIndexByte(name, '/')+1:]; last != "" && last != "." && last != ".." {
		candidates = append([]string{file}, withExtensions(file)...)
	}
	if found, ok := q.first(candidates); ok {
		return found, nil
	}
	if q.Files.Kind(file) != Folder {
		return Target{}, q.notFound("module '" + file + "'")
	}
	return q.main(file)
}

// main returns the file that stands for a folder without "exports".
func (q request) main(dir string) (Target, *Error) {
	p, err := q.packageAt(dir)
	if err != nil {
		return Target{}, err
	}
	var candidates []string
	if p != nil && p.main != "" {
		file := path.Join(dir, p.main)
		candidates = append(append([]string{file}, withExtensions(file)...), withExtensions(file+"/index")...)
	}
	if found, ok := q.first(append(candidates, withExtensions(path.Join(dir, "index"))...)); ok {
		return found, nil
	}
	return Target{}, q.notFound("package '" + dir + "'")
}

func withExtensions(stem string) []string {
	return []string{stem + ".js", stem + ".json", stem + ".node"}
}

func (q request) first(candidates []string) (Target, bool) {
	for _, file := range candidates {
		if q.Files.Kind(file) == File {
			return Target{Path: file}, true
		}
	}
	return Target{}, false
}

// bare resolves a package's name: the importer's own, or one in a node_modules above dir.
func (q request) bare(specifier, dir string) (Target, *Error) {
	name, subpath := SplitName(specifier)
	if name == "" {
		return Target{}, q.notFound("package ''")
	}
	if scope, err := q.scope(dir); err != nil {
		return Target{}, err
	} else if scope != nil && scope.name == name && scope.exports != nil {
		return q.exported(scope, subpath)
	}
	for _, modules := range q.ModuleFolders(dir) {
		if q.Files.Kind(modules) != Folder {
			continue
		}
		root := path.Join(modules, name)
		p, err := q.packageAt(root)
		switch {
		case err != nil:
			return Target{}, err
		case p != nil && p.exports != nil:
			return q.exported(p, subpath)
		case q.mode == Require:
			if found, err := q.search(modules, specifier); err == nil || subpath == "." && p != nil && p.main != "" {
				return found, err
			}
		case q.Files.Kind(root) != Folder:
		case subpath == ".":
			return q.main(root)
		default:
			return q.exactly(root, subpath)
		}
	}
	return Target{}, q.notFound("package '" + name + "'")
}

// ModuleFolders returns where code in dir looks for packages, nearest first.
func (r *Resolver) ModuleFolders(dir string) (folders []string) {
	for ; ; dir = path.Dir(dir) {
		if path.Base(dir) != "node_modules" {
			folders = append(folders, path.Join(dir, "node_modules"))
		}
		if r.isTop(dir) {
			return folders
		}
	}
}

func (r *Resolver) isTop(dir string) bool { return dir == r.Top || dir == path.Dir(dir) }
