package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupPlugins, grantCommand, revokeCommand) }

func grantCommand(a *app) *cobra.Command {
	var typed manifest.Grant
	var declared bool
	cmd := &cobra.Command{
		Use:   "grant NAME",
		Short: "Let a plugin reach more",
		Long: `Add to what an installed plugin can reach. Only what its manifest declares can
be granted. Running servers follow at once.`,
		Example: `  mcprun grant fs --write ~/notes --deny '**/*.key'
  mcprun grant fetch --http http://localhost:3000`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(_ *cobra.Command, args []string) error {
			if grants.Empty(typed) && !declared {
				return usagef("say what to grant, with --read, --write, --deny, --http, --tcp or --declared")
			}
			return a.manager().Grant(args[0], typed, declared)
		},
	}
	addGrantFlags(cmd, &typed, "allow")
	addDeclaredFlags(cmd, &typed.Accepted, "allow")
	cmd.Flags().BoolVar(&declared, "declared", false, "allow all that its manifest declares, except folders")
	return cmd
}

func revokeCommand(a *app) *cobra.Command {
	var typed manifest.Grant
	var always bool
	cmd := &cobra.Command{
		Use:   "revoke NAME",
		Short: `Take back a plugin's permissions, or your "always" answers`,
		Long: `Take back permissions from an installed plugin, from its next call on.

With no flag, take back all of them, and every "always" answer.`,
		Example: `  mcprun revoke fs --write ~/notes
  mcprun revoke github --always
  mcprun revoke fetch`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(cmd *cobra.Command, args []string) error {
			if grants.Empty(typed) && !always && (cmd.Flags().Changed("storage") || cmd.Flags().Changed("git") || cmd.Flags().Changed("always")) {
				return usagef("a flag set to false takes nothing back; to take back everything, give no flag")
			}
			return a.manager().Revoke(args[0], typed, always)
		},
	}
	addGrantFlags(cmd, &typed, "take back")
	addDeclaredFlags(cmd, &typed.Accepted, "take back")
	cmd.Flags().Lookup("deny").Usage = "stop hiding the files that match `GLOB`"
	cmd.Flags().BoolVar(&always, "always", false, `take back the "always" answers, so that you are asked again`)
	return cmd
}

// addGrantFlags adds the flags that fill in g's folders and rules. verb says
// what the command does with them.
func addGrantFlags(cmd *cobra.Command, g *manifest.Grant, verb string) {
	flags := cmd.Flags()
	flags.Var(pathFlag{&g.Paths, false}, "read", verb+" reading `PATH`, a folder or a file (PATH::GUEST to show it elsewhere)")
	flags.Var(pathFlag{&g.Paths, true}, "write", verb+" reading and writing `PATH`")
	flags.StringArrayVar(&g.Deny, "deny", nil, "a `GLOB` for files to hide inside those")
	flags.StringArrayVar(&g.HTTP, "http", nil, verb+" requests that match `RULE`: [METHOD] https://host[/path], or *")
	flags.StringArrayVar(&g.TCP, "tcp", nil, verb+" connections to `HOST:PORT`")
}

// addDeclaredFlags adds the flags for what only a manifest can ask for.
func addDeclaredFlags(cmd *cobra.Command, c *manifest.Capabilities, verb string) {
	flags := cmd.Flags()
	flags.BoolVar(&c.Storage, "storage", false, verb+" its private folder")
	flags.BoolVar(&c.Git, "git", false, verb+" committing to the git repositories in its writable folders")
	flags.StringArrayVar(&c.Env, "env", nil, verb+" reading the environment variable `NAME`")
	flags.StringArrayVar(&c.Client, "client", nil, verb+" the client `FEATURE` elicitation, sampling or roots")
}

// parseSettings reads KEY=VALUE arguments.
func parseSettings(pairs []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, usagef("a setting is written KEY=VALUE, and one of those given has no KEY=")
		}
		settings[key] = value
	}
	return settings, nil
}

// keyFlag returns the key that --key names, or "" if it was not given.
func keyFlag(cmd *cobra.Command) (pack.Key, error) {
	flag := cmd.Flag("key")
	if identity := cmd.Flag("identity"); identity != nil && identity.Changed {
		key, err := pack.Identity(identity.Value.String(), cmd.Flag("issuer").Value.String())
		if err != nil {
			return "", usagef("--identity and --issuer: %w", err)
		}
		return key, nil
	} else if !flag.Changed {
		return "", nil
	}
	// An unset variable in a script must not pass for no check at all.
	if flag.Value.String() == "" {
		return "", usagef("--key is empty: give the publisher's .pub file, or its one line")
	}
	return pack.LoadKey(flag.Value.String())
}

// addIdentityFlags adds the flags that name a Sigstore publisher in place of a key.
func addIdentityFlags(cmd *cobra.Command) {
	cmd.Flags().String("identity", "", "require, and trust, the Sigstore publisher `IDENTITY`: a workflow's URL or an email address")
	cmd.Flags().String("issuer", "", "the `URL` of the service that vouches for --identity")
	cmd.MarkFlagsRequiredTogether("identity", "issuer")
	cmd.MarkFlagsMutuallyExclusive("identity", "key")
}

const keyUsage = "require, and trust, the publisher's key `PUB`: minisign's or cosign's .pub file, or its one line"
