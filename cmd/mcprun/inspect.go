package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, inspectCommand) }

func inspectCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect NAME|SOURCE",
		Short: "Show a plugin's publisher, tools and permissions",
		Long: `Show an installed plugin's publisher, tools and permissions, or those that
a source would get. Descriptions are shown whole, as the model reads them;
--json adds the schemas. Nothing is installed.`,
		Example:           "  mcprun inspect memory\n  mcprun inspect weather-1.0.0.mcprun --json",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeNameOrSource,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r := install.Request{Source: args[0]}
			if r.Key, err = keyFlag(cmd); err != nil {
				return err
			}
			summary, needs, err := a.inspect(cmd.Context(), r)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(struct {
					*install.Summary
					Needs []install.Need `json:"needs,omitempty"`
				}{summary, needs})
			}
			out := term.New(nil, a.stdout)
			summary.Print(out, true)
			install.PrintNeeds(out, needs)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().String("key", "", "require that a source has the publisher's key `PUB`")
	return cmd
}

func (a *app) inspect(ctx context.Context, r install.Request) (*install.Summary, []install.Need, error) {
	st := a.storeFor(r.Source)
	if !st.Has(r.Source) {
		in, err := a.installer(st)
		if err != nil {
			return nil, nil, err
		}
		summary, err := in.Inspect(ctx, r)
		return summary, nil, err
	}
	p, err := st.Plugin(r.Source)
	if err == nil {
		err = st.Verify(&p.Record)
	}
	if err == nil && r.Key != "" && r.Key != p.Publisher {
		err = install.ErrWrongKey(p.Publisher, r.Key)
	}
	if err != nil {
		return nil, nil, store.Problem{Name: r.Source, Err: err}
	}
	summary, err := install.Describe(p)
	return summary, install.Needs(p), err
}
