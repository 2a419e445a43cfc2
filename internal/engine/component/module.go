package component

import (
	"context"
	"errors"
	"strconv"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A Module is a component that is compiled when first needed. It has a
// driver's Precompile, Compile and Close.
type Module struct{ *engine.Module }

var engineLinker = &engine.Linker{
	Choose: func(*admit.Interface) engine.Link { return load },
	Extract: func(source compile.Source) (compile.Source, error) {
		source.Split = split
		return source, nil
	},
}

// NewModule does no work. The caller closes the module.
func NewModule(e *engine.Engine, source compile.Source) Module {
	return Module{e.Module(source, engineLinker)}
}

// Component compiles or loads the module, and describes it. With a warm cache,
// the source is not read.
func (m Module) Component(ctx context.Context) (*Component, error) {
	code, err := m.Code(ctx)
	if err != nil {
		return nil, err
	}
	return code.Linked.(*program).Component, nil
}

// Instantiate makes an instance. prepare, if not nil, is called before any of
// the guest's code, with the instance entered: it is the place to set State.
func (m Module) Instantiate(ctx context.Context, box *sandbox.Sandbox, host Host, prepare func(*Instance) error) (*Instance, error) {
	in := &Instance{host: host}
	_, err := m.Module.Instantiate(context.WithValue(ctx, instanceKey{}, in), box,
		func(base *engine.Instance, config wazero.ModuleConfig) (wazero.ModuleConfig, error) {
			if in.Instance = base; prepare == nil {
				return config, nil
			}
			return config, prepare(in)
		})
	if err != nil {
		return nil, err
	}
	return in, nil
}

// split validates a component, and returns what there is to compile.
func split(wasm []byte) (*compile.Assembly, error) {
	c, err := Parse(wasm)
	if err != nil {
		return nil, err
	}
	a := &compile.Assembly{Note: outline(wasm, new(c.modules)), Glue: [][]byte{admit.SharedMeter()}}
	for _, m := range c.modules {
		a.Modules = append(a.Modules, m.wasm)
	}
	for _, core := range c.plan.cores {
		if glue := core.glue(); glue != nil {
			a.Glue = append(a.Glue, glue)
		}
	}
	return a, nil
}

// A program is a component whose code is loaded.
type program struct {
	wazero.Runtime
	*Component
	meter wazero.CompiledModule
	// These are by the index of a module, and glue by that of a core instance.
	code   []wazero.CompiledModule
	images []admit.Image
	glue   []wazero.CompiledModule
	// sizes is what all of an instance's memories and tables start with.
	sizes admit.Interface
}

func load(ctx context.Context, config wazero.RuntimeConfig, packed []byte, _ []engine.Func) (engine.Linked, error) {
	note, parts, err := compile.Unpack(packed)
	if err != nil {
		return nil, err
	}
	c, err := Parse(note)
	if err != nil {
		return nil, err
	}
	if len(parts) != len(c.modules) {
		return nil, errors.New("the compiled component lacks a module")
	}
	p := &program{Runtime: wazero.NewRuntimeWithConfig(ctx, config), Component: c}
	if err := errors.Join(p.provide(ctx), p.compile(ctx, parts)); err != nil {
		_ = p.Close(ctx)
		return nil, err
	}
	return p, nil
}

// provide gives the runtime the host's core functions.
func (p *program) provide(ctx context.Context) error {
	meter, builtins := p.NewHostModuleBuilder(admit.MeterModule), p.NewHostModuleBuilder(builtinModule)
	meter.NewFunctionBuilder().WithGoFunction(api.GoFunc(tick), engine.Meter.Params, engine.Meter.Results).Export(admit.MeterFunc)
	for _, b := range p.plan.builtins {
		builtins.NewFunctionBuilder().WithGoFunction(b, b.signature.Params, b.signature.Results).Export(strconv.Itoa(b.index))
	}
	_, err := meter.Instantiate(ctx)
	if err == nil && len(p.plan.builtins) > 0 {
		_, err = builtins.Instantiate(ctx)
	}
	return err
}

func (p *program) compile(ctx context.Context, parts []compile.Part) (err error) {
	if p.meter, err = p.CompileModule(ctx, admit.SharedMeter()); err != nil {
		return err
	}
	for _, part := range parts {
		code, err := p.CompileModule(ctx, part.Wasm)
		if err != nil {
			return err
		}
		p.code, p.images = append(p.code, code), append(p.images, part.Image)
	}
	var room uint64
	p.glue = make([]wazero.CompiledModule, len(p.plan.cores))
	for i, core := range p.plan.cores {
		part := parts[core.module.index]
		p.sizes.MemoryBytes += part.MemoryBytes
		p.sizes.TableBytes += part.TableBytes
		room, p.sizes.GrowsTables = room+part.TableRoom, p.sizes.GrowsTables || part.GrowsTables
		if glue := core.glue(); glue != nil {
			if p.glue[i], err = p.CompileModule(ctx, glue); err != nil {
				return err
			}
		}
	}
	if p.sizes.GrowsTables {
		p.sizes.TableBytes += room
	}
	return nil
}

// Provides implements engine.Linked. A component has no core imports.
func (*program) Provides(admit.Import) (admit.Signature, bool) { return admit.Signature{}, false }

// KernelMemory implements engine.Linked.
func (*program) KernelMemory() uint64 { return 0 }

// Instantiate implements engine.Linked.
func (p *program) Instantiate(ctx context.Context, _ *engine.Instance, _ wazero.ModuleConfig) (api.Closer, error) {
	in := instanceIn(ctx)
	if err := in.start(ctx, p); err != nil {
		in.release()
		return nil, err
	}
	return guest{in}, nil
}

// A guest is what the engine closes when an Instance is closed.
type guest struct{ in *Instance }

func (g guest) Close(context.Context) error {
	g.in.release()
	return nil
}
