package component

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// anyType draws the type of a value without resources.
func anyType(t *rapid.T, depth int) *Type {
	last := Result
	if depth == 0 {
		last = String
	}
	typ := &Type{Kind: Kind(rapid.IntRange(int(Bool), int(last)).Draw(t, "kind"))}
	if depth > 0 && rapid.Bool().Draw(t, "compound") {
		typ.Kind = rapid.SampledFrom([]Kind{Record, VariantKind, List, Tuple, Option, Result, Map, Flags, Enum}).Draw(t, "kind")
	}
	part := func() *Type { return anyType(t, depth-1) }
	optional := func() *Type {
		if rapid.Bool().Draw(t, "present") {
			return part()
		}
		return nil
	}
	fields := func(counts []int, each func() *Type) {
		for i := range rapid.SampledFrom(counts).Draw(t, "fields") {
			typ.Fields = append(typ.Fields, Field{fmt.Sprint("n", i), each()})
		}
	}
	switch none := func() *Type { return nil }; typ.Kind {
	case List:
		typ.Elem, typ.Len = part(), rapid.SampledFrom([]uint32{0, 0, 0, 1, 3}).Draw(t, "length")
	case Map:
		key := &Type{Kind: rapid.SampledFrom([]Kind{String, U8, S64, Char, Bool}).Draw(t, "key")}
		typ.Elem = &Type{Kind: Tuple, Fields: []Field{{Type: key}, {Type: part()}}}
	case Record:
		fields([]int{1, 2, 3, 9}, part)
	case Tuple:
		for range rapid.IntRange(1, 3).Draw(t, "fields") {
			typ.Fields = append(typ.Fields, Field{Type: part()})
		}
	case VariantKind:
		fields([]int{1, 2, 4, 9}, optional)
	case Flags:
		fields([]int{1, 8, 9, 16, 17, 32}, none)
	case Enum:
		fields([]int{1, 3, 256, 257}, none)
	case Option:
		typ.Elem = part()
		typ.Fields = []Field{{Name: "none"}, {"some", typ.Elem}}
	case Result:
		typ.Fields = []Field{{"ok", optional()}, {"err", optional()}}
	}
	return typ
}

var anyScalar = map[Kind]*rapid.Generator[Value]{
	Bool: rapid.Bool().AsAny(), S8: rapid.Int8().AsAny(), U8: rapid.Uint8().AsAny(), S16: rapid.Int16().AsAny(), U16: rapid.Uint16().AsAny(),
	S32: rapid.Int32().AsAny(), U32: rapid.Uint32().AsAny(), S64: rapid.Int64().AsAny(), U64: rapid.Uint64().AsAny(),
	F32: rapid.Float32().AsAny(), F64: rapid.Float64().AsAny(), Char: rapid.Rune().AsAny(),
	String: rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a\x00éÿ")))).AsAny(),
}

func anyValue(t *rapid.T, typ *Type) Value {
	values := []Value{}
	switch {
	case typ == nil:
		return nil
	case typ.Kind <= String:
		return anyScalar[typ.Kind].Draw(t, "scalar")
	case typ.Kind == Flags:
		return rapid.Uint32Max(math.MaxUint32>>(32-len(typ.Fields))).Draw(t, "flags")
	case typ.Kind.hasCases():
		f := rapid.SampledFrom(typ.Fields).Draw(t, "case")
		return Variant{f.Name, anyValue(t, f.Type)}
	case typ.Elem != nil:
		n := int(typ.Len)
		if n == 0 {
			n = rapid.IntRange(0, 4).Draw(t, "length")
		}
		if typ.Elem.Kind == U8 {
			return append([]byte{}, rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "bytes")...)
		}
		for range n {
			values = append(values, anyValue(t, typ.Elem))
		}
	}
	for _, f := range typ.Fields {
		values = append(values, anyValue(t, f.Type))
	}
	return values
}

// shape has what a caller sees of a type, but for its name.
func shape(t *Type) string {
	if t == nil {
		return "-"
	}
	s := fmt.Sprint(t.Kind, t.Len, "<", shape(t.Elem), ">")
	for _, f := range t.Fields {
		s += "(" + f.Name + " " + shape(f.Type) + ")"
	}
	return s
}

func TestTypesSurviveEncodingDecodingAndTheOutline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := anyType(t, 3)
		wasm := chain(want, utf8Strings).bytes()
		for range 2 {
			c, err := Parse(wasm)
			if err != nil {
				t.Fatal(err)
			}
			f := c.ExportedFuncs()[0].Type
			if shape(f.Elem) != shape(want) || shape(f.Fields[0].Type) != shape(want) {
				t.Fatalf("got %s, want %s", shape(f), shape(want))
			}
			wasm = outline(wasm, new(c.modules))
		}
	})
}

// mirror is a host whose function "next" notes its argument, and returns it.
func mirror(got *Value) Host {
	return Host{"": {"next": func(_ *Instance, args []Value) (Value, error) {
		*got = args[0]
		return args[0], nil
	}}}
}

