package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/runtime"
)

func init() { register(groupAuthor, buildCommand) }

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
			builder, _, err := a.builder()
			if err != nil {
				return err
			}
			defer builder.Runtime.Close()
			pkg, err := builder.Build(cmd.Context(), folderArg(args))
			if err == nil {
				a.reportBuild(folderArg(args), pkg)
			}
			return err
		},
	}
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
