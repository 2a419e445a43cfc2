package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage"
)

// allowing is the page that says what a grant gives away, and makes it.
type allowing struct {
	// Denial is what led here, if anything did.
	Denial  *refusal
	Choices []choice
	// Pick is set if the user has to name a folder first, and Allowed if there is nothing left to grant.
	Pick    *picking
	Allowed bool
	// HeldBack is set if the Desktop bundle's own switch will still keep files from being changed.
	HeldBack bool
	// Back and Plugin are the pages to return to, and to manage the plugin on.
	Project, Back, Plugin string
}

// A choice is one grant, to one or more plugins.
type choice struct {
	Title  string
	Offers []*manage.Offer
	// Action makes the grant, if it is still as Offers describe it. Without one, Err says why.
	Action string
	Err    error
}

// picking is the form that asks for a folder.
type picking struct {
	Plugins []string
	Project string
	// Writes offers to let them change files, and Write starts with that chosen.
	Writes, Write bool
}

// offer adds the choice of granting plugins what flags name.
func (s *site) offer(a *allowing, m *manage.Manager, title string, plugins, flags []string) {
	c := choice{Title: title}
	var names, seals []string
	for _, name := range plugins {
		offer, err := m.Offer(name, flags)
		if c.Err = err; err != nil {
			break
		} else if len(offer.Gains) > 0 {
			c.Offers, names, seals = append(c.Offers, offer), append(names, name), append(seals, offer.Seal)
		}
	}
	if c.Err == nil && len(names) == 0 {
		c.Err = errors.New("that is allowed already")
	} else if c.Err == nil {
		c.Action = link("/allow", "plugin", names, "seal", seals, "flag", flags, "project", a.Project, "back", a.Back)
	}
	a.Choices, a.HeldBack = append(a.Choices, c), a.HeldBack || s.holdsBack(flags)
}

func (s *site) holdsBack(flags []string) bool {
	return s.flags.ReadOnly && slices.Contains(flags, "--write")
}

// folderPlugins returns the plugins that share the Desktop bundle's folders.
func (s *site) folderPlugins() []string {
	if !s.flags.Desktop {
		return nil
	}
	return s.base.FolderPlugins(s.flags)
}

func (s *site) allowRoutes(mux *http.ServeMux) {
	mux.Handle("GET /denials/{n}/{i}", s.show("/", s.denialPage))
	mux.Handle("GET /allow", s.show("/plugins", s.allowPage))
	mux.HandleFunc("POST /allow", s.accept)
}

// allowPage offers what the user typed or picked.
func (s *site) allowPage(r *http.Request) (page, error) {
	plugins, flags := r.Form["plugin"], r.Form["flag"]
	switch site := strings.TrimSpace(r.FormValue("site")); {
	case len(plugins) == 0:
		return page{}, errNoPage
	case r.Form.Has("folder") && r.Form.Has("write"):
		flags = []string{"--write", r.FormValue("folder")}
	case r.Form.Has("folder"):
		flags = []string{"--read", r.FormValue("folder")}
	case site != "" && site != "*" && !strings.Contains(site, "://") && !strings.Contains(site, " "):
		flags = []string{"--http", "https://" + site}
	case site != "":
		flags = []string{"--http", site}
	case r.Form.Has("address"):
		flags = []string{"--tcp", strings.TrimSpace(r.FormValue("address"))}
	}
	a := &allowing{Project: r.FormValue("project"), Back: "/plugins"}
	if len(plugins) == 1 {
		a.Back = pluginLink(plugins[0], a.Project)
	}
	s.offer(a, s.manager(r), "Allow", plugins, flags)
	return page{"Allow this?", "allow", a}, nil
}

func (s *site) accept(w http.ResponseWriter, r *http.Request) {
	plugins, seals, flags := r.Form["plugin"], r.Form["seal"], r.Form["flag"]
	if len(plugins) == 0 || len(plugins) != len(seals) {
		refuse(w, manage.ErrOfferChanged)
		return
	}
	back, done := "/plugins", "Allowed, from now on."
	if r.FormValue("back") == "/" {
		back, done = "/", done+" Ask your assistant to try again."
	} else if len(plugins) == 1 {
		back = pluginLink(plugins[0], r.FormValue("project"))
	}
	s.start(w, r, job{title: "Allow", back: back, brief: true, done: done, run: func(_ context.Context, m *manage.Manager) error {
		for i, name := range plugins { // so that one that has changed stops them all
			if offer, err := m.Offer(name, flags); err != nil {
				return err
			} else if offer.Seal != seals[i] {
				return manage.ErrOfferChanged
			}
		}
		for i, name := range plugins {
			if err := m.Accept(name, flags, seals[i]); err != nil {
				return err
			}
		}
		return nil
	}})
}

// Warnings returns those of all the offers, each once.
func (c choice) Warnings() (all []string) {
	for _, offer := range c.Offers {
		all = lists.Union(all, offer.Warnings)
	}
	return all
}

// Installs names the bundled plugins that the grant would install.
func (c choice) Installs() (names []string) {
	for _, offer := range c.Offers {
		if offer.Installs {
			names = append(names, offer.Plugin)
		}
	}
	return names
}
