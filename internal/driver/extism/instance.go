package extism

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sdk "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/sys"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A library is the driver of either ABI, which differ in their sessions.
type library struct {
	*engine.Module
	box     *sandbox.Sandbox
	session func(*instance) (driver.Session, error)
}

type instance struct {
	*engine.Instance
	initialized bool
	// exports are kept, since wazero gives each a stack of its own.
	exports map[string]api.Function
	// lastBlock is where the last store to the kernel found its block, or 0.
	lastBlock uint64
}

func (l library) Open(ctx context.Context) (driver.Session, error) {
	in := &instance{exports: map[string]api.Function{}}
	_, err := l.Instantiate(ctx, l.box, func(made *engine.Instance, config wazero.ModuleConfig) (wazero.ModuleConfig, error) {
		in.Instance, made.State = made, in
		return engine.WithWASI(made, config)
	})
	if err != nil {
		return nil, err
	}
	session, err := l.session(in)
	if err != nil {
		in.Close()
	}
	return session, err
}

// call runs an export by Extism's convention, or by our raw path.
func (in *instance) call(ctx context.Context, name string, input []byte) (*driver.Reply, error) {
	ctx = in.Enter(ctx)
	defer in.Leave()
	in.Raw.Input, in.lastBlock = input, 0
	var code uint32
	var output []byte
	var err error
	if plugin, ok := in.Guest.(*sdk.Plugin); ok {
		if in.Code.HasImport(engine.HostModule, "input") {
			input = nil
		}
		code, output, err = plugin.CallWithContext(ctx, name, input)
		// The SDK hands back a guest's own message and a trap alike. A trap leaves
		// the kernel's error unset, or different.
		if err != nil && (errors.As(err, new(*sys.ExitError)) || err.Error() != plugin.GetErrorWithContext(ctx)) {
			return nil, in.Explain(err)
		}
	} else if code, err = in.callPlain(ctx, name); err != nil {
		return nil, in.Explain(err)
	}
	switch refused := in.MemoryRefused(); {
	case refused != nil && (code != 0 || err != nil || len(output)+len(in.Raw.Output) == 0):
		return nil, refused
	case len(output) > sandbox.MaxOutput-in.Raw.Returned:
		return nil, sandbox.OutputLimit()
	case err != nil:
		return nil, &driver.Failure{Message: err.Error()}
	case code != 0:
		return nil, &driver.Failure{Message: cmp.Or(in.Raw.Failure, fmt.Sprintf("the plugin failed with code %d%s", int32(code), in.Stderr.Ending()))}
	case in.Raw.Output != nil:
		output = in.Raw.Output
	}
	return &driver.Reply{JSON: output, Attachments: in.Raw.Attachments, LastPage: true}, nil
}

// callPlain runs an export of a guest that was linked without the SDK.
func (in *instance) callPlain(ctx context.Context, name string) (code uint32, err error) {
	guest := in.Guest.(api.Module)
	if !in.initialized && in.Code.HasFunc("_initialize") {
		if _, err := guest.ExportedFunction("_initialize").Call(ctx); err != nil {
			return 0, err
		}
	}
	in.initialized = true
	if in.exports[name] == nil {
		in.exports[name] = guest.ExportedFunction(name)
	}
	results, err := in.exports[name].Call(ctx)
	if len(results) > 0 {
		code = api.DecodeU32(results[0])
	}
	return code, err
}
