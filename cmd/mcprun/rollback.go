package main

import (
	"github.com/spf13/cobra"
)

func init() { register(groupPlugins, rollbackCommand) }

func rollbackCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback NAME",
		Short: "Return a plugin to the version before its last update",
		Long: `Return a plugin to the version before its last update, without the network.
Its storage stays as it is. A second rollback undoes the first.`,
		Example:           "  mcprun rollback weather",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE:              func(_ *cobra.Command, args []string) error { return a.manager().Rollback(args[0]) },
	}
	cmd.Flags().BoolP("yes", "y", false, "has no effect: rollback asks nothing")
	_ = cmd.Flags().MarkHidden("yes")
	return cmd
}
