package component

import (
	"slices"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

const (
	i32 = api.ValueTypeI32
	i64 = api.ValueTypeI64
)

// A layout is how the canonical ABI passes a value, or a function's parameters.
type layout struct {
	extent
	// extent64 would hold in a 64-bit memory, and decides whether a type is valid.
	extent64 extent
	// flat has the core types that the value is passed as. It is cut off past maxFlatParams.
	flat []byte
}

// An extent is a value's room in memory.
type extent struct{ size, align uint64 }

func alignUp(offset, align uint64) uint64 { return (offset + align - 1) &^ (align - 1) }

func (t *Type) layOut() {
	t.extent = t.measure(4, func(t *Type) extent { return t.extent })
	t.extent64 = t.measure(8, func(t *Type) extent { return t.extent64 })
	if t.Kind != FuncKind && t.extent64.size > maxValueBytes {
		invalid("%s takes 256 MiB or more", an(t.Kind))
	}
	t.flat = t.flatten()
}

func (t *Type) measure(pointer uint64, of func(*Type) extent) extent {
	switch {
	case t.Kind == List && t.Len > 0:
		return extent{of(t.Elem).size * uint64(t.Len), of(t.Elem).align}
	case t.Kind == String, t.Kind == List, t.Kind == Map:
		return extent{2 * pointer, pointer}
	case t.Kind == Record, t.Kind == Tuple, t.Kind == FuncKind:
		all := extent{0, 1}
		for _, f := range t.Fields {
			field := of(f.Type)
			all = extent{alignUp(all.size, field.align) + field.size, max(all.align, field.align)}
		}
		return extent{alignUp(all.size, all.align), all.align}
	case t.Kind.hasCases():
		// The case's value follows its number, at the alignment of the whole.
		most := extent{0, t.scalarSize()}
		for child := range t.children {
			most = extent{max(most.size, of(child).size), max(most.align, of(child).align)}
		}
		return extent{alignUp(most.align+most.size, most.align), most.align}
	}
	return extent{t.scalarSize(), t.scalarSize()}
}

// scalarSize is the size of a value that is one number, or of a case's number.
func (t *Type) scalarSize() uint64 {
	switch n := len(t.Fields); {
	case t.Kind <= U8, t.Kind == Flags && n <= 8, t.Kind.hasCases() && n <= 1<<8:
		return 1
	case t.Kind <= U16, t.Kind == Flags && n <= 16, t.Kind.hasCases() && n <= 1<<16:
		return 2
	case t.Kind == S64, t.Kind == U64, t.Kind == F64:
		return 8
	}
	return 4
}

func (t *Type) flatten() (flat []byte) {
	switch {
	case t.Kind == List && t.Len > 0:
		flat = slices.Repeat(t.Elem.flat, int(min(t.Len, maxFlatParams+1)))
	case t.Kind == String, t.Kind == List, t.Kind == Map:
		return []byte{i32, i32}
	case t.Kind == Record, t.Kind == Tuple, t.Kind == FuncKind:
		for _, f := range t.Fields {
			if len(flat) <= maxFlatParams {
				flat = append(flat, f.Type.flat...)
			}
		}
	case t.Kind.hasCases():
		flat = []byte{i32}
		for child := range t.children {
			flat = append(flat[:1], joinFlat(flat[1:], child.flat)...)
		}
	case t.Kind == S64, t.Kind == U64:
		return []byte{i64}
	case t.Kind == F32:
		return []byte{api.ValueTypeF32}
	case t.Kind == F64:
		return []byte{api.ValueTypeF64}
	default:
		return []byte{i32}
	}
	return slices.Clone(flat[:min(len(flat), maxFlatParams+1)])
}

// joinFlat widens the core types in a, so that they can carry b too.
func joinFlat(a, b []byte) []byte {
	narrow := func(t byte) bool { return t == i32 || t == api.ValueTypeF32 }
	for i, t := range b {
		switch {
		case i == len(a):
			a = append(a, t)
		case a[i] == t:
		case narrow(a[i]) && narrow(t):
			a[i] = i32
		default:
			a[i] = i64
		}
	}
	return a
}

// spillsParams reports whether a function's parameters are passed in memory.
func (t *Type) spillsParams() bool { return len(t.flat) > maxFlatParams }

// spillsResult reports whether a function's result is.
func (t *Type) spillsResult() bool { return t.Elem != nil && len(t.Elem.flat) > 1 }

// coreSignature is the type of a core function that is lifted to t, or that t is lowered to.
func (t *Type) coreSignature(lowered bool) admit.Signature {
	s := admit.Signature{Params: t.flat}
	if t.spillsParams() {
		s.Params = []byte{i32}
	}
	switch {
	case t.spillsResult() && lowered:
		s.Params = append(slices.Clip(s.Params), i32)
	case t.spillsResult():
		s.Results = []byte{i32}
	case t.Elem != nil:
		s.Results = t.Elem.flat
	}
	return s
}