func TestValuesSurviveTwoComponentsInAnyEncodings(test *testing.T) {
	encodings := rapid.SampledFrom([]encoding{utf8Strings, utf16Strings, compactStrings})
	rapid.Check(test, func(t *rapid.T) {
		var passed Value
		typ := anyType(t, 3)
		f := mustStart(test, chain(typ, encodings.Draw(t, "inner"), encodings.Draw(t, "outer")), mirror(&passed)).Func("", "f")
		for range 3 {
			want := anyValue(t, typ)
			if got, err := f.Call(want); err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(passed, want) {
				t.Fatalf("sent %#v as a %s; the host got %#v, and then came %#v, %v", want, typ, passed, got, err)
			}
		}
	})
}

func TestValuesHaveTheirCanonicalBytes(t *testing.T) {
	of := func(kind Kind) *Type { return &Type{Kind: kind} }
	list := func(elem *Type) *Type { return &Type{Kind: List, Elem: elem} }
	padded := &Type{Kind: Tuple, Fields: []Field{{Type: of(U8)}, {Type: of(S32)}, {Type: of(U16)}}}
	result := &Type{Kind: Result, Fields: []Field{{"ok", of(U8)}, {"err", of(U16)}}}
	for _, c := range []struct {
		typ      *Type
		encoding encoding
		value    Value
		want     string
	}{
		{of(String), utf8Strings, "aé\xff", "aé\ufffd"},
		{of(String), utf16Strings, "aé😀", "a\x00\xe9\x00\x3d\xd8\x00\xde"},
		{of(String), compactStrings, "aé", "a\xe9"},
		{of(String), compactStrings, "a€", "a\x00\xac\x20"},
		{list(padded), utf8Strings, []Value{[]Value{uint8(1), int32(-2), uint16(3)}}, "\x01\x00\x00\x00\xfe\xff\xff\xff\x03\x00\x00\x00"},
		{list(result), utf8Strings, []Value{Ok(uint8(7)), Err(uint16(0x102))}, "\x00\x00\x07\x00\x01\x00\x02\x01"},
	} {
		in := mustStart(t, relay(c.typ, c.encoding), mirror(new(Value)))
		if _, err := in.Func("", "f").Call(c.value); err != nil || !bytes.HasPrefix(in.Memory()[heapStart:], []byte(c.want)) {
			t.Errorf("%q: got %q, %v, want %q", c.value, in.Memory()[heapStart:][:len(c.want)], err, c.want)
		}
	}
}

func TestAValueThatDoesNotFitItsTypeIsRefused(t *testing.T) {
	for _, c := range []struct {
		typ       *Type
		good, bad Value
	}{
		{&Type{Kind: U32}, uint32(1), 1},
		{&Type{Kind: Char}, 'a', rune(0xd800)},
		{&Type{Kind: List, Elem: &Type{Kind: U8}, Len: 2}, []byte{1, 2}, []byte{1, 2, 3}},
		{&Type{Kind: Tuple, Fields: []Field{{Type: &Type{Kind: Bool}}}}, []Value{true}, []Value{}},
		{&Type{Kind: Enum, Fields: []Field{{Name: "a"}}}, Variant{Case: "a"}, Variant{Case: "b"}},
	} {
		f := mustStart(t, relay(c.typ, utf8Strings), mirror(new(Value))).Func("", "f")
		if _, err := f.Call(c.good); err != nil {
			t.Error(err)
		}
		if _, err := f.Call(c.bad); err == nil || !strings.Contains(err.Error(), c.typ.Kind.String()) {
			t.Errorf("%v as a %s: got %v", c.bad, c.typ, err)
		}
	}
}

// FuzzLift reads any bytes as a value. They trap, or give one that survives a round trip.
func FuzzLift(f *testing.F) {
	const address = heapStart / 4
	var relays []*Instance
	for seed := range 16 {
		typ := rapid.Custom(func(t *rapid.T) *Type { return anyType(t, 3) }).Example(seed)
		relays = append(relays, mustStart(f, relay(&Type{Kind: List, Elem: typ}, encoding(seed%3)), mirror(new(Value))))
		f.Add(uint8(seed), uint8(1), []byte("\x01\x00\x00\x00\x08\x01\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, which, length uint8, memory []byte) {
		in := relays[int(which)%len(relays)]
		relay := in.Func("", "f")
		clear(in.Memory())
		copy(in.Memory()[address:heapStart], memory)
		in.trap, in.lifted = nil, maxLifted-64<<10 // so that what is lifted fits in the relay's memory
		var value Value
		if err := func() (err error) {
			defer in.catch(&err)
			value = (&codec{in: in, abi: &relay.function.abi}).lift(relay.Type.Elem, []uint64{address, uint64(length)})
			return nil
		}(); err != nil {
			if !strings.HasPrefix(err.Error(), "it passed") {
				t.Fatal(err)
			}
			return
		}
		in.lifted, in.Memory()[1] = 0, heapStart>>8
		// As text, since a NaN equals nothing.
		if again, err := relay.Call(value); err != nil || fmt.Sprintf("%#v", again) != fmt.Sprintf("%#v", value) {
			t.Fatalf("%#v became %#v, %v", value, again, err)
		}
	})
}
