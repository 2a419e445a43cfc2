package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func init() {
	register(groupPlugins, func(a *app) *cobra.Command {
		return switchCommand(a, true, "enable", "Offer a disabled plugin or tool again")
	})
	register(groupPlugins, func(a *app) *cobra.Command {
		return switchCommand(a, false, "disable", "Stop offering a plugin or a tool, keeping its grant")
	})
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
