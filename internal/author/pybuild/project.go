package pybuild

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
)

const (
	// ProjectFile lists a plugin's dependencies.
	ProjectFile      = "pyproject.toml"
	requirementsFile = "requirements.txt"
	// maxSource bounds the author's files, and again the dependencies, which
	// every instance has in its memory.
	maxSource = 64 << 20
	// maxProjectFile is far more than any list of dependencies.
	maxProjectFile = 1 << 20
)

// A project is the author's part of a plugin.
type project struct {
	dir, entry string
	files      tree
	// requirements are the direct dependencies as needsFile lists them, and needs their names.
	requirements, needs []string
	needsFile           string
	settings            struct {
		Project struct {
			Name, Version, Description string
			Dependencies, Dynamic      []string
			Scripts                    map[string]string
		}
		Tool struct{ Mcprun struct{ Include []string } }
	}
}

var (
	makesServer = lazy.Regexp(`(?m)^[^#\n]*\b(MCPServer|FastMCP|Server)(\[.*\])?\(`)
	packageName = lazy.Regexp(`^\s*([A-Za-z0-9][\w.-]*)`)
	separators  = lazy.Regexp(`[-_.]+`)
)

func readProject(dir, entry string, skip []string) (*project, error) {
	p := &project{dir: dir, files: tree{}}
	if entry != "" {
		p.entry = path.Clean(filepath.ToSlash(entry))
	}
	if err := p.readNeeds(); err != nil {
		return nil, err
	}
	if err := p.readFiles(skip); err != nil {
		return nil, err
	}
	if p.entry == "" {
		return p, p.findEntry()
	}
	if p.files[p.entry] == nil || path.Ext(p.entry) != ".py" {
		return nil, fmt.Errorf("the entry %q is not a Python file in %s", entry, dir)
	}
	return p, nil
}

func (p *project) readText(name string) (string, error) {
	data, err := pack.ReadFile(filepath.Join(p.dir, name), maxProjectFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}

func (p *project) readNeeds() error {
	text, err := p.readText(ProjectFile)
	if err == nil {
		_, err = toml.Decode(text, &p.settings)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", ProjectFile, err)
	}
	lines := p.settings.Project.Dependencies
	if lines != nil || slices.Contains(p.settings.Project.Dynamic, "dependencies") {
		p.needsFile = ProjectFile
	} else if text, err = p.readText(requirementsFile); err != nil {
		return fmt.Errorf("%s: %w", requirementsFile, err)
	} else if lines = strings.Split(text, "\n"); text != "" {
		p.needsFile = requirementsFile
	}
	for _, line := range lines {
		if match := packageName().FindStringSubmatch(line); match != nil {
			line, _, _ = strings.Cut(line, " #")
			p.requirements, p.needs = append(p.requirements, strings.Trim(line, " \t\\\r")), append(p.needs, normalName(match[1]))
		}
	}
	if p.needsFile == ProjectFile && lines != nil && len(lines) == 0 {
		p.needsFile = ""
	}
	if slices.Contains(p.needs, "mcprun") {
		return fmt.Errorf("%s lists mcprun, which would be fetched from an index: remove it, since every build has the SDK", p.needsFile)
	}
	return nil
}

func normalName(name string) string { return separators().ReplaceAllString(strings.ToLower(name), "-") }

// readFiles takes the Python files, and the data in packages. Any other file
// must be asked for, since a folder's top is where keys and tokens lie about.
func (p *project) readFiles(skip []string) error {
	size := 0
	return fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		skipped := slices.ContainsFunc(skip, func(s string) bool { return path.Clean(s) == name })
		if skipped || entry.Name()[0] == '.' || entry.IsDir() && !p.mayHoldCode(name) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if entry.IsDir() || !p.wants(name) {
			return nil
		}
		data, err := pack.ReadFile(filepath.Join(p.dir, filepath.FromSlash(name)), maxSource)
		if size += len(data); err == nil && size > maxSource {
			err = fmt.Errorf("the plugin's files pass %d MiB at %s: move bulk data to the manifest's assets", maxSource>>20, name)
		}
		p.files[name] = append([]byte{}, data...)
		return err
	})
}

func (p *project) has(name ...string) bool {
	_, err := os.Stat(filepath.Join(p.dir, filepath.FromSlash(path.Join(name...))))
	return err == nil
}

