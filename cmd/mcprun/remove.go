package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, removeCommand) }

func removeCommand(a *app) *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"uninstall", "rm"},
		Short:   "Remove a plugin, with its grant and secrets",
		Long: `Remove a plugin, with its grant and secrets.

Its storage stays, for the same publisher's plugin under the same name, unless
you add --purge. That also works after the plugin is gone.`,
		Example:           "  mcprun remove fetch\n  mcprun remove memory --purge",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE:              func(_ *cobra.Command, args []string) error { return a.remove(args[0], purge) },
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "delete its storage too")
	cmd.Flags().BoolP("yes", "y", false, "has no effect: remove asks nothing")
	_ = cmd.Flags().MarkHidden("yes")
	return cmd
}

func (a *app) remove(name string, purge bool) error {
	st := a.storeFor(name)
	// What a project's removed plugin left must not be mistaken for the user's own.
	if stores := a.stores(); purge && len(stores[len(stores)-1].Storage(name)) > 0 {
		st = stores[len(stores)-1]
	}
	storage := st.Storage(name)
	err := st.Remove(name)
	if err == nil {
		a.ui.Printf("Removed %s.\n", name)
	} else if !errors.Is(err, store.ErrNotInstalled) || !purge || len(storage) == 0 {
		return err
	}
	errs := []error{st.ClearSecrets(name), a.afterInstall(st.Urgent(), name)}
	if len(storage) > 0 && !purge {
		a.ui.Printf("Its storage is kept. To delete it: %s\n", term.Command("remove", name, "--purge"))
		return errors.Join(errs...)
	}
	for _, dir := range storage {
		errs = append(errs, os.RemoveAll(dir))
	}
	if err = errors.Join(errs...); err == nil && len(storage) > 0 {
		a.ui.Printf("Deleted the storage of %s.\n", name)
	}
	return err
}
