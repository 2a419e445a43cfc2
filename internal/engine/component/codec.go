package component

import (
	"encoding/binary"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A codec moves the values of one call into a guest (lowering) and out of it
// (lifting). Flat, a value is a run of core values, each in a uint64: the bits
// that a narrow one leaves are ignored, which is all that joining cases needs.
type codec struct {
	in *Instance
	*abi
	// task is the call that borrows are lowered for.
	task *task
	// forHost is set if what is lifted is the result of the host's own call.
	forHost bool
	view    api.Memory

	// lent are the handles that were lifted as borrows, and taken the host's
	// resources that were lifted as owns. given counts the owns that were lowered.
	lent  []uint32
	taken []Value
	given int
}

func (c *codec) lowerParams(args []Value, stack []uint64) {
	if c.typ.resources {
		defer c.unlessLowered(c.typ, args)
	}
	if !c.typ.spillsParams() {
		c.lowerFields(c.typ, args, stack)
		return
	}
	stack[0] = c.allocate(c.typ.extent)
	c.storeFields(c.typ, args, stack[0])
}

func (c *codec) liftParams(stack []uint64) []Value {
	if c.typ.resources {
		defer c.dropStranded()
	}
	if !c.typ.spillsParams() {
		return c.liftFields(c.typ, stack)
	}
	return c.loadFields(c.typ, c.region(uint64(uint32(stack[0])), c.typ.extent))
}

// liftResult reads what a lifted function left in stack.
func (c *codec) liftResult(stack []uint64) Value {
	t := c.typ.Elem
	if t == nil {
		return nil
	}
	if t.resources {
		defer c.dropStranded()
	}
	if !c.typ.spillsResult() {
		return c.lift(t, stack)
	}
	return c.load(t, c.region(uint64(uint32(stack[0])), t.extent))
}

// lowerResult returns v from a lowered function, whose parameters are still in stack.
func (c *codec) lowerResult(v Value, stack []uint64) {
	t := c.typ.Elem
	if t == nil {
		drop(v) // the component imported the function without its result
		return
	}
	if t.resources {
		defer c.unlessLowered(t, v)
	}
	if !c.typ.spillsResult() {
		c.lower(t, v, stack)
		return
	}
	last := len(c.typ.flat)
	if c.typ.spillsParams() {
		last = 1
	}
	address := uint64(uint32(stack[last]))
	c.region(address, t.extent)
	c.store(t, v, address)
}

// unlessLowered is deferred while v is lowered.
func (c *codec) unlessLowered(t *Type, v Value) {
	if c.in.trap != nil {
		c.dropUngiven(t, v)
	}
}

// region returns some of the guest's memory, until the guest next runs.
func (c *codec) region(address uint64, e extent) []byte {
	if c.view == nil {
		c.view = c.in.cores[c.memory.instance.index].ExportedMemory(c.memory.name)
	}
	if address&(e.align-1) != 0 {
		c.in.failf("it passed an unaligned pointer")
	}
	b, ok := c.view.Read(uint32(address), uint32(e.size))
	if !ok || e.size > maxValueBytes {
		c.in.failf("it passed a value that is out of the bounds of its memory")
	}
	return b
}

// allocate has the guest make room for a value.
func (c *codec) allocate(e extent) uint64 {
	if e.size > maxValueBytes {
		c.in.failf("a value for it takes 256 MiB or more")
	}
	stack := []uint64{0, 0, e.align, e.size}
	c.in.callConfined(c.home, c.realloc, stack)
	address := uint64(uint32(stack[0]))
	c.region(address, e)
	return address
}

// charge counts bytes that lifting is about to allocate.
func (c *codec) charge(bytes uint64) {
	if bytes > uint64(maxLifted-c.in.lifted) {
		if c.forHost {
			c.in.fail(sandbox.OutputLimit())
		}
		c.in.failf("it passed values of over %d MiB in one call", maxLifted>>20)
	}
	c.in.lifted += int(bytes)
}

func (c *codec) mismatch(t *Type, v Value) {
	c.in.failf("it declares the type %.200s, which the %T that mcprun has for it does not fit", t, v)
}

// getBits reads a little-endian number that fills b.
func getBits(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// put writes a little-endian number of some size.
func (c *codec) put(address, size, bits uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], bits)
	copy(c.region(address, extent{size, 1}), b[:])
}
