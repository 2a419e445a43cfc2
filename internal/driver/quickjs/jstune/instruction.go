package jstune

import "encoding/binary"

const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalSet    = 0x24
	opI32Load      = 0x28
	opI32Load8U    = 0x2d
	opI32Store     = 0x36
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32GtS       = 0x4a
	opI64LtU       = 0x54
	opI32Sub       = 0x6b
	opI32And       = 0x71
	opI32WrapI64   = 0xa7
	opMisc         = 0xfc

	memoryCopy, memoryFill = 10, 11

	typeNone = 0x40
	typeI32  = 0x7f
	typeI64  = 0x7e
)

// An instruction is its own encoding, so that two can be compared.
type instruction string

// op makes an instruction whose operands are unsigned.
func op(code byte, operands ...int) instruction {
	out := []byte{code}
	for _, n := range operands {
		out = appendNumber(out, n)
	}
	return instruction(out)
}

// constant makes an i32.const or an i64.const.
func constant(code byte, n int64) instruction {
	out := []byte{code}
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		out = append(out, byte(n)|0x80)
	}
	return instruction(append(out, byte(n)&0x7f))
}

func (i instruction) op() byte { return i[0] }

// index returns the first operand.
func (i instruction) index() int { return new(reader(i[1:])).number() }

// nesting returns how many blocks the instruction opens.
func (i instruction) nesting() int {
	switch i.op() {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	}
	return 0
}

// A reader checks nothing: it gets only the bytes of one known module.
type reader []byte

func (r *reader) take(n int) reader {
	taken := (*r)[:n:n]
	*r = (*r)[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) sized() reader { return r.take(r.number()) }

// number reads LEB128. A signed number is only skipped.
func (r *reader) number() int {
	size := 1
	for (*r)[size-1] >= 0x80 {
		size++
	}
	value, _ := binary.Uvarint(r.take(size))
	return int(value)
}

func (r *reader) instruction() instruction {
	start, numbers := *r, 0
	switch op := r.byte(); {
	case op >= opBlock && op <= opIf, op >= opLocalGet && op <= opGlobalSet, op >= opMemorySize && op <= opI64Const, op == opBr, op == opBrIf, op == opCall:
		numbers = 1
	case op >= opI32Load && op <= opLastAccess, op == opCallIndirect:
		numbers = 2
	case op == opBrTable:
		numbers = r.number() + 1
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opMisc:
		numbers = map[int]int{memoryCopy: 2, memoryFill: 1}[r.number()]
	}
	for range numbers {
		r.number()
	}
	return instruction(start[:len(start)-len(*r)])
}
