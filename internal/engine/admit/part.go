package admit

import "strconv"

// PartVersion is to [AdmitPart] what [Version] is to [Admit].
const PartVersion = "c39c8a8c"

// Where a part finds its imports. Each is named by its position in PartImports,
// and its meter is the only export of an instance of [SharedMeter].
const (
	PartImports = "imports"
	PartMeter   = "meter"
)

// What wazero allocates, in bytes, for each instance of a part: a component can
// have many, where a plain module has one.
const (
	instanceBytes = 4096
	globalBytes   = 112
	importBytes   = 128
	segmentBytes  = 24
)

// typeWeight is how many functions a type weighs, since it gets a native entry point.
const typeWeight = 8

// AdmitPart is [Admit] for a core module of a component. The parts of one
// instance share a meter, so fuel and stack depth carry from one to the next.
// A part does not call [Tick] after an imported call, since most go to another
// part: the host's functions must look at the deadline themselves.
//
// The result's Interface has sizes alone. See [Declared] for the rest.
func AdmitPart(wasm []byte) (*Module, error) { return admit(wasm, true) }

// SharedMeter returns a module that exports a meter, under the name [PartMeter].
func SharedMeter() []byte {
	out := appendSection([]byte(header), sectionGlobal, append([]byte{1}, meterEntry()...))
	return appendSection(out, sectionExport, append(appendSized([]byte{1}, PartMeter), byte(Global), 0))
}

// A Shape is the type of a table, memory or global.
type Shape struct {
	// Value is a table's elements or a global's type.
	Value   byte
	Mutable bool
	// Max is the largest uint32 if a table or memory has no maximum.
	Min, Max uint32
}

// An Extern is an import or, with no Module, an export, with all of its type.
type Extern struct {
	Import
	Shape
}

// Declarations are what is needed to link a part.
type Declarations struct {
	Imports, Exports []Extern
	// Wasm has only the sections that Declared reads, and so gives the same result.
	Wasm []byte
	// Size weighs what the host keeps of the module when that is loaded, in functions.
	Size int
	// HasMemory reports whether it defines a memory.
	HasMemory bool
}

// Declared returns what a part imports and exports, without reading its code.
func Declared(wasm []byte) (*Declarations, error) {
	m, err := parse(wasm, true)
	if err != nil {
		return nil, err
	}
	d := &Declarations{Wasm: []byte(header), HasMemory: m.memories > 0 && !m.importedMemory}
	d.Size = len(m.funcs) + m.globals + int(m.tableEntries) + m.segments()
	for _, t := range m.types {
		d.Size += typeWeight + len(t.Params) + len(t.Results)
	}
	extern := func(i Import, index uint32) Extern {
		if i.Kind == Func {
			return Extern{Import: i}
		}
		return Extern{i, m.shapes[i.Kind][index]}
	}
	var seen [Global + 1]uint32
	for _, i := range m.imports {
		d.Imports = append(d.Imports, extern(i.Import, seen[i.Kind]))
		seen[i.Kind]++
	}
	for _, e := range m.exports {
		d.Exports = append(d.Exports, extern(Import{Name: e.Name, Kind: e.Kind, Type: e.Type}, e.index))
	}
	for id := sectionType; id <= sectionExport; id++ {
		d.Wasm = appendSection(d.Wasm, id, m.sections[id])
	}
	return d, nil
}

// Glue returns a module without code that imports each of from, and exports it
// under its position: its instance is a part's [PartImports].
func Glue(from []Extern) []byte {
	m := &module{addedTypes: map[string]uint32{}}
	imports, exports := appendLen(nil, len(from)), appendLen(nil, len(from))
	var seen [Global + 1]uint32
	for at, e := range from {
		entry := importEntry{Import: e.Import}
		switch e.Kind {
		case Func:
			entry.description = appendU32(nil, m.addType(e.Type))
		case Table:
			entry.description = []byte{e.Value, 0, 0}
		case Memory:
			entry.description = []byte{0, 0}
		case Global:
			if entry.description = []byte{e.Value, 0}; e.Mutable {
				entry.description[1] = 1
			}
		}
		imports = entry.append(imports, e.Module, e.Name)
		exports = appendU32(append(appendSized(exports, strconv.Itoa(at)), byte(e.Kind)), seen[e.Kind])
		seen[e.Kind]++
	}
	out := appendSection([]byte(header), sectionType, m.encodeTypes())
	return appendSection(appendSection(out, sectionImport, imports), sectionExport, exports)
}

// encodePartImports starts the import section, and leaves room for Tick.
func (m *module) encodePartImports() []byte {
	out := appendLen(nil, len(m.imports)+2)
	for at, i := range m.imports {
		out = i.append(out, PartImports, strconv.Itoa(at))
	}
	return importEntry{Import{Kind: Global}, []byte{typeI64, 1}}.append(out, PartMeter, PartMeter)
}

// directCallee is callee for a call instruction, which in a part needs no wrapper.
func (m *module) directCallee(i uint32) uint32 {
	if m.part && int(i) < m.importedFuncs {
		return i
	}
	return m.callee(i)
}

// forwarderBody is a part's wrapper, for an import that it exports or puts in a
// table. It is metered, since a call can pass through one in every part.
func (m *module) forwarderBody(index uint32, signature Signature) []byte {
	frame := frameSize(len(signature.Params)+len(signature.Results), 0)
	out := m.appendCharge([]byte{0}, frame, frame)
	for param := range signature.Params {
		out = appendLen(append(out, opLocalGet), param)
	}
	return append(m.appendMeterAdd(appendU32(append(out, opCall), index), -frame), opEnd)
}

// segments counts the element and data segments.
func (m *module) segments() (n int) {
	for _, id := range []byte{sectionElement, sectionData} {
		n += int((&reader{data: m.sections[id]}).count("segments", maxSegments))
	}
	return n
}

func (m *module) describePart() Interface {
	in := Interface{TableBytes: m.tableBytes(false), GrowsTables: m.growsTables}
	in.TableRoom = m.tableBytes(true) - in.TableBytes
	in.TableBytes += instanceBytes + uint64(m.globals+len(m.references))*globalBytes + uint64(len(m.imports))*importBytes
	in.TableBytes += uint64(m.segments()) * segmentBytes
	if !m.importedMemory {
		in.MemoryBytes = m.memoryBytes
	}
	return in
}
