package pybuild

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
)

const (
	// pythonVersion is that of the CPython in componentize-py.
	pythonVersion = "3.14"
	// wheelPlatform is the same on every machine, so that builds are too. Its
	// machine code is left out. Asking for pure wheels alone would lose the packages
	// that work without theirs, and would quietly pick old releases of others.
	wheelPlatform = "x86_64-manylinux_2_34"
)

// packages are a plugin's installed dependencies.
type packages struct {
	files tree
	// compiled gives the package of each module that exists only as machine code.
	compiled map[string]string
	// tops has each package's top-level modules.
	tops map[string][]string
}

func (s *packages) has(module string) bool {
	file := strings.ReplaceAll(module, ".", "/")
	return s.files[file+".py"] != nil || s.files[file+"/__init__.py"] != nil || s.compiled[module] != ""
}

// withMachineCode names the packages that have some.
func (s *packages) withMachineCode() []string {
	return slices.Compact(slices.Sorted(maps.Values(s.compiled)))
}

// install fetches the dependencies: those of uv.lock if there is one, else the newest that fit.
func (b *Build) install(ctx context.Context, p *project) (*packages, error) {
	if p.needsFile == "" {
		return readPackages(os.DirFS(b.scratch))
	}
	list := p.needsFile
	if list == ProjectFile && p.has("uv.lock") {
		list = filepath.Join(b.scratch, requirementsFile)
		err := b.runUV(ctx, p.dir, nil, "export", "--no-dev", "--no-emit-project", "--no-editable", "--no-hashes", "--output-file="+list)
		if err != nil {
			return nil, fmt.Errorf("reading uv.lock: %w", err)
		}
	}
	return b.installFrom(ctx, p.dir, list)
}

func (b *Build) installFrom(ctx context.Context, dir, list string) (*packages, error) {
	target := filepath.Join(b.scratch, "packages")
	err := b.runUV(ctx, dir, nil, "pip", "install", "--target="+target, "--python-version="+pythonVersion,
		"--python-platform="+wheelPlatform, "--link-mode=copy", "--no-compile-bytecode", "--requirements="+list)
	if err != nil {
		return nil, fmt.Errorf("installing the dependencies for Python %s: %w", pythonVersion, err)
	}
	return readPackages(os.DirFS(target))
}

// readPackages takes what each package's RECORD lists, less what cannot be of use.
func readPackages(site fs.FS) (*packages, error) {
	s := &packages{files: tree{}, compiled: map[string]string{}, tops: map[string][]string{}}
	records, _ := fs.Glob(site, "*.dist-info/RECORD")
	size := 0
	for _, record := range records {
		name, _, _ := strings.Cut(record, "-")
		name = normalName(name)
		text, err := fs.ReadFile(site, record)
		lines := csv.NewReader(bytes.NewReader(text))
		lines.FieldsPerRecord = -1
		rows, malformed := lines.ReadAll()
		if err = errors.Join(err, malformed); err != nil {
			return nil, fmt.Errorf("the package %s: %w", name, err)
		}
		for _, row := range rows {
			file := row[0]
			if !isUseful(file) {
				continue
			}
			module := moduleOf(file)
			if ext := path.Ext(file); (ext == ".py" || ext == ".so") && !strings.Contains(module, ".") && module[0] != '_' {
				s.tops[name] = append(s.tops[name], module)
			}
			if path.Ext(file) == ".so" {
				s.compiled[module] = name
				continue
			}
			if s.files[file], err = fs.ReadFile(site, file); err != nil {
				return nil, fmt.Errorf("the package %s: %w", name, err)
			}
			size += len(s.files[file])
		}
	}
	// mypyc and Cython leave the source beside what they compiled.
	maps.DeleteFunc(s.compiled, func(module, _ string) bool {
		file := strings.ReplaceAll(module, ".", "/")
		return s.files[file+".py"] != nil || s.files[file+"/__init__.py"] != nil || strings.HasSuffix(module, "__mypyc")
	})
	if names := s.withMachineCode(); size > maxSource && names != nil {
		return nil, &compiledError{cause: "the packages " + strings.Join(names, ", ") + " have compiled code, which cannot run in WebAssembly"}
	} else if size > maxSource {
		return nil, fmt.Errorf("the dependencies have over %d MiB of files, which every instance would hold in memory", maxSource>>20)
	}
	return s, nil
}

func isUseful(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	base := path.Base(file)
	if strings.HasSuffix(top, ".dist-info") { // the installer's own notes differ from run to run
		return !slices.Contains([]string{"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json"}, base)
	}
	return fs.ValidPath(file) && base[0] != '.' && top != "bin" && !strings.HasSuffix(top, ".libs") && !strings.Contains(base, ".so.") &&
		!slices.Contains([]string{".pyc", ".pyi", ".pyx", ".pxd", ".a", ".exe"}, path.Ext(file))
}

// A compiledError says that a plugin cannot do without a package's machine code.
type compiledError struct{ module, cause string }

func (e *compiledError) Error() string { return e.cause }

func (e *compiledError) wayOn(p *project) string {
	top, _, _ := strings.Cut(e.module, ".")
	if advice := importAdvice[top]; advice != "" {
		return fmt.Sprintf("Remove %s from the dependencies, and %s.", top, advice)
	}
	return "Use a pure-Python package in its place. Or import MCPServer from the official SDK, mcp, and run the server as a native process:\n\n  " +
		term.Command(p.nativeInstall()...)
}

var importAdvice = map[string]string{
	"mcp":      "import MCPServer (or FastMCP), Context and Image from mcprun, not from mcp",
	"fastmcp":  "import FastMCP, Context and Image from mcprun, not from fastmcp",
	"pydantic": "make each BaseModel a dataclass, and import Field from mcprun",
}
