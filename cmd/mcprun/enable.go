package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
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
		RunE: func(_ *cobra.Command, args []string) error {
			// Every name is looked up first, so that a slip in one changes nothing.
			switches, err := install.FindSwitches(a.stores(), args)
			if err != nil {
				return err
			}
			for i, s := range switches {
				if !on {
					s.Store = s.Store.Urgent()
				}
				pluginOff, err := s.Set(on)
				if err == nil {
					err = a.afterInstall(s.Store, s.Plugin)
				}
				if err != nil {
					return err
				}
				a.ui.Printf("%s is %sd.\n", args[i], verb)
				if on && pluginOff {
					a.ui.Warn("its plugin is still disabled. To enable that: %s", term.Command("enable", s.Plugin))
				}
			}
			return nil
		},
	}
}
