package store

import (
	"slices"
)

// bundledSitesFile holds Record.AlwaysSites for the bundled plugins that are served
// without being installed. Making a record for one would serve it in every host.
const bundledSitesFile = "sites.json"

type bundledSites struct {
	Format  int                 `json:"format"`
	Plugins map[string][]string `json:"plugins"`
}

// BundledSites returns the remembered sites of a bundled plugin that is not installed.
// If they cannot be read there are none, and the user is asked again.
func (s *Store) BundledSites(name string) []string {
	var saved bundledSites
	if s.User().ReadState(bundledSitesFile, &saved, &saved.Format) != nil {
		return nil
	}
	return saved.Plugins[name]
}

// ChangeBundledSites replaces those sites with what change makes of them.
func (s *Store) ChangeBundledSites(name string, change func([]string) []string) error {
	was := &Record{Name: name, AlwaysSites: s.BundledSites(name)}
	is := &Record{Name: name, AlwaysSites: change(slices.Clone(was.AlwaysSites))}
	if slices.Equal(was.AlwaysSites, is.AlwaysSites) {
		return nil
	}
	var saved bundledSites
	err := s.User().UpdateState(bundledSitesFile, &saved, &saved.Format, func() error {
		if saved.Plugins == nil {
			saved.Plugins = map[string][]string{}
		}
		saved.Plugins[name] = change(saved.Plugins[name])
		return nil
	})
	if err == nil {
		s.logRecord(was, is)
	}
	return err
}
