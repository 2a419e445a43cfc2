package manage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A Switch turns a plugin, or one of its tools, on and off.
type Switch struct {
	Plugin string
	// Tool is the catalog's name for the tool, or "" for the whole plugin.
	Tool string
}

// servedUnasked names the bundled plugins that serve offers without an install or a --with.
func servedUnasked() []string { return []string{"time", "fs"} }

// Switches returns the switches of plugins, and those of tools by the names that
// clients see. Bundled time and fs are there even if not installed, because
// serve offers them anyway.
func (m *Manager) Switches() (plugins, tools map[string]Switch) {
	installed, problems := m.Plugins()
	for _, name := range servedUnasked() {
		if p, err := m.Plugin(name); err == nil && !p.Installed {
			installed = slices.Insert(installed, 0, p)
		}
	}
	plugins, tools = map[string]Switch{}, map[string]Switch{}
	for _, problem := range problems {
		plugins[problem.Name] = Switch{Plugin: problem.Name}
	}
	for _, p := range installed {
		plugins[p.Name] = Switch{Plugin: p.Name}
		for _, t := range p.Catalog.Tools {
			tools[p.ClientName(t.Name)] = Switch{p.Name, t.Name}
		}
	}
	return plugins, tools
}

// Enable switches plugins and tools on or off. A slip in one name changes nothing.
func (m *Manager) Enable(names []string, on bool) error {
	plugins, all := m.Switches()
	maps.Copy(all, plugins)
	for _, name := range names {
		if _, ok := all[name]; ok {
			continue
		} else if near := textfile.Nearest(name, lists.Keys(all)); near != "" && !slices.Contains(store.BundledNames(), name) {
			return fmt.Errorf("no installed plugin or tool is named %s: did you mean %s?", name, near)
		}
		return fmt.Errorf("no installed plugin or tool is named %s. To see what is installed: %s", name, term.Command("list"))
	}
	for _, name := range names {
		s, st, state := all[name], m.StoreOf(all[name].Plugin), "enabled"
		if !on {
			st, state = st.Urgent(), "disabled"
		}
		if err := m.change(st, func() ([]string, error) { return []string{s.Plugin}, s.set(st, on) }); err != nil {
			return err
		}
		m.UI.Printf("%s is %s.\n", name, state)
		if r, err := st.Record(s.Plugin); err == nil && on && r.Disabled {
			m.UI.Warn("its plugin is still disabled. To enable that: %s", term.Command("enable", s.Plugin))
		}
	}
	return nil
}

func (s Switch) set(st *store.Store, on bool) error {
	if st.Has(s.Plugin) {
		return st.Update(s.Plugin, func(r *store.Record) error {
			s.flip(r, on)
			return nil
		})
	}
	p, err := st.Bundled(s.Plugin)
	if err != nil || on {
		return err
	}
	// The choice needs a record to live in. That of time or fs grants nothing.
	return st.Install(s.Plugin, nil, func(current *store.Record) (*store.Record, error) {
		r := cmp.Or(current, &p.Record) // another command may have just made it
		if !r.Bundled {
			return nil, store.ErrChangedMeanwhile(s.Plugin)
		}
		s.flip(r, on)
		return r, nil
	})
}

func (s Switch) flip(r *store.Record, on bool) {
	// A plugin's name also stands for the tool that clients know by it.
	tool := []string{s.Tool}
	if s.Tool == "" {
		if r.Disabled = !on; !on {
			return
		}
		tool = []string{r.Name}
	}
	r.DisabledTools, r.EnabledTools = lists.Minus(r.DisabledTools, tool), lists.Minus(r.EnabledTools, tool)
	if !on {
		r.DisabledTools = lists.Union(r.DisabledTools, tool)
	} else if r.ReadOnly && s.Tool != "" {
		r.EnabledTools = lists.Union(r.EnabledTools, tool)
	}
}
