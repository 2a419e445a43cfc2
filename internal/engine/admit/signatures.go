package admit

const (
	typeI32       = 0x7f
	typeI64       = 0x7e
	typeFuncref   = 0x70
	typeExternref = 0x6f
	typeFunc      = 0x60
	typeNone      = 0x40 // of a block that takes and leaves nothing
)

// valueTypeName returns "" for a byte that is no value type of WebAssembly 2.0.
func valueTypeName(t byte) string {
	switch t {
	case typeI32:
		return "i32"
	case typeI64:
		return "i64"
	case 0x7d:
		return "f32"
	case 0x7c:
		return "f64"
	case 0x7b:
		return "v128"
	case typeFuncref:
		return "funcref"
	case typeExternref:
		return "externref"
	}
	return ""
}

func (r *reader) valueType() byte {
	t := r.byte()
	switch {
	case valueTypeName(t) != "":
	case t == 0x63, t == 0x64:
		r.unsupported(featureTypedRefs, "a typed reference")
	case t == 0x69, t == 0x74:
		r.unsupported(featureExceptions, "exnref")
	case t >= 0x6a && t <= 0x73:
		r.unsupported(featureGC, "a reference to a managed object")
	default:
		r.malformed("it has the unknown value type 0x%02x", t)
	}
	return t
}

func (r *reader) referenceType() byte {
	t := r.valueType()
	if t != typeFuncref && t != typeExternref {
		r.malformed("%s is not a reference type", valueTypeName(t))
	}
	return t
}

func (r *reader) valueTypes() []byte {
	types := make([]byte, r.count("values in one function type", maxSignature))
	for i := range types {
		types[i] = r.valueType()
	}
	return types
}

func (m *module) readTypes(r *reader) {
	values := 0
	for range r.count("types", maxTypes) {
		switch form := r.byte(); form {
		case typeFunc:
		case 0x4e, 0x4f, 0x50, 0x5e, 0x5f:
			r.unsupported(featureGC, "a struct, array or recursive type")
		default:
			r.malformed("it has the unknown kind of type 0x%02x", form)
		}
		s := Signature{Params: r.valueTypes(), Results: r.valueTypes()}
		if values += len(s.Params) + len(s.Results); values > maxSignatureValues {
			r.fail(errTooMany("or more values in its function types", uint64(values), maxSignatureValues))
		}
		m.types = append(m.types, s)
	}
	m.declaredTypes = len(m.types)
}

// addType returns the index of a type that the pass needs.
func (m *module) addType(s Signature) uint32 {
	key := string(s.append(nil))
	index, ok := m.addedTypes[key]
	if !ok {
		index = uint32(len(m.types))
		m.types, m.addedTypes[key] = append(m.types, s), index
	}
	return index
}

func (s Signature) append(b []byte) []byte {
	return appendSized(appendSized(append(b, typeFunc), s.Params), s.Results)
}

func (m *module) encodeTypes() []byte {
	out := appendLen(nil, len(m.types))
	for _, s := range m.types {
		out = s.append(out)
	}
	return out
}

func (m *module) readFunctions(r *reader) {
	for range r.count("functions", maxFunctions) {
		m.funcs = append(m.funcs, r.index("type", m.declaredTypes))
	}
}

func (m *module) encodeFunctions() []byte {
	i32 := []byte{typeI32}
	out := appendLen(nil, len(m.funcs)+2)
	for _, t := range m.funcs[m.importedFuncs:] {
		out = appendU32(out, t)
	}
	out = appendU32(out, m.addType(Signature{}))
	out = appendU32(out, m.addType(Signature{i32, i32}))
	for _, t := range m.funcs[:m.importedFuncs] {
		out = appendU32(out, t)
	}
	return out
}
