package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
)

func init() { register(groupPlugins, listCommand) }

func listCommand(a *app) *cobra.Command {
	var available, asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the installed plugins, or the bundled ones",
		Example: "  mcprun list\n  mcprun list --available",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			gather, show := a.manager().List, a.printInstalled
			if available {
				gather, show = a.manager().Available, a.printAvailable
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

func (a *app) printInstalled(rows []manage.Listed) error {
	if len(rows) == 0 {
		a.ui.Printf("No plugins are installed. To see the bundled ones: %s\n", term.Command("list", "--available"))
		return nil
	}
	table := term.NewTable("NAME", "VERSION", "PUBLISHER", "CONFINEMENT", "TOOLS", "ACCESS", "STATUS")
	for _, row := range rows {
		name := row.Name
		if row.Project != "" {
			name += " (project)"
		}
		if row.Problem != "" {
			table.Row(name, "-", "-", "-", "-", "-", "skipped: "+row.Problem)
		} else {
			table.Row(name, row.Version, row.Publisher, row.Confinement, fmt.Sprint(len(row.Tools)), cmp.Or(strings.Join(row.Access, ", "), "none"), row.Status)
		}
	}
	return table.Print(a.stdout)
}

func (a *app) printAvailable(rows []manage.Listed) error {
	const descriptionWidth = 70
	table := term.NewTable("NAME", "TOOLS", "STATUS", "DESCRIPTION")
	for _, row := range rows {
		table.Row(row.Name, fmt.Sprint(len(row.Tools)), row.Status, term.Shorten(cmp.Or(row.Problem, row.Description), descriptionWidth))
	}
	err := table.Print(a.stdout)
	a.ui.Printf("\nTo install one: %s\n", term.Command("install", "NAME"))
	return err
}
