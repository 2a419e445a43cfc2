package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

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
	if !flag.Changed {
		return "", nil
	}
	// An unset variable in a script must not pass for no check at all.
	if flag.Value.String() == "" {
		return "", usagef("--key is empty: give the publisher's .pub file, or its one line")
	}
	return pack.LoadKey(flag.Value.String())
}

const keyUsage = "require, and trust, the publisher's key `PUB`: a .pub file, or its one line"
