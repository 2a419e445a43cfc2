package component

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/internal/engine/component"
)

func of(kind component.Kind, elem *component.Type, fields ...component.Field) *component.Type {
	return &component.Type{Kind: kind, Elem: elem, Fields: fields}
}

func field(name string, t *component.Type) component.Field {
	return component.Field{Name: name, Type: t}
}

func option(t *component.Type) *component.Type {
	return of(component.Option, t, field("none", nil), field("some", t))
}

func drawType(t *rapid.T, depth int) *component.Type {
	last := component.Result
	if depth == 0 {
		last = component.String
	}
	typ := of(component.Kind(rapid.IntRange(int(component.Bool), int(last)).Draw(t, "kind")), nil)
	maybe := func() *component.Type {
		if rapid.Bool().Draw(t, "has a value") {
			return drawType(t, depth-1)
		}
		return nil
	}
	switch typ.Kind {
	case component.List:
		typ.Elem, typ.Len = drawType(t, depth-1), rapid.Uint32Range(0, 2).Draw(t, "length")
	case component.Map:
		typ.Elem = of(component.Tuple, nil, field("", of(component.String, nil)), field("", drawType(t, depth-1)))
	case component.Option: // null cannot tell one option from another inside it
		if inner := drawType(t, depth-1); inner.Kind != component.Option {
			return option(inner)
		}
		return option(of(component.Bool, nil))
	case component.Result:
		typ.Fields = []component.Field{field("ok", maybe()), field("err", maybe())}
	case component.Record, component.Tuple, component.Flags, component.Enum, component.VariantKind:
		for i := range rapid.IntRange(1, 3).Draw(t, "fields") {
			f := field(fmt.Sprint("name-a", i), nil)
			switch typ.Kind {
			case component.VariantKind:
				f.Type = maybe()
			case component.Record, component.Tuple:
				f.Type = drawType(t, depth-1)
			}
			typ.Fields = append(typ.Fields, f)
		}
	}
	return typ
}

var scalars = map[component.Kind]*rapid.Generator[any]{
	component.Bool: rapid.Bool().AsAny(), component.Char: rapid.Rune().AsAny(), component.String: rapid.String().AsAny(),
	component.S8: rapid.Int8().AsAny(), component.S16: rapid.Int16().AsAny(), component.S32: rapid.Int32().AsAny(), component.S64: rapid.Int64().AsAny(),
	component.U8: rapid.Uint8().AsAny(), component.U16: rapid.Uint16().AsAny(), component.U32: rapid.Uint32().AsAny(), component.U64: rapid.Uint64().AsAny(),
	component.F32: rapid.Float32().AsAny(), component.F64: rapid.Float64().AsAny(),
}

func drawValue(t *rapid.T, typ *component.Type) component.Value {
	if typ == nil {
		return nil
	}
	parts := []component.Value{}
	switch typ.Kind {
	case component.List, component.Map:
		size := int(typ.Len)
		if size == 0 {
			size = rapid.IntRange(0, 3).Draw(t, "size")
		}
		if typ.Elem.Kind == component.U8 {
			return append([]byte{}, rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "bytes")...)
		}
		for range size {
			parts = append(parts, drawValue(t, typ.Elem))
		}
	case component.Record, component.Tuple:
		for _, f := range typ.Fields {
			parts = append(parts, drawValue(t, f.Type))
		}
	case component.Flags:
		return rapid.Uint32Range(0, 1<<len(typ.Fields)-1).Draw(t, "flags")
	case component.Enum, component.VariantKind, component.Option, component.Result:
		f := rapid.SampledFrom(typ.Fields).Draw(t, "case")
		return component.Variant{Case: f.Name, Value: drawValue(t, f.Type)}
	default:
		return scalars[typ.Kind].Draw(t, "scalar")
	}
	return parts
}

func validate(t *component.Type, output bool, data []byte) error {
	w := &schemaWriter{limit: maxSchemas, output: output}
	w.schema(t, "")
	var schema jsonschema.Schema
	var value any
	if err := json.Unmarshal(w.Bytes(), &schema); err != nil {
		return err
	} else if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}

func TestEveryValueFitsItsSchemaAndComesBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		params := of(component.Record, nil, field("a", drawType(t, 3)))
		want := drawValue(t, params).([]component.Value)
		data := appendJSON(nil, params, want)
		if got, err := readArguments(params, data); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s became %#v, %v", data, got, err)
		}
		if err := validate(params, false, data); err != nil {
			t.Fatalf("%s: %v", data, err)
		}

		returns := params.Fields[0].Type
		reply, err := toolResult(returns, want[0])
		var result struct {
			StructuredContent json.RawMessage
			IsError           bool
		}
		if err != nil || reply.Decode(&result) != nil || result.IsError != isErr(returns, want[0]) {
			t.Fatalf("%s: %v", reply.JSON, err)
		}
		if err := validate(resultType(returns), true, result.StructuredContent); err != nil && !result.IsError {
			t.Fatalf("%s: %v", reply.JSON, err)
		}
	})
}

