package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/pack"
)

func init() { register(groupHosts, syncCommand) }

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
