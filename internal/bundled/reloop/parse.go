package reloop

import (
	"errors"
	"slices"
)

// pc is the local in which Go keeps the place to go to. It is every function's
// parameter: 0 for a call, and otherwise the place to resume at.
const pc = 0

const maxPC = 1<<16 - 1

// In a segment, these stand for branches that leave it.
const (
	opJump     = 0xf0 // to the segment that the operand numbers
	opJumpIf   = 0xf1
	opUnwindIf = 0xf2 // out of the function, after a call that switched goroutines
)

// A function is a body of this form, where the block and the loop may be absent:
//
//	head  block  loop  block … block  local.get $pc  br_table
//	end segment  …  end segment  end  tail
type function struct {
	head, tail []byte // head includes the locals, and the block
	segments   []segment
}

// A segment is a basic block, or the part of one up to or after a call.
type segment struct {
	code []instruction
	// It has the values of pc from first to before next.
	first, next int
	// resumable is set if the function can be entered here.
	resumable bool
}

var errShape = errors.New("its branches are not those that Go is known to emit")

// parse returns nil for a function that has no table of places.
func parse(body []byte) (*function, error) {
	r := &reader{data: body}
	for groups := r.number(); groups > 0 && r.err == nil; groups-- {
		r.number()
		r.byte()
	}
	locals := body[:len(body)-len(r.data)]
	var code []instruction
	for len(r.data) > 0 {
		code = append(code, r.instruction())
	}
	table := slices.IndexFunc(code, func(i instruction) bool { return i.op == opBrTable })
	if r.err != nil || table < 0 {
		return nil, r.err
	}
	labels := code[table].labels
	count := labels[len(labels)-1] + 1
	start := table - 1 - count
	if start < 0 || !code[table-1].is(opLocalGet, pc) || table+1 == len(code) || code[table+1].op != opEnd || labels[0] != 0 || !slices.IsSorted(labels) ||
		slices.ContainsFunc(code[start:table-1], func(i instruction) bool { return !i.is(opBlock, typeNone) }) {
		return nil, errShape
	}
	looped := start > 0 && code[start-1].is(opLoop, typeNone)
	if looped {
		start--
	}
	f := &function{head: appendCode(slices.Clone(locals), code[:start]), segments: make([]segment, count)}
	for i := range f.segments {
		f.segments[i].first, _ = slices.BinarySearch(labels, i)
		f.segments[i].next, _ = slices.BinarySearch(labels, i+1)
	}
	f.segments[count-1].next = maxPC + 1
	tail, err := f.split(code[table+2:], labels, looped)
	f.tail = appendCode(nil, tail)
	return f, err
}

func appendCode(out []byte, code []instruction) []byte {
	for _, i := range code {
		out = append(out, i.bytes...)
	}
	return out
}

// split fills the segments from the code after the table, and returns what follows them.
func (f *function) split(code []instruction, labels []int, looped bool) (tail []instruction, _ error) {
	at, depth, last := 0, 0, len(f.segments)-1
	f.segments[0].resumable = true
	for n, i := range code {
		s := &f.segments[at]
		outward := i.operand - depth - (last - at) // of a branch: 0 is what lies around all segments
		switch {
		case i.op == opEnd && depth == 0 && at == last:
			if looped {
				n++
			}
			return code[n:], nil
		case i.op == opEnd && depth == 0:
			at++
			// Go resumes after a call, and after a recovered panic, at the call of runtime.deferreturn.
			f.segments[at].resumable = len(s.code) > 0 && s.code[len(s.code)-1].op == opUnwindIf || startsWithCall(code[n+1:])
			continue
		case i.op == opEnd:
			depth--
		case i.op == opBlock, i.op == opLoop, i.op == opIf:
			depth++
		case i.op == opBrTable:
			return nil, errShape
		case i.op != opBr && i.op != opBrIf, i.operand < depth:
		case i.op == opBrIf && (looped && outward == 1 || !looped && outward == 0):
			i = instruction{op: opUnwindIf}
		case i.op == opBr && looped && outward == 0 && len(s.code) >= 2 && code[n-1].is(opLocalSet, pc) && code[n-2].op == opI32Const:
			s.code = s.code[:len(s.code)-2]
			i = instruction{op: opJump, operand: labels[min(code[n-2].operand, len(labels)-1)]}
		default:
			return nil, errShape
		}
		s.code = append(s.code, i)
		if end := len(s.code); end >= 3 && i.op == opEnd && s.code[end-2].op == opJump && s.code[end-3].is(opIf, typeNone) {
			s.code = append(s.code[:end-3], instruction{op: opJumpIf, operand: s.code[end-2].operand})
		}
	}
	return nil, errShape
}

// startsWithCall reports whether code first pushes a return address and calls, with no arguments to store.
func startsWithCall(code []instruction) bool {
	call := []byte{opLocalGet, opI32Const, opI32Sub, opLocalTee, opGlobalSet, opLocalGet, opI64Const, opI64Store, opI32Const, opCall}
	for _, i := range code {
		switch {
		case i.op == opNop:
		case i.op != call[0]:
			return false
		case len(call) == 1:
			return true
		default:
			call = call[1:]
		}
	}
	return false
}
