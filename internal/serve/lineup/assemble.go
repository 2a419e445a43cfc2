package lineup

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// Options say what to serve.
type Options struct {
	// Store is the user's.
	Store   *store.Store
	Runtime *runtime.Runtime
	// Project is the folder of the project whose plugins are served too, or "".
	Project string
	// FindProject, if set, is asked for a project for as long as there is none:
	// a project's first install makes its file while the host is running.
	FindProject func() string
	// Paths are granted to bundled fs, for this process alone.
	Paths []manifest.PathGrant
	// Deny hides files from every plugin, and ReadOnly keeps all from changing any.
	Deny     []string
	ReadOnly bool
	// Without names bundled plugins not to serve, under any name.
	Without []string
	// MaxOutput, if set, replaces config.toml's. A project's holds where it is stricter.
	MaxOutput *int
	// With names bundled plugins to serve as they are declared.
	With []string
	// Only, unless empty, names the plugins and tools to serve.
	Only []string
	// Dev, if set, gives the current build of a plugin under development, or
	// nil. It replaces any other of its name. Call Reload when it has changed.
	Dev func() *store.Plugin
	// DevSecrets, if set, gives that plugin its secrets in place of the store.
	DevSecrets func(*manifest.Access) hostfuncs.SecretSource
}

// An assembly is a lineup being put together. Each source of plugins replaces
// those of the same name from the sources before it.
type assembly struct {
	Options
	plugins map[string]*Plugin
	skipped map[string]Skipped
	pending []Skipped
}

// assemble reads the lineup from the store. It takes runners over from previous.
func assemble(options Options, config *store.Config, previous *Lineup) *Lineup {
	a := &assembly{Options: options, plugins: map[string]*Plugin{}, skipped: map[string]Skipped{}}
	a.addInstalled(a.Store, Installed)
	if a.Project != "" {
		a.addInstalled(a.Store.Project(a.Project), InProject)
		for _, problem := range project.Pending(a.Store.Project(a.Project)) {
			a.pending = append(a.pending, Skipped{Name: problem.Name, Reason: problem.Err.Error()})
		}
	}
	for _, name := range append([]string{"time"}, a.With...) {
		a.addBundled(name)
	}
	a.addFileFlags()
	if a.Dev != nil {
		if p := a.Dev(); p != nil {
			a.add(p, InDev)
		}
	}
	return a.finish(config, previous)
}

func (a *assembly) add(p *store.Plugin, origin Origin) {
	delete(a.skipped, p.Name)
	a.plugins[p.Name] = &Plugin{Plugin: p, Origin: origin}
}

func (a *assembly) skip(s Skipped) {
	delete(a.plugins, s.Name)
	a.skipped[s.Name] = s
}

func (a *assembly) addInstalled(from *store.Store, origin Origin) {
	plugins, problems := from.Plugins()
	for _, p := range plugins {
		if p.Disabled {
			a.skip(Skipped{Name: p.Name, Reason: "it is disabled. To enable it: " + term.Command("enable", p.Name), Chosen: true})
		} else {
			a.add(p, origin)
		}
	}
	for _, problem := range problems {
		a.skip(Skipped{Name: problem.Name, Reason: problem.Err.Error()})
	}
}

// addBundled leaves a plugin that is installed under the name as it is, working
// or not: its record may hold a narrower grant.
func (a *assembly) addBundled(name string) {
	if _, skipped := a.skipped[name]; skipped || a.plugins[name] != nil {
		return
	}
	p, err := a.Store.Bundled(name)
	if err != nil {
		a.skip(Skipped{Name: name, Reason: err.Error()})
		return
	}
	a.add(p, Bundled)
}

// addFileFlags adds the flags to fs's own grant, if it is installed.
func (a *assembly) addFileFlags() {
	const name = "fs"
	if len(a.Paths) > 0 {
		if p := a.plugins[name]; p != nil && (!p.Bundled || p.Source != name) {
			delete(a.plugins, name) // Another's plugin must not get the folders by its name.
		}
		a.addBundled(name)
	}
	p := a.plugins[name]
	if p == nil {
		return
	}
	p.ByFlags = len(a.Paths) > 0 || p.Origin == Bundled
	p.Grant.Paths = slices.Concat(a.Paths, p.Grant.Paths)
}

