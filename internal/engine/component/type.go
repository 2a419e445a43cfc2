package component

import (
	"fmt"
	"strings"
)

// A Kind is a sort of type.
type Kind byte

// The kinds of value types, and then of the others.
const (
	Bool Kind = iota + 1
	S8
	U8
	S16
	U16
	S32
	U32
	S64
	U64
	F32
	F64
	Char
	String
	List
	Map
	Record
	Tuple
	Flags
	Enum
	VariantKind
	Option
	Result
	Own
	Borrow

	ResourceKind
	FuncKind
	InstanceKind
	ComponentKind
	ModuleKind
)

func (k Kind) String() string {
	return [...]string{
		"nothing", "bool", "s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "f32", "f64", "char", "string",
		"list", "map", "record", "tuple", "flags", "enum", "variant", "option", "result", "own", "borrow",
		"resource", "func", "instance", "component", "core module",
	}[k]
}

func (k Kind) isValue() bool  { return k < ResourceKind }
func (k Kind) hasCases() bool { return k >= Enum && k <= Result }

// A Type is immutable. Written out as a tree, all of a component's imports and
// exports have a million parts at most, 100 deep.
type Type struct {
	Kind Kind
	// Name is what the type was imported or exported as, if it was.
	Name string
	// Elem is a list's element, a map's tuple of key and value, an option's
	// value, a handle's resource, or a function's result if it has one.
	Elem *Type
	// Len is the length of a list that has a fixed one.
	Len uint32
	// Fields are a record's or tuple's fields, a function's parameters, the
	// names of flags, or the cases of a variant, enum, option or result.
	Fields []Field
	// Imports are a component's. Exports are a component's or an instance's.
	Imports, Exports []Extern

	// positions finds Fields or Exports by name, and importPositions Imports.
	positions, importPositions map[string]int
	// resource is a resource type's identity, which its aliases share.
	resource *resource
	// given binds the resources that a component imports, and made those that a
	// component or an instance type exports. Each use of the type has its own.
	given, made *binder
	module      *moduleType

	parts, depth int
	// These say whether the type has a borrow, a resource, or a string or list, anywhere in it.
	borrows, resources, pointers bool
	layout
}

// A Field is a named part of a type. Type is nil for a case without a value.
type Field struct {
	Name string
	Type *Type
}

// An Extern is an import or an export.
type Extern struct {
	Name string
	// IsType tells the definition of Type from something that is of that type.
	IsType bool
	Type   *Type
}

// A resource is a resource type as validation knows it. Each instance of the
// component that has it binds it to a [resourceType].
type resource struct {
	binder *binder
	// definer is set if that component defines it, and so may make handles to it.
	definer *scope
}

// A binder stands for the resources that are replaced together.
type binder struct{ resources []*resource }

func (b *binder) add() *resource {
	r := &resource{binder: b}
	b.resources = append(b.resources, r)
	return r
}

// children yields the types that t is made of.
func (t *Type) children(yield func(*Type) bool) {
	if t.Elem != nil && t.Kind != Option && !yield(t.Elem) {
		return
	}
	for _, f := range t.Fields {
		if f.Type != nil && !yield(f.Type) {
			return
		}
	}
	for _, externs := range [][]Extern{t.Imports, t.Exports} {
		for _, e := range externs {
			if !yield(e.Type) {
				return
			}
		}
	}
}

// newType completes t with all that follows from its parts.
func (b *budget) newType(t Type) *Type {
	b.spend(bigStep + len(t.Fields) + len(t.Imports) + len(t.Exports))
	t.parts, t.borrows, t.resources = 1, t.Kind == Borrow, t.Kind == ResourceKind
	t.pointers = t.Kind == String || t.Kind == Map || t.Kind == List && t.Len == 0
	for _, f := range t.Fields {
		if t.parts += len(f.Name) / 16; f.Type == nil {
			t.parts++
		}
	}
	for child := range t.children {
		t.parts, t.depth = t.parts+child.parts, max(t.depth, child.depth+1)
		bound("parts in one type", t.parts, maxTypeParts)
		t.borrows, t.resources, t.pointers = t.borrows || child.borrows, t.resources || child.resources, t.pointers || child.pointers
	}
	bound("parts in one type", t.parts, maxTypeParts)
	bound("levels in one type", t.depth, maxNesting)
	if t.Kind.isValue() || t.Kind == FuncKind {
		t.layOut()
	}
	return &t
}

// String writes the type as WIT does. A part that has a name goes by it.
func (t *Type) String() string {
	var b strings.Builder
	t.write(&b)
	return b.String()
}

func (t *Type) write(b *strings.Builder) {
	part := func(t *Type) {
		switch {
		case t == nil:
			b.WriteByte('_')
		case t.Name != "":
			b.WriteString(t.Name)
		default:
			t.write(b)
		}
	}
	list := func(open string, fields []Field, named bool, end string) {
		b.WriteString(open)
		for i, f := range fields {
			if i > 0 {
				b.WriteString(", ")
			}
			if named {
				if b.WriteString(f.Name); f.Type == nil {
					continue
				}
				b.WriteString(": ")
			}
			part(f.Type)
		}
		b.WriteString(end)
	}
	b.WriteString(t.Kind.String())
	switch t.Kind {
	case List, Option, Own, Borrow:
		if list("<", []Field{{Type: t.Elem}}, false, ""); t.Len > 0 {
			fmt.Fprint(b, ", ", t.Len)
		}
		b.WriteByte('>')
	case Map:
		list("<", t.Elem.Fields, false, ">")
	case Tuple, Result:
		list("<", t.Fields, false, ">")
	case Record, Flags, Enum, VariantKind:
		list(" { ", t.Fields, true, " }")
	case FuncKind:
		if list("(", t.Fields, true, ")"); t.Elem != nil {
			b.WriteString(" -> ")
			part(t.Elem)
		}
	}
}
