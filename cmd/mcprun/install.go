package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, installCommand, inspectCommand, removeCommand) }

func installCommand(a *app) *cobra.Command {
	r := source.Request{Options: map[string][]string{}}
	var settings []string
	var inProject, native bool
	cmd := &cobra.Command{
		Use:   "install SOURCE [flags] [-- ARGS]",
		Short: "Install a plugin, after showing what it can do",
		Long: `Install a plugin, after showing who made it and what it can reach.

SOURCE is a bundled plugin's name, a folder, a .mcprun package, a .wasm that is a
component or a hyper-mcp module, a server's .js, .mjs or .ts file, https://…, oci://…,
npm:PACKAGE[@VERSION], remote:URL,
or registry:NAME[@VERSION], an entry that search found.
pypi:PACKAGE[==VERSION] and exec:PROGRAM run as processes, confined by Linux.

Consent grants what the manifest declares, except folders, which you choose.
--http and --tcp replace the declared rules with narrower ones of your own.`,
		Example: `  mcprun install memory
  mcprun install fs --write ~/notes
  mcprun install fetch --http https://go.dev --yes
  mcprun install oci://ghcr.io/example/weather --key example.pub
  mcprun install ./my-plugin --unsigned`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 0 {
				args = args[:dash]
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		ValidArgsFunction: completeSource,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if r.Source = args[0]; len(args) > 1 {
				r.Options["args"] = args[1:]
			}
			if native {
				r.Options[source.OptionNative] = []string{"true"}
			}
			if r.Grant.Settings, err = parseSettings(settings); err != nil {
				return err
			}
			if r.Key, err = keyFlag(cmd); err != nil {
				return err
			}
			set, err := parseLimitFlags(cmd)
			if r.Limits = set.Limits; err != nil {
				return usageError{err}
			}
			if !slices.Contains(store.BundledNames(), r.Source) {
				a.warnUnbuilt(r.Source)
			}
			return a.manager().Install(cmd.Context(), r, inProject)
		},
	}
	addGrantFlags(cmd, &r.Grant, "allow")
	addConsentFlags(cmd, &r)
	addLimitFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&settings, "config", nil, "give a setting its value, as `KEY=VALUE`")
	flags.StringVar(&r.As, "as", "", "install it under another `NAME`")
	flags.BoolVar(&r.ReadOnly, "read-only", false, "enable only its read-only tools")
	flags.BoolVar(&r.NoPrefix, "no-prefix", false, "list its tools without the plugin's name in front")
	flags.BoolVar(&inProject, "project", false, "install it for this project alone, and record it in .mcprun.toml")
	flags.BoolVar(&r.Unsigned, "unsigned", false, "accept a plugin that nobody signed")
	flags.BoolVar(&native, "native", false, "run an npm: package or a script on your Node, confined by the operating system")
	flags.BoolVar(&r.Unconfined, "unconfined", false, "run a native server with no sandbox, and all of your rights")
	cmd.MarkFlagsMutuallyExclusive("key", "unsigned")
	cmd.MarkFlagsMutuallyExclusive("identity", "unsigned")
	for _, kind := range source.Kinds() {
		for _, option := range kind.Options {
			if option.Usage != "" && flags.Lookup(option.Name) == nil {
				flags.Func(option.Name, option.Usage, func(value string) error {
					if r.Options[option.Name] = append(r.Options[option.Name], value); option.Check != nil {
						return option.Check(value)
					}
					return nil
				})
			}
		}
	}
	return cmd
}

// warnUnbuilt speaks up if dir is a plugin's folder whose module is older than its source.
// Installing never builds, since a toolchain runs outside the sandbox.
func (a *app) warnUnbuilt(dir string) {
	if m, err := author.ReadManifest(dir); err == nil {
		if file := author.Unbuilt(dir, m); file != "" {
			a.ui.Warn("%s has changed since the module was built. To take that change, first run: %s", term.Clean(file), term.Command("build", dir))
		}
	}
}

// addConsentFlags adds the flags that answer install's and update's questions.
func addConsentFlags(cmd *cobra.Command, r *source.Request) {
	flags := cmd.Flags()
	flags.String("key", "", keyUsage)
	addIdentityFlags(cmd)
	flags.BoolVarP(&r.Yes, "yes", "y", false, "accept the permissions shown; never a publisher, or an update that asks for more")
	flags.BoolVar(&r.AcceptChanges, "accept-changes", false, "accept a new version that can do more or reads differently")
	flags.BoolVar(&r.AllowDowngrade, "allow-downgrade", false, "accept a lower version than the installed one")
}

func inspectCommand(a *app) *cobra.Command {
	var asJSON bool
	var settings []string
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
			if r.Grant.Settings, err = parseSettings(settings); err != nil {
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
	cmd.Flags().StringArrayVar(&settings, "config", nil, "show a source as it would be with the setting `KEY=VALUE`")
	cmd.Flags().String("key", "", "require that a source has the publisher's key `PUB`")
	addIdentityFlags(cmd)
	return cmd
}

func removeCommand(a *app) *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"uninstall", "rm"},
		Short:   "Remove a plugin, with its grant and secrets",
		Long: `Remove a plugin, with its grant and secrets.

Its storage stays, for the same publisher's plugin under the same name, unless
you add --purge. That also works after the plugin is gone.`,
		Example:           "  mcprun remove fetch\n  mcprun remove memory --purge",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE:              func(_ *cobra.Command, args []string) error { return a.manager().Remove(args[0], purge) },
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "delete its storage too")
	cmd.Flags().BoolP("yes", "y", false, "has no effect: remove asks nothing")
	_ = cmd.Flags().MarkHidden("yes")
	return cmd
}
