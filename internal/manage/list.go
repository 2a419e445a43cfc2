package manage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Listed is a row of list. One that cannot be loaded has a Problem.
type Listed struct {
	Name        string         `json:"name"`
	Version     string         `json:"version,omitempty"`
	Description string         `json:"description,omitempty"`
	Publisher   string         `json:"publisher,omitempty"`
	Confinement string         `json:"confinement,omitempty"`
	Project     string         `json:"project,omitempty"`
	Tools       []string       `json:"tools"`
	Access      []string       `json:"access"`
	Status      string         `json:"status"`
	Needs       []consent.Need `json:"needs,omitempty"`
	Problem     string         `json:"problem,omitempty"`
}

// List describes the user's plugins and the project's, sorted by name.
func (m *Manager) List() []Listed {
	rows := []Listed{}
	trusted, _ := m.User.Trusted() // if it is unreadable, each signed plugin says so
	for _, st := range m.Stores() {
		plugins, problems := st.Plugins()
		for _, p := range plugins {
			row := pluginRow(p, trusted)
			if row.Status = "ready"; p.Disabled {
				row.Status = "disabled"
			} else if row.Needs = consent.Needs(p); len(row.Needs) > 0 {
				row.Status = "needs " + row.Needs[0].What
			}
			rows = append(rows, row)
		}
		for _, problem := range problems {
			row := problemRow(problem.Name, problem.Err)
			row.Project = st.ProjectDir()
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return rows
}

// Available describes the bundled plugins.
func (m *Manager) Available() []Listed {
	rows := []Listed{}
	for _, name := range store.BundledNames() {
		p, err := m.User.Bundled(name)
		if err != nil {
			rows = append(rows, problemRow(name, err))
			continue
		}
		row := pluginRow(p, nil)
		row.Status = "available"
		if r, err := m.StoreOf(name).Record(name); err == nil && r.Bundled {
			row.Status = "installed"
		}
		rows = append(rows, row)
	}
	return rows
}

func pluginRow(p *store.Plugin, trusted store.Publishers) Listed {
	row := Listed{
		Name: p.Name, Version: p.Manifest.Version, Description: p.Manifest.Description, Publisher: "unsigned",
		Confinement: p.Manifest.Confinement(), Project: p.Store.ProjectDir(), Tools: []string{}, Access: append([]string{}, consent.Reach(p)...),
	}
	if known := trusted.Find(p.Publisher); known != nil {
		row.Publisher = cmp.Or(known.Name, strings.TrimPrefix(known.Key.Short(), "key "))
	} else if p.Bundled {
		row.Publisher = "bundled"
	} else if p.Manifest.ABI.Traits().Remote {
		row.Publisher = "remote"
	}
	for _, t := range p.Catalog.Tools {
		if p.Enabled(t) {
			row.Tools = append(row.Tools, p.ClientName(t.Name))
		}
	}
	return row
}

func problemRow(name string, err error) Listed {
	return Listed{Name: name, Tools: []string{}, Access: []string{}, Status: "skipped", Problem: err.Error()}
}

// Inspect describes the plugin installed as r.Source, or else what installing
// r.Source would give, whoever signed it.
func (m *Manager) Inspect(ctx context.Context, r source.Request) (summary *consent.Summary, err error) {
	st := m.StoreOf(r.Source)
	if !st.Has(r.Source) {
		r.Inspecting, r.Unsigned, r.Yes, r.FreshGrant = true, true, true, true
		err = m.open(st, func(in session) error {
			plan, err := in.Plan(ctx, r)
			if err == nil {
				summary = plan.Summary
			}
			return err
		})
		return summary, err
	}
	p, err := st.Plugin(r.Source)
	if err == nil {
		err = st.Verify(&p.Record)
	}
	if err == nil && r.Key != "" && r.Key != p.Publisher {
		err = install.ErrWrongKey(p.Publisher, r.Key)
	}
	if err != nil {
		return nil, store.Problem{Name: r.Source, Err: err}
	}
	if summary, err = consent.Describe(p); err == nil {
		summary.Needs = consent.Needs(p)
	}
	return summary, err
}