// restrict applies the flags that take away, however p came to be served.
func (a *assembly) restrict(p *Plugin) {
	copied := *p.Plugin // a plugin under development is shared between lineups
	p.Plugin = &copied
	if len(p.Grant.Paths) > 0 {
		p.Grant.Deny = slices.Concat(a.Deny, p.Grant.Deny)
	}
	if p.WritesOff = a.ReadOnly; a.ReadOnly {
		p.Grant.Paths = slices.Clone(p.Grant.Paths)
		for i := range p.Grant.Paths {
			p.Grant.Paths[i].Write = false
		}
	}
	if len(a.Only) > 0 && !slices.Contains(a.Only, p.Name) { // its resources would give what its other tools do
		catalog := *p.Catalog
		catalog.Resources, catalog.Templates, p.Catalog = nil, nil, &catalog
	}
}

func (a *assembly) finish(config *store.Config, previous *Lineup) *Lineup {
	before := map[string]*Plugin{}
	for _, p := range previous.Plugins {
		before[p.Name] = p
	}
	l := &Lineup{Config: config}
	for _, name := range slices.Sorted(maps.Keys(a.plugins)) {
		p := a.plugins[name]
		if p.Origin == InProject {
			l.projectGrants = append(l.projectGrants, p.Grant)
		}
		a.restrict(p)
		if slices.Contains(a.Without, name) || p.Bundled && slices.Contains(a.Without, p.Source) {
			a.skip(Skipped{Name: name, Reason: "it is switched off in the extension's settings.", Chosen: true})
		} else if !a.chosen(p) {
			a.skip(Skipped{Name: name, Reason: "--only leaves it out.", Chosen: true})
		} else if err := a.equip(p, before[name]); err != nil {
			a.skip(Skipped{Name: name, Reason: err.Error()})
		} else {
			l.Plugins = append(l.Plugins, p)
		}
	}
	for i, pending := range a.pending {
		a.pending[i].Stale = l.Plugin(pending.Name) != nil
	}
	l.Skipped = slices.AppendSeq(a.pending, maps.Values(a.skipped))
	slices.SortStableFunc(l.Skipped, func(a, b Skipped) int { return strings.Compare(a.Name, b.Name) })
	l.name(a.Only)
	return l
}

func (a *assembly) chosen(p *Plugin) bool {
	return len(a.Only) == 0 || slices.Contains(a.Only, p.Name) ||
		slices.ContainsFunc(p.Catalog.Tools, func(t manifest.Tool) bool { return slices.Contains(a.Only, p.ClientName(t.Name)) })
}

// equip gives p a runner: the one that it had, with its warm instances, unless
// something that they depend on has changed.
func (a *assembly) equip(p, before *Plugin) error {
	if p.Origin == InProject {
		if err := project.Contained(a.Project, p.Grant); err != nil {
			return err
		}
	}
	access, err := p.Plugin.Access()
	if err != nil {
		return err
	}
	spec := sandbox.Spec(p.Plugin, access)
	if p.Origin == InDev && a.DevSecrets != nil {
		spec.Secrets = a.DevSecrets(spec.Access)
	} else if len(p.Manifest.Secrets) > 0 {
		p.secretsStamp = p.Store.Secrets(p.Plugin).Stamp()
	}
	p.Access = spec.Access
	if before != nil && before.footing() == p.footing() {
		p.Runner, p.view = before.Runner, before.view
	} else {
		p.Runner = a.Runtime.Plugin(spec)
	}
	return nil
}

// footing is all that a runner is made from.
func (p *Plugin) footing() string {
	data, err := json.Marshal([]any{
		p.Store.Dir(), p.Owner(), p.Digest, p.ModuleDigest, p.Manifest, p.AssetsDir, p.Grant, p.Limits, p.secretsStamp,
	})
	if err != nil {
		return fmt.Sprintf("%p", p) // Never equal, so the runner is made anew.
	}
	return string(data)
}
