package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, secretCommand) }

func secretCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Set, list and remove the tokens and passwords that plugins use",
		Long: `Manage plugins' secrets. mcprun adds a secret to the requests that it is for,
so the plugin never sees it, unless its manifest asks to. A secret is bound to
the addresses that it was set for, and is never printed.`,
		Example: `  mcprun secret set github token
  mcprun secret list`,
	}
	cmd.AddCommand(secretSetCommand(a), secretListCommand(a), secretRemoveCommand(a))
	return cmd
}

func secretSetCommand(a *app) *cobra.Command {
	var value store.SecretValue
	cmd := &cobra.Command{
		Use:   "set NAME KEY",
		Short: "Set a secret from a hidden prompt, standard input, a variable or a command",
		Example: `  mcprun secret set github token
  mcprun secret set github token < token.txt
  mcprun secret set github token --command 'gh auth token'
  mcprun secret set github token --env GITHUB_TOKEN`,
		ValidArgsFunction: a.completeSecret,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return errors.New("the value goes on standard input or at the prompt, since a command line stays in the shell's history")
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.manager().SetSecret(cmd.Context(), args[0], args[1], value, a.readSecret, a.stderr)
		},
	}
	cmd.Flags().StringVar(&value.Env, "env", "", "take the value from the variable `VAR` when it is needed")
	cmd.Flags().StringVar(&value.Command, "command", "", "take the value from what the shell command `CMD` prints when it is needed")
	cmd.MarkFlagsMutuallyExclusive("env", "command")
	return cmd
}

func (a *app) readSecret(ctx context.Context, prompt string) (string, error) {
	if term.IsTerminal(a.stdin) {
		typed, err := a.ui.Hidden(ctx, prompt)
		if err != nil {
			return "", err
		}
		return store.ParseSecret([]byte(typed))
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, store.MaxSecretSize+1))
	if err != nil {
		return "", err
	}
	if len(data) == 0 {
		return "", errors.New("standard input is empty: pipe the value in, or pass --env or --command")
	}
	return store.ParseSecret(data)
}

func secretListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "list [NAME]",
		Aliases:           []string{"ls"},
		Short:             "List secrets and where they go, without their values",
		Example:           "  mcprun secret list github",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(_ *cobra.Command, names []string) error {
			infos, err := a.manager().Secrets(append(names, "")[0])
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(infos)
			case len(infos) == 0:
				a.ui.Printf("No secrets are declared or set.\n")
				return nil
			}
			return secretsTable(infos).Print(a.stdout)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func secretsTable(infos []store.SecretInfo) *term.Table {
	table := term.NewTable("PLUGIN", "KEY", "SOURCE", "GOES TO")
	for _, info := range infos {
		source, goesTo := cmp.Or(info.Source, "not set"), hostfuncs.DescribeOrigins(info.Origins)
		if info.Env != "" {
			source = "$" + info.Env
		} else if info.Source == "" && info.Optional {
			source += " (optional)"
		}
		if len(info.Unbound) > 0 {
			goesTo += " (set it again for " + hostfuncs.DescribeOrigins(info.Unbound) + ")"
		}
		table.Row(info.Plugin, info.Key, source, goesTo)
	}
	return table
}

func secretRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME KEY",
		Aliases:           []string{"rm"},
		Short:             "Delete a secret",
		Example:           "  mcprun secret remove github token",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeSecret,
		RunE:              func(_ *cobra.Command, args []string) error { return a.manager().RemoveSecret(args[0], args[1]) },
	}
}
