package admit

type importEntry struct {
	Import
	description []byte // as encoded, after the kind
}

func (i importEntry) append(out []byte, module, name string) []byte {
	return append(append(appendSized(appendSized(out, module), name), byte(i.Kind)), i.description...)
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
		if err := checkToolchain(i); err != nil && !m.part {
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
			m.readTable(r)
			m.importedTables++
		case Memory:
			m.readMemory(r)
			m.importedMemory = true
		case Global:
			m.readGlobalType(r)
			m.globals++
		}
		m.imports = append(m.imports, importEntry{i, r.data[start:r.pos]})
	}
	m.importedFuncs, m.importedGlobals = len(m.funcs), m.globals
}

func (m *module) encodeImports() []byte {
	var out []byte
	if m.part {
		out = m.encodePartImports()
	} else {
		out = appendLen(nil, len(m.imports)+1)
		for _, i := range m.imports {
			out = i.append(out, i.LinkedModule(), i.Name)
		}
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
		switch e.Kind {
		case Func:
			index = m.callee(index)
		case Global:
			index = m.global(index)
		}
		out = appendU32(append(appendSized(out, e.Name), byte(e.Kind)), index)
	}
	return out
}

func (m *module) readStart(r *reader) {
	m.start = appendU32(nil, m.callee(r.index("function", len(m.funcs))))
}
