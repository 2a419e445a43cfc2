package runtime

import (
	"context"
	"reflect"
	"slices"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// Around each call, Extism makes six more into its kernel, each on a new stack.
// That is most of the host's cost of a small call, and a guest that does not
// use the kernel has no need of it.

// callGuest is Extism's CallWithContext, or its equal where that is quicker.
func (in *instance) callGuest(ctx context.Context, name string, input []byte) (code uint32, output []byte, err error) {
	if in.direct != nil {
		if f := in.direct.ExportedFunction(name); f != nil && len(f.Definition().ResultTypes()) == 1 {
			results, err := f.Call(context.WithValue(ctx, extism.PluginCtxKey("plugin"), in.extism))
			if err != nil {
				return 1, nil, err
			}
			return api.DecodeU32(results[0]), nil, nil
		}
	}
	code, output, err = in.extism.CallWithContext(ctx, name, input)
	// Extism's first call also initialises the guest.
	usesKernel := func(i admit.Import) bool { return i.Module == kernelModule || i.Module == admit.GuardedExtism }
	if err == nil && in.compiled.rawInput && !slices.ContainsFunc(in.compiled.Imports, usesKernel) {
		in.direct = guestModule(in.extism)
	}
	return code, output, err
}

// guestModule returns the module that Extism wraps and does not expose, or nil
// if a later version keeps it elsewhere.
func guestModule(p *extism.Plugin) api.Module {
	field := reflect.ValueOf(p.Module()).Elem().FieldByName("inner")
	if !field.IsValid() || field.Type() != reflect.TypeFor[api.Module]() {
		return nil
	}
	return *(*api.Module)(field.Addr().UnsafePointer())
}
