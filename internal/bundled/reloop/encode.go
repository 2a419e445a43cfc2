package reloop

import (
	"encoding/binary"
	"slices"
)

// A label is an open block that ends where a region starts, or a region's open loop.
// The zero label is any other.
type label struct {
	region *region
	loop   bool
}

type encoder struct {
	*function
	out    []byte
	labels []label // outermost first; around them is the block that unwinding leaves
}

func (f *function) encode() []byte {
	e := &encoder{function: f, out: f.head}
	e.region(f.regions())
	return append(e.out, f.tail...)
}

func (e *encoder) open(op byte, l label) {
	e.out, e.labels = append(e.out, op, typeNone), append(e.labels, l)
}

func (e *encoder) end() { e.out, e.labels = append(e.out, opEnd), e.labels[:len(e.labels)-1] }

func (e *encoder) branch(op byte, to label) {
	e.out = binary.AppendUvarint(append(e.out, op), uint64(len(e.labels)-1-slices.Index(e.labels, to)))
}

func (e *encoder) setPC(value int) { e.out = append(appendConst(e.out, value), opLocalSet, pc) }

func (e *encoder) region(r *region) {
	if r.parts == nil {
		e.segment(r)
		return
	}
	if r.loop {
		e.open(opLoop, label{r, true})
	}
	for _, part := range slices.Backward(r.parts) {
		if part.branchedTo {
			e.open(opBlock, label{region: part})
		}
	}
	if r.looksAtPC() {
		e.dispatch(r)
	}
	for _, part := range r.parts {
		if part.branchedTo {
			if part.looksAtPC() {
				e.setPC(0) // for code that runs into it
			}
			e.end()
		}
		e.region(part)
	}
	if r.loop {
		e.end()
	}
}

// dispatch goes to the part of r that pc names; 0 names the first. It compares,
// since a br_table costs an indirect jump each time, and the compiler a block for each entry.
func (e *encoder) dispatch(r *region) {
	start := label{region: r.parts[0]}
	e.open(opBlock, start)
	e.out = append(e.out, opLocalGet, pc, opI32Eqz)
	e.branch(opBrIf, start)
	var parts []*region
	for _, to := range slices.Sorted(slices.Values(slices.Concat([]int{r.first}, r.jumpedTo, r.resumedAt))) {
		parts = append(parts, r.partWith(to))
	}
	e.search(slices.Compact(parts))
	e.end()
}

// search branches to the first of parts that ends after pc. It halves them,
// since an interpreter's loop is entered in a thousand places, at every step.
func (e *encoder) search(parts []*region) {
	const few = 3
	endsAfterPC := func(part *region) {
		e.out = append(appendConst(append(e.out, opLocalGet, pc), e.segments[part.last].next), opI32LtU)
	}
	for len(parts) > few {
		half := len(parts) / 2
		endsAfterPC(parts[half-1])
		e.open(opIf, label{})
		e.search(parts[:half])
		e.end()
		parts = parts[half:]
	}
	for _, part := range parts {
		endsAfterPC(part)
		e.branch(opBrIf, label{region: part})
	}
	e.out = append(e.out, opUnreachable)
}

func (e *encoder) segment(single *region) {
	for _, i := range e.segments[single.first].code {
		switch i.op {
		case opJump, opJumpIf:
			e.jump(single, i)
		case opUnwindIf:
			e.out = binary.AppendUvarint(append(e.out, opBrIf), uint64(len(e.labels)))
		case opEnd:
			e.end()
		case opBlock, opLoop, opIf:
			e.labels = append(e.labels, label{})
			fallthrough
		default:
			e.out = append(e.out, i.bytes...)
		}
	}
}

func (e *encoder) jump(from *region, i instruction) {
	to, around := i.operand, from.parent
	backward := to <= from.first
	for !around.holds(to) || backward && around.first != to {
		around = around.parent
	}
	target := label{around, true}
	if !backward {
		target = label{region: around.partWith(to)}
	}
	if r := target.region; r.looksAtPC() && to == r.first {
		e.setPC(0)
	} else if r.looksAtPC() {
		e.setPC(e.segments[to].first)
	}
	op := byte(opBr)
	if i.op == opJumpIf {
		op = opBrIf
	}
	e.branch(op, target)
}
