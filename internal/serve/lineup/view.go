package lineup

import (
	"maps"
	"slices"
)

// A view is what a running plugin has said about its own lists. It can only
// take away from the catalog that the user accepted.
type view struct {
	hiddenTools, hiddenPrompts map[string]bool
	// resourceVersion counts the times that its resources have changed.
	resourceVersion int
}

// Hides reports whether p is holding back any of its tools, and of its prompts.
func (p *Plugin) Hides() (tools, prompts bool) {
	return len(p.view.hiddenTools) > 0, len(p.view.hiddenPrompts) > 0
}

// ShowTools hides those of p's accepted tools that are not among offered, and
// shows the rest. A name that was never accepted has no effect.
func (v *Live) ShowTools(p *Plugin, offered []string) {
	var accepted []string
	for _, t := range p.Catalog.Tools {
		accepted = append(accepted, t.Name)
	}
	v.changeView(p, func(w *view) { w.hiddenTools = missing(accepted, offered) })
}

// ShowPrompts is ShowTools for prompts.
func (v *Live) ShowPrompts(p *Plugin, offered []string) {
	var accepted []string
	for _, prompt := range p.Catalog.Prompts {
		accepted = append(accepted, prompt.Name)
	}
	v.changeView(p, func(w *view) { w.hiddenPrompts = missing(accepted, offered) })
}

// ResourcesChanged notes that p would now list other resources.
func (v *Live) ResourcesChanged(p *Plugin) {
	v.changeView(p, func(w *view) { w.resourceVersion++ })
}

func missing(accepted, offered []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range accepted {
		set[name] = true
	}
	for _, name := range offered {
		delete(set, name)
	}
	return set
}

// changeView publishes a lineup in which p's view has changed, unless p has
// been replaced since.
func (v *Live) changeView(p *Plugin, change func(*view)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	old := v.current
	i := slices.IndexFunc(old.Plugins, func(q *Plugin) bool { return q.Runner == p.Runner })
	if i < 0 {
		return
	}
	changed := *old.Plugins[i]
	change(&changed.view)
	if changed.view.equal(old.Plugins[i].view) {
		return
	}
	next := &Lineup{Guards: old.Guards, Plugins: slices.Clone(old.Plugins), Skipped: old.Skipped, projectGrants: old.projectGrants}
	next.Plugins[i] = &changed
	next.name(v.options.Flags)
	v.publish(next)
}

func (w view) equal(other view) bool {
	return maps.Equal(w.hiddenTools, other.hiddenTools) && maps.Equal(w.hiddenPrompts, other.hiddenPrompts) &&
		w.resourceVersion == other.resourceVersion
}