func (p *project) mayHoldCode(folder string) bool {
	if strings.HasPrefix(p.entry, folder+"/") {
		return true
	}
	base := path.Base(folder)
	return base != "__pycache__" && base != "node_modules" && path.Ext(base) != ".egg-info" && !p.has(folder, "pyvenv.cfg") &&
		folder != "tests" && (!slices.Contains([]string{"build", "dist"}, folder) || p.has(folder, "__init__.py"))
}

func (p *project) wants(name string) bool {
	included := slices.ContainsFunc(p.settings.Tool.Mcprun.Include, func(glob string) bool {
		matches, _ := doublestar.Match(path.Clean(glob)+"{,/**}", name) // a malformed glob matches nothing
		return matches
	})
	switch base := path.Base(name); {
	case included || name == p.entry:
		return true
	case path.Ext(name) == ".py":
		return name != base || !isTest(name) // a package may have a use for a module of such a name
	case slices.Contains([]string{".pyc", ".key", ".log", pack.Extension}, path.Ext(name)) || strings.HasSuffix(name, "~"):
		return false
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if p.has(folder, "__init__.py") {
			return true
		}
	}
	return false
}

func isTest(name string) bool {
	base := path.Base(name)
	return base == "conftest.py" || strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") || strings.Contains(name, "/tests/")
}

// code returns the text of each Python file that is no test.
func (p *project) code() map[string]string {
	code := map[string]string{}
	for name, data := range p.files {
		if path.Ext(name) == ".py" && (name == p.entry || !isTest(name)) {
			code[name] = strings.ReplaceAll(textfile.DecodeLossy(data), "\r\n", "\n")
		}
	}
	return code
}

func (p *project) findEntry() error {
	var found []string
	for name, text := range p.code() {
		if makesServer().MatchString(text) && strings.Contains(text, "mcp") {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	switch usual := slices.IndexFunc(found, func(name string) bool { return path.Base(name) == "server.py" }); {
	case len(found) == 0:
		return fmt.Errorf(`no Python file in %s makes a server, as mcp = MCPServer("name") does: name the main one as entry under [build]`, p.dir)
	case len(found) > 1 && usual < 0:
		return fmt.Errorf("%s each make a server: name the main one as entry under [build]", strings.Join(found, " and "))
	default:
		p.entry = found[max(usual, 0)]
	}
	return nil
}

// A start tells the guest how to import the plugin.
type start struct {
	Module string `json:"module"`
	// Main is how the project is started, for one whose Module makes no server when imported.
	Main string `json:"main"`
	// Path is the folders to import from, and Own the top-level modules in them.
	Path []string `json:"path"`
	Own  []string `json:"own"`
}

func (p *project) start() start {
	root := path.Dir(p.entry)
	for root != "." && p.files[root+"/__init__.py"] != nil {
		root = path.Dir(root)
	}
	s := start{Module: moduleOf(strings.TrimPrefix(p.entry, root+"/")), Path: lists.Union([]string{root}, []string{".", "src"}), Own: []string{}}
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		for _, folder := range s.Path {
			if module := moduleOf(strings.TrimPrefix(name, folder+"/")); path.Ext(name) == ".py" && !strings.Contains(module, ".") {
				s.Own = append(s.Own, module)
			}
		}
	}
	s.Own = slices.Compact(s.Own)
	top, _, _ := strings.Cut(s.Module, ".")
	if script := p.settings.Project.Scripts[p.script()]; script != "" {
		s.Main = strings.ReplaceAll(script, " ", "")
	} else if p.files[path.Join(root, top, "__main__.py")] != nil {
		s.Main = top + ".__main__"
	}
	return s
}

// script returns the name of the command that starts the server, or "" if that is not clear.
func (p *project) script() string {
	about := p.settings.Project
	for name := range about.Scripts {
		if len(about.Scripts) == 1 || name == about.Name {
			return name
		}
	}
	return ""
}

// addMetadata lets the code ask importlib.metadata about its own project, as it can once installed.
func (p *project) addMetadata() {
	about := p.settings.Project
	if name := packageName().FindString(about.Name); name != "" {
		p.files[strings.ReplaceAll(normalName(name), "-", "_")+".dist-info/METADATA"] = fmt.Appendf(nil,
			"Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, cmp.Or(about.Version, "0"))
	}
}

// moduleOf turns a/b/__init__.py, a/b.py or a/b.abi3.so into a.b.
func moduleOf(file string) string {
	folder, base := path.Split(file)
	base, _, _ = strings.Cut(base, ".")
	return strings.ReplaceAll(strings.TrimSuffix(folder+base, "/__init__"), "/", ".")
}
