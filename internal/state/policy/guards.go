package policy

import (
	"cmp"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Layer is where a value came from, in words that follow "set by".
type Layer string

// The layers. That of a managed policy is its file's path.
const (
	Default  Layer = "default"
	Manifest Layer = "its manifest"
	User     Layer = "you"
	Flag     Layer = "a flag"
	Project  Layer = "the project"
)

// A Setting is a value in force, and the layer that decided it.
type Setting[T comparable] struct {
	Value T
	From  Layer
}

func byDefault[T comparable](value T) Setting[T] { return Setting[T]{value, Default} }

// then applies a layer, which is named only if it changes the value.
func (s Setting[T]) then(from Layer, value T) Setting[T] {
	if value == s.Value {
		return s
	}
	return Setting[T]{value, from}
}

// Guards are those that hold for every call. docs/guards.md describes each.
type Guards struct {
	MaxOutput                           Setting[int]
	FlowGuard, ToolSearch, LogArguments Setting[bool]
	Undo                                Setting[journal.Limits]
}

func (p *Policy) setGuards() {
	usual, user, asked, g := store.DefaultConfig(), p.settings.User, p.settings.Project.Guards, &p.Guards
	g.MaxOutput = byDefault(usual.MaxOutput).then(User, user.MaxOutput)
	if p.flags.MaxOutput != nil {
		g.MaxOutput = g.MaxOutput.then(Flag, *p.flags.MaxOutput)
	}
	g.MaxOutput = g.MaxOutput.then(Project, project.Stricter(g.MaxOutput.Value, asked.MaxOutput))
	g.FlowGuard = byDefault(usual.FlowGuard).then(User, user.FlowGuard).then(Project, user.FlowGuard || asked.FlowGuard)
	g.LogArguments = byDefault(usual.LogArguments).then(User, user.LogArguments)
	for _, rules := range p.Managed {
		from := Layer(rules.File)
		g.MaxOutput = g.MaxOutput.then(from, project.Stricter(g.MaxOutput.Value, rules.MaxOutput))
		if rules.FlowGuard { // named even if it was on, since it is now Required
			g.FlowGuard = Setting[bool]{true, from}
		}
		g.LogArguments = g.LogArguments.then(from, g.LogArguments.Value || rules.LogArguments)
	}
	if p.flags.Unpaged {
		g.MaxOutput = g.MaxOutput.then(Flag, 0)
	}
	g.ToolSearch = byDefault(usual.ToolSearch).then(User, user.ToolSearch).then(Flag, user.ToolSearch || p.flags.ToolSearch)
	g.Undo = byDefault(usual.Undo.Limits()).then(User, user.Undo.Limits())
}

// PluginGuards are those that can differ between plugins.
type PluginGuards struct {
	// Rate is calls a minute; 0 is no limit.
	Rate Setting[int]
	// RateInConfig is set if the plugin's table in config.toml holds it there, which `mcprun limit` cannot raise.
	RateInConfig bool
	// ConfirmWrites extends confirmation from destructive tools to all that write.
	ConfirmWrites Setting[bool]
	Required      Required
	// Mask joins the user's list and the project's.
	Mask       []string
	AlwaysLoad bool
}

// GuardsOf returns the guards of the plugin with record r, served or not.
func (p *Policy) GuardsOf(r *store.Record) PluginGuards {
	user, asked := p.settings.User, p.settings.Project.Guards
	own, entry := user.Plugins[r.Name], p.settings.Project.Entries[r.Name]
	rate := byDefault(store.DefaultConfig().Rate).then(User, *cmp.Or(own.Rate, &user.Rate))
	if r.Rate != nil { // of `mcprun limit` and the plugin's table in config.toml, the stricter
		rate = Setting[int]{project.Stricter(*r.Rate, *cmp.Or(own.Rate, r.Rate)), User}
	}
	confirm := cmp.Or(own.Confirm, user.Confirm) == "write"
	g := PluginGuards{
		Rate:          rate.then(Project, project.Stricter(rate.Value, project.Stricter(asked.Rate, entry.Rate))),
		RateInConfig:  own.Rate != nil && *own.Rate == rate.Value,
		ConfirmWrites: byDefault(false).then(User, confirm).then(Project, confirm || asked.Confirm == "write" || entry.Confirm == "write"),
		Required:      RequiredBy(p.Managed),
		Mask:          lists.Union(own.Mask, entry.Mask),
		AlwaysLoad:    own.AlwaysLoad,
	}
	for _, rules := range p.Managed {
		from := Layer(rules.File)
		g.Rate = g.Rate.then(from, project.Stricter(g.Rate.Value, rules.Rate))
		if writes := rules.Confirm == "write"; writes || rules.Confirm != "" && !g.ConfirmWrites.Value {
			g.ConfirmWrites = Setting[bool]{writes, from}
		}
		g.Mask = lists.Union(g.Mask, rules.Mask)
	}
	return g
}

// Required is the questions that a managed policy sets as floors, which no "always" answer waives.
type Required struct{ Write, Destructive, Flow bool }

// RequiredBy returns those of any of the files.
func RequiredBy(files managed.Policy) (r Required) {
	for _, rules := range files {
		r = Required{r.Write || rules.Confirm == "write", r.Destructive || rules.Confirm != "", r.Flow || rules.FlowGuard}
	}
	return r
}

// Confirms reports whether each call at that level must be confirmed.
func (r Required) Confirms(risk manifest.Risk) bool {
	return r.Write && risk == manifest.RiskWrite || r.Destructive && risk > manifest.RiskWrite
}

// Collector returns where the log's entries are sent. The first policy file that names a place decides.
func (s Settings) Collector() (store.OTelConfig, Layer) {
	for _, rules := range s.Managed {
		if rules.OTel.Endpoint != "" {
			return rules.OTel, Layer(rules.File)
		}
	}
	if s.User == nil || s.User.OTel.Endpoint == "" {
		return store.OTelConfig{}, Default
	}
	return s.User.OTel, User
}

// Limits are those that a plugin runs under.
type Limits struct {
	manifest.Limits
	TimeoutFrom, MemoryFrom Layer
}

// LimitsOf returns the user's limits for p, else its manifest's, else the defaults.
func LimitsOf(p *store.Plugin) Limits {
	from := func(byUser, byManifest bool) Layer {
		if byUser {
			return User
		} else if byManifest {
			return Manifest
		}
		return Default
	}
	own, asked := p.Limits, p.Manifest.Limits
	return Limits{own.Or(asked).Or(manifest.DefaultLimits()), from(own.Timeout != 0, asked.Timeout != 0), from(own.Memory != 0, asked.Memory != 0)}
}
