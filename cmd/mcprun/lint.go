package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author/lint"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupAuthor, lintCommand) }

func lintCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lint [DIR]",
		Short: "Check a plugin's names, descriptions, schemas and capabilities",
		Long: `Lint finds what makes the plugin in DIR hard for a model to use, unfit for some
MCP host, or more powerful than it needs to be. It builds the plugin first if the
source has changed. Any finding gives exit code 1.

To accept one, list its RULE, or RULE:TOOL, in plugin.toml:

  [lint]
  allow = ["name-verb:directory_tree"]`,
		Example: `  mcprun lint
  mcprun lint plugins/weather --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			plugin, err := a.readForLint(cmd.Context(), folderArg(args))
			if err != nil {
				return err
			}
			findings := lint.Check(plugin)
			if asJSON {
				err = a.printJSON(findings)
			} else {
				a.printFindings(plugin.Manifest.Name, findings)
			}
			if err == nil && len(findings) > 0 {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func (a *app) readForLint(ctx context.Context, dir string) (plugin lint.Plugin, err error) {
	builder, _, err := a.builder()
	if err != nil {
		return plugin, err
	}
	defer builder.Runtime.Close()
	pkg, err := builder.Current(ctx, dir)
	if err != nil {
		return plugin, err
	}
	plugin = lint.Plugin{Manifest: pkg.Manifest, Catalog: pkg.Catalog}
	if module := pkg.Module(); module != nil {
		if plugin.Module, err = admit.Inspect(module); err != nil {
			return plugin, err
		}
	}
	plugin.Unrated, err = builder.UnratedTools(ctx, dir, pkg)
	return plugin, err
}

func (a *app) printFindings(name string, findings []lint.Finding) {
	for _, f := range findings {
		fmt.Fprintf(a.stdout, "%s: %s [%s]\n  fix: %s\n", term.Clean(cmp.Or(f.Tool, name)), term.Clean(f.Message), f.Rule, term.Clean(f.Fix))
	}
	if len(findings) == 0 {
		a.ui.Printf("%s: no findings.\n", name)
		return
	}
	a.ui.Printf("\n%s. To accept one, add its RULE or RULE:TOOL to allow under [lint] in %s.\n", term.Count(len(findings), "finding"), manifest.FileName)
}
