package component

import (
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/admit"
	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

// A builder assembles a component. Each method adds a definition, and returns its index.
type builder struct {
	sections strings.Builder
	counts   [sorts]int
}

func (b *builder) bytes() []byte { return []byte(header + b.sections.String()) }

func (b *builder) next(s sort) int {
	b.counts[s]++
	return b.counts[s] - 1
}

func (b *builder) add(section byte, s sort, entry ...w.Code) int {
	b.sections.WriteString(w.Section(section, strings.Join(entry, "")))
	return b.next(s)
}

func vector(entries ...w.Code) w.Code { return w.Uint(len(entries)) + strings.Join(entries, "") }

func sortCode(s sort) w.Code {
	return [...]w.Code{"\x00\x00", "\x00\x01", "\x00\x02", "\x00\x03", "\x00\x10", "\x00\x11", "\x00\x12", "\x01", "\x03", "\x04", "\x05"}[s]
}

func (b *builder) module(wasm []byte) int {
	b.sections.WriteString("\x01" + w.Sized(string(wasm)))
	return b.next(sortModule)
}

func (b *builder) component(inner *builder) int {
	b.sections.WriteString("\x04" + w.Sized(string(inner.bytes())))
	return b.next(sortComponent)
}

// with is a named item: an argument, or an export of a core instance.
func with(name string, s sort, index int) w.Code {
	if s < sortFunc && s != sortModule {
		return w.Sized(name) + sortCode(s)[1:] + w.Uint(index)
	}
	return w.Sized(name) + sortCode(s) + w.Uint(index)
}

// start instantiates a core module, whose imports from "" are the given items.
func (b *builder) start(module int, imports ...w.Code) int {
	given := b.add(sectionCoreInstance, sortCoreInstance, "\x01", vector(imports...))
	return b.add(sectionCoreInstance, sortCoreInstance, "\x00", w.Uint(module), vector(with("", sortCoreInstance, given)))
}

func (b *builder) instantiate(component int, args ...w.Code) int {
	return b.add(sectionInstance, sortInstance, "\x00", w.Uint(component), vector(args...))
}

// from is an alias of an instance's export.
func (b *builder) from(instance int, s sort, name string) int {
	if s <= sortCoreGlobal {
		return b.add(sectionAlias, s, sortCode(s), "\x01", w.Uint(instance), w.Sized(name))
	}
	return b.add(sectionAlias, s, sortCode(s), "\x00", w.Uint(instance), w.Sized(name))
}

func (b *builder) outer(s sort, index int) int {
	return b.add(sectionAlias, s, sortCode(s), "\x02\x01", w.Uint(index))
}

func (b *builder) define(parts ...w.Code) int { return b.add(sectionType, sortType, parts...) }

// valueOf is a type's index where a primitive could stand.
func valueOf(index int) w.Code { return w.Const(int32(index))[1:] }

// The primitives that tests name.
const (
	u32Code    = "\x79"
	stringCode = "\x73"
)

// funcType has parameters named a, b and so on, and no result if that is "".
func (b *builder) funcType(result w.Code, params ...w.Code) int {
	named := make([]w.Code, len(params))
	for i, param := range params {
		named[i] = w.Sized(string(rune('a'+i))) + param
	}
	if result == "" {
		return b.define("\x40", vector(named...), "\x01\x00")
	}
	return b.define("\x40", vector(named...), "\x00", result)
}

func (b *builder) importing(name string, s sort, typ w.Code) int {
	return b.add(sectionImport, s, "\x00", w.Sized(name), sortCode(s), typ)
}

func (b *builder) export(name string, s sort, index int) int {
	return b.add(sectionExport, s, "\x00", w.Sized(name), sortCode(s), w.Uint(index), "\x00")
}

func (b *builder) lift(core, typ int, options ...w.Code) int {
	return b.add(sectionCanon, sortFunc, "\x00\x00", w.Uint(core), vector(options...), w.Uint(typ))
}

func (b *builder) lower(function int, options ...w.Code) int {
	return b.add(sectionCanon, sortCoreFunc, "\x01\x00", w.Uint(function), vector(options...))
}

// resourceFunc is resource.new (2), resource.drop (3) or resource.rep (4).
func (b *builder) resourceFunc(code, resource int) int {
	return b.add(sectionCanon, sortCoreFunc, w.Uint(code), w.Uint(resource))
}

// run exports a core instance's function under its own name.
func (b *builder) run(instance int, name string, typ int, options ...w.Code) {
	b.export(name, sortFunc, b.lift(b.from(instance, sortCoreFunc, name), typ, options...))
}

// heapStart is where the realloc of heap begins.
const heapStart = 1024

// heap adds a memory with a realloc that never frees, and returns the options that use them.
func (b *builder) heap(pages int, e encoding) []w.Code {
	const and, mul = "\x71", "\x6c"
	m := &w.Module{Pages: pages, Locals: 1}
	m.Data(0, "\x00\x04")
	m.Func("realloc", w.I32+w.I32+w.I32+w.I32, w.I32,
		w.Const(0), w.Load, w.Get(2), w.Add, w.Const(1), w.Sub, w.Get(2), w.Const(-1), mul, and, w.Set(4),
		w.Const(0), w.Get(4), w.Get(3), w.Add, w.Store, w.Get(4))
	heap := b.start(b.module(m.Bytes()))
	return []w.Code{w.Uint(int(e)), "\x03" + w.Uint(b.from(heap, sortCoreMemory, "memory")), "\x04" + w.Uint(b.from(heap, sortCoreFunc, "realloc"))}
}

// valueType encodes t, importing the parts that need names. types lists those.
func (b *builder) valueType(t *Type, named *[]int) w.Code {
	if t == nil {
		return ""
	}
	if t.Kind <= String {
		return string([]byte{codeBool - byte(t.Kind-Bool)})
	}
	optional := func(c w.Code) w.Code { return w.Uint(min(len(c), 1)) + c }
	var parts []w.Code
	for _, f := range t.Fields {
		part := b.valueType(f.Type, named)
		parts = append(parts, map[Kind]w.Code{
			Record: w.Sized(f.Name) + part, Tuple: part, Flags: w.Sized(f.Name), Enum: w.Sized(f.Name),
			VariantKind: w.Sized(f.Name) + optional(part) + "\x00", Option: part, Result: optional(part),
		}[t.Kind])
	}
	switch {
	case t.Kind == List && t.Len > 0:
		return valueOf(b.define("\x67", b.valueType(t.Elem, named), w.Uint(int(t.Len))))
	case t.Kind == List:
		return valueOf(b.define("\x70", b.valueType(t.Elem, named)))
	case t.Kind == Map:
		return valueOf(b.define("\x63", b.valueType(t.Elem.Fields[0].Type, named), b.valueType(t.Elem.Fields[1].Type, named)))
	case t.Kind == Option, t.Kind == Result:
		return valueOf(b.define(map[Kind]w.Code{Option: "\x6b", Result: "\x6a"}[t.Kind], parts[0], parts[1]))
	case t.Kind == Tuple:
		return valueOf(b.define("\x6f", vector(parts...)))
	}
	index := b.define(map[Kind]w.Code{Record: "\x72", VariantKind: "\x71", Flags: "\x6e", Enum: "\x6d"}[t.Kind], vector(parts...))
	*named = append(*named, b.importing(typeName(len(*named)), sortType, "\x00"+w.Uint(index)))
	return valueOf((*named)[len(*named)-1])
}

func typeName(i int) string { return "t" + strconv.Itoa(i) }

// relay is a component whose export "f", a func(a: t) -> t, calls its import
// "next" of that type: the value goes into its memory and out again, twice.
func relay(t *Type, e encoding) *builder {
	b := &builder{}
	value := b.valueType(t, new([]int))
	typ := b.funcType(value, value)
	next := b.importing("next", sortFunc, w.Uint(typ))
	// The core signatures are worked out by the code under test; wasmtime checks that elsewhere.
	parsed, err := Parse(b.bytes())
	if err != nil {
		panic(err)
	}
	f, options := parsed.ImportedFuncs()[0].Type, b.heap(16, e)
	b.run(b.start(b.module(forwarder(f.coreSignature(false), f.coreSignature(true))), with("next", sortCoreFunc, b.lower(next, options...))), "f", typ, options...)
	return b
}

// resultAddress is where a relay has a result that is not flat.
const resultAddress = 8 << 16

func forwarder(lifted, lowered admit.Signature) []byte {
	m := &w.Module{}
	next := m.Import("", "next", string(lowered.Params), string(lowered.Results))
	var args []w.Code
	for i := range lifted.Params {
		args = append(args, w.Get(i))
	}
	body := w.Call(next, args...)
	if len(lowered.Params) > len(lifted.Params) {
		body = w.Call(next, append(args, w.Const(resultAddress))...) + w.Const(resultAddress)
	}
	m.Func("f", string(lifted.Params), string(lifted.Results), body)
	return m.Bytes()
}

// chain is a component with relays nested in it, each calling the one before.
func chain(t *Type, encodings ...encoding) *builder {
	b := &builder{}
	var named []int
	value := b.valueType(t, &named)
	typ := b.funcType(value, value)
	next := b.importing("next", sortFunc, w.Uint(typ))
	for _, e := range encodings {
		var args []w.Code
		for i, index := range named {
			args = append(args, with(typeName(i), sortType, index))
		}
		next = b.from(b.instantiate(b.component(relay(t, e)), append(args, with("next", sortFunc, next))...), sortFunc, "f")
	}
	b.export("f", sortFunc, next)
	return b
}

const i32ToNothing = "\x60\x01\x7f\x00"

// indirect is a shim, as toolchains write to break a cycle: its export "call"
// passes an i32 to whatever is later put in its "table".
func indirect() []byte {
	return []byte(w.Header + w.Section(1, i32ToNothing) + w.Section(3, "\x00") + w.Section(4, "\x70\x00\x01") +
		w.Section(7, w.Sized("call")+"\x00\x00", w.Sized("table")+"\x01\x00") + w.Section(10, w.Sized("\x00"+w.Get(0)+w.Const(0)+"\x11\x00\x00\x0b")))
}

// fill puts a core function in a shim's table.
func (b *builder) fill(shim, function int) {
	fixup := w.Header + w.Section(1, i32ToNothing) + w.Section(2, "\x00\x01f\x00\x00", "\x00\x00\x01\x70\x00\x01") + w.Section(9, "\x00"+w.Const(0)+"\x0b\x01\x00")
	b.start(b.module([]byte(fixup)), with("f", sortCoreFunc, function), with("", sortCoreTable, b.from(shim, sortCoreTable, "table")))
}
