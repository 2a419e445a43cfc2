package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupPlugins, grantCommand) }

func grantCommand(a *app) *cobra.Command {
	var typed manifest.Grant
	var declared bool
	cmd := &cobra.Command{
		Use:   "grant NAME",
		Short: "Let a plugin reach more",
		Long: `Add to what an installed plugin can reach. Only what its manifest declares can
be granted. Running servers follow at once.`,
		Example: `  mcprun grant fs --write ~/notes --deny '**/*.key'
  mcprun grant fetch --http http://localhost:3000`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(_ *cobra.Command, args []string) error {
			if isEmptyGrant(typed) && !declared {
				return usagef("say what to grant, with --read, --write, --deny, --http, --tcp or --declared")
			}
			st, beyondDeny := a.storeFor(args[0]), typed
			if beyondDeny.Deny = nil; isEmptyGrant(beyondDeny) && !declared {
				st = st.Urgent()
			}
			p, err := a.change(st, args[0], func(p *store.Plugin) error {
				if declared {
					if err := install.Grant(p, p.Manifest.Consent()); err != nil {
						return err
					}
				}
				return install.Grant(p, typed)
			})
			if err != nil {
				return err
			}
			return a.printPowers(p)
		},
	}
	addGrantFlags(cmd, &typed, "allow")
	addDeclaredFlags(cmd, &typed.Accepted, "allow")
	cmd.Flags().BoolVar(&declared, "declared", false, "allow all that its manifest declares, except folders")
	return cmd
}

// change edits the installed plugin name, and its entry in a project's file.
func (a *app) change(st *store.Store, name string, edit func(*store.Plugin) error) (*store.Plugin, error) {
	p, err := install.Change(st, name, edit)
	if err != nil {
		return nil, err
	}
	return p, a.afterInstall(st, name)
}

func (a *app) printPowers(p *store.Plugin) error {
	summary, err := install.Describe(p)
	if err == nil {
		summary.PrintPowers(a.ui, "Now "+p.Name)
	}
	return err
}
