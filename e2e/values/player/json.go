package main

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/mcprun/mcprun/internal/engine/component"
)

// numbers has the Go type of each kind that is a number.
var numbers = map[component.Kind]any{
	component.S8: int8(0), component.U8: uint8(0), component.S16: int16(0), component.U16: uint16(0),
	component.S32: int32(0), component.U32: uint32(0), component.S64: int64(0), component.U64: uint64(0),
	component.F32: float32(0), component.F64: float64(0), component.Char: rune(0), component.Flags: uint32(0),
	component.Own: uint32(0), component.Borrow: uint32(0),
}

// partOf is the type of a list's, tuple's or record's part i, or of a function's parameter.
func partOf(t *component.Type, i int) *component.Type {
	if t.Kind == component.List {
		return t.Elem
	}
	return t.Fields[i].Type
}

func caseOf(t *component.Type, name string) *component.Type {
	return t.Fields[slices.IndexFunc(t.Fields, func(f component.Field) bool { return f.Name == name })].Type
}

func (p *player) decode(t *component.Type, v any) component.Value {
	switch t.Kind {
	case component.Bool, component.String:
		return v
	case component.F32, component.F64:
		float := reflect.New(reflect.TypeOf(numbers[t.Kind]))
		must(binary.Decode(must(hex.DecodeString(v.(string))), binary.LittleEndian, float.Interface()))
		return float.Elem().Interface()
	case component.Enum, component.VariantKind, component.Option, component.Result:
		parts := v.([]any)
		variant := component.Variant{Case: parts[0].(string)}
		if len(parts) > 1 {
			variant.Value = p.decode(caseOf(t, variant.Case), parts[1])
		}
		return variant
	}
	switch v := v.(type) {
	case string:
		return must(hex.DecodeString(v))
	case []any:
		for i := range v {
			v[i] = p.decode(partOf(t, i), v[i])
		}
		return v
	}
	var wide any
	if wide, _ = strconv.ParseUint(string(v.(json.Number)), 10, 64); v.(json.Number)[0] == '-' {
		wide = must(v.(json.Number).Int64())
	}
	number := reflect.ValueOf(wide).Convert(reflect.TypeOf(numbers[t.Kind])).Interface()
	if t.Kind == component.Own || t.Kind == component.Borrow {
		return p.call(witness, "[constructor]cell", number)
	}
	return number
}

func (p *player) encode(t *component.Type, v component.Value) any {
	switch v := v.(type) {
	case float32, float64:
		if fmt.Sprint(v) == "NaN" {
			return "nan"
		}
		return hex.EncodeToString(must(binary.Append(nil, binary.LittleEndian, v)))
	case []byte:
		return hex.EncodeToString(v)
	case []component.Value:
		parts := make([]any, len(v))
		for i := range v {
			parts[i] = p.encode(partOf(t, i), v[i])
		}
		return parts
	case component.Variant:
		if v.Value == nil {
			return []any{v.Case}
		}
		return []any{v.Case, p.encode(caseOf(t, v.Case), v.Value)}
	case *component.Resource:
		defer func() { must(0, v.Drop()) }()
		return p.call(witness, "[method]cell.value", v)
	}
	return v
}
