package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/project"
)

func init() { register(groupHosts, syncCommand) }

func syncCommand(a *app) *cobra.Command {
	var answers install.Answers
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
			dir, err := project.Find(start)
			if err != nil {
				return err
			}
			if dir == "" {
				return fmt.Errorf("there is no %s in %s or above it. To start one: %s",
					project.FileName, cmp.Or(start, "this folder"), term.Command("install", "SOURCE", "--project"))
			}
			in, err := a.installer(a.store().Project(dir))
			if err != nil {
				return err
			}
			skipped, err := in.Sync(cmd.Context(), answers)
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
