package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupAuthor, newCommand, initCommand) }

func newCommand(a *app) *cobra.Command {
	var lang string
	choices := strings.Join(author.Languages(), ", ")
	cmd := &cobra.Command{
		Use:   "new NAME --lang LANG",
		Short: "Start a plugin from a template",
		Long: `New writes a folder with a working plugin: a tool named greet, a test, a README,
a workflow that signs and releases it, and a copy of the SDK. NAME may be a path,
whose last part names the plugin.`,
		Example: `  mcprun new weather --lang go`,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if lang == "" {
				return usagef("choose a language with --lang: one of %s", choices)
			}
			language, err := author.LanguageNamed(lang)
			if err != nil {
				return usagef("--lang: %w", err)
			}
			sdk, err := bundled.SDK()
			if err == nil {
				err = author.New(args[0], language, sdk)
			}
			if err != nil {
				return err
			}
			a.ui.Printf("Created %s. Its tool is in %s.\n\n  cd %s\n  %s\n  %s\n",
				term.Clean(args[0]), term.Clean(filepath.Join(args[0], filepath.FromSlash(language.Source))),
				term.Quote(args[0]), term.Command("build"), term.Command("test"))
			return nil
		},
	}
	cmd.Flags().StringVar(&lang, "lang", "", "write it in `LANG`: "+choices)
	_ = cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(author.Languages(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func initCommand(a *app) *cobra.Command {
	var entry string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the plugin.toml of an existing MCP server",
		Long: `Init makes a plugin of a stdio server in TypeScript, JavaScript, Go or Rust, without
changing its source. For a Node server it declares the hosts, variables and file
access that the code mentions, and names what cannot work in the sandbox. For a Python
server it says which lines to change, or why it should run as a native process.`,
		Example: `  mcprun init
  mcprun init ./weather --entry src/stdio.ts`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := folderArg(args)
			builder, _, err := a.builder()
			if err != nil {
				return err
			}
			defer builder.Runtime.Close()
			m, advice, err := builder.Init(cmd.Context(), dir, entry)
			if err != nil {
				return err
			}
			for _, sentence := range advice.Unavailable {
				a.ui.Warn("the server will throw if it uses %s", term.Clean(sentence))
			}
			a.ui.Printf("Wrote %s for %s %s.\n", term.Clean(filepath.Join(dir, manifest.FileName)), m.Name, m.Version)
			printDeclared(a.ui, m)
			if advice.Changes != nil {
				a.ui.Printf("\nNothing in its text rules out WebAssembly, on mcprun's Python SDK. It needs these changes, and a build may show more:\n")
			}
			for _, change := range advice.Changes {
				a.ui.Printf("  - %s\n", term.Clean(change))
			}
			a.ui.Printf("\nCheck it, then run:\n\n  %s\n", term.Command(append([]string{"build"}, args...)...))
			return nil
		},
	}
	cmd.Flags().StringVar(&entry, "entry", "", "the server's main `FILE`, or Go package, if it cannot be found")
	return cmd
}

func printDeclared(ui *term.UI, m *manifest.Manifest) {
	for _, row := range [][2]string{
		{"entry", m.Build.Entry},
		{"files", string(m.Capabilities.Files)},
		{"http", strings.Join(m.Capabilities.HTTP, ", ")},
		{"client", strings.Join(m.Capabilities.Client, ", ")},
		{"settings", strings.Join(slices.Sorted(maps.Keys(m.Config)), ", ")},
		{"secrets", strings.Join(slices.Sorted(maps.Keys(m.Secrets)), ", ")},
	} {
		if row[1] != "" {
			ui.Printf("  %-9s %s\n", row[0], term.Clean(row[1]))
		}
	}
}
