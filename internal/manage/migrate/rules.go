package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/store"
)

// takeRules gives m the host's rules about its server, or says which one mcprun
// cannot keep. It keeps a plain denial of one tool, by disabling that tool.
func (m *Move) takeRules(rules []hosts.Rule) error {
	for _, rule := range rules {
		switch {
		case rule.AnyServer: // only the catalog can tell whether it applies
		case !rule.Deny:
			return errLost(rule)
		case m.bundled():
			return fmt.Errorf("%w, since %s has other tools that can do the same", errLost(rule), m.Source)
		}
	}
	m.Rules = rules
	return nil
}

func errLost(rule hosts.Rule) error {
	return fmt.Errorf("in %s, the %q setting would be lost", rule.Path, rule.Setting)
}

func (m Move) bundled() bool { return m.Package == "" && !strings.Contains(m.Source, ":") }

// denied returns the tools that the host forbids, as its rules name them.
func (m Move) denied() (tools []string) {
	for _, rule := range m.Rules {
		if rule.Deny && !slices.Contains(tools, rule.Tool) {
			tools = append(tools, rule.Tool)
		}
	}
	return tools
}

// applyRules disables the tools of p that the host forbids. It changes only a
// plugin that this import installed, since undo would not enable them again.
func (im *Importer) applyRules(m Move, p *store.Plugin) error {
	off := m.denied() // a tool that the server adds later is then off too
	for _, rule := range m.Rules {
		for _, tool := range p.Catalog.Tools {
			if hosts.HostSpelling(tool.Name) != hosts.HostSpelling(rule.Tool) || slices.Contains(off, tool.Name) {
				continue
			}
			if !rule.Deny {
				return errLost(rule)
			}
			off = append(off, tool.Name)
		}
	}
	off = slices.DeleteFunc(off, func(tool string) bool { return slices.Contains(p.DisabledTools, tool) })
	j, err := readJournal(p.Store)
	if err != nil || len(off) == 0 {
		return err
	}
	if !slices.Contains(j.unfinished(im.Config.Path).Created, p.Name) {
		for _, tool := range p.Catalog.Tools {
			if slices.Contains(off, tool.Name) {
				return fmt.Errorf("the host forbids its tool %s, which is on in the plugin %s. To turn it off for every host: %s",
					tool.Name, p.Name, term.Command("disable", p.ClientName(tool.Name)))
			}
		}
		return nil
	}
	return p.Store.Update(p.Name, func(r *store.Record) error {
		r.DisabledTools = append(r.DisabledTools, off...)
		return nil
	})
}
