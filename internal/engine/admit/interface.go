package admit

import "strings"

// Interface is what a module asks of its host and offers to it. Imports have
// the names that the module's author gave them.
type Interface struct {
	Imports []Import
	Exports []Export
	// MemoryBytes is the size of its memory when it starts.
	MemoryBytes uint64
	// TableBytes is the most host memory that one instance's tables can take.
	TableBytes uint64
	// TableRoom is how much a part's tables can add to that, if it or another
	// part GrowsTables.
	TableRoom   uint64 `json:",omitzero"`
	GrowsTables bool   `json:",omitzero"`
}

// Kind is the sort of thing that is imported or exported.
type Kind byte

// The kinds, numbered as in the binary format.
const (
	Func Kind = iota
	Table
	Memory
	Global
)

func (k Kind) String() string {
	return [...]string{"function", "table", "memory", "global"}[k]
}

// An Import is something that the host must supply.
type Import struct {
	Module, Name string
	Kind         Kind
	Type         Signature // of a function
}

// An Export is something that the host can reach.
type Export struct {
	Name string
	Kind Kind
	Type Signature // of a function
}

// A Signature is a function's type. Each byte is a value type as the binary
// format, and wazero's api.ValueType, encodes it.
type Signature struct{ Params, Results []byte }

// String gives the form "(i32, i32) -> (i64)".
func (s Signature) String() string {
	list := func(types []byte) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = valueTypeName(t)
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(s.Params) + " -> " + list(s.Results)
}

// GuardedExtism is the import module that takes the place of Extism's for the
// functions that are unsafe as they come: HTTP, which knows nothing of grants,
// and those through which a guest could damage the kernel's list of blocks.
const GuardedExtism = "mcprun:extism"

// ExtismModule is the import module of Extism's kernel.
const ExtismModule = "extism:host/env"

const wasiModule = "wasi_snapshot_preview1"

// LinkedModule is the import module that supplies i once the module is admitted.
func (i Import) LinkedModule() string {
	if i.Module == ExtismModule {
		switch i.Name {
		case "http_request", "http_status_code", "http_headers", "alloc", "reset", "store_u8", "store_u64":
			return GuardedExtism
		}
	}
	return i.Module
}

// HasImport reports whether the module imports name from module.
func (in *Interface) HasImport(module, name string) bool {
	for _, i := range in.Imports {
		if i.Module == module && i.Name == name {
			return true
		}
	}
	return false
}

// HasFunc reports whether the module exports a function of that name.
func (in *Interface) HasFunc(name string) bool {
	for _, e := range in.Exports {
		if e.Kind == Func && e.Name == name {
			return true
		}
	}
	return false
}

func (m *module) describe() Interface {
	if m.part {
		return m.describePart()
	}
	in := Interface{MemoryBytes: m.memoryBytes, TableBytes: m.tableBytes(m.growsTables)}
	for _, i := range m.imports {
		in.Imports = append(in.Imports, i.Import)
	}
	for _, e := range m.exports {
		in.Exports = append(in.Exports, e.Export)
	}
	return in
}
