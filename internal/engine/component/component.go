package component

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

const header = "\x00asm\x0d\x00\x01\x00"

// A Component has been decoded and validated.
type Component struct {
	Imports, Exports []Extern

	typ     *Type
	customs map[string][]byte

	importedFuncs, exportedFuncs []Signature
	// modules are its core modules, however deeply nested, in order.
	modules []*coreModule
	plan    *plan
}

// A Signature names an imported or exported function.
type Signature struct {
	// Interface is like "a:b/c@1.0.0", or "" for a function outside any. The
	// names of nested instances are joined by "#".
	Interface, Name string
	Type            *Type
}

// Is reports whether data starts as a component does.
func Is(data []byte) bool {
	return len(data) >= len(header) && string(data[:4]) == header[:4] && data[6] == header[6]
}

// Parse decodes and validates a component, but for its core modules' code. It
// takes bounded time and memory. The result shares wasm.
func Parse(wasm []byte) (c *Component, err error) {
	d := &decoder{}
	err = d.guard(func() {
		var root *body
		c, root = d.decode(wasm)
		c.importedFuncs, c.exportedFuncs = d.appendFuncs(nil, "", c.Imports), d.appendFuncs(nil, "", c.Exports)
		c.plan = link(&d.budget, root)
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// errDefect marks a panic that no input should cause.
var errDefect = errors.New("mcprun failed to read the component")

// guard returns the error with which run refuses the component.
func (d *decoder) guard(run func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = p.error
		case invalidity:
			err = fmt.Errorf("the component is malformed near byte %d: %s; build or download it again", d.pos, p)
		default:
			err = fmt.Errorf("%w: %v", errDefect, p)
		}
	}()
	run()
	return nil
}

func (d *decoder) decode(wasm []byte) (*Component, *body) {
	switch {
	case len(wasm) > admit.MaxSize:
		panic(refusal{fmt.Errorf("the component is %d bytes, and the limit is %d MiB; build it without debug information", len(wasm), admit.MaxSize>>20)})
	case !Is(wasm):
		if _, err := admit.Inspect(wasm); err != nil {
			panic(refusal{err}) // it says what the file is
		}
		panic(refusal{errors.New("this is a core module, not a component; check the manifest's abi")})
	}
	d.reader, d.customs = reader{data: wasm, end: len(wasm)}, map[string][]byte{}
	t, root := d.component(nil)
	return &Component{Imports: t.Imports, Exports: t.Exports, typ: t, customs: d.customs, modules: d.modules}, root
}

// Custom returns the content of the first custom section of that name, or nil.
// It does not look into nested components or modules.
func (c *Component) Custom(name string) []byte { return c.customs[name] }

// ImportedFuncs lists the functions that c imports, in order.
func (c *Component) ImportedFuncs() []Signature { return slices.Clone(c.importedFuncs) }

// ExportedFuncs lists the functions that c exports, in order.
func (c *Component) ExportedFuncs() []Signature { return slices.Clone(c.exportedFuncs) }

func (b *budget) appendFuncs(funcs []Signature, iface string, externs []Extern) []Signature {
	for _, e := range externs {
		switch b.spend(1 + (len(iface)+len(e.Name))/16); e.sort() {
		case sortFunc:
			funcs = append(funcs, Signature{iface, e.Name, e.Type})
		case sortInstance:
			funcs = b.appendFuncs(funcs, nestedName(iface, e.Name), e.Type.Exports)
		}
	}
	return funcs
}

func nestedName(outer, name string) string {
	if outer == "" {
		return name
	}
	return outer + "#" + name
}

// outline returns a valid component with only the declarations of its core
// modules, which are next in modules. It parses as the original does, and quickly.
func outline(wasm []byte, modules *[]*coreModule) []byte {
	out := slices.Clone(wasm[:len(header)])
	for r := (reader{data: wasm, pos: len(header), end: len(wasm)}); r.pos < r.end; {
		id, content := r.byte(), r.bytes(r.u32())
		switch id {
		case sectionModule:
			content, *modules = (*modules)[0].declarations, (*modules)[1:]
		case sectionComponent:
			content = outline(content, modules)
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(content))), content...)
	}
	return out
}
