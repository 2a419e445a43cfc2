package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/source"
)

func init() { register(groupPlugins, installCommand) }

func installCommand(a *app) *cobra.Command {
	r := source.Request{Options: map[string][]string{}}
	var settings []string
	var inProject bool
	cmd := &cobra.Command{
		Use:   "install SOURCE [flags] [-- ARGS]",
		Short: "Install a plugin, after showing what it can do",
		Long: `Install a plugin, after showing who made it and what it can reach.

SOURCE is a bundled plugin's name, a folder, a .mcprun package, a hyper-mcp .wasm,
https://…, oci://…, npm:PACKAGE[@VERSION] or remote:URL.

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
			if r.Grant.Settings, err = parseSettings(settings); err != nil {
				return err
			}
			if r.Key, err = keyFlag(cmd); err != nil {
				return err
			}
			return a.manager().Install(cmd.Context(), r, inProject)
		},
	}
	addGrantFlags(cmd, &r.Grant, "allow")
	addConsentFlags(cmd, &r)
	flags := cmd.Flags()
	flags.StringArrayVar(&settings, "config", nil, "give a setting its value, as `KEY=VALUE`")
	flags.StringVar(&r.As, "as", "", "install it under another `NAME`")
	flags.BoolVar(&r.ReadOnly, "read-only", false, "enable only its read-only tools")
	flags.BoolVar(&r.NoPrefix, "no-prefix", false, "list its tools without the plugin's name in front")
	flags.BoolVar(&inProject, "project", false, "install it for this project alone, and record it in .mcprun.toml")
	flags.BoolVar(&r.Unsigned, "unsigned", false, "accept a plugin that nobody signed")
	cmd.MarkFlagsMutuallyExclusive("key", "unsigned")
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

// addConsentFlags adds the flags that answer install's and update's questions.
func addConsentFlags(cmd *cobra.Command, r *source.Request) {
	flags := cmd.Flags()
	flags.String("key", "", keyUsage)
	flags.BoolVarP(&r.Yes, "yes", "y", false, "accept the permissions shown; never a publisher, or an update that asks for more")
	flags.BoolVar(&r.AcceptChanges, "accept-changes", false, "accept a new version that can do more or reads differently")
	flags.BoolVar(&r.AllowDowngrade, "allow-downgrade", false, "accept a lower version than the installed one")
}
