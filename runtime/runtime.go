package runtime

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// Options configure a Runtime. The zero value works.
type Options struct {
	// CacheDir keeps compiled modules between processes. With none, every
	// process compiles anew.
	CacheDir string
	// CompileCommand starts a child process that calls ServeCompile, so that a
	// hostile module cannot exhaust this one. With none, modules compile here.
	CompileCommand []string
	// Hidden lists folders that no guest may see, whatever its grant.
	Hidden []string
	// Network carries every plugin's requests.
	Network *hostfuncs.Network
	// Log, if set, receives what guests log and write to stderr. The text is
	// the guest's own, with secrets blanked.
	Log func(plugin, level, message string)
}

// A Runtime holds what plugins share. It is safe for concurrent use.
type Runtime struct {
	options Options
	engine  *engine.Engine
	// interpreter runs stand-ins.
	interpreter *engine.Engine
	shares      *shares
	logs        *sandbox.LogSink
	// idleTime is maxIdle, but for tests.
	idleTime time.Duration

	mu      sync.Mutex
	plugins map[*Plugin]bool
}

// New returns a Runtime. It does no work until a plugin is used.
func New(options Options) *Runtime {
	if options.Network == nil {
		options.Network = new(hostfuncs.Network)
	}
	return &Runtime{
		options:     options,
		engine:      &engine.Engine{Compiler: compile.Compiler{Dir: options.CacheDir, Command: options.CompileCommand}},
		interpreter: &engine.Engine{Compiler: compile.Compiler{Interpret: true}},
		shares:      newShares(maxSharedMemory),
		logs:        sandbox.NewLogSink(options.Log),
		idleTime:    maxIdle,
		plugins:     map[*Plugin]bool{},
	}
}

// Close closes every plugin, once its calls in flight have ended.
func (r *Runtime) Close() {
	for _, p := range r.openPlugins() {
		p.Close()
	}
}

func (r *Runtime) openPlugins() []*Plugin {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.plugins))
}

// ServeCompile is the whole life of a process started by
// Options.CompileCommand, given the arguments that follow that command. It
// exits when the module is compiled, and returns only if args are wrong.
func ServeCompile(args []string) error { return compile.Child(args) }
