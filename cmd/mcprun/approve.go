package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupRun, approveCommand) }

func approveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "approve ID",
		Short: "Let a call that needed confirmation run once",
		Long: `When a call needs your confirmation and neither the host nor a browser can ask
you, its error gives an ID. approve shows that call and asks y/N. After a yes,
the same call with the same arguments runs once.

It needs a terminal, and no flag answers for it.`,
		Example: "  mcprun approve 3f9c0a7be214",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st := a.store()
			call, err := st.AskedApproval(args[0])
			if err != nil {
				return err
			}
			if !a.ui.Interactive() {
				return errors.New("approve needs a terminal, since only you may answer it: run it in one")
			}
			a.ui.Printf("%s\n%s\n", a.ui.Bold(term.Clean(call.Title)), term.Clean(call.Reason))
			for _, argument := range call.Arguments {
				a.ui.Printf("  %s: %s\n", term.Clean(argument.Name), term.Clean(argument.Value))
			}
			yes, err := a.ui.Confirm(cmd.Context(), "Allow it once?")
			if err != nil {
				return err
			}
			if err := st.AnswerApproval(call, yes); err != nil {
				return err
			}
			if !yes {
				return errors.New("not approved")
			}
			a.ui.Printf("Approved. Have the same call made again within %.0f minutes.\n", store.ApprovalTime.Minutes())
			return nil
		},
	}
}
