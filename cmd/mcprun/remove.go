package main

import (
	"github.com/spf13/cobra"
)

func init() { register(groupPlugins, removeCommand) }

func removeCommand(a *app) *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"uninstall", "rm"},
		Short:   "Remove a plugin, with its grant and secrets",
		Long: `Remove a plugin, with its grant and secrets.

Its storage stays, for the same publisher's plugin under the same name, unless
you add --purge. That also works after the plugin is gone.`,
		Example:           "  mcprun remove fetch\n  mcprun remove memory --purge",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE:              func(_ *cobra.Command, args []string) error { return a.manager().Remove(args[0], purge) },
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "delete its storage too")
	cmd.Flags().BoolP("yes", "y", false, "has no effect: remove asks nothing")
	_ = cmd.Flags().MarkHidden("yes")
	return cmd
}
