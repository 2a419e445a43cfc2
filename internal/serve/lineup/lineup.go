package lineup

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A Lineup is what is served at one moment. It never changes.
type Lineup struct {
	Guards  policy.Guards
	Managed managed.Policy
	Plugins []*Plugin
	// Tools are for the model, and AppTools for the pages of MCP Apps. Most of those are for both.
	Tools, AppTools []*Tool
	Prompts         []*Prompt
	// Skipped holds the plugins that are not served although the user expects them.
	Skipped []Skipped

	tools    map[string]*Tool
	aliases  map[string]*Tool
	withheld map[string]withheldTool // by the name that clients would see
	users    sync.WaitGroup
	desktop  bool

	// projectGrants name folders that a checkout could turn into links.
	projectGrants []manifest.Grant
}

// A withheldTool exists, but is not served.
type withheldTool struct {
	tool   *Tool
	reason string
	// fix is what would have it served, as in audit.Denial.
	fix []string
}

// Skipped names a plugin that is not served.
type Skipped = policy.Skipped

// A Plugin is one that is served.
type Plugin struct {
	policy.Served
	// Runner runs it. It passes from one lineup to the next while nothing that
	// an instance depends on has changed.
	Runner *runtime.Plugin
	// Results has a token for each call from when it runs until the guards have
	// done with its result. A plugin can make results faster than they are
	// decoded, so it may get only one ahead.
	Results chan struct{}

	flags        policy.Flags // which remedies depend on
	secretsStamp [32]byte
	// deniedHosts are the managed policy's. A runner may hold a connection to one that is new.
	deniedHosts []string
	view        view
}

// A Tool is a tool as clients see it.
type Tool struct {
	// ClientName has the plugin's prefix. Name is the plugin's own.
	ClientName string
	*manifest.Tool
	// Plugin is nil for one of mcprun's own tools.
	Plugin *Plugin
}

// A Prompt is a prompt as clients see it.
type Prompt struct {
	ClientName string
	*manifest.Prompt
	Plugin *Plugin
}

// Tool returns the served tool that clients call name, or nil.
func (l *Lineup) Tool(name string) *Tool { return l.tools[name] }

// Prompt returns the served prompt that clients call name, or nil.
func (l *Lineup) Prompt(name string) *Prompt {
	for _, p := range l.Prompts {
		if p.ClientName == name {
			return p
		}
	}
	return nil
}

// Plugin returns the served plugin of that name, or nil.
func (l *Lineup) Plugin(name string) *Plugin {
	for _, p := range l.Plugins {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Withheld says why a tool that seems to exist is not served, and what would
// change that. It returns "" for a name that it knows nothing about.
func (l *Lineup) Withheld(name string) string {
	if w, ok := l.withheld[name]; ok {
		if len(w.fix) > 0 {
			return name + " " + w.reason + l.ConsoleHint()
		}
		return name + " " + w.reason
	}
	plugin, _, _ := strings.Cut(name, "_")
	for _, skipped := range l.Skipped {
		if skipped.Name == plugin && !skipped.Stale {
			return plugin + " is not served: " + skipped.Reason
		}
	}
	switch {
	case l.Plugin(plugin) != nil || !slices.Contains(store.BundledNames(), plugin):
		return ""
	case l.desktop && slices.Contains(policy.FolderPlugins(policy.Flags{Desktop: true}), plugin):
		return plugin + " has no folder to work in.\nTo give it one: " + addFolder("one") + l.ConsoleHint()
	case plugin == "fs":
		return "fs has no folder to work in.\nTo give it one: add --read FOLDER or --write FOLDER to mcprun's arguments"
	}
	return plugin + " is bundled, but not installed.\nTo install it: " + term.Command("install", plugin) + l.ConsoleHint()
}

// Instructions joins the plugins' advice for the model, each under its name.
func (l *Lineup) Instructions() string {
	var parts []string
	for _, p := range l.Plugins {
		if advice := strings.TrimSpace(cmp.Or(p.Manifest.Instructions, p.Catalog.Instructions)); advice != "" {
			parts = append(parts, p.Name+": "+l.withServedNames(p, advice))
		}
	}
	return strings.Join(parts, "\n\n")
}

var word = lazy.Regexp(`[\w-]+`)

// withServedNames renames the tools that p's advice mentions. If p is installed under
// another name, the author's names for them mean nothing, or another plugin's tools.
func (l *Lineup) withServedNames(p *Plugin, advice string) string {
	served := map[string]string{}
	for _, t := range l.Tools {
		if t.Plugin == p && t.Name != p.Manifest.Name { // which is also an ordinary word
			served[manifest.ClientName(p.Manifest.Name, t.Name)] = t.ClientName
		}
	}
	return word().ReplaceAllStringFunc(advice, func(name string) string { return cmp.Or(served[name], name) })
}

// Knows reports whether name is a tool of a served plugin, be it withheld or not.
func (l *Lineup) Knows(name string) bool { return l.tools[name] != nil || l.WithheldTool(name) != nil }

// WithheldFix returns the grant flag or the command that would have that tool served, or nil.
func (l *Lineup) WithheldFix(name string) []string { return l.withheld[name].fix }

// WithheldTool returns the tool of a served plugin that is not offered under name, or nil.
func (l *Lineup) WithheldTool(name string) *Tool { return l.withheld[name].tool }
