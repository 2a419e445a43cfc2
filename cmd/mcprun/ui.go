package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/console"
)

func init() { register(groupRun, uiCommand) }

func uiCommand(a *app) *cobra.Command {
	var noBrowser bool
	var idle time.Duration
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open the console: activity, undo, approvals, plugins and hosts",
		Long: `Open the console in your browser, and print an address for it.

The address works once, and only on this machine. Whoever opens it can change
what plugins may do, so give it to nobody.`,
		Example: "  mcprun ui\n  mcprun ui --no-browser",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if idle <= 0 {
				return usagef("--idle must be a time above zero, such as 30m")
			}
			c := &console.Console{Manager: *a.manager(), Idle: idle}
			c.Manager.Scope = c.Manager.By("console")
			defer c.Close()
			address, stopped, err := c.Address()
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintln(a.stdout, address); err != nil {
				return err
			}
			a.ui.Printf("That address works once. Press Ctrl-C to stop the console.\n")
			if !noBrowser && c.Open(cmd.Context()) != nil && cmd.Context().Err() == nil {
				a.ui.Printf("No browser opened it, so paste the address into one.\n")
			}
			select {
			case <-stopped:
				a.ui.Printf("The console stopped, since it was not used for %s.\n", idle)
			case <-cmd.Context().Done():
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	cmd.Flags().DurationVar(&idle, "idle", console.DefaultIdle, "stop after this long without use")
	return cmd
}
