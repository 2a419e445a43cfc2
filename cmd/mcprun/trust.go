package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/pack"
)

func init() { register(groupPlugins, trustCommand) }

func trustCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trust",
		Short:   "Manage the publishers whose plugins you accept",
		Example: "  mcprun trust add publisher.pub --name Example\n  mcprun trust list",
	}
	cmd.AddCommand(trustAddCommand(a), trustListCommand(a), trustRemoveCommand(a))
	return cmd
}

func trustAddCommand(a *app) *cobra.Command {
	var name, issuer string
	cmd := &cobra.Command{
		Use:     "add PUB|IDENTITY",
		Short:   "Trust a publisher: a .pub file or its one line, or with --issuer, an identity",
		Example: "  mcprun trust add publisher.pub --name Example",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if issuer == "" {
				return a.manager().Trust(args[0], name)
			}
			key, err := pack.Identity(args[0], issuer)
			if err != nil {
				return usageError{err}
			}
			return a.manager().Trust(string(key), name)
		},
	}
	cmd.Flags().StringVar(&issuer, "issuer", "", "the `URL` of the service that vouches for a Sigstore identity")
	cmd.Flags().StringVar(&name, "name", "", "your own `LABEL` for the publisher")
	return cmd
}

func trustListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the trusted keys",
		Example: "  mcprun trust list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			keys, err := a.manager().Trusted()
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(keys)
			case len(keys) == 0:
				a.ui.Printf("No publisher is trusted. To add one: %s\n", term.Command("trust", "add", "PUB"))
				return nil
			}
			table := term.NewTable("ID", "NAME", "ADDED", "KEY", "PLUGINS")
			for _, k := range keys {
				table.Row(k.ID, cmp.Or(k.Name, "-"), k.Added.Local().Format(time.DateOnly), string(k.Key), strings.Join(k.Plugins, ", "))
			}
			return table.Print(a.stdout)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func trustRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "remove PUB|ID|LABEL",
		Short:             "Stop trusting a key, and serving its plugins",
		Example:           "  mcprun trust remove Example",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeKey,
		RunE:              func(_ *cobra.Command, args []string) error { return a.manager().Distrust(args[0]) },
	}
}
