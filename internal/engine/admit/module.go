package admit

import (
	"fmt"
	"slices"
)

const (
	sectionCustom byte = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
)

// sectionOrder is the order that the binary format requires.
const sectionOrder = "\x01\x02\x03\x04\x05\x0d\x06\x07\x08\x09\x0c\x0a\x0b"

func sectionName(id byte) string {
	return "its " + [...]string{
		"custom", "type", "import", "function", "table", "memory", "global",
		"export", "start", "element", "code", "data", "data count", "tag",
	}[id] + " section"
}

// A module is what the pass knows of its input.
//
// The admitted module keeps every index of the original, except for functions:
//
//	imported functions | Tick | defined functions | refuel, chargeBulk | a wrapper for each import
//
// Its globals are the original's, then the meter, then those that stand in for ref.func.
// A part imports its meter, which thus comes before the globals that it defines.
type module struct {
	part     bool // of a component
	sections [sectionTag + 1][]byte
	names    []byte // the "name" section

	types         []Signature
	declaredTypes int // the rest were added by the pass
	addedTypes    map[string]uint32

	imports       []importEntry
	exports       []exportEntry
	funcs         []uint32 // the type of each function, imports first
	importedFuncs int

	tables         []table // without the imported ones
	importedTables int
	tableEntries   uint64 // in all element segments
	growsTables    bool

	memories       int
	importedMemory bool
	memoryBytes    uint64

	globals, importedGlobals int
	referable                map[uint32]bool   // the functions that ref.func may name
	referenceGlobals         map[uint32]uint32 // function → the global that holds its reference
	references               []uint32          // those functions, in the order of their globals

	shapes [Global + 1][]Shape // of each table, memory and global, as declared

	namesData bool // the code has memory.init or data.drop
	plainData bool // every data segment has a fixed place inside the memory, and no name

	// These parts are rewritten as they are read.
	globalEntries, start, elements []byte
}

// parse reads all of a module but its code and data.
func parse(wasm []byte, part bool) (*module, error) {
	if err := checkHeader(wasm); err != nil {
		return nil, err
	}
	m := &module{part: part, addedTypes: map[string]uint32{}, referable: map[uint32]bool{}, referenceGlobals: map[uint32]uint32{}}
	if err := m.split(wasm); err != nil {
		return nil, err
	}
	for _, section := range []struct {
		id   byte
		read func(*reader)
	}{
		{sectionType, m.readTypes},
		{sectionImport, m.readImports},
		{sectionFunction, m.readFunctions},
		{sectionTable, m.readTables},
		{sectionMemory, m.readMemories},
		{sectionTag, func(r *reader) { r.unsupported(featureExceptions, "a tag section") }},
		{sectionGlobal, m.readGlobals},
		{sectionExport, m.readExports},
		{sectionStart, m.readStart},
		{sectionElement, m.readElements},
	} {
		if m.sections[section.id] == nil {
			continue
		}
		r := &reader{data: m.sections[section.id]}
		section.read(r)
		if err := r.finish(); err != nil {
			return nil, within(sectionName(section.id), err)
		}
	}
	return m, nil
}

// split finds the sections.
func (m *module) split(wasm []byte) error {
	r := &reader{data: wasm, pos: len(header)}
	last := -1
	for r.left() > 0 {
		id := r.byte()
		if id > sectionTag {
			return &malformedError{problem: fmt.Sprintf("it has the unknown section %d", id)}
		}
		content := r.bytes(r.u32())
		if id == sectionCustom {
			m.readCustom(r, content)
		} else {
			place := slices.Index([]byte(sectionOrder), id)
			if place <= last {
				r.malformed("that section is repeated or out of order")
			}
			last, m.sections[id] = place, content
		}
		if r.err != nil {
			return within(sectionName(id), r.err)
		}
	}
	return nil
}

func (m *module) readCustom(outer *reader, content []byte) {
	r := reader{data: content}
	if r.name() == "name" {
		m.names = content[r.pos:]
	}
	if r.err != nil {
		outer.fail(r.err)
	}
}

// rewriteNames returns a name section with the names of functions alone, or
// nil. Names are only a help, so a damaged section is dropped.
func (m *module) rewriteNames() []byte {
	const functionNames = 1
	r := &reader{data: m.names}
	for r.left() > 0 {
		id, content := r.byte(), r.bytes(r.u32())
		if id != functionNames {
			continue
		}
		r = &reader{data: content}
		n := r.count("names", uint32(len(m.funcs)))
		names := appendU32(nil, n)
		for range n {
			index := r.index("function", len(m.funcs))
			if int(index) >= m.importedFuncs {
				index = m.callee(index)
			}
			names = appendSized(appendU32(names, index), r.name())
		}
		if r.finish() == nil {
			return appendSection(appendSized(nil, "name"), functionNames, names)
		}
	}
	return nil
}

// callee is the function of the admitted module that takes the place of the
// original's function i, wherever that is named.
func (m *module) callee(i uint32) uint32 {
	if int(i) < m.importedFuncs {
		return m.chargeBulkFunc() + 1 + i
	}
	return i + 1
}

func (m *module) tickFunc() uint32       { return uint32(m.importedFuncs) }
func (m *module) refuelFunc() uint32     { return uint32(len(m.funcs)) + 1 }
func (m *module) chargeBulkFunc() uint32 { return uint32(len(m.funcs)) + 2 }

func (m *module) meterGlobal() uint32 {
	if m.part {
		return uint32(m.importedGlobals)
	}
	return uint32(m.globals)
}

// global is the admitted module's index of the original's global i.
func (m *module) global(i uint32) uint32 {
	if m.part && i >= m.meterGlobal() {
		return i + 1
	}
	return i
}
