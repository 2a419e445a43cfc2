package compile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/engine/admit"
)

// A Compiler compiles and loads modules. Its zero value compiles in this
// process and keeps nothing.
type Compiler struct {
	// Dir is the cache's folder. If it is empty or cannot be written, code is
	// kept in memory alone.
	Dir string
	// Command starts a process that calls [Child] with the arguments that are
	// appended to it. Without it, modules are compiled in this process, and no
	// limit applies.
	Command []string
	// Interpret, in a Compiler that is otherwise zero, makes no native code.
	Interpret bool
}

// A Source is a module that is read only if the cache does not have it.
type Source struct {
	// Digest identifies the bytes that Read returns.
	Digest string
	Read   func() ([]byte, error)
	// Split is set if those bytes are a component. What its Linker gets in place
	// of a module is for [Unpack].
	Split func([]byte) (*Assembly, error)

	// part is set for one of a component's core modules.
	part bool
}

// A Linker makes a wazero runtime with config, and compiles wasm in it. It may
// compile nothing else but Extism's kernel, which is cached with every module.
// Closing what it returns closes that runtime.
type Linker func(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, module *admit.Interface) (api.Closer, error)

// Code is an admitted, compiled module.
type Code struct {
	admit.Interface
	// Linked is what the Linker returned.
	Linked api.Closer
	// Image must be copied to the memory of each instance as that is allocated.
	Image admit.Image

	engine wazero.CompilationCache
}

// Close releases the code and closes its instances.
func (c *Code) Close(ctx context.Context) error {
	return errors.Join(c.Linked.Close(ctx), c.engine.Close(ctx))
}

// settleVersion has wazero look up its own version, which it keeps in a global
// without a lock: two first modules at once would race. Naming a cache is the
// cheapest way to ask, and this one fails before it creates anything.
var settleVersion = sync.OnceFunc(func() { _, _ = wazero.NewCompilationCacheWithDir("\x00") })

