package grants

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// Add adds typed, which holds folders, rules, settings and declared
// capabilities, to what p has. What the manifest does not cover is an error.
func Add(p *store.Plugin, typed manifest.Grant) (err error) {
	if p.Unconfined() && len(typed.Paths)+len(typed.Deny)+len(typed.HTTP)+len(typed.TCP) > 0 {
		return fmt.Errorf("%s is unconfined, so it reaches every folder and host already. To hold it to some, install it again without --unconfined", p.Name)
	}
	if typed, err = Check(p.Store, typed); err != nil {
		return err
	}
	c := Without(manifest.Grant{Accepted: typed.Accepted}, p.Manifest.Consent()).Accepted
	if c.Storage {
		return fmt.Errorf("%s cannot be granted storage: its manifest does not declare it", p.Name)
	}
	if c.Git {
		return fmt.Errorf("%s cannot be granted writing to git repositories: its manifest does not declare it", p.Name)
	}
	if extra := slices.Concat(c.Env, c.Client); len(extra) > 0 {
		return fmt.Errorf("%s cannot be granted %s: its manifest does not declare it", p.Name, extra[0])
	}
	p.Grant, err = Extend(p.Manifest, p.Grant, typed)
	return err
}

// Unset returns a setting to its default.
func Unset(p *store.Plugin, name string) error {
	_, set := p.Grant.Settings[name]
	if _, declared := p.Manifest.Config[name]; !set && !declared {
		return fmt.Errorf("%s has an %w", p.Name, textfile.Unknown("setting", name, slices.Sorted(maps.Keys(p.Manifest.Config))))
	}
	p.Grant = Without(p.Grant, manifest.Grant{Settings: map[string]string{name: ""}})
	return nil
}

// Extend returns g with typed added. Only typed has to be covered: a rule that a
// changed setting has left without effect must not block every later change.
func Extend(m *manifest.Manifest, g, typed manifest.Grant) (manifest.Grant, error) {
	whole := Merge(g, typed)
	declared, _ := Split(m, manifest.Grant{Settings: g.Settings})
	typed.Settings = Merge(declared, typed).Settings
	if len(typed.Paths) > 0 {
		typed.Paths = whole.Paths // a new one may want the place of an old one
	}
	if err := m.Covers(typed); err != nil {
		return g, err
	}
	if len(typed.Deny) > 0 && m.Capabilities.Files == "" {
		return g, fmt.Errorf("%s has no use for --deny: its manifest does not declare files", m.Name)
	}
	return whole, nil
}

// Check refuses the parts of a grant that could never work, and returns it
// with its rules in their normal spelling.
func Check(st *store.Store, g manifest.Grant) (_ manifest.Grant, err error) {
	g.Paths = slices.Clone(g.Paths)
	for i, p := range g.Paths {
		if dir := st.ProjectDir(); dir != "" {
			g.Paths[i].Path = project.Respell(dir, p.Path)
		}
		if _, err := os.Stat(p.Path); errors.Is(err, fs.ErrNotExist) {
			return g, fmt.Errorf("cannot grant %s: it does not exist. Check the spelling, or create it first", p.Path)
		} else if err != nil {
			return g, fmt.Errorf("cannot grant %s: %w", p.Path, errors.Unwrap(err))
		}
		if slices.ContainsFunc(st.Hidden(), func(home string) bool { return Within(p.Path, home) }) {
			return g, fmt.Errorf("cannot grant %s: mcprun's own home is hidden from every plugin", p.Path)
		}
		if hostfuncs.InSystemFolder(p.Path) {
			return g, fmt.Errorf("cannot grant %s: the system's processes and devices are hidden from every plugin", p.Path)
		}
	}
	if g.HTTP, err = respell(g.HTTP, manifest.ParseHTTPRule); err != nil {
		return g, err
	}
	if g.TCP, err = respell(g.TCP, manifest.ParseTCPRule); err != nil {
		return g, err
	}
	rules, err := managed.Current()
	return g, cmp.Or(err, rules.CheckGrant(g))
}

func respell[R fmt.Stringer](texts []string, parse func(string) (R, error)) (normal []string, _ error) {
	for _, text := range texts {
		rule, err := parse(text)
		if err != nil {
			return nil, err
		}
		normal = append(normal, rule.String())
	}
	return normal, nil
}

// Within reports whether path is dir or below it, as spelled or as links resolve.
func Within(path, dir string) bool {
	below := func(path, dir string) bool {
		rel, err := filepath.Rel(dir, path)
		return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
	}
	realPath, errPath := places.EvalLinks(path)
	realDir, errDir := places.EvalLinks(dir)
	return below(path, dir) || errPath == nil && errDir == nil && below(realPath, realDir)
}
