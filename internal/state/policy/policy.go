package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// Flags are the layer that lasts for one process.
type Flags struct {
	// Paths are granted to bundled fs, and for reading to the other [FolderPlugins].
	Paths []manifest.PathGrant
	// Deny hides files from every plugin, and ReadOnly keeps all from changing any.
	Deny     []string
	ReadOnly bool
	// With names bundled plugins to serve as they are declared, and Without those
	// not to serve under any name.
	With, Without []string
	// Only, unless empty, names the plugins and tools to serve.
	Only []string
	// MaxOutput, if set, replaces config.toml's. Unpaged is for a result that no
	// model reads, and that no later call could fetch the rest of.
	MaxOutput           *int
	Unpaged, ToolSearch bool
	// Desktop marks flags that stand for the settings of the Claude Desktop bundle,
	// whose user cannot add others.
	Desktop bool
	// Dev is a plugin under development, or nil. It replaces any other of its name.
	Dev *store.Plugin
}

// A Policy is what is in force. Do not change it.
type Policy struct {
	Guards Guards
	// Plugins and Skipped are sorted by name.
	Plugins []Served
	Skipped []Skipped
	// ProjectGrants name folders that a checkout could turn into links.
	ProjectGrants []manifest.Grant

	// Managed is the top layer. Its hosts are refused by the network itself; see managed.RefuseHost.
	Managed managed.Policy

	settings Settings
	flags    Flags
}

// Served is a plugin with the grant and guards in force, which may not be its record's.
type Served struct {
	*store.Plugin
	Origin Origin
	// ByFlags is set when flags grant its folders.
	ByFlags bool
	// HeldBack are the paths that it could write but for Flags.ReadOnly.
	HeldBack []manifest.PathGrant
	Access   *manifest.Access
	Guards   PluginGuards
}

// An Origin is the way that a plugin came to be served.
type Origin string

// The origins.
const (
	Installed Origin = "installed"
	InProject Origin = "project"
	Bundled   Origin = "bundled" // not installed: it has no record to change
	InDev     Origin = "dev"
)

// Skipped names a plugin that is not served, and says why and what to do.
type Skipped struct {
	Name, Reason string
	// Chosen is set when the user asked for that, as by disabling the plugin.
	Chosen bool
	// Forbidden is set when the managed policy is the reason.
	Forbidden bool
	// Stale is set when the plugin is served all the same, as it was last accepted.
	Stale bool
}

// Resolve decides what is in force in scope. It reads records and catalogs.
func Resolve(scope Scope, settings Settings, flags Flags) *Policy {
	p := &Policy{Managed: settings.Managed, settings: settings, flags: flags}
	p.setGuards()
	c := gather(scope, flags)
	for _, name := range lists.Keys(c) {
		found := c[name]
		if found.Origin == InProject {
			p.ProjectGrants = append(p.ProjectGrants, found.Grant)
		}
		if found.Plugin != nil {
			found.skipped = p.admit(&found.Served)
		}
		if found.skipped.Name = name; found.skipped.Reason == "" {
			p.Plugins = append(p.Plugins, found.Served)
		} else {
			p.Skipped = append(p.Skipped, found.skipped)
		}
	}
	if scope.Project != nil {
		for _, problem := range slices.Backward(project.Pending(scope.Project)) {
			stale := slices.ContainsFunc(p.Plugins, func(s Served) bool { return s.Name == problem.Name })
			p.Skipped = slices.Insert(p.Skipped, 0, Skipped{Name: problem.Name, Reason: problem.Err.Error(), Stale: stale})
		}
		slices.SortStableFunc(p.Skipped, func(a, b Skipped) int { return strings.Compare(a.Name, b.Name) })
	}
	return p
}

// A candidate is what a name stands for: a plugin, or the reason why there is none.
type candidate struct {
	Served
	skipped Skipped
}

