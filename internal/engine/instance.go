package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// An Instance is one instantiation of a module, with the gates that are its own.
type Instance struct {
	Sandbox *sandbox.Sandbox
	Code    *compile.Code
	// Guest is what the module's Linked made.
	Guest api.Closer
	// State is the driver's, for its own host functions.
	State any

	Descriptors *hostfuncs.Descriptors
	Files       *hostfuncs.Files
	TCP         *hostfuncs.TCP
	Stderr      *sandbox.Stderr
	// StdinNonblocking, if set, lets the guest switch its stdin, and holds its choice.
	StdinNonblocking *bool

	// Ctx is that of the call in progress, from Enter until Leave.
	Ctx context.Context
	// Raw is the call's traffic through the mcprun:v1 functions.
	Raw Raw
	// Response is the last that the guest got over HTTP.
	Response Response

	memories *memories
}

type instanceKey struct{}

// Instantiate makes an instance, without calling _start or _initialize. The
// guest has a clock, randomness and a log; configure gives it whatever else.
func (m *Module) Instantiate(ctx context.Context, box *sandbox.Sandbox, configure func(*Instance, wazero.ModuleConfig) (wazero.ModuleConfig, error)) (*Instance, error) {
	code, err := m.Code(ctx)
	if err != nil {
		return nil, err
	}
	in := &Instance{
		Sandbox: box, Code: code, Stderr: box.NewStderr(), Descriptors: hostfuncs.NewDescriptors(sandbox.MaxDescriptors),
		memories: &memories{box: box, kernel: code.Linked.(Linked).KernelMemory(), image: code.Image},
	}
	files := box.Files
	files.Descriptors = in.Descriptors
	if in.Files, err = hostfuncs.NewFiles(files); err != nil {
		return nil, err
	}
	in.TCP = hostfuncs.NewTCP(box.Access, box.Network, in.Descriptors)
	ctx = in.Enter(ctx)
	defer in.Leave()
	config, err := configure(in, wazero.NewModuleConfig().WithArgs(box.Manifest.Name).WithStdout(in.Stderr).WithStderr(in.Stderr).
		WithSysWalltime().WithSysNanotime().WithNanosleep(in.sleep).WithRandSource(in.Random()))
	if err == nil {
		err = in.memories.reserve(&code.Interface)
	}
	if err == nil {
		in.Guest, err = code.Linked.(Linked).Instantiate(experimental.WithMemoryAllocator(ctx, in.memories), in, config)
	}
	if err != nil {
		err, in.Guest = in.Explain(err), nil
		in.Close()
		return nil, err
	}
	return in, nil
}

// WithWASI gives a guest its files and variables through WASI.
func WithWASI(in *Instance, config wazero.ModuleConfig) (wazero.ModuleConfig, error) {
	config = config.WithFSConfig(in.Files.FSConfig()).WithEnv("PWD", in.Files.WorkDir())
	environ, err := in.Sandbox.Environ(in.Ctx)
	for _, name := range slices.Sorted(maps.Keys(environ)) {
		config = config.WithEnv(name, environ[name])
	}
	return config, err
}

// Enter lends the instance to the call in ctx, and returns the context to run
// the guest with.
func (in *Instance) Enter(ctx context.Context) context.Context {
	in.Ctx = context.WithValue(ctx, instanceKey{}, in)
	in.Files.Enter(hostfuncs.CallFrom(ctx))
	in.memories.refused = nil
	return in.Ctx
}

// Leave ends the call that Enter began.
func (in *Instance) Leave() {
	in.Files.Enter(nil)
	in.Stderr.Flush()
	in.Raw = Raw{}
}

// Explain turns the error with which a guest stopped into its cause.
func (in *Instance) Explain(err error) error {
	var limit *sandbox.LimitError
	var denial *hostfuncs.Denial
	var exit *sys.ExitError
	switch {
	case in.Ctx.Err() != nil:
		return context.Cause(in.Ctx)
	case errors.As(err, &limit):
		return limit
	case in.memories.refused != nil:
		return in.memories.refused
	case err.Error() == "stack overflow": // wazero's own bound, met first by frames far larger than estimated
		return StackLimit()
	case errors.As(err, &denial):
		return denial
	case in.Raw.Failure != "": // a guest that aborts says why first
		failure := in.Sandbox.Secrets.Scrub(in.Raw.Failure[:min(len(in.Raw.Failure), 2*sandbox.MaxEnding)])
		return errors.New(strings.ToValidUTF8(failure[:min(len(failure), sandbox.MaxEnding)], ""))
	case errors.As(err, &exit):
		return fmt.Errorf("the plugin exited with status %d%s", exit.ExitCode(), in.Stderr.Ending())
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	cause = strings.NewReplacer("wasm error: ", "", " (recovered by wazero)", "").Replace(cause)
	return fmt.Errorf("the plugin crashed: %s%s", cause, in.Stderr.Ending())
}

// Close unmaps the guest's memory, so the guest must not be running.
func (in *Instance) Close() {
	// Closing fails only for a descriptor, which the gates close again below.
	if in.Guest != nil {
		_ = in.Guest.Close(context.Background())
	}
	_ = in.Files.Close()
	_ = in.TCP.Close()
	in.memories.release()
}
