package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, updateCommand) }

func updateCommand(a *app) *cobra.Command {
	var r install.Request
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
			if len(args) == 1 {
				return a.update(cmd.Context(), a.storeFor(args[0]), args[0], r, check)
			}
			if r.Source != "" || r.Key != "" {
				return usagef("--from and --key are about one plugin: give its name")
			}
			return a.updateAll(cmd.Context(), r, check)
		},
	}
	addConsentFlags(cmd, &r)
	cmd.Flags().BoolVar(&check, "check", false, "only report what would change")
	cmd.Flags().StringVar(&r.Source, "from", "", "take it from `SOURCE`, now and from now on")
	cmd.Flags().Bool("unsigned", false, "has no effect: a plugin stays signed or unsigned")
	_ = cmd.Flags().MarkHidden("unsigned")
	return cmd
}

// updateAll goes on after a failure, so that one plugin cannot hold up the rest.
func (a *app) updateAll(ctx context.Context, r install.Request, check bool) error {
	var total, failed int
	for _, st := range a.stores() {
		names, err := st.Names()
		if err != nil {
			return err
		}
		total += len(names)
		for _, name := range names {
			if err := a.update(ctx, st, name, r, check); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				failed++
				a.ui.Printf("%s: %s\n", name, term.CleanLines(err.Error()))
			}
		}
	}
	if total == 0 {
		a.ui.Printf("No plugins are installed.\n")
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed, and stayed as before", failed, term.Count(total, "plugin"))
	}
	return nil
}

func (a *app) update(ctx context.Context, st *store.Store, name string, r install.Request, check bool) error {
	in, err := a.installer(st)
	if err != nil {
		return err
	}
	if r, err = in.UpdateRequest(name, r); err != nil {
		return err
	}
	if !check {
		if _, err := in.Install(ctx, r); err != nil {
			return err
		}
		return a.afterInstall(st, name)
	}
	r.Yes = true // a source asks nothing, since nothing will be done
	plan, err := in.Plan(ctx, r)
	if err != nil {
		return err
	}
	plan.Show()
	verdict := " is up to date"
	if plan.Widens() {
		verdict = " is available, with changes that need your consent"
	} else if plan.NewRelease() {
		verdict = " is available"
	}
	_, err = fmt.Fprintln(a.stdout, term.Clean(plan.Headline())+verdict)
	return err
}
