package main

import "github.com/spf13/cobra"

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
			return a.manager().Disconnect(target)
		},
	}
	scopeFlag(cmd, &scope)
	return cmd
}
