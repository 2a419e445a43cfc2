package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/pack"
)

func init() {
	register(groupPlugins, updateCommand, rollbackCommand)
	register(groupHosts, syncCommand)
}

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
			if len(args) > 0 {
				if record, err := a.manager().StoreOf(args[0]).Record(args[0]); err == nil && filepath.IsAbs(record.Source) {
					a.warnUnbuilt(cmp.Or(r.Source, record.Source))
				}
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

func syncCommand(a *app) *cobra.Command {
	var answers manage.Answers
	var start string
	var keys []string
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Set up the plugins that a project's .mcprun.toml asks for",
		Long: `Set up the plugins that this project's .mcprun.toml asks for, after showing what
each can do, and ask for their secrets. Until then the file has no effect.

Run it again after a pull. It asks only if the file asks for more.`,
		Example: `  mcprun sync
  mcprun sync --yes --key team.pub`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, typed := range keys {
				key, err := pack.LoadKey(typed)
				if err != nil {
					return usagef("--key: %w", err)
				}
				answers.Keys = append(answers.Keys, key)
			}
			skipped, err := a.manager().Sync(cmd.Context(), start, answers)
			for _, problem := range skipped {
				a.ui.Printf("%s %s: %s\n", a.ui.Alert("Skipped"), term.Clean(problem.Name), term.CleanLines(problem.Err.Error()))
			}
			if err == nil && len(skipped) > 0 {
				return errReported
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&start, "project", "", "the project in `DIR` (default: the current one)")
	flags.BoolVarP(&answers.Yes, "yes", "y", false, "accept the permissions of new plugins; never a publisher, or a change that asks for more")
	flags.BoolVar(&answers.AcceptChanges, "accept-changes", false, "accept changes that ask for more")
	flags.BoolVar(&answers.Unsigned, "unsigned", false, "accept plugins that nobody signed")
	flags.StringArrayVar(&keys, "key", nil, "trust the publisher with the key `PUB`, a file or its one line (repeatable)")
	return cmd
}
