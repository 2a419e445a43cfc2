package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/author/lint"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

func init() { register(groupAuthor, buildCommand, lintCommand) }

func buildCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "build [DIR]",
		Short: "Compile a plugin and record its catalog",
		Long: `Build runs the toolchain of the plugin in DIR, checks the module, and writes what
it offers to catalog.json. A folder with a module but no source is only checked.

The toolchain runs outside the sandbox, as it does when you start it yourself.`,
		Example: `  mcprun build
  mcprun build plugins/weather`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := a.build(cmd.Context(), folderArg(args))
			return err
		},
	}
}

func (a *app) build(ctx context.Context, dir string) (*pack.Package, error) {
	builder, _, err := a.builder()
	if err != nil {
		return nil, err
	}
	defer builder.Runtime.Close()
	pkg, err := builder.Build(ctx, dir)
	if err == nil {
		a.reportBuild(dir, pkg)
	}
	return pkg, err
}

func folderArg(args []string) string { return cmp.Or(append(args, "")[0], ".") }

func completeFolder(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// builder returns a builder, and the options of its runtime, which shows what guests log.
func (a *app) builder() (*author.Builder, runtime.Options, error) {
	options, err := a.manager().RuntimeOptions()
	if err != nil {
		return nil, options, err
	}
	options.Log = func(plugin, level, message string) {
		for line := range strings.SplitSeq(strings.TrimRight(term.CleanLines(message), "\n"), "\n") {
			a.ui.Printf("[%s %s] %s\n", plugin, level, line)
		}
	}
	sdk, err := bundled.SDK()
	return &author.Builder{Runtime: runtime.New(options), SDK: sdk, CacheDir: options.CacheDir, Log: a.stderr}, options, err
}

func (a *app) reportBuild(dir string, pkg *pack.Package) {
	m, c := pkg.Manifest, pkg.Catalog
	offers := term.Count(len(c.Tools), "tool")
	if n := len(c.Prompts); n > 0 {
		offers += ", " + term.Count(n, "prompt")
	}
	if n := len(c.Resources) + len(c.Templates); n > 0 {
		offers += ", " + term.Count(n, "resource")
	}
	if m.Module != "" {
		offers += " in " + filepath.Join(dir, m.Module) + " (" + humanize.IBytes(uint64(len(pkg.Module()))) + ")"
	}
	a.ui.Printf("Built %s %s: %s\n", m.Name, m.Version, term.Clean(offers))
}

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
		if plugin.Module, err = author.Inspect(module); err != nil {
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
