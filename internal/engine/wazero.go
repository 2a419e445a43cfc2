package engine

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

const (
	// flagNonblock is WASI's fdflags::nonblock.
	flagNonblock = 1 << 2
	// flagsOffset is where an fdstat holds its flags.
	flagsOffset = 2
)

type plain struct {
	wazero.Runtime
	code wazero.CompiledModule
}

// Plain links a module on wazero alone. Its instances' Guest is an api.Module.
func Plain(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, funcs []Func) (Linked, error) {
	p := &plain{Runtime: wazero.NewRuntimeWithConfig(ctx, config)}
	builders := map[string]wazero.HostModuleBuilder{wasi.ModuleName: p.NewHostModuleBuilder(wasi.ModuleName)}
	err := exportWASI(ctx, builders[wasi.ModuleName])
	for _, f := range funcs {
		if builders[f.Module] == nil {
			builders[f.Module] = p.NewHostModuleBuilder(f.Module)
		}
		builders[f.Module].NewFunctionBuilder().WithGoFunction(f, f.Params, f.Results).Export(f.Name)
	}
	for _, builder := range builders {
		if err == nil {
			_, err = builder.Instantiate(ctx)
		}
	}
	if err == nil {
		p.code, err = p.CompileModule(ctx, wasm)
	}
	if err != nil {
		_ = p.Close(ctx)
		return nil, err
	}
	return p, nil
}

func (*plain) KernelMemory() uint64 { return 0 }

func (p *plain) Provides(i admit.Import) (admit.Signature, bool) {
	if i.Module == wasi.ModuleName {
		if f := p.Module(i.Module).ExportedFunctionDefinitions()[i.Name]; f != nil {
			return admit.Signature{Params: f.ParamTypes(), Results: f.ResultTypes()}, true
		}
	}
	return admit.Signature{}, false
}

func (p *plain) Instantiate(ctx context.Context, _ *Instance, config wazero.ModuleConfig) (api.Closer, error) {
	return p.InstantiateModule(ctx, p.code, config.WithName("").WithStartFunctions())
}

// exportWASI provides wazero's WASI, in which a server may also make its stdin
// non-blocking. Go's runtime depends on that: with one thread, a blocking read
// for the next request would stop the goroutine that is answering this one.
func exportWASI(ctx context.Context, builder wazero.HostModuleBuilder) error {
	wasi.NewFunctionExporter().ExportFunctions(builder)
	stock, err := builder.Compile(ctx)
	if err != nil {
		return err
	}
	poll, readClock := stock.ExportedFunctions()["poll_oneoff"], stock.ExportedFunctions()["clock_time_get"]
	builder.NewFunctionBuilder().WithGoModuleFunction(
		withDeadlines(poll.GoFunction().(api.GoModuleFunction), readClock.GoFunction().(api.GoModuleFunction)),
		poll.ParamTypes(), poll.ResultTypes()).Export(poll.Name())
	wrap := func(name string, onStdin func(nonblocking *bool, mod api.Module, argument uint32, stack []uint64)) {
		definition := stock.ExportedFunctions()[name]
		original := definition.GoFunction().(api.GoModuleFunction)
		wrapped := func(ctx context.Context, mod api.Module, stack []uint64) {
			fd, argument := uint32(stack[0]), uint32(stack[1])
			original.Call(ctx, mod, stack)
			if nonblocking := ctx.Value(instanceKey{}).(*Instance).StdinNonblocking; fd == 0 && nonblocking != nil {
				onStdin(nonblocking, mod, argument, stack)
			}
		}
		builder.NewFunctionBuilder().
			WithGoModuleFunction(api.GoModuleFunc(wrapped), definition.ParamTypes(), definition.ResultTypes()).Export(name)
	}
	wrap("fd_fdstat_set_flags", func(nonblocking *bool, _ api.Module, flags uint32, stack []uint64) {
		*nonblocking, stack[0] = flags&flagNonblock != 0, 0
	})
	wrap("fd_fdstat_get", func(nonblocking *bool, mod api.Module, fdstat uint32, stack []uint64) {
		if *nonblocking && stack[0] == 0 {
			mod.Memory().WriteUint16Le(fdstat+flagsOffset, flagNonblock)
		}
	})
	return nil
}
