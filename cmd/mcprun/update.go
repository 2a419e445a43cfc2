package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/source"
)

func init() { register(groupPlugins, updateCommand) }

func updateCommand(a *app) *cobra.Command {
	var r source.Request
	var check bool
	cmd := &cobra.Command{
		Use:   "update [NAME]",
		Short: "Update plugins from their sources, showing what changes",
		Long: `Ask a plugin's source for its current version, show what changed, and install it.
With no name, do so for every plugin.

The publisher must be the same. A version that can do more, or that changes what
the model reads, needs your answer or --accept-changes.`,
		Example: `  mcprun update --check
  mcprun update weather
  mcprun update weather --from weather-1.1.0.mcprun --yes`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if r.Key, err = keyFlag(cmd); err != nil {
				return err
			}
			if len(args) == 0 && (r.Source != "" || r.Key != "") {
				return usagef("--from and --key are about one plugin: give its name")
			}
			var checked func(*install.Plan) error
			if check {
				checked = a.printAvailableUpdate
			}
			return a.manager().Update(cmd.Context(), args, r, checked)
		},
	}
	addConsentFlags(cmd, &r)
	cmd.Flags().BoolVar(&check, "check", false, "only report what would change")
	cmd.Flags().StringVar(&r.Source, "from", "", "take it from `SOURCE`, now and from now on")
	cmd.Flags().Bool("unsigned", false, "has no effect: a plugin stays signed or unsigned")
	_ = cmd.Flags().MarkHidden("unsigned")
	return cmd
}

func (a *app) printAvailableUpdate(plan *install.Plan) error {
	verdict := " is up to date"
	if plan.Widens() {
		verdict = " is available, with changes that need your consent"
	} else if plan.NewRelease() {
		verdict = " is available"
	}
	_, err := fmt.Fprintln(a.stdout, term.Clean(plan.Headline())+verdict)
	return err
}
