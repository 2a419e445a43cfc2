package jsbuild

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/manifest"
)

// PackageFile describes a Node package.
const PackageFile = "package.json"

// A Package is the part of a package.json that matters here.
type Package struct {
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	Description  string            `json:"description"`
	Main         string            `json:"main"`
	Bin          json.RawMessage   `json:"bin"`
	Dependencies map[string]string `json:"dependencies"`
}

// ReadPackage reads the package.json in dir.
func ReadPackage(dir string) (*Package, error) {
	data, err := os.ReadFile(filepath.Join(dir, PackageFile))
	if err != nil {
		return nil, err
	}
	p := new(Package)
	text, err := textfile.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), p)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", PackageFile, err)
	}
	return p, nil
}

// Describe gives m the package's name, version and description, as far as it has them.
func (p *Package) Describe(m *manifest.Manifest) {
	const maxDescription = 300
	if p.Name != "" {
		m.Name = PluginName(p.Name)
	}
	if semver.IsValid("v"+p.Version) && strings.Count(p.Version, ".") >= 2 {
		m.Version = p.Version
	}
	m.Description = fmt.Sprintf("%.*s", maxDescription, p.Description)
}

// Program returns the file that npx would run, or "" if there is none.
func (p *Package) Program() string { return p.commands()[p.command()] }

func (p *Package) commands() (named map[string]string) {
	var only string
	if json.Unmarshal(p.Bin, &only) == nil || json.Unmarshal(p.Bin, &named) != nil {
		return map[string]string{path.Base(p.Name): only}
	}
	return named
}

// command returns the name of the program that npx would run.
func (p *Package) command() string {
	named := p.commands()
	if own := path.Base(p.Name); named[own] != "" || len(named) == 0 {
		return own
	}
	commands := slices.Sorted(maps.Keys(named))
	return commands[max(0, slices.IndexFunc(commands, func(name string) bool { return strings.Contains(name, "mcp") }))]
}

// FindEntry returns the main file of an author's server, relative to dir. It
// prefers the source of what package.json names, so no other build need run first.
func FindEntry(dir string) (string, error) {
	var candidates []string
	if p, err := ReadPackage(dir); err == nil {
		if built := path.Clean(filepath.ToSlash(cmp.Or(p.Program(), p.Main))); built != "." {
			stem := strings.TrimSuffix(built, path.Ext(built))
			_, inner, _ := strings.Cut(stem, "/") // without dist/ or build/
			candidates = []string{"src/" + inner + ".ts", inner + ".ts", stem + ".ts", "src/" + inner + ".js", built}
		}
	} else if !os.IsNotExist(err) {
		return "", err
	}
	for _, stem := range []string{"src/index", "src/server", "src/main", "index", "server", "main"} {
		candidates = append(candidates, stem+".ts", stem+".mts", stem+".js", stem+".mjs", stem+".cjs")
	}
	for _, name := range candidates {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return name, nil
		}
	}
	return "", fmt.Errorf("cannot find the server's main file: name it in %s, as in [build] entry = \"src/index.ts\"", manifest.FileName)
}
