package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupPlugins, revokeCommand) }

func revokeCommand(a *app) *cobra.Command {
	var typed manifest.Grant
	var always bool
	cmd := &cobra.Command{
		Use:   "revoke NAME",
		Short: `Take back a plugin's permissions, or your "always" answers`,
		Long: `Take back permissions from an installed plugin, from its next call on.

With no flag, take back all of them, and every "always" answer.`,
		Example: `  mcprun revoke fs --write ~/notes
  mcprun revoke github --always
  mcprun revoke fetch`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(cmd *cobra.Command, args []string) error {
			all := isEmptyGrant(typed) && !always
			if all && (cmd.Flags().Changed("storage") || cmd.Flags().Changed("always")) {
				return usagef("a flag set to false takes nothing back; to take back everything, give no flag")
			}
			p, err := a.change(a.storeFor(args[0]).Urgent(), args[0], func(p *store.Plugin) error {
				if all || always {
					p.Always, p.AlwaysFlow = nil, false
				}
				if all {
					install.RevokeAll(&p.Record)
				} else if !isEmptyGrant(typed) {
					return install.Revoke(p, typed)
				}
				return nil
			})
			if err != nil {
				return err
			}
			if always {
				a.ui.Printf("Took back every \"always\" answer for %s: you will be asked again.\n", p.Name)
			}
			return a.reportRevoked(p, typed, all)
		},
	}
	addGrantFlags(cmd, &typed, "take back")
	addDeclaredFlags(cmd, &typed.Accepted, "take back")
	cmd.Flags().Lookup("deny").Usage = "stop hiding the files that match `GLOB`"
	cmd.Flags().BoolVar(&always, "always", false, `take back the "always" answers, so that you are asked again`)
	return cmd
}

func (a *app) reportRevoked(p *store.Plugin, typed manifest.Grant, all bool) error {
	if all {
		a.ui.Printf("Took back all of %s's permissions and \"always\" answers. To grant again what it declares: %s\n",
			p.Name, term.Command("grant", p.Name, "--declared"))
		secrets, _ := p.Store.Secrets(p).List() // a damaged file yields no secret either
		for _, s := range secrets {
			if s.Source != "" && p.Manifest.Secrets[s.Key].Expose {
				a.ui.Printf("It can still see its secret %s. To delete that: %s\n", s.Key, term.Command("secret", "remove", p.Name, s.Key))
			}
		}
	}
	if isEmptyGrant(typed) {
		return nil
	}
	for _, path := range typed.Paths {
		if wider := install.Reaches(p, path); wider != "" {
			a.ui.Warn("%s still reaches %s, through its grant of %s", p.Name, path.Path, wider)
		}
	}
	return a.printPowers(p)
}
