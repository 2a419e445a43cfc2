package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func pluginLink(name, project string) string {
	return link("/plugins/"+url.PathEscape(name), "project", project)
}

func (s *site) pluginRoutes(mux *http.ServeMux) {
	mux.Handle("GET /plugins", s.show("/plugins", s.pluginsPage))
	mux.Handle("GET /plugins/{name}", s.show("/plugins", s.pluginPage))
	mux.HandleFunc("POST /plugins", s.install)
	mux.HandleFunc("POST /plugins/{name}/{action}", s.changePlugin)
}

func (s *site) pluginsPage(r *http.Request) (page, error) {
	m := s.manager(r)
	served, err := m.ListServed(s.flags)
	data := struct {
		Served, Available []manage.Listed
		// Pick is set under the Desktop bundle, whose file tools share their folders.
		Pick *picking
	}{Served: served}
	data.Available = lists.Filter(m.Available(), func(row manage.Listed) bool {
		return !slices.ContainsFunc(served, func(other manage.Listed) bool { return other.Name == row.Name })
	})
	if plugins := s.folderPlugins(); len(plugins) > 0 {
		data.Pick = &picking{Plugins: plugins, Writes: !s.flags.ReadOnly}
	}
	return page{"Plugins", "plugins", data}, err
}

// A pluginView is one plugin's page.
type pluginView struct {
	*manage.Detail
	Name, Project string
	// Broken is why it cannot be loaded, and then there is no Detail.
	Broken string
	// Desktop and ReadOnly are the server's flags.
	Desktop, ReadOnly bool
}

func (s *site) pluginPage(r *http.Request) (page, error) {
	v := pluginView{Name: r.PathValue("name"), Project: r.FormValue("project"), Desktop: s.flags.Desktop, ReadOnly: s.flags.ReadOnly}
	m := s.manager(r)
	_, err := m.Settings()
	if err != nil { // which is no fault of the plugin's
		return page{}, err
	}
	if v.Detail, err = m.Detail(v.Name, s.flags); errors.Is(err, store.ErrNotInstalled) {
		return page{}, err
	} else if err != nil {
		v.Broken = err.Error()
		return page{v.Name, "plugin-broken", v}, nil
	}
	return page{v.Name, "plugin", v}, nil
}

// Do returns the address of one of changePlugin's actions.
func (v pluginView) Do(action string, pairs ...any) string {
	return link("/plugins/"+url.PathEscape(v.Name)+"/"+action, append(pairs, "project", v.Project)...)
}

// Picking returns the form for a further folder.
func (v pluginView) Picking() *picking {
	return &picking{Plugins: []string{v.Name}, Project: v.Project, Writes: v.Declares.Files == manifest.FilesWrite && !v.ReadOnly}
}

// A permit is one part of a grant that is no folder, with the flag that names it.
type permit struct {
	Text string
	Flag []string
}

// Sites returns the rules for the network that can be taken back.
func (v pluginView) Sites() []permit {
	g := v.Stored
	return slices.Concat(permits("--http", "", lists.Union(g.HTTP, g.Accepted.HTTP)), permits("--tcp", "Connections to ", lists.Union(g.TCP, g.Accepted.TCP)))
}

// Others returns the rest of what it was granted, and Withheld the rest of what it declares.
func (v pluginView) Others() []permit { return otherPermits(v.Stored.Accepted) }

func (v pluginView) Withheld() []permit {
	return otherPermits(grants.Without(manifest.Grant{Accepted: v.Declares}, v.Stored).Accepted)
}

func otherPermits(c manifest.Capabilities) []permit {
	all := slices.Concat(permits("--env", "The environment variable ", c.Env), permits("--client", "Your app's feature ", c.Client))
	if c.Storage {
		all = append(all, permit{"A private folder for its own data", []string{"--storage"}})
	}
	if c.Git {
		all = append(all, permit{"Committing to git repositories in the folders that it may change", []string{"--git"}})
	}
	return all
}

func permits(flag, before string, values []string) (all []permit) {
	for _, value := range values {
		all = append(all, permit{before + value, []string{flag, value}})
	}
	return all
}
