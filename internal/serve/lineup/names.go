package lineup

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/manifest"
)

// name fills in the lineup's tools and prompts from its plugins.
func (l *Lineup) name(flags policy.Flags) {
	only := flags.Only
	l.desktop = flags.Desktop
	l.tools, l.withheld = map[string]*Tool{}, map[string]withheldTool{}
	toolNames, promptNames := l.newNamer(), l.newNamer()
	for _, p := range l.Plugins {
		whole := len(only) == 0 || slices.Contains(only, p.Name)
		for i := range p.Catalog.Tools {
			t := &Tool{Tool: &p.Catalog.Tools[i], Plugin: p}
			if t.ClientName = toolNames.take(p, t.Name); t.ClientName == "" {
				continue
			}
			if reason, fix := t.withholding(whole || slices.Contains(only, t.ClientName)); reason != "" {
				l.withheld[t.ClientName] = withheldTool{t, reason, fix}
				continue
			}
			if l.tools[t.ClientName] = t; t.ForModel() {
				l.Tools = append(l.Tools, t)
			}
			if t.ForPage() {
				l.AppTools = append(l.AppTools, t)
			}
		}
		for i := range p.Catalog.Prompts {
			prompt := &Prompt{Prompt: &p.Catalog.Prompts[i], Plugin: p}
			prompt.ClientName = promptNames.take(p, prompt.Name)
			if whole && prompt.ClientName != "" && !p.view.hiddenPrompts[prompt.Name] {
				l.Prompts = append(l.Prompts, prompt)
			}
		}
	}
	l.nameAliases()
}

// withholding completes a sentence about why t is not served, or returns "".
func (t *Tool) withholding(chosen bool) (reason string, fix []string) {
	p := t.Plugin
	switch {
	case !chosen:
		return "is left out by --only.", nil
	case !p.Enabled(*t.Tool):
		return "is disabled.\nTo allow it: " + p.command("enable", t.ClientName), []string{"enable", t.ClientName}
	case t.WritesFiles && !p.Access.CanWrite():
		fix = []string{"--write", p.someFolder()}
		has := " has only read-only folders"
		if len(p.Grant.Paths) == 0 {
			has = " has no folder"
		}
		return "may not write: " + p.Name + has + ".\nTo allow it: " + p.GrantRemedy(fix...), fix
	case p.view.hiddenTools[t.Name]:
		return "is not offered by " + p.Name + " at the moment.", nil
	}
	return "", nil
}

func (p *Plugin) someFolder() string {
	if len(p.HeldBack) > 0 {
		return p.HeldBack[0].String()
	} else if paths := p.Access.Paths(); len(paths) == 1 {
		return paths[0].String()
	}
	return "FOLDER"
}

// A namer hands out the names that clients see, each at most once.
type namer struct{ plugins, taken map[string]bool }

func (l *Lineup) newNamer() namer {
	n := namer{plugins: map[string]bool{}, taken: map[string]bool{}}
	for _, p := range l.Plugins {
		n.plugins[p.Name] = true
	}
	return n
}

// take returns "" for a name that a catalog has twice. A plugin installed with
// --no-prefix keeps its prefix where the bare name is, or looks like, another
// plugin's.
func (n namer) take(p *Plugin, name string) string {
	candidates := []string{manifest.ClientName(p.Name, name)}
	if p.NoPrefix {
		bare := manifest.ClientName("", name)
		if owner, _, _ := strings.Cut(bare, "_"); owner == p.Name || !n.plugins[owner] {
			candidates = []string{bare, candidates[0]}
		}
	}
	for _, candidate := range candidates {
		if !n.taken[candidate] {
			n.taken[candidate] = true
			return candidate
		}
	}
	return ""
}
