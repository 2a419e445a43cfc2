package runtime

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// A Spec is all that a plugin runs with. To change any of it, close the plugin
// and make another.
type Spec struct {
	// Name is the name in errors and logs. The default is the manifest's.
	Name     string
	Manifest *manifest.Manifest
	// Access is the plugin's authority. With none, it has no grant at all.
	Access *manifest.Access
	// Limits override the manifest's.
	Limits manifest.Limits
	Module Module
	// Assets and Storage are host folders, or "". Storage is used only if Access has it.
	Assets, Storage string
	// Scratch lets a Node server that has no folder or storage keep, for its calls too,
	// the empty and temporary file system in which it lists its tools.
	Scratch bool
	Secrets hostfuncs.SecretSource
	// Login, if set, gives a remote plugin its OAuth token.
	Login Login
	// Catalog, if set, is what the user accepted. A remote plugin's tool is not
	// called while its server lists it otherwise.
	Catalog *manifest.Catalog
	// Verify, if set, must pass before the plugin runs, as when its assets have
	// digests to match. It is called often, and should remember a success.
	Verify func() error
	// Interpret answers read-only calls on an interpreter while the module is first
	// compiled, and Close then waits for the compiler. It is only for a small module that
	// is trusted and keeps no state: no limit bounds loading it, and a call may run twice.
	Interpret bool
}

// A Module is a WebAssembly binary that is read only if it must be compiled.
type Module struct {
	// Digest identifies the bytes that Read returns: their SHA-256 in hex.
	Digest string
	Read   func() ([]byte, error)
}

func (m Module) source() compile.Source { return compile.Source{Digest: m.Digest, Read: m.Read} }

// A Login supplies the OAuth access token of a remote plugin.
type Login interface {
	// Token returns the token to send, or "" if there is none. refused is "", or
	// a token that the server has just turned down, and that should be renewed.
	Token(ctx context.Context, network *hostfuncs.Network, refused string) (string, error)
}

// A Plugin runs calls under one Spec. It is safe for concurrent use.
type Plugin struct {
	runtime *Runtime
	spec    Spec
	// invalid is why the Spec cannot run. Otherwise box and driver are set.
	invalid error
	box     *sandbox.Sandbox
	driver  driver.Driver
	pool    *pool
	share   share
	storage storage
	closing sync.Once
	// standIn is startStandIn, once. If that starts one, compiling holds its context.
	standIn   func() *standIn
	compiling atomic.Pointer[context.Context]
}

// Plugin returns a plugin, which compiles and starts at its first call.
func (r *Runtime) Plugin(spec Spec) *Plugin { return r.plugin(spec, r.engine) }

func (r *Runtime) plugin(spec Spec, e *engine.Engine) *Plugin {
	m := spec.Manifest
	spec.Name = cmp.Or(spec.Name, m.Name)
	spec.Limits = spec.Limits.Or(m.Limits).Or(manifest.DefaultLimits())
	if m.Capabilities.Storage {
		spec.Limits.Concurrency = 1
	}
	p := &Plugin{runtime: r, spec: spec, share: newShare(spec.Limits)}
	p.pool, p.standIn = newPool(p), sync.OnceValue(p.startStandIn)
	p.invalid = p.connect(e)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.plugins[p] = true
	return p
}

// connect makes the plugin's sandbox and driver.
func (p *Plugin) connect(e *engine.Engine) (err error) {
	spec, r := &p.spec, p.runtime
	newDriver := drivers[spec.Manifest.ABI]
	if newDriver == nil {
		return fmt.Errorf("abi %q is not supported", spec.Manifest.ABI)
	}
	if spec.Access == nil {
		if spec.Access, err = manifest.Intersect(spec.Manifest, manifest.Grant{}); err != nil {
			return err
		}
	}
	if !spec.Access.Storage() {
		spec.Storage = ""
	}
	secrets := hostfuncs.NewSecrets(spec.Name, spec.Access, spec.Secrets)
	p.box = &sandbox.Sandbox{
		Name: spec.Name, Manifest: spec.Manifest, Access: spec.Access, Limits: spec.Limits, Catalog: spec.Catalog, Scratch: spec.Scratch,
		Files:   hostfuncs.FilesConfig{Access: spec.Access, Hidden: r.options.Hidden, Assets: spec.Assets, Storage: spec.Storage, BeforeChange: p.storage.beforeChange},
		Network: r.options.Network, HTTP: hostfuncs.NewHTTP(spec.Access, secrets, r.options.Network), Secrets: secrets,
		Memory: memoryAccount{r, &p.share}, Sink: r.logs,
	}
	p.driver = newDriver(driver.Config{Sandbox: p.box, Engine: e, Source: spec.Module.source(), Login: spec.Login})
	return nil
}

// Compile readies the module now, rather than at the first call. It fails if
// the module could never run.
func (p *Plugin) Compile(ctx context.Context) error {
	if p.invalid != nil {
		return p.invalid
	}
	if p.spec.Verify != nil {
		if err := p.spec.Verify(); err != nil {
			return err
		}
	}
	return export(p.driver.Compile(ctx))
}

// Precompile puts the module in the cache, so that the first call need not
// wait for the compiler. Unlike Compile, it loads nothing into memory.
func (p *Plugin) Precompile(ctx context.Context) error {
	if p.invalid != nil {
		return p.invalid
	}
	if compiled := p.compiling.Load(); compiled != nil {
		select {
		case <-(*compiled).Done():
		case <-ctx.Done():
		}
	}
	return export(p.driver.Precompile(ctx))
}

// Scrub blanks the plugin's secrets in text.
func (p *Plugin) Scrub(text string) string {
	if p.invalid != nil {
		return text
	}
	return p.box.Secrets.Scrub(text)
}

// Close waits for the calls in flight, then frees the plugin's instances.
// Later calls fail with ErrClosed.
func (p *Plugin) Close() {
	p.closing.Do(func() {
		if p.pool.close(); p.invalid == nil {
			p.driver.Close()
		}
		p.runtime.mu.Lock()
		defer p.runtime.mu.Unlock()
		delete(p.runtime.plugins, p)
	})
}
