package reloop

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const (
	opUnreachable  = 0x00
	opNop          = 0x01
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
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalSet    = 0x24
	opFirstAccess  = 0x28
	opI64Store     = 0x37
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32LtU       = 0x49
	opI32Sub       = 0x6b
	opLastNumeric  = 0xc4
	opMisc         = 0xfc

	memoryCopy, memoryFill = 10, 11

	typeNone = 0x40
)

// An instruction is one of those that Go emits.
type instruction struct {
	op byte
	// operand is the first one, if that is an index, a label or a constant that is not negative.
	operand int
	// labels are a br_table's, with its default last.
	labels []int
	bytes  []byte
}

func (i instruction) is(op byte, operand int) bool { return i.op == op && i.operand == operand }

// A reader keeps its first error, and has nothing left after it.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.fail(errors.New("it is cut short"))
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

// number reads LEB128. Of a signed number's value, only a small positive one is of use.
func (r *reader) number() int {
	for i, b := range r.data {
		if b < 0x80 {
			value, _ := binary.Uvarint(r.take(i + 1))
			return int(min(value, math.MaxInt32))
		}
	}
	r.take(len(r.data) + 1)
	return 0
}

func (r *reader) instruction() instruction {
	start := r.data
	i := instruction{op: r.byte()}
	switch op := i.op; {
	case op >= opI32Eqz && op <= opLastNumeric, op == opUnreachable, op == opNop, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == opSelect:
	case op >= opBlock && op <= opIf, op >= opLocalGet && op <= opGlobalSet, op >= opMemorySize && op <= opI64Const, op == opBr, op == opBrIf, op == opCall:
		i.operand = r.number()
	case op >= opFirstAccess && op <= opLastAccess, op == opCallIndirect:
		r.number()
		r.number()
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opBrTable:
		for n := r.number(); n >= 0 && r.err == nil; n-- {
			i.labels = append(i.labels, r.number())
		}
	case op == opMisc:
		r.misc()
	default:
		r.fail(fmt.Errorf("it has the instruction %#x, which Go is not known to emit", op))
	}
	i.bytes = start[:len(start)-len(r.data)]
	return i
}

func (r *reader) misc() {
	switch op := r.number(); {
	case op == memoryCopy:
		r.take(2)
	case op == memoryFill:
		r.take(1)
	case op > 7: // those below are conversions
		r.fail(fmt.Errorf("it has the instruction 0xfc %d, which Go is not known to emit", op))
	}
}

// appendConst appends i32.const of a number that is not negative.
func appendConst(out []byte, n int) []byte {
	out = append(out, opI32Const)
	for ; n >= 0x40; n >>= 7 {
		out = append(out, byte(n)|0x80)
	}
	return append(out, byte(n))
}
