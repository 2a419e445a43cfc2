package admit

type importEntry struct {
	Import
	description []byte // as encoded, after the kind
}

type exportEntry struct {
	Export
	index uint32
}

func (r *reader) kind() Kind {
	kind := Kind(r.byte())
	switch {
	case kind <= Global:
		return kind
	case kind == Global+1:
		r.unsupported(featureExceptions, "a tag")
	default:
		r.malformed("it imports or exports the unknown kind %d", byte(kind))
	}
	return Func
}

func (m *module) readImports(r *reader) {
	for range r.count("imports", maxImports) {
		i := Import{Module: r.name(), Name: r.name(), Kind: r.kind()}
		if err := checkToolchain(i); err != nil {
			r.fail(err)
		}
		start := r.pos
		switch i.Kind {
		case Func:
			t := r.index("type", m.declaredTypes)
			if r.err != nil {
				return
			}
			i.Type, m.funcs = m.types[t], append(m.funcs, t)
		case Table:
			r.table()
			m.importedTables++
		case Memory:
			m.readMemory(r)
			m.importedMemory = true
		case Global:
			r.globalType()
			m.globals++
		}
		m.imports = append(m.imports, importEntry{i, r.data[start:r.pos]})
	}
	m.importedFuncs, m.importedGlobals = len(m.funcs), m.globals
}

func (m *module) encodeImports() []byte {
	out := appendLen(nil, len(m.imports)+1)
	for _, i := range m.imports {
		out = appendSized(appendSized(out, i.LinkedModule()), i.Name)
		out = append(append(out, byte(i.Kind)), i.description...)
	}
	i64 := []byte{typeI64}
	out = appendSized(appendSized(out, MeterModule), MeterFunc)
	return appendU32(append(out, byte(Func)), m.addType(Signature{i64, i64}))
}

func (m *module) readExports(r *reader) {
	counts := [...]int{Func: len(m.funcs), Table: m.tableCount(), Memory: m.memories, Global: m.globals}
	for range r.count("exports", maxExports) {
		e := exportEntry{Export: Export{Name: r.name(), Kind: r.kind()}}
		e.index = r.index(e.Kind.String(), counts[e.Kind])
		if r.err != nil {
			return
		}
		if e.Kind == Func {
			e.Type, m.referable[e.index] = m.types[m.funcs[e.index]], true
		}
		m.exports = append(m.exports, e)
	}
}

func (m *module) encodeExports() []byte {
	out := appendLen(nil, len(m.exports))
	for _, e := range m.exports {
		index := e.index
		if e.Kind == Func {
			index = m.callee(index)
		}
		out = appendU32(append(appendSized(out, e.Name), byte(e.Kind)), index)
	}
	return out
}

func (m *module) readStart(r *reader) {
	m.start = appendU32(nil, m.callee(r.index("function", len(m.funcs))))
}
