package component

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/admit"
)

// An Instance is one instantiation of a component. It runs one call at a time.
// After a call has failed, every other fails too.
type Instance struct {
	*engine.Instance
	host Host
	// hostFuncs has those that have been looked up, by their hostIndex.
	hostFuncs []HostFunc
	program   *program

	// cores are by the index of a coreInstance. modules has their glue and meter too.
	cores, modules []api.Module
	homes          []homeState
	handles        int

	// guestCtx is what wazero passes back to builtins. A call's own is Ctx.
	guestCtx context.Context
	stacks   stacks
	// lifted is what the calls in progress have spent of maxLifted.
	lifted int
	// trap is why the guest stopped.
	trap error
}

// A homeState is what changes in one component instance.
type homeState struct {
	table
	// entered is set while it or one nested in it is running.
	entered bool
	// confined is set while it runs realloc or post-return, which may not call out.
	confined bool
}

type instanceKey struct{}

func instanceIn(ctx context.Context) *Instance { return ctx.Value(instanceKey{}).(*Instance) }

// start makes the core instances, which runs their start functions.
func (in *Instance) start(ctx context.Context, p *program) (err error) {
	in.program, in.guestCtx = p, context.WithValue(context.Background(), instanceKey{}, in)
	in.homes, in.hostFuncs = make([]homeState, p.plan.homes), make([]HostFunc, p.plan.hostFuncs)
	if err := in.Reserve(&p.sizes); err != nil {
		return err
	}
	defer in.catch(&err)
	var meter, glue api.Module
	ctx = experimental.WithImportResolver(ctx, func(name string) api.Module {
		switch name {
		case admit.PartMeter:
			return meter
		case admit.PartImports:
			return glue
		case admit.MeterModule, builtinModule:
			return nil // the runtime has it
		}
		index, _ := strconv.Atoi(name) // glue names no other
		return in.cores[index]
	})
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(in.Random())
	instantiate := func(code wazero.CompiledModule) api.Module {
		in.StopIfEnded()
		module, err := p.InstantiateModule(ctx, code, config)
		in.check(err)
		in.modules = append(in.modules, module)
		return module
	}
	meter = instantiate(p.meter)
	in.stacks.meter = meter.ExportedGlobal(admit.PartMeter).(api.MutableGlobal)
	for i, core := range p.plan.cores {
		if p.glue[i] != nil {
			glue = instantiate(p.glue[i])
		}
		in.SetImage(p.images[core.module.index])
		in.stacks.push()
		in.cores = append(in.cores, instantiate(p.code[core.module.index]))
		in.stacks.pop()
	}
	return nil
}

var errClosed = errors.New("the component's instance is closed")

// release drops the host's resources that the guest still owns, and closes its modules.
func (in *Instance) release() {
	in.trap = errClosed
	for i := range in.homes {
		in.homes[i].dropAll()
	}
	for _, module := range in.modules {
		_ = module.Close(context.Background()) // it has no files
	}
	in.modules = nil
}

// fail stops the guest. The first cause is the one that is reported.
func (in *Instance) fail(err error) {
	if in.trap == nil {
		in.trap = err
	}
	panic(in.trap)
}

func (in *Instance) check(err error) {
	if err != nil {
		in.fail(err)
	}
}

func (in *Instance) failf(format string, args ...any) { in.fail(fmt.Errorf(format, args...)) }

// catch is deferred where the host enters the guest, and turns a trap into an error.
func (in *Instance) catch(err *error) {
	p := recover()
	if p == nil {
		return
	}
	if in.trap == nil {
		if in.trap, _ = p.(error); in.trap == nil {
			in.trap = fmt.Errorf("%v", p)
		}
	}
	*err = in.trap
}

// A Func is an instance's exported function.
type Func struct {
	Type *Type

	in       *Instance
	function *function
}

// Func returns an exported function, or nil. iface is as in a [Signature], or
// has a version that is compatible with it.
func (in *Instance) Func(iface, name string) *Func {
	items, root := in.program.plan.exports, in.program.typ
	if iface != "" {
		for part := range strings.SplitSeq(iface, "#") {
			e := root.findExport(part)
			if e.Type == nil || e.sort() != sortInstance {
				return nil
			}
			items, root = items[e.Name].(map[string]any), e.Type
		}
	}
	e := root.findExport(name)
	if e.Type == nil || e.sort() != sortFunc {
		return nil
	}
	return &Func{e.Type, in, items[e.Name].(*function)}
}

// findExport returns the export of that name or else a compatible one, if any.
func (t *Type) findExport(name string) Extern {
	if position, ok := t.positions[name]; ok {
		return t.Exports[position]
	}
	for _, e := range t.Exports {
		if Compatible(e.Name) == Compatible(name) {
			return e
		}
	}
	return Extern{}
}

// Call runs the function, between the instance's Enter and Leave. It returns
// nil if the function has no result. Explain says what an error means.
func (f *Func) Call(args ...Value) (result Value, err error) {
	if f.in.trap != nil {
		return nil, f.in.trap
	}
	if len(args) != len(f.Type.Fields) {
		return nil, fmt.Errorf("the function takes %d arguments, not %d", len(f.Type.Fields), len(args))
	}
	defer f.in.catch(&err)
	lifted := f.in.lifted
	result = f.in.call(f.function, nil, args)
	f.in.lifted = lifted
	return result, nil
}
