// Package wasi drives WASI preview 1 programs: the "command" ABI, which runs one
// for each call, and "stdio", an ordinary MCP server.
package wasi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

var linker = &engine.Linker{Funcs: engine.Funcs}

// A program is a module with a main function.
type program struct {
	*engine.Module
	box *sandbox.Sandbox
}

func (p program) checkMain(ctx context.Context) error {
	code, err := p.Code(ctx)
	if err == nil && !code.HasFunc("_start") {
		return fmt.Errorf("the module has no _start export, so it is not a WASI program: check abi = %q", p.box.Manifest.ABI)
	}
	return err
}

// start makes an instance with a command line and standard streams, and
// returns its main function.
func (p program) start(ctx context.Context, args []string, configure func(wazero.ModuleConfig) wazero.ModuleConfig) (*engine.Instance, api.Function, error) {
	in, err := p.Instantiate(ctx, p.box, func(in *engine.Instance, config wazero.ModuleConfig) (wazero.ModuleConfig, error) {
		config, err := engine.WithWASI(in, config)
		return configure(config.WithArgs(append([]string{p.box.Manifest.Name}, args...)...)), err
	})
	if err != nil {
		return nil, nil, err
	}
	return in, in.Guest.(api.Module).ExportedFunction("_start"), nil
}

// Command returns the driver that runs a program once for each call.
func Command(c driver.Config) driver.Driver {
	return command{program{c.Engine.Module(c.Source, linker), c.Sandbox}}
}

type command struct{ program }

func (c command) Open(ctx context.Context) (driver.Session, error) {
	return commandSession(c), c.checkMain(ctx)
}

type commandSession struct{ program }

func (s commandSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	call, err := driver.Declared(s.box.Manifest, method, params)
	if err != nil {
		return nil, err
	}
	args, err := call.Argv()
	if err != nil {
		return nil, &driver.Failure{Message: err.Error()}
	}
	var stdout sandbox.Output
	in, main, err := s.start(ctx, args, func(config wazero.ModuleConfig) wazero.ModuleConfig {
		return config.WithStdin(bytes.NewReader(call.Stdin())).WithStdout(&stdout)
	})
	if err != nil {
		return nil, err
	}
	defer in.Close()
	defer in.Leave()
	_, err = main.Call(in.Enter(ctx))
	if exit := new(sys.ExitError); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 0) {
		return nil, in.Explain(err)
	}
	return driver.TextReply(stdout.Take()), nil
}

func (commandSession) Close() {}
