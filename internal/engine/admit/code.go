package admit

import "fmt"

// rewriteCode returns the code section: each function metered, then the
// functions that the pass adds.
func (m *module) rewriteCode() ([]byte, error) {
	r := &reader{data: m.sections[sectionCode]}
	defined := m.funcs[m.importedFuncs:]
	var bodies uint32
	if r.data != nil {
		bodies = r.count("function bodies", maxFunctions)
	}
	if int(bodies) != len(defined) {
		r.malformed("it declares %d functions and has code for %d", len(defined), bodies)
	}
	out := appendLen(make([]byte, 0, len(r.data)+len(r.data)/8), len(m.funcs)+2)
	f := &function{m: m}
	for i, t := range defined {
		body := r.bytes(r.u32())
		if r.err != nil {
			break
		}
		if out = f.appendMetered(out, body, m.types[t]); f.err != nil {
			return nil, within(fmt.Sprintf("function %d", m.importedFuncs+i), f.err)
		}
	}
	if err := r.finish(); err != nil {
		return nil, within(sectionName(sectionCode), err)
	}
	out = appendSized(appendSized(out, m.refuelBody()), m.chargeBulkBody())
	var index uint32
	for _, i := range m.imports {
		if i.Kind == Func {
			if m.part {
				out = appendSized(out, m.forwarderBody(index, i.Type))
			} else {
				out = appendSized(out, m.wrapperBody(index, i.Import))
			}
			index++
		}
	}
	return out, nil
}

// A function rewrites one body after another, reusing its buffers.
type function struct {
	reader
	m *module

	locals       int
	moduleLocals uint64
	calls        bool

	out    []byte  // the instructions, without the charges
	blocks []block // those that are open, outermost first
	loops  []loop  // all so far, in order
	recent [2]int  // where the last instruction started in the input, and the one before
	body   []byte
}

// A loop is charged for at its head, by a size that is known only at its end.
type loop struct {
	head int // in function.out
	size int
}

// appendMetered appends the rewritten body, which has the form
//
//	charge fuel, push the frame
//	block  the original, with each return turned into a branch  end
//	pop the frame
func (f *function) appendMetered(code, original []byte, signature Signature) []byte {
	f.reader = reader{data: original}
	body := f.appendLocals(f.body[:0], len(signature.Params))
	f.instructions()
	if f.finish() != nil {
		return code
	}

	var frame int64
	if f.calls {
		frame = frameSize(f.locals, len(original))
	}
	// Locals count because they are set to zero.
	if size := len(original) + f.locals; f.calls || size > freeLeaf {
		body = f.m.appendCharge(body, max(fuelFor(size), frame), frame)
	}
	if f.calls {
		body = f.m.appendBlockOf(body, signature.Results)
	}
	copied := 0
	for _, l := range f.loops {
		body = f.m.appendCharge(append(body, f.out[copied:l.head]...), fuelFor(l.size), 0)
		copied = l.head
	}
	body = append(body, f.out[copied:]...)
	if f.calls {
		body = append(f.m.appendMeterAdd(body, -frame), opEnd)
	}
	f.body = body
	return appendSized(code, body)
}

func (f *function) appendLocals(out []byte, params int) []byte {
	groups := f.count("groups of locals", maxLocals)
	out = appendU32(out, groups)
	var locals uint64
	for range groups {
		n := f.u32()
		locals += uint64(n)
		out = append(appendU32(out, n), f.valueType())
	}
	f.moduleLocals += locals
	switch {
	case locals > maxLocals:
		f.fail(errTooMany("locals in one function", locals, maxLocals))
	case f.moduleLocals > maxModuleLocals:
		f.fail(errTooMany("or more locals", f.moduleLocals, maxModuleLocals))
	default:
		f.locals = params + int(locals)
	}
	return out
}

// appendBlockOf opens a block that leaves the given results.
func (m *module) appendBlockOf(out, results []byte) []byte {
	switch len(results) {
	case 0:
		return append(out, opBlock, typeNone)
	case 1:
		return append(out, opBlock, results[0])
	}
	return appendSigned(append(out, opBlock), int64(m.addType(Signature{Results: results})))
}

// instructions rewrites the body's instructions into f.out, up to the last end.
func (f *function) instructions() {
	f.out, f.loops, f.calls, f.recent = f.out[:0], f.loops[:0], false, [2]int{}
	f.blocks = append(f.blocks[:0], block{op: opBlock})
	for len(f.blocks) > 0 && f.err == nil {
		start := f.pos
		switch op := f.byte(); op {
		case opBlock, opLoop, opIf:
			f.open(op)
		case opElse:
			f.otherwise()
		case opEnd:
			f.end()
		case opBr:
			f.out = appendU32(append(f.out, op), f.shortcut(f.label()))
		case opBrIf:
			f.out = appendU32(append(f.out, op), f.label())
		case opBrTable:
			f.branchTable()
		case opReturn:
			f.out = appendLen(append(f.out, opBr), len(f.blocks)-1)
		case opCall:
			f.out = appendU32(append(f.out, op), f.m.directCallee(f.index("function", len(f.m.funcs))))
			f.calls = true
		case opCallIndirect:
			f.out = f.appendTable(appendU32(append(f.out, op), f.index("type", f.m.declaredTypes)))
			f.calls = true
		case opRefFunc:
			f.out = appendU32(append(f.out, opGlobalGet), f.m.referenceGlobal(&f.reader))
		case opMisc:
			f.misc()
		default:
			f.plain(op)
		}
		f.recent = [2]int{start, f.recent[0]}
	}
}

// earlier returns a reader at the operand of the last instruction (0) or the
// one before it (1), if that instruction is op.
func (f *function) earlier(n int, op byte) (reader, bool) {
	at := f.recent[n] // 0 is no instruction: the locals are there
	return reader{data: f.data, pos: at + 1}, at > 0 && f.data[at] == op
}

// constantBefore returns the value on top of the stack, if the last instruction
// was an i32.const.
func (f *function) constantBefore() (uint32, bool) {
	r, ok := f.earlier(0, opI32Const)
	if !ok {
		return 0, false
	}
	return uint32(r.signed(32)), true
}
