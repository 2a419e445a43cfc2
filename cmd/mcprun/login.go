package main

import (
	"bufio"
	"context"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, loginCommand, logoutCommand) }

func loginCommand(a *app) *cobra.Command {
	var options oauth.Options
	var hasSecret, yes bool
	cmd := &cobra.Command{
		Use:   "login NAME",
		Short: "Log in to a remote server, once for every host",
		Long: `Log in to a remote plugin's server with OAuth, in your browser. mcprun keeps the
tokens with its secrets and renews them. Every host that uses mcprun shares them.

Over SSH, add --no-browser: open the address on any machine, and paste back the
address that the browser ends on.`,
		Example: `  mcprun login notion
  mcprun login notion --no-browser
  mcprun login crm --client-id 1234 --client-secret --port 8976`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Port < 0 || options.Port > math.MaxUint16 {
				return usagef("--port takes a number from 1 to %d", math.MaxUint16)
			}
			if hasSecret && options.ClientID == "" {
				return usagef("--client-secret needs --client-id")
			}
			return a.login(cmd.Context(), args[0], options, hasSecret, yes)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.NoBrowser, "no-browser", false, "print the address, and read the one that the browser ends on")
	flags.StringArrayVar(&options.Scopes, "scope", nil, "ask for `SCOPE` too")
	flags.StringVar(&options.ClientID, "client-id", "", "log in as the app that you registered under `ID`")
	flags.BoolVar(&hasSecret, "client-secret", false, "read that app's secret from a hidden prompt or standard input")
	flags.IntVar(&options.Port, "port", 0, "have the browser come back to http://127.0.0.1:`N`/callback")
	flags.StringArrayVar(&options.AllowHosts, "allow-host", nil, "let the login reach `HOST` though its address is private")
	choiceFlags(flags, &options.Choices)
	flags.BoolVarP(&yes, "yes", "y", false, "accept the tools that the server lists after a first login")
	return cmd
}

func (a *app) login(ctx context.Context, name string, options oauth.Options, hasSecret, yes bool) error {
	readSecret := func(ctx context.Context) (string, error) { return a.ui.Hidden(ctx, "The app's secret:") }
	if !a.ui.Interactive() {
		lines := bufio.NewReader(io.LimitReader(a.stdin, 2*store.MaxSecretSize))
		options.Paste = func(context.Context) (string, error) {
			line, _ := lines.ReadString('\n') // the last line needs no end
			return strings.TrimSpace(line), nil
		}
		if !term.IsTerminal(a.stdin) {
			readSecret = options.Paste
		}
	}
	if !hasSecret {
		readSecret = nil
	}
	return a.manager().Login(ctx, name, options, readSecret, yes)
}

func logoutCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "logout NAME",
		Short:             "Forget the login to a remote server, and revoke it",
		Example:           "  mcprun logout notion",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.manager().Logout(cmd.Context(), args[0]) },
	}
}
