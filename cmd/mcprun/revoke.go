package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupPlugins, revokeCommand) }

func revokeCommand(a *app) *cobra.Command {
	var typed manifest.Grant
	var always bool
	cmd := &cobra.Command{
		Use:   "revoke NAME",
		Short: `Take back a plugin's permissions, or your "always" answers`,
		Long: `Take back permissions from an installed plugin, from its next call on.

With no flag, take back all of them, and every "always" answer.`,
		Example: `  mcprun revoke fs --write ~/notes
  mcprun revoke github --always
  mcprun revoke fetch`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(cmd *cobra.Command, args []string) error {
			if grants.Empty(typed) && !always && (cmd.Flags().Changed("storage") || cmd.Flags().Changed("always")) {
				return usagef("a flag set to false takes nothing back; to take back everything, give no flag")
			}
			return a.manager().Revoke(args[0], typed, always)
		},
	}
	addGrantFlags(cmd, &typed, "take back")
	addDeclaredFlags(cmd, &typed.Accepted, "take back")
	cmd.Flags().Lookup("deny").Usage = "stop hiding the files that match `GLOB`"
	cmd.Flags().BoolVar(&always, "always", false, `take back the "always" answers, so that you are asked again`)
	return cmd
}
