// Command mcprun is an MCP server that runs each tool as a signed, sandboxed
// WebAssembly plugin.
//
// This package holds flags and printing. What a command does is in internal/manage,
// internal/author or internal/serve.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
)

func main() {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, ui: term.New(os.Stdin, os.Stderr)}
	// Standard output is the MCP stream. A library that prints must not reach it.
	os.Stdout = os.Stderr

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal asks the command to stop; a second one kills it.
	context.AfterFunc(ctx, stop)
	os.Exit(a.run(ctx, os.Args[1:]))
}

// version is the release that this source is; a release build sets it with
// -ldflags "-X main.version=…".
var version = "0.1.0"

func buildVersion() string { return strings.TrimPrefix(version, "v") }

func init() { register("", versionCommand) }

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print mcprun's version",
		Example: "  mcprun version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "mcprun %s (%s, %s/%s)\n", buildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
