package component

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// A coreModule is one that the component embeds.
type coreModule struct {
	// index is its place in Component.modules.
	index              int
	wasm, declarations []byte
	*moduleType
	hasMemory bool
}

// A moduleType is what a core module imports and exports.
type moduleType struct {
	imports []*admit.Extern
	byName  map[[2]string]*admit.Extern
	exports map[string]*admit.Extern
}

// A coreType is a module's or else a function's.
type coreType struct {
	module    *moduleType
	signature admit.Signature
}

func newModuleType() *moduleType {
	return &moduleType{byName: map[[2]string]*admit.Extern{}, exports: map[string]*admit.Extern{}}
}

func (m *moduleType) addImport(e *admit.Extern) {
	name := [2]string{e.Module, e.Name}
	if m.byName[name] != nil {
		invalid("a core module imports %.100q from %.100q twice", e.Name, e.Module)
	}
	m.byName[name], m.imports = e, append(m.imports, e)
}

func addCoreExport(exports map[string]*admit.Extern, name string, e *admit.Extern) {
	if exports[name] != nil {
		invalid("the core export %.100q is defined twice", name)
	}
	exports[name] = e
}

func (d *decoder) coreModule(s *scope) {
	m := &coreModule{index: len(d.modules), wasm: d.bytes(uint32(d.end - d.pos)), moduleType: newModuleType()}
	d.modules = append(d.modules, m)
	bound("core modules", len(d.modules), maxModules)
	if Is(m.wasm) {
		invalid("a component stands where a core module should")
	}
	declared, err := admit.Declared(m.wasm)
	if err != nil {
		panic(refusal{fmt.Errorf("in core module %d of the component: %w", m.index, err)})
	}
	d.spend(bigStep*(len(declared.Imports)+len(declared.Exports)) + declared.Size)
	m.declarations, m.hasMemory = declared.Wasm, declared.HasMemory
	for i := range declared.Imports {
		m.addImport(&declared.Imports[i])
	}
	for i, e := range declared.Exports {
		addCoreExport(m.exports, e.Name, &declared.Exports[i])
	}
	s.define(Extern{Type: d.newType(Type{Kind: ModuleKind, module: m.moduleType})}, step{op: opModule, module: m})
}

func (d *decoder) coreInstance(s *scope) {
	how, exports := step{op: opBundle, sort: sortCoreInstance}, map[string]*admit.Extern{}
	if d.choice("kind of core instance", 2) == 0 {
		how.op, how.from = opInstantiateCore, ref{sort: sortModule, index: d.u32()}
		module := at(s.items[sortModule], sortModule, how.from.index).module
		how.args, exports = d.coreArguments(s, module), module.exports
	} else {
		for range d.count() {
			name, r := d.name(), ref{sort: d.coreSort(), index: d.u32()}
			if d.spend(2); r.sort > sortCoreGlobal {
				invalid("a core instance cannot export a %s", r.sort)
			}
			addCoreExport(exports, name, at(s.core[r.sort], r.sort, r.index))
			how.args = append(how.args, argument{name, r})
		}
	}
	s.coreInstances = append(s.coreInstances, exports)
	s.record(how)
}

// coreArguments reads the instances that supply a module's imports.
func (d *decoder) coreArguments(s *scope, module *moduleType) (args []argument) {
	given := map[string]map[string]*admit.Extern{}
	for range d.count() {
		name := d.name()
		d.expect("sort of a core argument", 0x12)
		r := ref{sort: sortCoreInstance, index: d.u32()}
		if d.spend(2); given[name] != nil {
			invalid("the core argument %.100q is given twice", name)
		}
		given[name], args = at(s.coreInstances, r.sort, r.index), append(args, argument{name, r})
	}
	for _, want := range module.imports {
		if !d.coreMatches(given[want.Module][want.Name], want) {
			invalid("a core module is not given the %s that it imports as %.100q from %.100q", want.Kind, want.Name, want.Module)
		}
	}
	return args
}

// coreMatches reports whether have, which may be nil, can be imported as want.
func (b *budget) coreMatches(have, want *admit.Extern) bool {
	b.spend(1)
	return have != nil && have.Kind == want.Kind && sameSignature(have.Type, want.Type) &&
		have.Value == want.Value && have.Mutable == want.Mutable && have.Min >= want.Min && have.Max <= want.Max
}

func sameSignature(a, b admit.Signature) bool {
	return slices.Equal(a.Params, b.Params) && slices.Equal(a.Results, b.Results)
}

