package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/tetratelabs/wazero/api"
)

// HostModule is the import module of our own host functions.
const HostModule = "mcprun:v1"

// A Func is a function that guests can import. It reads its arguments from
// stack and leaves its result there. A panic traps the guest.
type Func struct {
	Module, Name    string
	Params, Results []api.ValueType
	Run             func(ctx context.Context, in *Instance, stack []uint64)
}

// Funcs is the meter and all that docs/abi.md gives a module without Extism's kernel.
var Funcs = slices.Concat([]Func{Meter}, rawFuncs, fileFuncs, httpFuncs, tcpFuncs)

// Call implements wazero's api.GoFunction.
func (f Func) Call(ctx context.Context, stack []uint64) {
	f.Run(ctx, ctx.Value(instanceKey{}).(*Instance), stack)
}

// I32Func returns a function whose parameters and results are all i32.
func I32Func(module, name string, params, results int, run func(ctx context.Context, in *Instance, stack []uint64)) Func {
	i32 := []api.ValueType{api.ValueTypeI32}
	return Func{module, name, slices.Repeat(i32, params), slices.Repeat(i32, results), run}
}

// countFunc returns a function of HostModule that answers with a number, or
// with the negative length of a failure's message, which "reply" fetches.
func countFunc(name string, params int, run func(ctx context.Context, in *Instance, args []uint64) (int, error)) Func {
	return I32Func(HostModule, name, params, 1, func(ctx context.Context, in *Instance, stack []uint64) {
		n, err := run(ctx, in, stack)
		if err != nil {
			in.Raw.pending = []byte(in.Sandbox.Secrets.Scrub(err.Error()))
			n = -len(in.Raw.pending)
		}
		stack[0] = api.EncodeI32(int32(n))
	})
}

// replyFunc is countFunc for an answer in bytes, which "reply" fetches too.
func replyFunc(name string, params int, run func(ctx context.Context, in *Instance, args []uint64) ([]byte, error)) Func {
	return countFunc(name, params, func(ctx context.Context, in *Instance, args []uint64) (n int, err error) {
		in.Raw.pending, err = run(ctx, in, args)
		return len(in.Raw.pending), err
	})
}

// Bytes returns a view of the guest's memory, which holds until the guest next
// runs. A range outside the memory traps the guest.
func (in *Instance) Bytes(pointer, length uint64) []byte {
	memory, start := in.Memory(), uint64(uint32(pointer))
	end := start + uint64(uint32(length))
	if end > uint64(len(memory)) {
		panic(errors.New("it gave the host a pointer outside its memory"))
	}
	return memory[start:end:end]
}

// text copies the string whose pointer and length are the first two of args,
// cut to limit bytes.
func (in *Instance) text(args []uint64, limit int) string {
	data := in.Bytes(args[0], args[1])
	return string(data[:min(len(data), limit)])
}
