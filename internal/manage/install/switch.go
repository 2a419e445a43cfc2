package install

import (
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A Switch turns a plugin, or one of its tools, on and off.
type Switch struct {
	Store  *store.Store
	Plugin string
	// Tool is the catalog's name for the tool, or "" for the whole plugin.
	Tool string
}

// Switches returns every switch by the name that a user types: a plugin's, or a
// tool's as clients see it. Later stores hide earlier ones.
func Switches(stores []*store.Store) map[string]Switch {
	plugins, all := switchable(stores)
	for _, p := range plugins {
		for _, t := range p.Catalog.Tools {
			all[p.ClientName(t.Name)] = Switch{p.Store, p.Name, t.Name}
		}
	}
	for _, p := range plugins {
		all[p.Name] = Switch{Store: p.Store, Plugin: p.Name}
	}
	return all
}

// ToolNames returns the name that clients see of each tool that has a switch.
func ToolNames(stores []*store.Store) (names []string) {
	plugins, _ := switchable(stores)
	for _, p := range plugins {
		for _, t := range p.Catalog.Tools {
			names = append(names, p.ClientName(t.Name))
		}
	}
	return names
}

// switchable returns the stores' plugins, and a switch for each that cannot be
// loaded. Bundled time and fs are there even if not installed, because serve
// offers them anyway.
func switchable(stores []*store.Store) (plugins []*store.Plugin, broken map[string]Switch) {
	broken = map[string]Switch{}
	for _, name := range []string{"time", "fs"} {
		if p, err := stores[0].Bundled(name); err == nil && !stores[0].Has(name) {
			plugins = append(plugins, p)
		}
	}
	for _, st := range stores {
		installed, problems := st.Plugins()
		plugins = append(plugins, installed...)
		for _, problem := range problems {
			broken[problem.Name] = Switch{Store: st, Plugin: problem.Name}
		}
	}
	return plugins, broken
}

// FindSwitches returns the switch of each name.
func FindSwitches(stores []*store.Store, names []string) ([]Switch, error) {
	all := Switches(stores)
	var found []Switch
	for _, name := range names {
		s, ok := all[name]
		if ok {
			found = append(found, s)
		} else if near := textfile.Nearest(name, lists.Keys(all)); near != "" && !slices.Contains(store.BundledNames(), name) {
			return nil, fmt.Errorf("no installed plugin or tool is named %s: did you mean %s?", name, near)
		} else {
			return nil, fmt.Errorf("no installed plugin or tool is named %s. To see what is installed: %s", name, term.Command("list"))
		}
	}
	return found, nil
}

// Set flips the switch, and reports whether the whole plugin is then disabled.
func (s Switch) Set(on bool) (pluginOff bool, err error) {
	if s.Store.Has(s.Plugin) {
		err = s.Store.Update(s.Plugin, func(r *store.Record) error {
			s.flip(r, on)
			pluginOff = r.Disabled
			return nil
		})
		return pluginOff, err
	}
	p, err := s.Store.Bundled(s.Plugin)
	if err != nil {
		return false, err
	}
	if on {
		return false, nil
	}
	// The choice needs a record to live in. That of time or fs grants nothing.
	err = s.Store.Install(s.Plugin, nil, func(current *store.Record) (*store.Record, error) {
		if current != nil && !current.Bundled {
			return nil, errChangedMeanwhile(s.Plugin)
		} else if current != nil { // another command has just made it
			p.Record = *current
		}
		s.flip(&p.Record, on)
		return &p.Record, nil
	})
	return p.Disabled, err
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
