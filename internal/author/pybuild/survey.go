package pybuild

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

// A Survey says whether an existing server could be built as a plugin. It comes
// from reading text, so it is a guide for a person, and no promise.
type Survey struct {
	// Name, Version and Description are from pyproject.toml, and may be empty.
	Name, Version, Description string
	Entry                      string
	// Code is all of its own.
	Code []byte
	// Files is how it seems to use files, and Network whether it imports an HTTP client.
	Files   manifest.FileAccess
	Network bool
	// Variables are those that it reads, each true if it fails without.
	Variables map[string]bool
	// Wildcards are HTTP rules for the hosts whose names it puts together.
	Wildcards []string
	// Obstacles are why it cannot be WebAssembly, if it cannot.
	Obstacles []string
	// Changes are what its author must do first, if it can.
	Changes []string
	// Native is the arguments of mcprun that install it unchanged, as a process.
	Native []string
}

// replaced are the packages whose job the SDK does.
var replaced = []string{"mcp", "fastmcp", "pydantic"}

var (
	decorated   = lazy.Regexp(`\b(MCPServer|FastMCP)[\[(]`)
	readsFiles  = lazy.Regexp(`\bopen\(|\.(read_text|read_bytes|iterdir|r?glob|listdir|scandir|walk)\(`)
	writesFiles = lazy.Regexp(`\bopen\(.*["'][wax]b?\+?["']|\.(write_text|write_bytes|mkdir|makedirs|unlink|rename|rmtree)\(|\b(os\.remove|sqlite3\.connect|replace_file)\(`)
	// needsMore finds, in the order of its groups, what lacks explains.
	needsMore = lazy.Regexp(`(\bsubprocess\.\w+\(|create_subprocess_|\bos\.(?:system|popen)\()|(\bThread\(|\bmultiprocessing\b)|(\bctypes\b)|(\bimport\s+(?:aiohttp|smtplib|imaplib|websockets?)\b)`)
	lacks     = []string{"starts other programs", "starts threads or processes", "loads native libraries", "needs TLS on a socket of its own"}
)

// Survey reads the server in b.Dir, and fetches its dependencies to see which are compiled.
func (b *Build) Survey(ctx context.Context) (*Survey, error) {
	p, err := readProject(b.Dir, b.Entry, b.Skip)
	if err != nil {
		return nil, err
	}
	offered, err := namesOf(b.SDK)
	if err != nil {
		return nil, err
	}
	about := p.settings.Project
	s := &Survey{Name: about.Name, Version: about.Version, Description: about.Description, Entry: p.entry, Native: p.nativeInstall()}
	code, imported := p.code(), map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(code)) {
		s.Code = append(append(s.Code, code[name]...), '\n')
		modules, _ := importsIn(code[name])
		for _, module := range modules {
			top, _, _ := strings.Cut(module, ".")
			imported[top] = true
		}
		for _, change := range changesTo(code[name], offered) {
			s.Changes = append(s.Changes, name+": "+change)
		}
		if groups := needsMore().FindStringSubmatch(code[name]); groups != nil {
			s.Obstacles = append(s.Obstacles, name+" "+lacks[slices.Index(groups[1:], groups[0])])
		}
	}
	s.Variables, s.Wildcards = variablesIn(string(s.Code)), wildcardsIn(string(s.Code))
	if !decorated().Match(s.Code) {
		s.Obstacles = append(s.Obstacles, p.entry+" is on the official SDK's low-level Server, and mcprun's SDK has only the decorators of MCPServer")
	}
	s.Network = slices.ContainsFunc([]string{"httpx", "httpx2", "requests", "urllib", "urllib3", "http"}, func(name string) bool { return imported[name] }) ||
		bytes.Contains(s.Code, []byte("https://")) && len(lists.Minus(p.needs, replaced)) > 0
	if writesFiles().Match(s.Code) {
		s.Files = manifest.FilesWrite
	} else if readsFiles().Match(s.Code) {
		s.Files = manifest.FilesRead
	}
	for _, name := range replaced {
		if slices.Contains(p.needs, name) {
			s.Changes = append(s.Changes, fmt.Sprintf("%s: remove %s from the dependencies", p.needsFile, name))
		}
	}
	for _, name := range []string{"anyio", "httpx", "httpx2"} { // which came with the official SDK
		if imported[name] && !slices.Contains(p.needs, name) {
			s.Changes = append(s.Changes, fmt.Sprintf("%s: add %s to the dependencies", cmp.Or(p.needsFile, ProjectFile), name))
		}
	}
	if s.Obstacles == nil {
		err = b.findCompiled(ctx, p, s)
	}
	return s, err
}

func (b *Build) findCompiled(ctx context.Context, p *project, s *Survey) (err error) {
	var others []string
	for i, name := range p.needs {
		if !slices.Contains(replaced, name) {
			others = append(others, p.requirements[i])
		}
	}
	if others == nil {
		return nil
	}
	if b.scratch, err = os.MkdirTemp("", "mcprun-python-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	list := filepath.Join(b.scratch, requirementsFile)
	if err := os.WriteFile(list, []byte(strings.Join(others, "\n")), 0o600); err != nil {
		return err
	}
	installed, err := b.installFrom(ctx, p.dir, list)
	if err == nil && len(installed.compiled) > 0 { // only importing it shows whether a package can do without
		imports := slices.DeleteFunc(importsOf(p, installed), func(name string) bool {
			top, _, _ := strings.Cut(name, ".")
			return slices.Contains(replaced, top)
		})
		_, err = b.snapshot(ctx, installed, imports, leastRoom)
	}
	if compiled, ok := errors.AsType[*compiledError](err); ok {
		s.Obstacles = append(s.Obstacles, compiled.cause)
		return nil
	}
	return err
}

// nativeInstall returns the arguments for the way that the project seems to be run.
func (p *project) nativeInstall() []string {
	run := []string{filepath.FromSlash(p.entry)}
	if scripts := slices.Sorted(maps.Keys(p.settings.Project.Scripts)); len(scripts) > 0 {
		run = scripts[:1]
	} else if main := path.Join(path.Dir(p.entry), "__main__.py"); p.files[main] != nil && path.Dir(main) != "." {
		run = []string{"python", "-m", path.Base(path.Dir(main))}
	}
	install := []string{"install", "exec:uv", "--unsigned", "--", "run", "--directory", p.dir}
	if p.needsFile == requirementsFile { // which uv run does not read
		for _, requirement := range p.requirements {
			install = append(install, "--with", requirement)
		}
	}
	return append(install, run...)
}
