package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
)

func init() { register(groupPlugins, configCommand) }

func configCommand(a *app) *cobra.Command {
	var unset []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "config NAME [KEY=VALUE]...",
		Short: "Show or change a plugin's settings",
		Long: `Show an installed plugin's settings, or change them.

The plugin can read its settings, so give a credential to 'mcprun secret set'.`,
		Example: `  mcprun config postgres
  mcprun config postgres host=localhost port=5433
  mcprun config postgres --unset port`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeSetting,
		RunE: func(_ *cobra.Command, args []string) error {
			settings, err := parseSettings(args[1:])
			if err != nil {
				return err
			}
			if len(settings)+len(unset) == 0 {
				return a.showSettings(args[0], asJSON)
			}
			return a.manager().Configure(args[0], settings, unset)
		},
	}
	cmd.Flags().StringArrayVar(&unset, "unset", nil, "return the setting `KEY` to its default")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) showSettings(name string, asJSON bool) error {
	p, err := a.manager().Plugin(name)
	if err != nil {
		return err
	}
	settings := consent.Settings(p)
	if asJSON {
		return a.printJSON(settings)
	}
	if len(settings) == 0 {
		a.ui.Printf("%s has no settings.\n", name)
		return nil
	}
	table := term.NewTable("KEY", "VALUE", "DESCRIPTION")
	for _, s := range settings {
		table.Row(s.Name, s.Shown(), s.Description)
	}
	return table.Print(a.stdout)
}
