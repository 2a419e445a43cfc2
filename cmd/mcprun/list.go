package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, listCommand) }

// A listedPlugin is a row of list. One that cannot be loaded has a Problem.
type listedPlugin struct {
	Name        string         `json:"name"`
	Version     string         `json:"version,omitempty"`
	Description string         `json:"description,omitempty"`
	Publisher   string         `json:"publisher,omitempty"`
	Project     string         `json:"project,omitempty"`
	Tools       []string       `json:"tools"`
	Access      []string       `json:"access"`
	Status      string         `json:"status"`
	Needs       []install.Need `json:"needs,omitempty"`
	Problem     string         `json:"problem,omitempty"`
}

func listCommand(a *app) *cobra.Command {
	var available, asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the installed plugins, or the bundled ones",
		Example: "  mcprun list\n  mcprun list --available",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			gather, show := a.installedRows, a.printInstalled
			if available {
				gather, show = a.availableRows, a.printAvailable
			}
			rows := gather()
			if asJSON {
				return a.printJSON(rows)
			}
			return show(rows)
		},
	}
	cmd.Flags().BoolVar(&available, "available", false, "list the bundled plugins, which install by name")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func pluginRow(p *store.Plugin, trusted store.Publishers) listedPlugin {
	row := listedPlugin{
		Name: p.Name, Version: p.Manifest.Version, Description: p.Manifest.Description, Publisher: "unsigned",
		Project: p.Store.ProjectDir(), Tools: []string{}, Access: append([]string{}, install.Reach(p)...),
	}
	if known := trusted.Find(p.Publisher); known != nil {
		row.Publisher = cmp.Or(known.Name, known.Key.ID())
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

func problemRow(name string, err error) listedPlugin {
	return listedPlugin{Name: name, Tools: []string{}, Access: []string{}, Status: "skipped", Problem: err.Error()}
}

func (a *app) installedRows() []listedPlugin {
	rows := []listedPlugin{}
	trusted, _ := a.store().Trusted() // if it is unreadable, each signed plugin says so
	for _, st := range a.stores() {
		plugins, problems := st.Plugins()
		for _, p := range plugins {
			row := pluginRow(p, trusted)
			if row.Status = "ready"; p.Disabled {
				row.Status = "disabled"
			} else if row.Needs = install.Needs(p); len(row.Needs) > 0 {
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
	slices.SortStableFunc(rows, func(a, b listedPlugin) int { return strings.Compare(a.Name, b.Name) })
	return rows
}

func (a *app) printInstalled(rows []listedPlugin) error {
	if len(rows) == 0 {
		a.ui.Printf("No plugins are installed. To see the bundled ones: %s\n", term.Command("list", "--available"))
		return nil
	}
	table := term.NewTable("NAME", "VERSION", "PUBLISHER", "TOOLS", "ACCESS", "STATUS")
	for _, row := range rows {
		name := row.Name
		if row.Project != "" {
			name += " (project)"
		}
		if row.Problem != "" {
			table.Row(name, "-", "-", "-", "-", "skipped: "+row.Problem)
		} else {
			table.Row(name, row.Version, row.Publisher, fmt.Sprint(len(row.Tools)), cmp.Or(strings.Join(row.Access, ", "), "none"), row.Status)
		}
	}
	return table.Print(a.stdout)
}

func (a *app) availableRows() []listedPlugin {
	rows := []listedPlugin{}
	for _, name := range store.BundledNames() {
		p, err := a.store().Bundled(name)
		if err != nil {
			rows = append(rows, problemRow(name, err))
			continue
		}
		row := pluginRow(p, nil)
		row.Status = "available"
		if r, err := a.storeFor(name).Record(name); err == nil && r.Bundled {
			row.Status = "installed"
		}
		rows = append(rows, row)
	}
	return rows
}

func (a *app) printAvailable(rows []listedPlugin) error {
	const descriptionWidth = 70
	table := term.NewTable("NAME", "TOOLS", "STATUS", "DESCRIPTION")
	for _, row := range rows {
		table.Row(row.Name, fmt.Sprint(len(row.Tools)), row.Status, term.Shorten(cmp.Or(row.Problem, row.Description), descriptionWidth))
	}
	err := table.Print(a.stdout)
	a.ui.Printf("\nTo install one: %s\n", term.Command("install", "NAME"))
	return err
}
