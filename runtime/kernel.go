package runtime

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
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

func init() {
	provideExtism(admit.GuardedExtism, "alloc", 1, 1, func(ctx context.Context, in *instance, stack []uint64) {
		if limit := in.plugin.spec.Limits.Memory; stack[0] > min(uint64(limit), maxBlock) {
			panic(memoryLimit(limit))
		}
		stack[0] = callKernel(ctx, "alloc", stack[0])
	})
	provideExtism(admit.GuardedExtism, "reset", 0, 0, func(ctx context.Context, in *instance, _ []uint64) {
		in.lastBlock = 0
		callKernel(ctx, "reset", 0)
	})
	provideExtism(admit.GuardedExtism, "store_u64", 2, 0, func(_ context.Context, in *instance, stack []uint64) {
		binary.LittleEndian.PutUint64(in.blockBytes(stack[0], 8), stack[1])
	})
	hostFuncs = append(hostFuncs, hostFunc{
		admit.GuardedExtism, "store_u8", []api.ValueType{api.ValueTypeI64, api.ValueTypeI32}, nil,
		func(_ context.Context, in *instance, stack []uint64) { in.blockBytes(stack[0], 1)[0] = byte(stack[1]) },
	})
}

// blockBytes returns n bytes of the kernel's memory, and traps the guest unless
// they are inside one block.
func (in *instance) blockBytes(address, n uint64) []byte {
	in.stopIfEnded() // the walk can be long, and stores are not followed by a tick
	memory := in.memories.all[0].bytes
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