// gather finds the candidate for each name.
func gather(scope Scope, flags Flags) map[string]candidate {
	c := map[string]candidate{}
	plugins, problems := scope.Plugins()
	for _, p := range plugins {
		switch {
		case p.Disabled:
			c[p.Name] = candidate{skipped: Skipped{Reason: "it is disabled. To enable it: " + term.Command("enable", p.Name), Chosen: true}}
		case p.Store == scope.Project:
			c[p.Name] = candidate{Served: Served{Plugin: p, Origin: InProject}}
		default:
			c[p.Name] = candidate{Served: Served{Plugin: p, Origin: Installed}}
		}
	}
	for _, problem := range problems {
		c[problem.Name] = candidate{skipped: Skipped{Reason: problem.Err.Error()}}
	}
	wanted := append([]string{"time"}, slices.Concat(flags.With, flags.Without)...) // admit says why those are not served
	if len(flags.Paths) > 0 {
		if fs := c["fs"].Plugin; fs != nil && (!fs.Bundled || fs.Source != "fs") {
			delete(c, "fs") // Another's plugin must not get the folders by its name.
		}
		wanted = append(wanted, "fs")
		if fs, taken := c["fs"]; !taken || fs.Plugin != nil { // Whoever disabled fs wants no other reader unasked.
			wanted = append(wanted, FolderPlugins(flags)...)
		}
	}
	for _, name := range wanted {
		if _, taken := c[name]; taken {
			continue // Working or not, its record may hold a narrower grant.
		} else if p, err := scope.User.Bundled(name); err != nil {
			c[name] = candidate{skipped: Skipped{Reason: err.Error()}}
		} else {
			c[name] = candidate{Served: Served{Plugin: p, Origin: Bundled}}
		}
	}
	if fs := c["fs"]; fs.Plugin != nil {
		fs.ByFlags, fs.Grant.Paths = len(flags.Paths) > 0 || fs.Origin == Bundled, slices.Concat(flags.Paths, fs.Grant.Paths)
		c["fs"] = fs
	}
	shareFolders(c, flags)
	if flags.Dev != nil {
		c[flags.Dev.Name] = candidate{Served: Served{Plugin: new(*flags.Dev), Origin: InDev}} // a copy, which admit may narrow
	}
	return c
}

// Bind hides from p what the managed policy does, or says why p may not run at all.
func Bind(rules managed.Policy, p *store.Plugin) error {
	if len(p.Grant.Paths) > 0 {
		p.Grant.Deny = lists.Union(p.Grant.Deny, rules.Deny())
	}
	return rules.CheckPlugin(p)
}

// admit applies what takes away, however s came to be a candidate. It returns a
// reason if nothing of s is left.
func (p *Policy) admit(s *Served) Skipped {
	f := p.flags
	if err := cmp.Or(p.settings.Broken, Bind(p.settings.Managed, s.Plugin)); err != nil {
		return Skipped{Reason: err.Error(), Forbidden: true}
	}
	if slices.Contains(f.Without, s.Name) || s.Bundled && slices.Contains(f.Without, s.Source) {
		return Skipped{Reason: "it is switched off in the extension's settings.", Chosen: true}
	}
	if len(f.Only) > 0 && !slices.Contains(f.Only, s.Name) {
		if !slices.ContainsFunc(s.Catalog.Tools, func(t manifest.Tool) bool { return slices.Contains(f.Only, s.ClientName(t.Name)) }) {
			return Skipped{Reason: "--only leaves it out.", Chosen: true}
		}
		s.Catalog = new(*s.Catalog)
		s.Catalog.Resources, s.Catalog.Templates = nil, nil // they would give what its other tools do
	}
	s.Grant.Paths = slices.Clone(s.Grant.Paths)
	for i, path := range s.Grant.Paths {
		if path.Write && f.ReadOnly {
			s.Grant.Paths[i].Write, s.HeldBack = false, append(s.HeldBack, path)
		}
	}
	if len(s.Grant.Paths) > 0 {
		s.Grant.Deny = slices.Concat(f.Deny, s.Grant.Deny)
	}
	var err error
	if s.Origin == InProject {
		err = project.Contained(s.Store.ProjectDir(), s.Grant)
	}
	if err == nil {
		s.Access, err = s.Plugin.Access()
	}
	if err != nil {
		return Skipped{Reason: err.Error()}
	}
	s.Guards = p.GuardsOf(&s.Record)
	return Skipped{}
}
