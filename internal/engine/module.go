package engine

import (
	"context"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/compile"
)

// An Engine holds the modules that are in use. It is safe for concurrent use.
type Engine struct {
	Compiler compile.Compiler

	mu      sync.Mutex
	modules map[moduleKey]*Module
}

// A Linker is one way to give modules their imports.
type Linker struct {
	// Funcs are the host functions, beside WASI's.
	Funcs []Func
	// Choose, if set, picks the way to link a module. The default is Plain.
	Choose func(*admit.Interface) Link
	// Extract, if set, returns the part of a module that is compiled.
	Extract func(compile.Source) (compile.Source, error)
}

// A Link compiles wasm in a new runtime that has WASI and funcs.
type Link func(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, funcs []Func) (Linked, error)

// Linked is a module that is ready to be instantiated.
type Linked interface {
	api.Closer
	// Provides returns the type of an import that the runtime itself supplies.
	Provides(admit.Import) (admit.Signature, bool)
	// KernelMemory is the size of a memory that is made before the guest's, or 0.
	KernelMemory() uint64
	// Instantiate makes the guest of in, without calling _start or _initialize.
	Instantiate(ctx context.Context, in *Instance, config wazero.ModuleConfig) (api.Closer, error)
}

type moduleKey struct {
	digest string
	linker *Linker
}

// A Module is shared by the plugins that run the same bytes, so that a new
// grant costs no new load.
type Module struct {
	engine *Engine
	linker *Linker
	source compile.Source
	// users is guarded by the engine's mutex.
	users int

	mu sync.Mutex
	// latest is the load that is under way or has succeeded, if any.
	latest *attempt
}

// An attempt is one loading of a module. It outlives a caller that gives up,
// so that a slow compilation ends in the cache even if no host waits that long.
type attempt struct {
	cancel context.CancelFunc
	done   chan struct{}
	// These are set when done is closed.
	code *compile.Code
	err  error
}

// Module returns a module that is loaded when first needed. The caller closes it.
func (e *Engine) Module(source compile.Source, linker *Linker) *Module {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.modules == nil {
		e.modules = map[moduleKey]*Module{}
	}
	key := moduleKey{source.Digest, linker}
	m := e.modules[key]
	if m == nil || source.Digest == "" {
		m = &Module{engine: e, linker: linker, source: source}
		e.modules[key] = m
	}
	m.users++
	return m
}

// Precompile puts the module in the cache, and loads nothing.
func (m *Module) Precompile(ctx context.Context) error {
	source, err := m.compilable()
	if err != nil {
		return err
	}
	return m.engine.Compiler.Warm(ctx, source)
}

// Compile loads the module, and fails if it could never run.
func (m *Module) Compile(ctx context.Context) error {
	_, err := m.Code(ctx)
	return err
}

// Code is Compile with its result.
func (m *Module) Code(ctx context.Context) (*compile.Code, error) {
	m.mu.Lock()
	if m.latest == nil {
		m.latest = m.begin()
	}
	a := m.latest
	m.mu.Unlock()
	select {
	case <-a.done:
		return a.code, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (m *Module) begin() *attempt {
	ctx, cancel := context.WithCancel(context.Background())
	a := &attempt{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(a.done)
		defer cancel()
		if a.code, a.err = m.load(ctx); a.err != nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.latest = nil // the next call tries again
		}
	}()
	return a
}

func (m *Module) compilable() (compile.Source, error) {
	if m.linker.Extract == nil {
		return m.source, nil
	}
	return m.linker.Extract(m.source)
}

func (m *Module) load(ctx context.Context) (*compile.Code, error) {
	source, err := m.compilable()
	if err != nil {
		return nil, err
	}
	code, err := m.engine.Compiler.Load(ctx, source, func(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, module *admit.Interface) (api.Closer, error) {
		link := Plain
		if m.linker.Choose != nil {
			link = m.linker.Choose(module)
		}
		return link(ctx, config, wasm, m.linker.Funcs)
	})
	if err != nil {
		return nil, err
	}
	if err := checkImports(code, m.linker.Funcs); err != nil {
		_ = code.Close(ctx)
		return nil, err
	}
	return code, nil
}

// Close gives up one use of the module. The last one frees its code.
func (m *Module) Close() {
	m.engine.mu.Lock()
	m.users--
	unused := m.users == 0
	if unused {
		delete(m.engine.modules, moduleKey{m.source.Digest, m.linker})
	}
	m.engine.mu.Unlock()
	m.mu.Lock()
	a := m.latest
	m.mu.Unlock()
	if !unused || a == nil {
		return
	}
	a.cancel()
	if <-a.done; a.code != nil {
		_ = a.code.Close(context.Background())
	}
}
