package component

import "strings"

// The codes of type definitions. Those of primitives count down from codeBool.
const (
	codeBool         = 0x7f
	codeString       = 0x73
	codeRecord       = 0x72
	codeVariant      = 0x71
	codeList         = 0x70
	codeTuple        = 0x6f
	codeFlags        = 0x6e
	codeEnum         = 0x6d
	codeOption       = 0x6b
	codeResult       = 0x6a
	codeOwn          = 0x69
	codeBorrow       = 0x68
	codeFixedList    = 0x67
	codeStream       = 0x66
	codeFuture       = 0x65
	codeErrorContext = 0x64
	codeMap          = 0x63
	codeAsyncFunc    = 0x43
	codeInstance     = 0x42
	codeComponent    = 0x41
	codeFunc         = 0x40
	codeResource     = 0x3f
)

func (d *decoder) typeDefinition(s *scope) {
	var t *Type
	var how step
	switch code := d.byte(); code {
	case codeResource:
		t, how = d.resourceType(s)
	case codeFunc:
		t = d.funcType(s)
	case codeAsyncFunc:
		unsupported(featureAsync, "an async function")
	case codeComponent:
		t = d.declarations(d.newScope(s, inComponentType))
	case codeInstance:
		t = d.declarations(d.newScope(s, inInstanceType))
	default:
		t = d.valueTypeDefinition(s, code)
	}
	s.define(Extern{IsType: true, Type: t}, how)
}

func (d *decoder) valueTypeDefinition(s *scope, code byte) *Type {
	var t Type
	switch code {
	case codeRecord:
		t = d.labelled(Record, func() *Type { return d.valueType(s) })
	case codeVariant:
		t = d.labelled(VariantKind, func() *Type {
			value := d.optionalValueType(s)
			d.expect("end of a case", 0)
			return value
		})
	case codeFlags:
		if t = d.labelled(Flags, nil); len(t.Fields) > maxFlags {
			invalid("a type has more than %d flags", maxFlags)
		}
	case codeEnum:
		t = d.labelled(Enum, nil)
	case codeTuple:
		t.Kind = Tuple
		for range d.count() {
			d.spend(1)
			t.Fields = append(t.Fields, Field{Type: d.valueType(s)})
		}
	case codeList:
		t = Type{Kind: List, Elem: d.valueType(s)}
	case codeFixedList:
		if t = (Type{Kind: List, Elem: d.valueType(s), Len: d.u32()}); t.Len == 0 {
			invalid("a list has the fixed length 0")
		}
	case codeMap:
		key, value := d.valueType(s), d.valueType(s)
		if key.Kind > String || key.Kind == F32 || key.Kind == F64 {
			invalid("a map's key cannot be %s", an(key.Kind))
		}
		t = Type{Kind: Map, Elem: d.entryType(key, value)}
	case codeOption:
		value := d.valueType(s)
		t = Type{Kind: Option, Elem: value, Fields: []Field{{Name: "none"}, {"some", value}}}
	case codeResult:
		t = Type{Kind: Result, Fields: []Field{{"ok", d.optionalValueType(s)}, {"err", d.optionalValueType(s)}}}
	case codeOwn:
		t = Type{Kind: Own, Elem: d.typeIndex(s, ResourceKind)}
	case codeBorrow:
		t = Type{Kind: Borrow, Elem: d.typeIndex(s, ResourceKind)}
	case codeStream:
		unsupported(featureAsync, "a stream")
	case codeFuture:
		unsupported(featureAsync, "a future")
	default:
		return d.primitive(code)
	}
	if t.Elem == nil && len(t.Fields) == 0 {
		invalid("%s is empty", an(t.Kind))
	}
	return d.newType(t)
}

// entryType is a map's tuple. It is behind a pointer, so no limit on the size of a value applies.
func (d *decoder) entryType(key, value *Type) *Type {
	t := d.newType(Type{Kind: FuncKind, Fields: []Field{{Type: key}, {Type: value}}})
	t.Kind = Tuple
	return t
}

