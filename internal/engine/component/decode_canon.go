package component

import "github.com/mcprun/mcprun/internal/engine/admit"

// An encoding is that of a guest's strings, numbered as in the binary format.
type encoding byte

const (
	utf8Strings encoding = iota
	utf16Strings
	// compactStrings are Latin-1, or UTF-16 where that will not do.
	compactStrings
)

// options are those of a lifted or lowered function. What is absent is nil.
type options struct {
	encoding                    encoding
	memory, realloc, postReturn *ref
}

func (d *decoder) canon(s *scope) {
	switch code := d.byte(); {
	case code == 0:
		d.lift(s)
	case code == 1:
		d.lower(s)
	case code <= 4:
		d.resourceBuiltin(s, [...]op{opResourceNew, opResourceDrop, opResourceRep}[code-2])
	case code >= 0x1c && code <= 0x1e:
		unsupported(featureErrorContext, "an error-context built-in")
	case code <= 0x25:
		unsupported(featureAsync, "a task, stream, future or waitable built-in")
	case code <= 0x2d, code >= 0x40 && code <= 0x42:
		unsupported(featureThreads, "a thread built-in")
	default:
		unknown("canonical definition", code)
	}
}

func (d *decoder) lift(s *scope) {
	d.expect("sort to lift", 0)
	from, o, t := ref{sort: sortCoreFunc, index: d.u32()}, d.options(s), d.typeIndex(s, FuncKind)
	d.spend(len(t.Fields) / 16)
	o.require(t.spillsResult(), t.spillsParams() || paramsHavePointers(t))
	signature := t.coreSignature(false)
	checkCoreFunc(s, from, "lifted function", signature)
	if o.postReturn != nil {
		checkCoreFunc(s, *o.postReturn, "post-return function", admit.Signature{Params: signature.Results})
	}
	s.define(Extern{Type: t}, step{op: opLift, from: from, options: o})
}

func (d *decoder) lower(s *scope) {
	d.expect("sort to lower", 0)
	from, o := ref{sort: sortFunc, index: d.u32()}, d.options(s)
	t := at(s.items[sortFunc], sortFunc, from.index)
	o.require(t.spillsParams() || t.spillsResult() || t.pointers, t.Elem != nil && t.Elem.pointers)
	if o.postReturn != nil {
		invalid("a lowered function has a post-return")
	}
	s.defineCore(coreFuncOf(t.coreSignature(true)), step{op: opLower, from: from, typ: t, options: o})
}

func paramsHavePointers(t *Type) bool {
	for _, f := range t.Fields {
		if f.Type.pointers {
			return true
		}
	}
	return false
}

func coreFuncOf(signature admit.Signature) *admit.Extern {
	return &admit.Extern{Import: admit.Import{Type: signature}}
}

func (d *decoder) resourceBuiltin(s *scope, which op) {
	t := d.typeIndex(s, ResourceKind)
	signature := admit.Signature{Params: []byte{i32}}
	if which != opResourceDrop {
		if signature.Results = []byte{i32}; t.resource.definer != s {
			invalid("resource.new or resource.rep names a resource that another component defines")
		}
	}
	s.defineCore(coreFuncOf(signature), step{op: which, typ: t})
}

func (d *decoder) options(s *scope) *options {
	o := &options{}
	var seen [6]bool
	for range d.count() {
		code := d.byte()
		switch code {
		case 0, 1, 2:
			o.encoding, code = encoding(code), 0
		case 3:
			o.memory = &ref{sort: sortCoreMemory, index: d.u32()}
			at(s.core[sortCoreMemory], sortCoreMemory, o.memory.index)
		case 4:
			o.realloc = new(d.coreFunc(s, "realloc function", []byte{i32, i32, i32, i32}, []byte{i32}))
		case 5:
			o.postReturn = &ref{sort: sortCoreFunc, index: d.u32()}
		case 6, 7:
			unsupported(featureAsync, "a function that is lifted or lowered as async")
		case 8, 9:
			unsupported(featureGC, "a function that is lifted or lowered with it")
		default:
			unknown("canonical option", code)
		}
		if seen[code] {
			invalid("a canonical option is given twice")
		}
		seen[code] = true
	}
	return o
}

func (o *options) require(memory, realloc bool) {
	if o.memory == nil && (memory || realloc || o.realloc != nil) {
		invalid("a function lacks the canonical option memory")
	}
	if o.realloc == nil && realloc {
		invalid("a function lacks the canonical option realloc")
	}
}
