package runtime

import (
	"context"
	"sync"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/compile"
)

type moduleKey struct {
	digest string
	engine engine
}

// A module is shared by the plugins that run the same bytes, so that a new
// grant costs no new load.
type module struct {
	runtime *Runtime
	key     moduleKey
	source  Module
	// users is guarded by the runtime's mutex.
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

// A compiled module belongs to one engine: either extism is set, or the rest.
type compiled struct {
	extism *extism.CompiledPlugin
	wazero wazero.Runtime
	code   wazero.CompiledModule
	admit.Interface
	image admit.Image
	// rawInput is set if the guest fetches its input without Extism's kernel.
	rawInput bool
}

// shareModule and releaseModule need r.mu.
func (r *Runtime) shareModule(source Module, e engine) *module {
	if e == noModule {
		return nil
	}
	key := moduleKey{source.Digest, e}
	m := r.modules[key]
	if m == nil || source.Digest == "" {
		m = &module{runtime: r, key: key, source: source}
		r.modules[key] = m
	}
	m.users++
	return m
}

func (r *Runtime) releaseModule(m *module) (unused bool) {
	if m == nil {
		return false
	}
	if m.users--; m.users == 0 {
		delete(r.modules, m.key)
	}
	return m.users == 0
}

func (m *module) load(ctx context.Context) (*compiled, error) {
	m.mu.Lock()
	if m.latest == nil {
		m.latest = m.begin()
	}
	a := m.latest
	m.mu.Unlock()
	select {
	case <-a.done:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if a.err != nil {
		return nil, a.err
	}
	return a.code.Linked.(*compiled), nil
}

func (m *module) begin() *attempt {
	ctx, cancel := context.WithCancel(context.Background())
	a := &attempt{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(a.done)
		defer cancel()
		if a.code, a.err = m.compile(ctx); a.err != nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.latest = nil // the next call tries again
		}
	}()
	return a
}

func (m *module) compile(ctx context.Context) (*compile.Code, error) {
	link := linkWazero
	if m.key.engine == onExtism {
		link = linkExtism
	}
	source, err := m.key.engine.compilable(m.source)
	if err != nil {
		return nil, err
	}
	code, err := m.runtime.compiler.Load(ctx, source, link)
	if err != nil {
		return nil, err
	}
	c := code.Linked.(*compiled)
	c.Interface, c.image, c.rawInput = code.Interface, code.Image, code.HasImport(hostModule, "input")
	if err := c.checkImports(); err != nil {
		_ = code.Close(ctx)
		return nil, err
	}
	return code, nil
}

func (m *module) close() {
	m.mu.Lock()
	a := m.latest
	m.mu.Unlock()
	if a == nil {
		return
	}
	a.cancel()
	if <-a.done; a.code != nil {
		_ = a.code.Close(context.Background())
	}
}

// maxVars is the room for an Extism guest's variables, as in other hosts.
const maxVars = 1 << 20

func linkExtism(ctx context.Context, config wazero.RuntimeConfig, wasm []byte) (api.Closer, error) {
	plugin, err := extism.NewCompiledPlugin(ctx, extism.Manifest{
		Wasm:   []extism.Wasm{extism.WasmData{Data: wasm}},
		Memory: &extism.ManifestMemory{MaxVarBytes: maxVars},
	}, extism.PluginConfig{RuntimeConfig: config, EnableWasi: true}, extismFunctions())
	if err != nil {
		return nil, err
	}
	return &compiled{extism: plugin}, nil
}

func linkWazero(ctx context.Context, config wazero.RuntimeConfig, wasm []byte) (api.Closer, error) {
	c := &compiled{wazero: wazero.NewRuntimeWithConfig(ctx, config)}
	err := linkWASI(ctx, c.wazero)
	if err == nil {
		err = linkHostFunctions(ctx, c.wazero)
	}
	if err == nil {
		c.code, err = c.wazero.CompileModule(ctx, wasm)
	}
	if err != nil {
		_ = c.Close(ctx)
		return nil, err
	}
	return c, nil
}

func (c *compiled) Close(ctx context.Context) error {
	if c.extism != nil {
		return c.extism.Close(ctx)
	}
	return c.wazero.Close(ctx)
}
