package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/install"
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
		RunE: func(_ *cobra.Command, args []string) error {
			name, st := args[0], a.storeFor(args[0])
			if st.OnlyBundled(name) {
				return fmt.Errorf("%s is not installed, so there is nothing to roll back", name)
			}
			in := install.Installer{Store: st, UI: a.ui}
			from, to, err := in.Rollback(name)
			if err != nil {
				return err
			}
			a.ui.Printf("Rolled %s back from %s to %s.\n", name, from, to)
			return a.afterInstall(st, name)
		},
	}
	cmd.Flags().BoolP("yes", "y", false, "has no effect: rollback asks nothing")
	_ = cmd.Flags().MarkHidden("yes")
	return cmd
}
