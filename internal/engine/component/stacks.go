package component

import (
	"context"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/admit"
)

const (
	// maxIdle is enough for a few exports, their post-returns, realloc and a destructor.
	maxIdle = 8
	// maxIdleStack is the depth past which a native stack is not worth keeping.
	maxIdleStack = 256 << 10
	// shallow is the number of nested calls that run on whole tanks of fuel.
	shallow = 3
)

// stacks bounds native stacks. wazero gives one to each api.Function, so each
// call from the host has its own, and it never shrinks. The meter counts only
// the frames that are live, so the depth that each stack reached is counted here.
type stacks struct {
	meter api.MutableGlobal
	calls []stackUse
	// total is the sum of the calls' peaks.
	total int
	idle  map[*coreRef]api.Function
}

// A stackUse says where in the meter's count a call began, and how far past that it has been.
type stackUse struct{ base, peak int }

func (s *stacks) push() {
	meter := s.meter.Get()
	if s.calls = append(s.calls, stackUse{base: admit.Stack(meter)}); len(s.calls) > shallow {
		s.meter.Set(admit.Ration(meter))
	}
}

func (s *stacks) pop() (peak int) {
	last := len(s.calls) - 1
	peak, s.calls = s.calls[last].peak, s.calls[:last]
	s.total -= peak
	return peak
}

// tick is the host's half of metering.
func tick(ctx context.Context, stack []uint64) {
	in := instanceIn(ctx)
	in.StopIfEnded()
	s := &in.stacks
	use := &s.calls[len(s.calls)-1]
	grown := max(0, admit.Stack(stack[0])-use.base-use.peak)
	use.peak, s.total = use.peak+grown, s.total+grown
	meter, err := admit.Tick(stack[0])
	if err != nil || s.total > admit.MaxStack {
		in.fail(engine.StackLimit())
	}
	if stack[0] = meter; len(s.calls) > shallow {
		stack[0] = admit.Ration(meter)
	}
}

// callCore calls a core function, whose parameters and then results are in stack.
func (in *Instance) callCore(f *coreRef, stack []uint64) {
	s := &in.stacks
	if in.StopIfEnded(); len(s.calls) >= maxCallDepth {
		in.fail(engine.StackLimit())
	}
	s.push()
	if f.builtin != nil {
		in.runBuiltin(f.builtin, stack)
		s.pop()
		return
	}
	// An api.Function cannot be called while it runs, so it is not idle meanwhile.
	function := s.idle[f]
	if delete(s.idle, f); function == nil {
		function = in.cores[f.instance.index].ExportedFunction(f.name)
	}
	in.check(function.CallWithStack(in.guestCtx, stack))
	if s.pop() <= maxIdleStack {
		s.keep(f, function)
	}
}

func (s *stacks) keep(f *coreRef, function api.Function) {
	if s.idle == nil {
		s.idle = map[*coreRef]api.Function{}
	}
	if len(s.idle) >= maxIdle {
		for other := range s.idle {
			delete(s.idle, other)
			break
		}
	}
	s.idle[f] = function
}
