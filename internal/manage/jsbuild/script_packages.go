package jsbuild

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// Bun and Deno fetch a script's packages as it starts, and a script may just have
// been downloaded. What is not installed beside it is fetched to a temporary
// folder, so that the user's stays as it is.

// A want is a reference to a package that is not installed.
type want struct {
	jsload.Reference
	from                   *unit
	name, version, subpath string
}

// declarations is what a script's package.json and deno.json say of its packages.
type declarations struct {
	found                         bool
	Dependencies, DevDependencies map[string]string
	Imports                       map[string]any
}

func (p *program) readDeclarations() (d declarations) {
	for _, name := range []string{PackageFile, "deno.json", "deno.jsonc"} {
		if data, err := p.disk.Read(path.Join(p.dir, name), jspack.MaxFileSize); err == nil {
			d.found = true
			if data, err = hujson.Standardize([]byte(textfile.DecodeLossy(data) + "\n")); err == nil {
				err = json.Unmarshal(data, &d)
			}
			if err != nil {
				p.mistakes = append(p.mistakes, fmt.Sprintf("%s: %v", name, err))
			}
		}
	}
	return d
}

// mapped applies a deno.json's import map to a specifier.
func (d declarations) mapped(specifier string) string {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(d.Imports))) {
		target, _ := d.Imports[key].(string)
		if rest, ok := strings.CutPrefix(specifier+"/", strings.TrimSuffix(key, "/")+"/"); ok && target != "" {
			return strings.TrimSuffix(strings.TrimSuffix(target, "/")+"/"+rest, "/")
		}
	}
	return specifier
}

// followElsewhere takes a script's reference that Node's rules do not resolve, if another runtime's would.
func (p *program) followElsewhere(u *unit, r jsload.Reference) bool {
	specifier := p.declared.mapped(r.Specifier)
	if specifier != r.Specifier && jsload.IsPath(specifier) {
		file := p.disk.RealPath(path.Join(p.dir, specifier))
		if file != "" {
			u.edges = append(u.edges, edge{r, p.reach(file)})
		}
		return file != ""
	}
	specifier, explicit := strings.CutPrefix(specifier, "npm:")
	spec, subpath := jsload.SplitName(strings.TrimPrefix(specifier, "/"))
	name, version, err := SplitSpec(spec)
	if err != nil || jsload.IsPath(r.Specifier) {
		return false
	}
	if !explicit {
		version = cmp.Or(p.declared.Dependencies[name], p.declared.DevDependencies[name])
		optional := r.Guarded || !r.Static && r.Deferred
		_, _, err = SplitSpec(name + "@" + version)
		if err != nil && (p.declared.found || optional) || p.hasInstalled(name, u) {
			return false
		}
	}
	p.wants = append(p.wants, want{r, u, name, version, subpath[1:]})
	return true
}

func (p *program) hasInstalled(name string, from *unit) bool {
	return slices.ContainsFunc(p.resolver.ModuleFolders(path.Dir(from.path)), func(modules string) bool { return exists(native(modules), name) })
}

// fetchWanted gets the packages that were missing, and reaches their files.
func (p *program) fetchWanted(ctx context.Context) error {
	wants, versions := p.wants, map[string]string{}
	p.wants = nil
	for _, w := range wants {
		versions[w.name] = cmp.Or(versions[w.name], w.version)
	}
	if err := installInto(ctx, p.script.scratch, versions); err != nil {
		return fmt.Errorf("it imports %s, which is not installed beside it, and %w", strings.Join(slices.Sorted(maps.Keys(versions)), ", "), err)
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if found, err := ReadPackage(filepath.Join(p.script.scratch, "node_modules", name)); err == nil {
			p.fetched = append(p.fetched, name+"@"+found.Version)
		}
	}
	for _, w := range wants {
		if target, err := p.resolver.Resolve(w.name+w.subpath, slashed(p.script.scratch)+"/script", w.Mode); err != nil {
			p.mistakes = append(p.mistakes, fmt.Sprintf("%s: %s", p.label(w.from.path), unresolved(w.Specifier, err)))
		} else if target.Format != jsload.Builtin {
			w.from.edges = append(w.from.edges, edge{w.Reference, p.reach(target.Path)})
		}
	}
	return nil
}

// installInto has npm install packages, each at a version or "", into an empty folder.
func installInto(ctx context.Context, root string, versions map[string]string, more ...string) error {
	dependencies := map[string]string{}
	for name, version := range versions {
		dependencies[name] = cmp.Or(version, "*")
	}
	// The packages go in a file, not on the command line: on Windows npm is a
	// batch file, whose shell would act on the ^, <, > and | of a version range.
	wanted, _ := json.Marshal(map[string]any{"private": true, "dependencies": dependencies})
	if err := os.WriteFile(filepath.Join(root, PackageFile), wanted, 0o600); err != nil {
		return err
	}
	// npm skips an optional dependency that is made for another processor. So this leaves
	// out native code, which could not run, and keeps the JavaScript that Node would have.
	return npm(ctx, root, append([]string{"install", "--cpu=none", "--package-lock", "--save"}, more...)...)
}
