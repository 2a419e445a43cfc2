package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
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
	var name string
	cmd := &cobra.Command{
		Use:     "add PUB",
		Short:   "Trust a publisher's key: a .pub file, or its one line",
		Example: "  mcprun trust add publisher.pub --name Example",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := pack.LoadKey(args[0])
			if err == nil {
				err = a.store().Trust(key, name)
			}
			if err == nil {
				a.ui.Printf("Trusted key %s. Each of its plugins still needs your consent.\n", key.ID())
			}
			return err
		},
	}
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
			trusted, err := a.store().Trusted()
			if err != nil {
				return err
			}
			type row struct {
				ID string `json:"id"`
				store.Publisher
				Plugins []string `json:"plugins,omitempty"`
			}
			rows, signed := []row{}, a.pluginsByKey()
			table := term.NewTable("ID", "NAME", "ADDED", "KEY", "PLUGINS")
			for _, p := range trusted {
				rows = append(rows, row{p.Key.ID(), p, signed[p.Key]})
				table.Row(p.Key.ID(), cmp.Or(p.Name, "-"), p.Added.Local().Format(time.DateOnly), string(p.Key), strings.Join(signed[p.Key], ", "))
			}
			if asJSON {
				return a.printJSON(rows)
			}
			if len(rows) == 0 {
				a.ui.Printf("No publisher is trusted. To add one: %s\n", term.Command("trust", "add", "PUB"))
				return nil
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
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := a.trustedKey(args[0])
			if err == nil {
				err = a.store().Distrust(key)
			}
			if err != nil {
				return err
			}
			a.ui.Printf("Key %s is no longer trusted.\n", key.ID())
			if names := a.pluginsByKey()[key]; len(names) > 0 {
				a.ui.Printf("These plugins are skipped from now on: %s\n", strings.Join(names, ", "))
			}
			return nil
		},
	}
}

// trustedKey finds the one trusted key that arg names.
func (a *app) trustedKey(arg string) (pack.Key, error) {
	trusted, err := a.store().Trusted()
	if err != nil {
		return "", err
	}
	given, _ := pack.LoadKey(arg) // it may be an ID or a label instead
	var found []pack.Key
	for _, p := range trusted {
		// minisign prints an ID without its leading zeros.
		if p.Key == given || p.Name != "" && p.Name == arg || strings.EqualFold(strings.TrimLeft(p.Key.ID(), "0"), strings.TrimLeft(arg, "0")) {
			found = append(found, p.Key)
		}
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return "", fmt.Errorf("%.80s is not a trusted key. To see those that are: %s", arg, term.Command("trust", "list"))
	}
	return "", fmt.Errorf("%s names %d keys: give the whole key, from %s", arg, len(found), term.Command("trust", "list"))
}

func (a *app) pluginsByKey() map[pack.Key][]string {
	signed := map[pack.Key][]string{}
	for _, st := range a.stores() {
		names, _ := st.Names() // list reports what cannot be read
		for _, name := range names {
			if r, err := st.Record(name); err == nil {
				signed[r.Publisher] = append(signed[r.Publisher], name)
			}
		}
	}
	return signed
}
