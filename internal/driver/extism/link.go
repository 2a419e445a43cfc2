// Package extism drives modules that follow Extism's convention: the "function"
// ABI, with an export for each tool, and "mcp", whose exports speak MCP's JSON.
package extism

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	sdk "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/admit"
)

// maxVars is the room for a guest's variables, as in other hosts.
const maxVars = 1 << 20

var linker = &engine.Linker{Funcs: slices.Concat(engine.Funcs, kernelFuncs, httpFuncs, clientFuncs), Choose: choose}

// choose leaves the SDK out for a guest that needs neither its kernel nor its
// ways to initialize one. Around each call the SDK makes six more into the
// kernel, which costs a small file read an eighth of its time.
func choose(module *admit.Interface) engine.Link {
	usesKernel := func(i admit.Import) bool {
		return i.Module == admit.ExtismModule || i.Module == engine.UserModule && len(i.Type.Params)+len(i.Type.Results) > 0
	}
	if !module.HasImport(engine.HostModule, "input") || slices.ContainsFunc(module.Imports, usesKernel) ||
		slices.ContainsFunc([]string{"_start", "hs_init", "__wasm_call_ctors"}, module.HasFunc) {
		return link
	}
	return engine.Plain
}

// enableLogs is needed since the SDK has one level for the process, which is off at first.
var enableLogs = sync.OnceFunc(func() { sdk.SetLogLevel(sdk.LogLevelInfo) })

type linked struct{ *sdk.CompiledPlugin }

func link(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, funcs []engine.Func) (engine.Linked, error) {
	enableLogs()
	functions := make([]sdk.HostFunction, len(funcs))
	for i, f := range funcs {
		call := func(ctx context.Context, _ *sdk.CurrentPlugin, stack []uint64) { f.Call(ctx, stack) }
		functions[i] = sdk.NewHostFunctionWithStack(f.Name, call, f.Params, f.Results)
		functions[i].SetNamespace(f.Module)
	}
	plugin, err := sdk.NewCompiledPlugin(ctx, sdk.Manifest{
		Wasm:   []sdk.Wasm{sdk.WasmData{Data: wasm}},
		Memory: &sdk.ManifestMemory{MaxVarBytes: maxVars},
	}, sdk.PluginConfig{RuntimeConfig: config, EnableWasi: true}, functions)
	return linked{plugin}, err
}

func (linked) KernelMemory() uint64 { return 1 << 20 }

// Provides takes the module's word for WASI and the kernel, which the SDK does
// not show. It names a missing one when the module is instantiated, as installing does.
func (linked) Provides(i admit.Import) (admit.Signature, bool) {
	return i.Type, i.Module == wasi_snapshot_preview1.ModuleName || i.Module == admit.ExtismModule
}

func (l linked) Instantiate(ctx context.Context, in *engine.Instance, config wazero.ModuleConfig) (api.Closer, error) {
	// A start section may call a host function before the SDK has a Plugin.
	ctx = context.WithValue(ctx, sdk.PluginCtxKey("plugin"), new(sdk.Plugin))
	plugin, err := l.Instance(ctx, sdk.PluginInstanceConfig{ModuleConfig: keptOutput{config}})
	if err != nil {
		return nil, err
	}
	plugin.Config = in.Sandbox.Access.Settings()
	plugin.SetLogger(func(level sdk.LogLevel, message string) {
		if level > sdk.LogLevelDebug {
			in.Sandbox.Log(strings.ToLower(level.String()), message)
		}
	})
	return plugin, nil
}

// keptOutput is a configuration whose stdout and stderr cannot be replaced.
// Where EXTISM_ENABLE_WASI_OUTPUT is set, the SDK would give guests the
// process's own. Its last step, WithName, returns wazero's own type again.
type keptOutput struct{ wazero.ModuleConfig }

func (k keptOutput) WithStdout(io.Writer) wazero.ModuleConfig { return k }
func (k keptOutput) WithStderr(io.Writer) wazero.ModuleConfig { return k }

func (k keptOutput) WithStartFunctions(names ...string) wazero.ModuleConfig {
	return keptOutput{k.ModuleConfig.WithStartFunctions(names...)}
}