func (d *decoder) coreAlias(s *scope, want sort) {
	from, name := ref{sort: sortCoreInstance, index: d.u32()}, d.name()
	e := at(s.coreInstances, from.sort, from.index)[name]
	if e == nil || sort(e.Kind) != want {
		invalid("core instance %d exports no %s named %.100q", from.index, want, name)
	}
	s.defineCore(e, step{op: opExported, from: from, name: name})
}

// coreFunc reads the index of a core function that must have some type.
func (d *decoder) coreFunc(s *scope, role string, params, results []byte) ref {
	r := ref{sort: sortCoreFunc, index: d.u32()}
	checkCoreFunc(s, r, role, admit.Signature{Params: params, Results: results})
	return r
}

func checkCoreFunc(s *scope, r ref, role string, want admit.Signature) {
	if have := at(s.core[sortCoreFunc], r.sort, r.index).Type; !sameSignature(have, want) {
		invalid("a %s has the type %.200s, and needs %s", role, have, want)
	}
}

func (d *decoder) coreTypeDefinition(s *scope) {
	var t coreType
	switch code := d.byte(); {
	case code == 0x60:
		t.signature = admit.Signature{Params: d.coreValueTypes(), Results: d.coreValueTypes()}
	case code == 0x50 && s.kind != inModuleType:
		t.module = d.moduleType(d.newScope(s, inModuleType))
	case code == 0, code == 0x4e, code == 0x4f, code == 0x5e, code == 0x5f:
		unsupported(featureGC, "a struct, array or recursive type")
	default:
		unknown("core type", code)
	}
	s.coreTypes = append(s.coreTypes, t)
}

func (d *decoder) coreValueTypes() []byte {
	n := d.count()
	d.spend(n / 8)
	bound("values in a core function type", n, 1000)
	types := make([]byte, n)
	for i := range types {
		types[i] = d.coreValueType()
	}
	return types
}

func (d *decoder) coreValueType() byte {
	t := d.byte()
	switch {
	case t >= 0x7b && t <= i32, isReference(t):
	case t == 0x63, t == 0x64, t >= 0x69 && t <= 0x74:
		unsupported(featureGC, "a typed reference")
	default:
		unknown("core value type", t)
	}
	return t
}

func isReference(t byte) bool { return t == 0x70 || t == 0x6f }

func (d *decoder) moduleType(s *scope) *moduleType {
	m := newModuleType()
	for range d.count() {
		switch d.spend(bigStep); d.choice("declaration in a module type", 4) {
		case 0:
			module, name := d.name(), d.name()
			e := d.coreExtern(s)
			e.Module, e.Name = module, name
			m.addImport(e)
		case 1:
			d.coreTypeDefinition(s)
		case 2:
			d.expect("sort of an alias in a module type", 0x10)
			d.expect("kind of alias in a module type", 1)
			if d.outerAlias(s, sortCoreType); s.coreTypes[len(s.coreTypes)-1].module != nil {
				invalid("a module type names another")
			}
		case 3:
			addCoreExport(m.exports, d.name(), d.coreExtern(s))
		}
	}
	return m
}

func (d *decoder) coreExtern(s *scope) *admit.Extern {
	e := &admit.Extern{}
	switch kind := d.coreSort(); kind {
	case sortCoreFunc:
		e.Type = at(s.coreTypes, sortCoreType, d.u32()).signature
	case sortCoreTable:
		if e.Kind, e.Value = admit.Table, d.coreValueType(); !isReference(e.Value) {
			unknown("type of a table's elements", e.Value)
		}
		e.Min, e.Max = d.limits(math.MaxUint32)
	case sortCoreMemory:
		e.Kind = admit.Memory
		e.Min, e.Max = d.limits(1 << 16)
	case sortCoreGlobal:
		e.Kind, e.Value, e.Mutable = admit.Global, d.coreValueType(), d.choice("mutability", 2) == 1
	default:
		invalid("a core module cannot import or export a %s", kind)
	}
	return e
}

func (d *decoder) limits(most uint32) (lower, upper uint32) {
	flags := d.choice("kind of limit", 8)
	switch {
	case flags&2 != 0:
		unsupported(featureThreads, "a shared memory")
	case flags&4 != 0:
		unsupported(featureMemory64, "64-bit addresses")
	}
	lower, upper = d.u32(), math.MaxUint32
	if flags == 1 {
		upper = d.u32()
	}
	if lower > min(upper, most) || flags == 1 && upper > most {
		invalid("a table or memory has impossible limits")
	}
	return lower, upper
}