// Load returns a module's code, compiling it if the cache has no sound copy.
func (c Compiler) Load(ctx context.Context, source Source, link Linker) (*Code, error) {
	settleVersion()
	cached, ok := c.entryFor(source)
	if ok {
		if code, err := cached.load(ctx, link); err == nil {
			return code, nil
		}
		if unlock, err := cached.lock(ctx); err == nil {
			defer unlock()
			code, err := c.rebuild(ctx, source, cached, link)
			if !errors.Is(err, errStorage) {
				return code, err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return c.loadUncached(ctx, source, link)
}

// Has reports whether a module seems to be in the cache.
func (c Compiler) Has(source Source) bool {
	cached, ok := c.entryFor(source)
	return ok && cached.exists()
}

// Warm puts a module in the cache, unless it seems to be there. It keeps
// nothing in memory, and does nothing if there is no cache to write to.
func (c Compiler) Warm(ctx context.Context, source Source) error {
	settleVersion()
	cached, ok := c.entryFor(source)
	if !ok || cached.exists() {
		return nil
	}
	unlock, err := cached.lock(ctx)
	if err != nil {
		return ctx.Err()
	}
	defer unlock()
	if cached.exists() {
		return nil
	}
	return c.publish(ctx, source, cached)
}

// rebuild is called with the entry's lock held.
func (c Compiler) rebuild(ctx context.Context, source Source, cached entry, link Linker) (*Code, error) {
	if code, err := cached.load(ctx, link); err == nil {
		return code, nil // another process held the lock to build it
	}
	if err := c.publish(ctx, source, cached); err != nil {
		return nil, err
	}
	code, err := cached.load(ctx, link)
	return code, storageError(err)
}

// publish builds an entry beside its place and then moves it there, so that no
// process sees half of one. It is called with the entry's lock held.
func (c Compiler) publish(ctx context.Context, source Source, cached entry) error {
	draft, err := os.MkdirTemp(c.Dir, draftPrefix)
	if err != nil {
		return storageError(err)
	}
	defer os.RemoveAll(draft)
	if err := c.build(ctx, source, entry(draft)); err != nil {
		return err
	}
	if err := os.RemoveAll(string(cached)); err != nil {
		return storageError(err)
	}
	if err := atomicfile.Rename(draft, string(cached)); err != nil {
		return storageError(err)
	}
	prune(c.Dir, cached, maxCacheSize)
	return nil
}

// loadUncached goes through a temporary folder where it can, since that is how
// code gets from a child process to this one.
func (c Compiler) loadUncached(ctx context.Context, source Source, link Linker) (*Code, error) {
	if len(c.Command) > 0 {
		if code, err := c.loadThroughTemp(ctx, source, link); !errors.Is(err, errStorage) {
			return code, err
		}
	}
	wasm, err := source.Read()
	if err != nil {
		return nil, err
	}
	var admitted *admit.Module
	if source.Split != nil {
		admitted, err = admitAll(source, wasm)
	} else {
		admitted, err = admit.Admit(wasm)
	}
	if err != nil {
		return nil, err
	}
	config := wazero.NewRuntimeConfig()
	if c.Interpret {
		config = wazero.NewRuntimeConfigInterpreter()
	}
	code, err := compileWith(ctx, config, wazero.NewCompilationCache(), admitted.Wasm, &admitted.Interface, link)
	if err != nil {
		return nil, invalid(err)
	}
	return code, nil
}

func (c Compiler) loadThroughTemp(ctx context.Context, source Source, link Linker) (*Code, error) {
	dir, err := os.MkdirTemp("", "mcprun-code-")
	if err != nil {
		return nil, storageError(err)
	}
	defer os.RemoveAll(dir)
	c.Dir = filepath.Join(dir, "parts")
	if err := c.build(ctx, source, entry(dir)); err != nil {
		return nil, err
	}
	code, err := entry(dir).load(ctx, link)
	return code, storageError(err)
}

// build fills an empty folder with an entry.
func (c Compiler) build(ctx context.Context, source Source, draft entry) error {
	wasm, err := source.Read()
	if err != nil {
		return err
	}
	if source.Split != nil {
		return c.assemble(ctx, source, wasm, draft)
	}
	if len(c.Command) > 0 {
		command := c.Command
		if source.part {
			command = append(slices.Clip(command), partArgument)
		}
		// Under an emulator that the system does not know of, no process can start this program.
		if err := runChild(ctx, command, draft, wasm); !errors.Is(err, syscall.ENOEXEC) {
			return err
		}
	}
	return draft.write(ctx, wasm, source.part)
}

// compileWith compiles wasm, or finds its code in engine, which it takes over.
func compileWith(ctx context.Context, config wazero.RuntimeConfig, engine wazero.CompilationCache, wasm []byte, module *admit.Interface, link Linker) (_ *Code, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the compiler failed: %v", p)
		}
		if err != nil {
			engine.Close(ctx)
		}
	}()
	linked, err := link(ctx, config.
		WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesExtendedConst).
		WithDebugInfoEnabled(false).
		WithCompilationCache(engine), wasm, module)
	if err != nil {
		return nil, err
	}
	return &Code{Interface: *module, Linked: linked, engine: engine}, nil
}

// alone is the Linker that only compiles.
func alone(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, _ *admit.Interface) (api.Closer, error) {
	r := wazero.NewRuntimeWithConfig(ctx, config)
	_, err := r.CompileModule(ctx, wasm)
	return r, err
}

// withKernel is the Linker that compiles Extism's kernel too.
func withKernel(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, _ *admit.Interface) (api.Closer, error) {
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: wasm}}}
	return extism.NewCompiledPlugin(ctx, manifest, extism.PluginConfig{RuntimeConfig: config}, nil)
}

// inParallel lets wazero use several threads. A panic on one cannot be
// recovered, so only a child process does this.
func inParallel(ctx context.Context) context.Context {
	// Each worker holds the memory of the largest function that it has met.
	const maxWorkers = 8
	return experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), maxWorkers))
}

// errStorage marks a failure of the disk, not of the module.
var errStorage = errors.New("cannot store compiled code")

func storageError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errStorage, err)
}

func invalid(err error) error {
	return fmt.Errorf("the module is not valid WebAssembly: %w; build or download it again", err)
}
