package component

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// appendJSON writes a value of type t. It stops early once it has passed
// sandbox.MaxOutput, since the names of fields can outweigh the value many times over.
func appendJSON(out []byte, t *component.Type, v component.Value) []byte {
	if len(out) > sandbox.MaxOutput {
		return out
	} else if t == nil {
		return append(out, "null"...)
	}
	switch t.Kind {
	case component.String:
		return append(out, sandbox.JSON(v)...)
	case component.Char:
		return append(out, sandbox.JSON(string(v.(rune)))...)
	case component.F32:
		return appendFloat(out, float64(v.(float32)), v)
	case component.F64:
		return appendFloat(out, v.(float64), v)
	case component.List, component.Map, component.Tuple, component.Record:
		if data, ok := v.([]byte); ok {
			return appendItems(out, "[]", len(data), func(out []byte, i int) []byte { return strconv.AppendUint(out, uint64(data[i]), 10) })
		}
		return appendParts(out, t, v.([]component.Value))
	case component.Flags:
		var names []string
		for i, f := range t.Fields {
			if v.(uint32)&(1<<i) != 0 {
				names = append(names, f.Name)
			}
		}
		return appendItems(out, "[]", len(names), func(out []byte, i int) []byte { return appendName(out, names[i]) })
	case component.Enum, component.Option, component.Result, component.VariantKind:
		return appendCase(out, t, v.(component.Variant))
	}
	return fmt.Append(out, v) // an integer or a bool
}

// appendName needs no escapes: WIT's names have only letters, digits and hyphens.
func appendName(out []byte, name string) []byte {
	return append(append(append(out, '"'), name...), '"')
}

func appendFloat(out []byte, f float64, exact component.Value) []byte {
	switch {
	case math.IsNaN(f):
		return append(out, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(out, `"inf"`...)
	case math.IsInf(f, -1):
		return append(out, `"-inf"`...)
	}
	return append(out, sandbox.JSON(exact)...)
}

func appendItems(out []byte, brackets string, count int, item func([]byte, int) []byte) []byte {
	out = append(out, brackets[0])
	for i := 0; i < count && len(out) <= sandbox.MaxOutput; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		out = item(out, i)
	}
	return append(out, brackets[1])
}

func appendParts(out []byte, t *component.Type, parts []component.Value) []byte {
	if t.Kind == component.Record {
		return appendItems(out, "{}", len(parts), func(out []byte, i int) []byte {
			return appendJSON(append(appendName(out, t.Fields[i].Name), ':'), t.Fields[i].Type, parts[i])
		})
	}
	return appendItems(out, "[]", len(parts), func(out []byte, i int) []byte {
		if t.Kind == component.Tuple {
			return appendJSON(out, t.Fields[i].Type, parts[i])
		}
		return appendJSON(out, t.Elem, parts[i])
	})
}

// caseType returns the type of a case's value, or nil if it has none.
func caseType(t *component.Type, name string) *component.Type {
	return t.Fields[slices.IndexFunc(t.Fields, func(f component.Field) bool { return f.Name == name })].Type
}

func appendCase(out []byte, t *component.Type, v component.Variant) []byte {
	switch t.Kind {
	case component.Enum:
		return appendName(out, v.Case)
	case component.Option:
		if v.Case == "none" {
			return append(out, "null"...)
		}
		return appendJSON(out, t.Elem, v.Value)
	case component.Result:
		out = append(appendName(append(out, '{'), v.Case), ':')
	default:
		if out = appendName(append(out, `{"tag":`...), v.Case); v.Value == nil {
			return append(out, '}')
		}
		out = append(out, `,"val":`...)
	}
	return append(appendJSON(out, caseType(t, v.Case), v.Value), '}')
}
