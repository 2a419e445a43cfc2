package admit

// maxConstantSteps bounds a constant expression, which every instance
// evaluates outside the meter. Linkers write three steps at most.
const maxConstantSteps = 64

func (m *module) readGlobalType(r *reader) (valueType, mutable byte) {
	valueType, mutable = r.valueType(), r.byte()
	if mutable > 1 {
		r.malformed("a global has the unknown mutability %d", mutable)
	}
	m.shapes[Global] = append(m.shapes[Global], Shape{Value: valueType, Mutable: mutable == 1})
	return valueType, mutable
}

func (m *module) readGlobals(r *reader) {
	for range r.count("globals", maxGlobals) {
		valueType, mutable := m.readGlobalType(r)
		m.globalEntries = m.appendConstant(append(m.globalEntries, valueType, mutable), r)
		m.globals++
	}
}

func (m *module) encodeGlobals() []byte {
	count, meter := m.globals-m.importedGlobals+len(m.references), []byte(nil)
	if !m.part {
		count, meter = count+1, meterEntry()
	}
	out := append(append(appendLen(nil, count), m.globalEntries...), meter...)
	for _, f := range m.references {
		out = append(appendU32(append(out, typeFuncref, 0, opRefFunc), m.callee(f)), opEnd)
	}
	return out
}

func meterEntry() []byte {
	return append(appendSigned([]byte{typeI64, 1, opI64Const}, fullTank), opEnd)
}

// appendConstant rewrites a constant expression.
func (m *module) appendConstant(out []byte, r *reader) []byte {
	for range maxConstantSteps {
		op := r.byte()
		out = append(out, op)
		switch op {
		case opEnd:
			return out
		case opI32Const, opI64Const, opF32Const, opF64Const:
			out = appendNumber(out, op, r)
		case opGlobalGet:
			out = appendU32(out, m.global(r.index("global", m.globals)))
		case opRefNull:
			out = append(out, r.referenceType())
		case opRefFunc:
			out = m.appendReference(out, r)
		case opI32Add, opI32Sub, opI32Mul, opI64Add, opI64Sub, opI64Mul:
		case opVector:
			if r.u32() != vectorConst {
				r.malformed("a constant has an instruction that is not constant")
			}
			out = append(append(out, vectorConst), r.bytes(16)...)
		default:
			r.malformed("a constant has the instruction 0x%02x", op)
			return out
		}
	}
	r.malformed("a constant has more than %d steps", maxConstantSteps)
	return out
}

// appendReference rewrites a function's index outside code, which also
// entitles code to take that function's reference.
func (m *module) appendReference(out []byte, r *reader) []byte {
	f := r.index("function", len(m.funcs))
	m.referable[f] = true
	return appendU32(out, m.callee(f))
}

// referenceGlobal reads the operand of a ref.func in code, and returns a global
// that holds the reference. wazero keeps some memory for every ref.func that it
// runs, so a loop of them would grow the host without bound.
func (m *module) referenceGlobal(r *reader) uint32 {
	f := r.index("function", len(m.funcs))
	if !m.referable[f] {
		r.malformed("it takes a reference to function %d, which it has not declared", f)
	}
	global, ok := m.referenceGlobals[f]
	if !ok {
		global = uint32(m.globals + 1 + len(m.references))
		m.referenceGlobals[f], m.references = global, append(m.references, f)
	}
	return global
}