func TestFloatsThatJSONLacks(t *testing.T) {
	list := of(component.List, of(component.F64, nil))
	data := appendJSON(nil, list, []component.Value{math.NaN(), math.Inf(1), math.Inf(-1)})
	if err := validate(list, true, data); err != nil || string(data) != `["NaN","inf","-inf"]` {
		t.Errorf("%s: %v", data, err)
	}
}

var sample = of(component.FuncKind, nil,
	field("n", option(of(component.U64, nil))), field("i", option(of(component.S8, nil))), field("f", option(of(component.F32, nil))),
	field("c", option(of(component.Char, nil))), field("r", option(of(component.Result, nil, field("ok", nil), field("err", of(component.String, nil))))),
	field("rows", option(of(component.List, of(component.Record, nil,
		field("pay", of(component.VariantKind, nil, field("cash", nil), field("card", of(component.U8, nil)))))))),
)

var misfits = map[string]string{
	`[]`: "the arguments: expected an object", `{"row": []}`: `did you mean "rows"`,
	`{"n": -1}`: "n: expected a whole number from 0 to 18446744073709551615", `{"n": 18446744073709551616}`: "whole number",
	`{"n": 1.5}`: "whole number", `{"n": "1"}`: "whole number", `{"n": 1e999999999}`: "whole number", `{"n": 1e-999999999}`: "whole number",
	`{"i": 128}`: "from -128 to 127", `{"i": -1.29e2}`: "from -128 to 127", `{"f": 1e39}`: "fits in 32 bits", `{"c": "ab"}`: "one character",
	`{"r": {"ok": 1}}`: "r.ok: expected null", `{"r": {"ok": null, "err": ""}}`: `either "ok" or "err"`,
	`{"rows": [{}]}`: "rows[0].pay: it is missing", `{"rows": [{"pay": "cash"}]}`: "rows[0].pay.tag: expected one of cash, card",
	`{"rows": [{"pay": {"tag": "cash"}}, {"pay": {"tag": "card"}}]}`: "rows[1].pay.val: expected a whole number",

	``: "", `null`: "", `{"n": 1.8446744073709551615e19, "i": -128.0, "c": "😀"}`: "", `{"n": 0e999999999}`: "",
}

func TestAnArgumentThatDoesNotFitIsNamed(t *testing.T) {
	for given, want := range misfits {
		if _, err := readArguments(sample, []byte(given)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", given, err, want)
		}
	}
}

func FuzzArguments(f *testing.F) {
	for given := range misfits {
		f.Add(given)
	}
	record := of(component.Record, nil, sample.Fields...)
	f.Fuzz(func(t *testing.T, given string) {
		if args, err := readArguments(sample, []byte(given)); err == nil {
			if data := appendJSON(nil, record, args); validate(record, true, data) != nil {
				t.Errorf("%s does not fit its schema", data)
			}
		}
	})
}

func TestATypeThatIsHugeWhenWrittenOutIsCutShort(t *testing.T) {
	typ, value := of(component.Bool, nil), component.Value(true)
	for range 60 {
		typ, value = of(component.Record, nil, field(strings.Repeat("a", 1<<20), typ), field("b", typ)), []component.Value{value, value}
	}
	w := &schemaWriter{limit: maxSchemas}
	if w.schema(typ, ""); w.Len() <= maxSchemas || w.Len() > 2*maxSchemas {
		t.Errorf("the schema stopped at %d bytes", w.Len())
	}
	if _, err := toolResult(typ, value); err == nil || !strings.Contains(err.Error(), "output limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzDocs(f *testing.F) {
	f.Add("\x00"+`{"docs":"a\nb","worlds":{"w":{"funcs":{"f":null},"interfaces":{"i":{"funcs":{"f":"x"}}}}}}`, "i")
	f.Add("\x01"+`{"interfaces":{"i":{"funcs":{"f":{"docs":"x"}},"types":{"t":{"items":{"a":"b"}}}}}}`, "a:b/i@1.0.0")
	f.Fuzz(func(t *testing.T, section, iface string) {
		d := readDocs([]byte(section))
		if text := d.about(component.Signature{Interface: iface, Name: "f"}).function("f"); len(text) > 3*len(section) || strings.Contains(d.summary(), "\n") {
			t.Errorf("got %q and %q", text, d.summary())
		}
	})
}
