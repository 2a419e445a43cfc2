package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/call"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/server"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// minToken keeps a token that the user chose from being guessed.
const minToken = 16

func init() {
	register(groupRun, serveCommand)
	register("", desktopCommand)
}

func serveCommand(a *app) *cobra.Command {
	var flags serveFlags
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the plugins to an MCP host (the default command)",
		Long: `Serve speaks MCP on standard input and output. It offers every installed plugin,
bundled time, and bundled fs when --read or --write is given.

With --listen it speaks Streamable HTTP instead. Clients must send a bearer
token: MCPRUN_TOKEN if that is set, else a new one that is printed at start.`,
		Example: `  mcprun --read ~/notes
  mcprun serve --write ~/project --deny '*.pem' --with memory,fetch
  mcprun serve --only github --listen 8931`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("serve takes only flags; to share a folder, write --read %s", term.Quote(args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd, &flags, listen) },
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&a.originalSchemas, "original-schemas", false, "list schemas as plugins wrote them, for a host that takes any")
	cmd.Flags().StringVar(&listen, "listen", "", "serve Streamable HTTP at `ADDR`, a port on loopback or HOST:PORT")
	return cmd
}

func (a *app) serve(cmd *cobra.Command, flags *serveFlags, listen string) error {
	server.PaceCollector(cmd.Context())
	plugins, err := flags.options(a, func(plugin, level, message string) { // hosts keep standard error
		if level != "debug" {
			fmt.Fprintf(a.stderr, "%s: %s\n", plugin, term.Clean(message))
		}
	})
	if err != nil {
		return err
	}
	plugins.Lasting = true
	chain, stop, err := a.startChain(plugins, call.Options{}, true)
	if err != nil {
		return err
	}
	defer stop()
	if cmd.Flags().Changed("listen") {
		return a.serveHTTP(cmd.Context(), chain, listen)
	}
	return a.serveStdio(cmd.Context(), chain)
}

func (a *app) newServer(chain *call.Chain) *server.Server {
	return server.New(chain, server.Options{Version: buildVersion(), Log: a.stderr, OnSkip: a.warnSkipped, OriginalSchemas: a.originalSchemas})
}

func (a *app) warnSkipped(skipped lineup.Skipped) {
	if skipped.Stale {
		a.ui.Warn("%s: %s", skipped.Name, skipped.Reason)
		return
	}
	a.ui.Warn("skipped %s: %s", skipped.Name, skipped.Reason)
}

func (a *app) serveStdio(ctx context.Context, chain *call.Chain) error {
	// A host that closes our output must not kill a tool halfway through a write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if term.IsTerminal(a.stdin) {
		a.describeLineup(chain.Live().Current())
		a.ui.Printf(`
mcprun is waiting for an MCP host on standard input. A host starts it by itself:
  to add it to one:  %s
  to try a tool:     %s
Press Ctrl-C to stop.
`, term.Command(connectLine(os.Args[1:])...), term.Command("call", "time_get_current_time", "timezone=UTC"))
	}
	return a.newServer(chain).ServeStdio(ctx, a.stdin, a.stdout)
}

// connectLine is the command that gives a host the flags of this run.
func connectLine(args []string) []string {
	if len(args) > 0 && args[0] == "dev" {
		return []string{"connect", "HOST"}
	}
	if len(args) > 0 && args[0] == "serve" {
		args = args[1:]
	}
	if len(args) == 0 {
		return []string{"connect", "HOST"}
	}
	return append([]string{"connect", "HOST", "--"}, args...)
}

func (a *app) describeLineup(l *lineup.Lineup) {
	tools := map[*lineup.Plugin]int{}
	for _, t := range l.Tools {
		tools[t.Plugin]++
	}
	table := term.NewTable()
	table.Indent = "  "
	for _, p := range l.Plugins {
		table.Row(p.Name, term.Count(tools[p], "tool"), term.Shorten(p.Manifest.Description, 60))
		for _, path := range p.Access.Paths() {
			if path.Write {
				table.Row("", "writes", path.String())
			} else {
				table.Row("", "reads", path.String())
			}
		}
	}
	a.ui.Printf("Serving %s:\n%s", term.Count(len(l.Tools), "tool"), table)
}

func (a *app) serveHTTP(ctx context.Context, chain *call.Chain, address string) error {
	token, shown := os.Getenv("MCPRUN_TOKEN"), "$MCPRUN_TOKEN"
	if token == "" {
		token = rand.Text()
		shown = token
	}
	if len(token) < minToken {
		return usagef("MCPRUN_TOKEN must have at least %d characters; unset it to get a random one", minToken)
	}
	listener, err := server.Listen(address)
	if errors.Is(err, server.ErrAddress) {
		return usagef("--listen %q: %w", address, err)
	} else if err != nil {
		return err
	}
	if a.ui.Interactive() {
		a.describeLineup(chain.Live().Current())
	}
	if !listener.Loopback() {
		a.ui.Warn("other machines can connect, and the token and all results travel unencrypted; put TLS in front")
	}
	a.ui.Printf("Listening on %s\nAuthorization: Bearer %s\n", listener.URL(), shown)
	return a.newServer(chain).ServeListener(ctx, listener, token)
}

// desktopCommand is what the Claude Desktop bundle starts. A bundle's manifest
// can only put values into a fixed command line, so its switches arrive as
// true or false and its folders as a bare list, which serve's flags cannot take.
func desktopCommand(a *app) *cobra.Command {
	var writable, fetch, memory bool
	cmd := &cobra.Command{
		Use:     "desktop [FOLDER]...",
		Short:   "Serve with the settings of the Claude Desktop bundle",
		Example: "  mcprun desktop --writable=false --fetch=true --memory=true -- ~/notes",
		Hidden:  true,
		RunE: func(cmd *cobra.Command, folders []string) error {
			// A switch that is off also overrides what was installed from a terminal.
			flags := serveFlags{changed: cmd.Flags().Changed, Flags: policy.Flags{Desktop: true, ReadOnly: !writable && cmd.Flags().Changed("writable")}}
			for name, on := range map[string]bool{"fetch": fetch, "memory": memory} {
				if on {
					flags.With = append(flags.With, name)
				} else if flags.changed(name) {
					flags.Without = append(flags.Without, name)
				}
			}
			for _, folder := range folders {
				// With no folder picked, the host leaves the placeholder in place.
				if folder == "" || folder == "${user_config.folders}" {
					continue
				}
				if err := (pathFlag{&flags.Paths, writable || flags.ReadOnly}).Set(folder); err != nil {
					return usageError{err}
				}
			}
			return a.serve(cmd, &flags, "")
		},
	}
	cmd.Flags().BoolVar(&writable, "writable", false, "let the file tools change the folders")
	cmd.Flags().BoolVar(&fetch, "fetch", false, "add the fetch plugin")
	cmd.Flags().BoolVar(&memory, "memory", false, "add the memory plugin")
	return cmd
}
