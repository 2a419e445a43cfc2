package admit

import "fmt"

// Version identifies the pass's output, for caches of compiled code. It is a
// digest of what the pass makes of a sample, which TestVersionFollowsTheOutput
// keeps current.
const Version = "1935e711"

// The bounds on a module's shape. Real toolchains stay far below them; each
// bounds memory that the host spends outside the guest's own.
const (
	// MaxSize admits a Python interpreter (about 30 MiB) with room to spare.
	MaxSize = 128 << 20

	maxTypes           = 20_000    // each gets a native entry point whenever the module is loaded
	maxSignature       = 1_000     // parameters, or results, of one type; as in browsers
	maxSignatureValues = 200_000   // in all types together
	maxImports         = 10_000    // each gets a wrapper
	maxExports         = 100_000   // as in browsers
	maxFunctions       = 1_000_000 // as in browsers
	maxGlobals         = 100_000   // each is allocated for every instance
	maxTables          = 100
	maxTableEntries    = 1 << 20 // in all tables together: 8 MiB
	maxSegments        = 200_000 // Go's linker writes up to 100,000
	maxLocals          = 50_000  // in one function, as in browsers
	maxModuleLocals    = 1 << 24 // a few bytes declare thousands
	maxName            = 4 << 10
)

// A Module is a module that has passed admission.
type Module struct {
	Interface
	// Wasm is the rewritten module. It imports [Tick] from [MeterModule].
	Wasm []byte

	plainData bool
}

// Admit checks wasm and rewrites it as the package's documentation describes.
// Its time and memory are linear in the size of wasm.
func Admit(wasm []byte) (*Module, error) { return admit(wasm, false) }

func admit(wasm []byte, part bool) (*Module, error) {
	m, err := parse(wasm, part)
	if err != nil {
		return nil, err
	}
	out, err := m.rewrite()
	if err != nil {
		return nil, err
	}
	return &Module{Interface: m.describe(), Wasm: out, plainData: m.plainData}, nil
}

// Inspect returns what a module imports and exports, without reading its code.
func Inspect(wasm []byte) (*Interface, error) {
	m, err := parse(wasm, false)
	if err != nil {
		return nil, err
	}
	described := m.describe()
	return &described, nil
}

// rewrite encodes the admitted module. Custom sections are left out, except
// for the names of functions, which a trap's stack trace shows.
func (m *module) rewrite() ([]byte, error) {
	// Code comes first: it decides which types and globals are added.
	code, err := m.rewriteCode()
	if err != nil {
		return nil, err
	}
	data, segments, err := m.rewriteData()
	if err != nil {
		return nil, err
	}
	functions := m.encodeFunctions()
	imports := m.encodeImports()

	out := make([]byte, 0, len(code)+len(data)+len(m.sections[sectionElement])+len(m.names)+1<<16)
	out = append(out, header...)
	out = appendSection(out, sectionType, m.encodeTypes())
	out = appendSection(out, sectionImport, imports)
	out = appendSection(out, sectionFunction, functions)
	out = appendSection(out, sectionTable, m.encodeTables())
	out = appendSection(out, sectionMemory, m.sections[sectionMemory])
	out = appendSection(out, sectionGlobal, m.encodeGlobals())
	out = appendSection(out, sectionExport, m.encodeExports())
	out = appendSection(out, sectionStart, m.start)
	out = appendSection(out, sectionElement, m.elements)
	if m.namesData {
		out = appendSection(out, sectionDataCount, appendU32(nil, segments))
	}
	out = appendSection(out, sectionCode, code)
	out = appendSection(out, sectionData, data)
	return appendSection(out, sectionCustom, m.rewriteNames()), nil
}

func errTooMany(what string, n, limit uint64) error {
	return fmt.Errorf("the module has %d %s, and the limit is %d", n, what, limit)
}
