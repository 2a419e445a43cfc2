package admit

// A block is an open block, loop or if.
type block struct {
	op       byte
	start    int       // in the input, after the block's type
	loop     int       // in function.loops
	dispatch *dispatch // of a loop that has one
}

// A dispatch is the way that compilers express goto, and Go's every jump:
//
//	loop  block … block  local.get $next  br_table …  end … end  end
//
// A jump sets $next and branches to the loop. Charging for each would make Go
// guests slow, so a jump forward is turned into a branch straight to its target.
// That is safe without a charge: it can only skip code that has been paid for.
type dispatch struct {
	local   uint32
	targets []int // for each value of the local, an index into function.blocks
	end     int   // in the input, of the br_table
}

func (f *function) open(op byte) {
	f.out = append(f.out, op)
	plain := f.left() > 0 && f.data[f.pos] == typeNone
	switch {
	case plain:
		f.out = append(f.out, f.byte())
	case f.left() > 0 && f.data[f.pos]&0xc0 == 0x40: // one negative byte
		f.out = append(f.out, f.valueType())
	default:
		index := f.signed(33)
		if index < 0 || index >= int64(f.m.declaredTypes) {
			f.malformed("a block names type %d, and there are only %d", index, f.m.declaredTypes)
		}
		f.out = appendSigned(f.out, index)
	}
	b := block{op: op, start: f.pos}
	if op == opLoop {
		b.loop, f.loops = len(f.loops), append(f.loops, loop{head: len(f.out)})
		if plain {
			b.dispatch = findDispatch(f.reader, len(f.blocks))
		}
	}
	f.blocks = append(f.blocks, b)
}

func (f *function) otherwise() {
	b := &f.blocks[len(f.blocks)-1]
	if b.op != opIf {
		f.malformed("an else follows no if")
	}
	b.op, f.out = opElse, append(f.out, opElse)
}

func (f *function) end() {
	b := f.blocks[len(f.blocks)-1]
	if b.op == opLoop {
		f.loops[b.loop].size = f.pos - b.start
	}
	f.blocks, f.out = f.blocks[:len(f.blocks)-1], append(f.out, opEnd)
}

// label reads a branch's target. One past the outermost block would skip the
// code that pops the frame.
func (f *function) label() uint32 { return f.index("label", len(f.blocks)) }

func (f *function) branchTable() {
	n := f.count("branch targets", MaxSize)
	f.out = appendU32(append(f.out, opBrTable), n)
	for range n + 1 {
		f.out = appendU32(f.out, f.label())
	}
}

// findDispatch looks ahead from the head of a loop that will be blocks[depth].
func findDispatch(r reader, depth int) *dispatch {
	nested := 0
	for r.left() > 2 && r.data[r.pos] == opBlock && r.data[r.pos+1] == typeNone {
		r.pos += 2
		nested++
	}
	if nested == 0 || r.byte() != opLocalGet {
		return nil
	}
	local := r.u32()
	if r.byte() != opBrTable {
		return nil
	}
	targets := make([]int, r.count("branch targets", MaxSize))
	for i := range targets {
		targets[i] = depth + nested - int(r.index("label", nested))
	}
	if r.u32(); r.err != nil {
		return nil
	}
	return &dispatch{local: local, targets: targets, end: r.pos}
}

// shortcut returns the label that a br to label comes to: another one if the
// br is a jump forward through a dispatch.
func (f *function) shortcut(label uint32) uint32 {
	innermost := len(f.blocks) - 1
	d := f.blocks[innermost-int(label)].dispatch
	if d == nil {
		return label
	}
	set, isSet := f.earlier(0, opLocalSet)
	constant, isConstant := f.earlier(1, opI32Const)
	if !isSet || !isConstant || set.u32() != d.local {
		return label
	}
	next := uint32(constant.signed(32))
	if uint64(next) >= uint64(len(d.targets)) {
		return label
	}
	// A block that began after the br_table only has the depth of the target,
	// which has ended: the jump goes backward.
	target := d.targets[next]
	if target > innermost || f.blocks[target].start > d.end {
		return label
	}
	return uint32(innermost - target)
}
