package extism

import (
	"context"
	"encoding/binary"
	"errors"

	sdk "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// Extism's kernel is compiled inside its SDK, so it is not metered, and it
// keeps a list of blocks in the memory that guests store to. A guest that could
// write a block's header could make that list a circle, and the kernel would
// follow it for ever. Admission sends the functions that can do so here.
//
// The list is a run of blocks, each a header and then its bytes. Blocks are
// split but never joined, so a header stays one until the kernel is reset.
const (
	kernelUsedAt     = 9  // a u64: the length of the run
	kernelFirstBlock = 65 // where the run starts
	blockHeaderSize  = 12
	blockSizeAt      = 4 // in the header, a u32

	// maxBlock keeps the kernel's 32-bit sums from wrapping.
	maxBlock = 1 << 31
)

var kernelFuncs = []engine.Func{
	blockFunc(admit.GuardedExtism, "alloc", 1, 1, func(ctx context.Context, in *engine.Instance, stack []uint64) {
		if limit := in.Sandbox.Limits.Memory; stack[0] > min(uint64(limit), maxBlock) {
			panic(sandbox.MemoryLimit(limit))
		}
		stack[0] = callKernel(ctx, "alloc", stack[0])
	}),
	blockFunc(admit.GuardedExtism, "reset", 0, 0, func(ctx context.Context, in *engine.Instance, _ []uint64) {
		in.State.(*instance).lastBlock = 0
		callKernel(ctx, "reset", 0)
	}),
	blockFunc(admit.GuardedExtism, "store_u64", 2, 0, func(_ context.Context, in *engine.Instance, stack []uint64) {
		binary.LittleEndian.PutUint64(in.State.(*instance).blockBytes(stack[0], 8), stack[1])
	}),
	{
		Module: admit.GuardedExtism, Name: "store_u8", Params: []api.ValueType{api.ValueTypeI64, api.ValueTypeI32},
		Run: func(_ context.Context, in *engine.Instance, stack []uint64) {
			in.State.(*instance).blockBytes(stack[0], 1)[0] = byte(stack[1])
		},
	},
}

// blockBytes returns n bytes of the kernel's memory, and traps the guest unless
// they are inside one block.
func (in *instance) blockBytes(address, n uint64) []byte {
	in.StopIfEnded() // the walk can be long, and stores are not followed by a tick
	memory := in.KernelMemory()
	end := min(kernelFirstBlock+binary.LittleEndian.Uint64(memory[kernelUsedAt:]), uint64(len(memory)))
	header := in.lastBlock
	if header == 0 || header > address {
		header = kernelFirstBlock
	}
	for address < end && header+blockHeaderSize <= address {
		next := header + blockHeaderSize + uint64(binary.LittleEndian.Uint32(memory[header+blockSizeAt:]))
		if address+n <= min(next, end) {
			in.lastBlock = header
			return memory[address : address+n]
		}
		header = next
	}
	panic(errors.New("it stored outside the Extism blocks that it has allocated"))
}

// blockFunc returns a function whose parameters and results are all handles to blocks.
func blockFunc(module, name string, params, results int, run func(ctx context.Context, in *engine.Instance, stack []uint64)) engine.Func {
	handles := []api.ValueType{api.ValueTypeI64, api.ValueTypeI64}
	return engine.Func{Module: module, Name: name, Params: handles[:params], Results: handles[:results], Run: run}
}

// kernel returns the Extism kernel of the call in ctx.
func kernel(ctx context.Context) api.Module {
	k, ok := ctx.Value(sdk.PluginCtxKey("extism")).(api.Module)
	if !ok {
		panic(errors.New("it used an Extism function outside an Extism call"))
	}
	return k
}

func callKernel(ctx context.Context, function string, argument uint64) uint64 {
	stack := []uint64{argument}
	if err := kernel(ctx).ExportedFunction(function).CallWithStack(ctx, stack); err != nil {
		panic(err)
	}
	return stack[0]
}

// readBlock copies a block out of the kernel. Handle 0 is no block.
func readBlock(ctx context.Context, handle uint64) []byte {
	if handle == 0 {
		return nil
	}
	length := callKernel(ctx, "length", handle)
	if length > sandbox.MaxOutput {
		panic(sandbox.OutputLimit())
	}
	data, ok := kernel(ctx).Memory().Read(uint32(handle), uint32(length))
	if !ok {
		panic(errors.New("it gave the host a handle outside its memory"))
	}
	return append([]byte{}, data...)
}

// writeBlock copies data into the kernel, and returns its handle.
func writeBlock(ctx context.Context, data []byte) uint64 {
	if len(data) == 0 {
		return 0
	}
	handle := callKernel(ctx, "alloc", uint64(len(data)))
	if handle == 0 || !kernel(ctx).Memory().Write(uint32(handle), data) {
		panic(errors.New("it has no memory left for the host's answer"))
	}
	return handle
}
