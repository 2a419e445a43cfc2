package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
)

func init() { register(groupPlugins, configCommand, storageCommand, enableCommand, disableCommand) }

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

func enableCommand(a *app) *cobra.Command {
	return switchCommand(a, true, "enable", "Offer a disabled plugin or tool again")
}

func disableCommand(a *app) *cobra.Command {
	return switchCommand(a, false, "disable", "Stop offering a plugin or a tool, keeping its grant")
}

func switchCommand(a *app, on bool, verb, short string) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " PLUGIN|TOOL...",
		Short:             short,
		Long:              short + ". Name a tool as clients see it.",
		Example:           fmt.Sprintf("  mcprun %s fetch\n  mcprun %[1]s fs_write_file fs_move_file", verb),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeSwitch,
		RunE:              func(_ *cobra.Command, args []string) error { return a.manager().Enable(args, on) },
	}
}

func storageCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "storage NAME",
		Short: "Print the folder that holds a plugin's stored data",
		Long:  "Print the folder that holds a plugin's stored data, to back it up or to bring data in.\nThe folder is created if it does not exist.",
		Example: `  mcprun storage memory
  cp memory.jsonl "$(mcprun storage memory)"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := a.manager().Storage(args[0])
			if err == nil {
				_, err = fmt.Fprintln(a.stdout, dir)
			}
			return err
		},
	}
}