// labelled reads fields that have names, each followed by what part reads.
func (d *decoder) labelled(kind Kind, part func() *Type) Type {
	t := Type{Kind: kind, positions: map[string]int{}}
	taken := map[string]bool{}
	for i := range d.count() {
		d.spend(1)
		f := Field{Name: d.name()}
		checkLabel(f.Name)
		folded := strings.ToLower(f.Name)
		if taken[folded] {
			invalid("%s has the name %.100q twice", an(kind), f.Name)
		}
		if part != nil {
			f.Type = part()
		}
		taken[folded], t.positions[f.Name], t.Fields = true, i, append(t.Fields, f)
	}
	if len(t.Fields) <= fewCases {
		t.positions = nil
	}
	return t
}

// fewCases are searched faster in order than in a map.
const fewCases = 8

func (d *decoder) primitive(code byte) *Type {
	if code == codeErrorContext {
		unsupported(featureErrorContext, "the type error-context")
	}
	if code < codeString || code > codeBool {
		unknown("type", code)
	}
	kind := Bool + Kind(codeBool-code)
	if d.primitives[kind] == nil {
		d.primitives[kind] = d.newType(Type{Kind: kind})
	}
	return d.primitives[kind]
}

func (d *decoder) valueType(s *scope) *Type {
	// This is a signed number, and a primitive is a negative one.
	if d.peek()&0xc0 == 0x40 {
		return d.primitive(d.byte())
	}
	index := d.u32()
	if d.data[d.pos-1]&0x40 != 0 {
		invalid("a type's index is negative")
	}
	t := at(s.items[sortType], sortType, index)
	if !t.Kind.isValue() {
		invalid("type %d is %s, not the type of a value", index, an(t.Kind))
	}
	return t
}

func (d *decoder) optionalValueType(s *scope) *Type {
	if !d.present() {
		return nil
	}
	return d.valueType(s)
}

// typeIndex reads the index of a type of one kind.
func (d *decoder) typeIndex(s *scope, want Kind) *Type {
	index := d.u32()
	t := at(s.items[sortType], sortType, index)
	if t.Kind != want {
		invalid("type %d is %s, not %s", index, an(t.Kind), an(want))
	}
	return t
}

func (d *decoder) funcType(s *scope) *Type {
	t := d.labelled(FuncKind, func() *Type { return d.valueType(s) })
	if d.choice("kind of result", 2) == 1 {
		d.expect("end of an empty result", 0)
	} else if t.Elem = d.valueType(s); t.Elem.borrows {
		invalid("a function's result has a borrow")
	}
	return d.newType(t)
}

func (d *decoder) resourceType(s *scope) (*Type, step) {
	if s.kind != inComponent {
		invalid("a type defines a resource, which only a component can")
	}
	if d.peek() == i64 {
		unsupported(featureMemory64, "a resource that is represented by an i64")
	}
	d.expect("representation of a resource", i32)
	how := step{op: opResource}
	if d.present() {
		how.from = d.coreFunc(s, "destructor", []byte{i32}, nil)
		how.hasDestructor = true
	}
	r := s.made.add()
	r.definer = s
	return d.newType(Type{Kind: ResourceKind, resource: r}), how
}

// declarations reads the body of a component type or an instance type.
func (d *decoder) declarations(s *scope) *Type {
	for range d.count() {
		d.spend(bigStep)
		switch code := d.byte(); {
		case code == 0:
			d.coreTypeDefinition(s)
		case code == 1:
			d.typeDefinition(s)
		case code == 2:
			d.alias(s)
		case code == 3 && s.kind == inComponentType:
			d.importDefinition(s)
		case code == 4:
			name := d.externName()
			d.addExtern(s, name, d.externType(s, s.made), step{op: opExport})
		default:
			unknown("declaration", code)
		}
	}
	return d.typeOf(s)
}
