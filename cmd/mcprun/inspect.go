package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/source"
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
			r := source.Request{Source: args[0]}
			if r.Key, err = keyFlag(cmd); err != nil {
				return err
			}
			summary, err := a.manager().Inspect(cmd.Context(), r)
			if err != nil {
				return err
			} else if asJSON {
				return a.printJSON(summary)
			}
			out := screen{term.New(nil, a.stdout)}
			out.printSummary(summary, true)
			consent.TellNeeds(out, summary.Needs)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().String("key", "", "require that a source has the publisher's key `PUB`")
	return cmd
}
