package manage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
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
	Inventory
}

// An Inventory is what a plugin's record says, which is known even if the plugin cannot be loaded.
type Inventory struct {
	Source string `json:"source,omitempty"`
	Pin    string `json:"pin,omitempty"`
	// Digest is the package's, or a bundled plugin's module's.
	Digest       string           `json:"digest,omitempty"`
	PublisherKey pack.Key         `json:"publisher_key,omitempty"`
	Signature    *store.Signature `json:"signature,omitempty"`
	Grant        *manifest.Grant  `json:"grant,omitempty"`
}

func inventoryOf(r *store.Record, moduleDigest string) Inventory {
	return Inventory{credential.Redact(r.Source), r.Pin, cmp.Or(r.Digest, moduleDigest), r.Publisher, r.Signature, &r.Grant}
}

// List describes the user's plugins and the project's, sorted by name.
func (m *Manager) List() []Listed {
	rows := []Listed{}
	trusted, _ := m.User.Trusted() // if it is unreadable, each signed plugin says so
	for _, st := range m.Stores() {
		plugins, problems := st.Plugins()
		for _, p := range plugins {
			row := pluginRow(p, trusted)
			if err := managed.Allows(p); err != nil {
				row.Status, row.Problem, row.Tools = "skipped", err.Error(), []string{}
			} else if row.Status = "ready"; p.Disabled {
				row.Status = "disabled"
			} else if row.Needs = consent.Needs(p); len(row.Needs) > 0 {
				row.Status = "needs " + row.Needs[0].What
			}
			rows = append(rows, row)
		}
		for _, problem := range problems {
			rows = append(rows, skippedRow(st, problem, trusted))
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
		Name: p.Name, Version: p.Manifest.Version, Description: p.Manifest.Description, Publisher: publisherName(&p.Record, trusted),
		Confinement: p.Manifest.Confinement(), Project: p.Store.ProjectDir(), Tools: []string{}, Access: append([]string{}, consent.Reach(p)...),
	}
	if row.Inventory = inventoryOf(&p.Record, p.ModuleDigest); p.Publisher == "" && p.Manifest.ABI.Traits().Remote {
		row.Publisher = "remote"
	}
	for _, t := range p.Catalog.Tools {
		if p.Enabled(t) {
			row.Tools = append(row.Tools, p.ClientName(t.Name))
		}
	}
	return row
}

// skippedRow says all that can still be known of a plugin that is not served.
func skippedRow(st *store.Store, problem store.Problem, trusted store.Publishers) Listed {
	row := problemRow(problem.Name, problem.Err)
	row.Project = st.ProjectDir()
	r, err := st.Record(problem.Name)
	if err != nil {
		return row
	}
	row.Version, row.Publisher, row.Inventory = r.Version, publisherName(r, trusted), inventoryOf(r, "")
	if p, err := st.Load(r); err == nil {
		row.Confinement = p.Manifest.Confinement()
	} else {
		row.Confinement = r.LikelyConfinement()
	}
	return row
}

func publisherName(r *store.Record, trusted store.Publishers) string {
	switch known := trusted.Find(r.Publisher); {
	case known != nil && known.Name != "":
		return known.Name
	case r.Publisher != "":
		return strings.TrimPrefix(r.Publisher.Short(), "key ")
	case r.Bundled:
		return "bundled"
	case r.LikelyConfinement() == "remote":
		return "remote"
	}
	return "unsigned"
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
	if len(r.Grant.Settings) > 0 {
		return nil, fmt.Errorf("%s is installed, so --config does not apply. To change a setting: %s", r.Source, term.Command("config", r.Source, "KEY=VALUE"))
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
		summary.Notes = append(summary.Notes, overruled(p)...)
	}
	return summary, err
}

// overruled says so if the managed policy stops p, or leaves the user's answers about it without effect.
func overruled(p *store.Plugin) (notes []string) {
	rules, err := managed.Current()
	if err = cmp.Or(err, rules.CheckPlugin(p)); err != nil {
		return []string{"it does not run: " + err.Error() + "."}
	}
	required := policy.RequiredBy(rules)
	if p.AlwaysFlow && required.Flow || slices.ContainsFunc(p.Catalog.Tools, func(t manifest.Tool) bool {
		return required.Confirms(t.Risk) && slices.Contains(p.Always, t.Name)
	}) {
		notes = append(notes, `the managed policy requires questions to which you answered "always", so you are still asked.`)
	}
	return notes
}
