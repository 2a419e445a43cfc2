package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
)

func init() { register(groupPlugins, searchCommand) }

func searchCommand(a *app) *cobra.Command {
	var asJSON bool
	var limit int
	cmd := &cobra.Command{
		Use:   "search WORDS",
		Short: "Find a plugin, and see how it would run here",
		Long: `Find a plugin among the bundled ones and in the MCP Registry, or in the
registries that config.toml names. Registries search their entries' names.`,
		Example: "  mcprun search jira\n  mcprun search postgres --json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			done := a.ui.Working("Searching")
			results, err := a.manager().Search(cmd.Context(), strings.Join(args, " "))
			if done(); err != nil {
				return err
			} else if len(results.Hits) == 0 && len(results.Failures) > 0 {
				return errors.Join(results.Failures...)
			}
			for _, failure := range results.Failures {
				a.ui.Warn("%s", term.Clean(failure.Error()))
			}
			for _, note := range results.Notes {
				a.ui.Warn("%s", term.Clean(note))
			}
			shown := results.Hits
			if limit > 0 && (!asJSON || cmd.Flags().Changed("limit")) {
				shown = shown[:min(len(shown), limit)]
			}
			if asJSON {
				return a.printJSON(shown)
			}
			printHits(screen{term.New(nil, a.stdout)}, shown)
			if len(shown) == 0 {
				a.ui.Printf("Nothing was found. Registries search names only, so try a product's name.\n")
			} else if more := len(results.Hits) - len(shown); more > 0 {
				a.ui.Printf("%d more. To see all, add --limit 0.\n", more)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every hit as JSON")
	cmd.Flags().IntVar(&limit, "limit", 10, "show the best `N`, or with 0 all")
	return cmd
}

func printHits(out screen, hits []manage.Hit) {
	for _, h := range hits {
		out.Printf("%s", out.Bold(h.Name+" "+term.Shorten(h.Version, 40)))
		if h.Deprecated {
			out.Printf(" %s", out.Alert("(deprecated)"))
		}
		out.Printf("\n")
		out.paragraph("  ", "  ", shortUnless(h.Description, false))
		t := &term.Table{Indent: "  "}
		t.Row("Runs", h.Runs)
		if h.Repository != "" {
			t.Row("Says it is from", term.Shorten(h.Repository, 100))
		}
		if h.Confinement != "" {
			t.Row("Install", term.Command("install", h.Source))
		}
		out.Printf("%s\n", t)
	}
}
