package component

import (
	"context"
	"runtime"
)

// A task is one call of a lifted function.
type task struct {
	// borrows counts the borrowed handles that the callee has yet to drop.
	borrows int
}

// call runs f for a component instance or, if caller is nil, for the host.
func (in *Instance) call(f *function, caller *home, args []Value) Value {
	if f.core == nil {
		return in.callHost(f, args)
	}
	in.enter(f.home, caller, true)
	c := codec{in: in, abi: &f.abi, task: &task{}, forHost: caller == nil}
	stack := make([]uint64, max(1, min(len(f.typ.flat), maxFlatParams)))
	c.lowerParams(args, stack)
	in.callCore(f.core, stack)
	result := c.liftResult(stack)
	if c.task.borrows > 0 {
		in.failf("a function returned without dropping a handle that it had borrowed")
	}
	if f.postReturn != nil {
		in.callConfined(f.home, f.postReturn, stack)
	}
	in.enter(f.home, caller, false)
	return result
}

// enter marks, or unmarks, the component instances that a call goes into: the
// callee and those around it, as far as they are not around the caller too.
func (in *Instance) enter(callee, caller *home, entering bool) {
	for h := callee; h != nil; h = h.parent {
		for caller != nil && caller.depth > h.depth {
			caller = caller.parent
		}
		if h == caller {
			return
		}
		state := &in.homes[h.index]
		if entering && state.entered {
			in.failf("a component instance was called while it was running")
		}
		state.entered = entering
	}
}

// callConfined calls a function that may not leave its component instance.
func (in *Instance) callConfined(h *home, f *coreRef, stack []uint64) {
	in.homes[h.index].confined = true
	in.callCore(f, stack)
	in.homes[h.index].confined = false
}

func (in *Instance) callHost(f *function, args []Value) Value {
	run := in.hostFuncs[f.hostIndex]
	if run == nil {
		funcs := in.host.find(f.iface)
		if run = funcs[f.name]; run == nil {
			in.failf("it called %.200q, which mcprun does not provide", nestedName(f.iface, f.name))
		}
		in.hostFuncs[f.hostIndex] = run
	}
	defer func() {
		switch p := recover().(type) {
		case nil:
		case runtime.Error:
			in.failf("it called %.200q with arguments that are not that function's (%w)", nestedName(f.iface, f.name), p)
		default:
			panic(p)
		}
	}()
	result, err := run(in, args)
	in.check(err)
	return result
}

// Call implements wazero's api.GoFunction.
func (b *builtin) Call(ctx context.Context, stack []uint64) { instanceIn(ctx).runBuiltin(b, stack) }

func (in *Instance) runBuiltin(b *builtin, stack []uint64) {
	in.StopIfEnded()
	state := &in.homes[b.home.index]
	if state.confined && b.op != opResourceRep {
		in.failf("a component called out from its realloc or post-return function")
	}
	switch b.op {
	case opLower:
		in.callLowered(b, stack)
	case opResourceNew:
		stack[0] = uint64(in.addHandle(b.home, handle{typ: b.resource, rep: uint32(stack[0])}))
	case opResourceRep:
		stack[0] = uint64(in.handle(b.home, b.resource, uint32(stack[0])).rep)
	case opResourceDrop:
		in.dropHandle(b.home, b.resource, uint32(stack[0]))
	}
}

// callLowered is a guest's call of a function that it imported.
func (in *Instance) callLowered(b *builtin, stack []uint64) {
	c, lifted := codec{in: in, abi: &b.abi}, in.lifted
	result := in.call(b.callee, b.home, c.liftParams(stack))
	if in.trap != nil {
		in.fail(in.trap) // the host's function called the guest, and went on when that failed
	}
	c.lowerResult(result, stack)
	for _, index := range c.lent {
		in.homes[b.home.index].slots[index].lends--
	}
	in.lifted = lifted
}
