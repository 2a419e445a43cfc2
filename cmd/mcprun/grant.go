package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupPlugins, grantCommand) }

func grantCommand(a *app) *cobra.Command {
	var typed manifest.Grant
	var declared bool
	cmd := &cobra.Command{
		Use:   "grant NAME",
		Short: "Let a plugin reach more",
		Long: `Add to what an installed plugin can reach. Only what its manifest declares can
be granted. Running servers follow at once.`,
		Example: `  mcprun grant fs --write ~/notes --deny '**/*.key'
  mcprun grant fetch --http http://localhost:3000`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(_ *cobra.Command, args []string) error {
			if grants.Empty(typed) && !declared {
				return usagef("say what to grant, with --read, --write, --deny, --http, --tcp or --declared")
			}
			return a.manager().Grant(args[0], typed, declared)
		},
	}
	addGrantFlags(cmd, &typed, "allow")
	addDeclaredFlags(cmd, &typed.Accepted, "allow")
	cmd.Flags().BoolVar(&declared, "declared", false, "allow all that its manifest declares, except folders")
	return cmd
}
