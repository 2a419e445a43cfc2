package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/bundled"
)

func init() { register(groupAuthor, newCommand) }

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
