package store

import (
	"slices"

	"github.com/mcprun/mcprun/manifest"
)

// bundledLimitsFile holds the limits of bundled plugins that are served without
// being installed. They have no record, and making one would serve them always.
const bundledLimitsFile = "limits.json"

// Overrides are the limits that the user has set for one plugin, as in Record.
type Overrides struct {
	Limits manifest.Limits `json:"limits,omitzero"`
	Rate   *int            `json:"rate,omitempty"`
}

type bundledLimits struct {
	Format  int                  `json:"format"`
	Plugins map[string]Overrides `json:"plugins"`
}

// OnlyBundled reports whether name is a bundled plugin that is not installed.
func (s *Store) OnlyBundled(name string) bool {
	return !s.Has(name) && slices.Contains(BundledNames(), name)
}

// Limit changes the limits of an installed plugin, or of a bundled one.
func (s *Store) Limit(name string, change func(*Overrides)) error {
	if !s.OnlyBundled(name) {
		return s.Update(name, func(r *Record) error {
			o := Overrides{r.Limits, r.Rate}
			change(&o)
			r.Limits, r.Rate = o.Limits, o.Rate
			return nil
		})
	}
	var saved bundledLimits
	return s.logged(s.User().UpdateState(bundledLimitsFile, &saved, &saved.Format, func() error {
		if saved.Plugins == nil {
			saved.Plugins = map[string]Overrides{}
		}
		o := saved.Plugins[name]
		change(&o)
		saved.Plugins[name] = o
		return nil
	}), "configure", name, "limits")
}

// readBundledLimits gives a bundled plugin that is not installed its limits.
func (s *Store) readBundledLimits(r *Record) error {
	var saved bundledLimits
	err := s.User().ReadState(bundledLimitsFile, &saved, &saved.Format)
	r.Limits, r.Rate = saved.Plugins[r.Name].Limits, saved.Plugins[r.Name].Rate
	return err
}
