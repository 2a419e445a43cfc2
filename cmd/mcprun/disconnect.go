package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/hosts"
)

func init() { register(groupHosts, disconnectCommand) }

func disconnectCommand(a *app) *cobra.Command {
	var scope string
	cmd := &cobra.Command{
		Use:   "disconnect HOST",
		Short: "Take mcprun out of an MCP host",
		Long:  "Take mcprun's entry out of a host's config file. Installed plugins stay.",
		Example: `  mcprun disconnect cursor
  mcprun disconnect vscode --scope project`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeHost,
		RunE: func(_ *cobra.Command, args []string) error {
			target, err := findHostFile(args[0], scope)
			if err != nil {
				return err
			}
			config, err := target.Open()
			if err != nil {
				return err
			}
			if err := config.Remove(hosts.EntryName); err != nil {
				return err
			}
			if !config.Edited() {
				a.ui.Printf("%s is not connected in %s.\n", target.Host.Title, term.Clean(target.Path))
				return nil
			}
			return a.saveHostFile(config, "Disconnected "+target.Host.Title)
		},
	}
	scopeFlag(cmd, &scope)
	return cmd
}
