// Command mcprun is an MCP server that runs each tool as a signed, sandboxed
// WebAssembly plugin.
//
// This package holds flags and printing. What a command does is in internal/manage,
// internal/author or internal/serve.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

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
