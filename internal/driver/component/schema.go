package component

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// maxSchemas bounds the schemas of all of a component's tools. A type that is
// small in the binary can be huge when written out.
const maxSchemas = 8 << 20

// integerRange returns the least and the greatest value of a kind of integer.
func integerRange(kind component.Kind) (least int64, most uint64) {
	switch kind {
	case component.S8:
		return math.MinInt8, math.MaxInt8
	case component.S16:
		return math.MinInt16, math.MaxInt16
	case component.S32:
		return math.MinInt32, math.MaxInt32
	case component.S64:
		return math.MinInt64, math.MaxInt64
	case component.U8:
		return 0, math.MaxUint8
	case component.U16:
		return 0, math.MaxUint16
	case component.U32:
		return 0, math.MaxUint32
	}
	return 0, math.MaxUint64
}

// A schemaWriter writes JSON Schemas as text, so that properties keep WIT's order.
// It stops early once it has passed its limit.
type schemaWriter struct {
	bytes.Buffer
	limit int
	// types holds the comments of named types.
	types map[string]said
	// output is set for what a function returns.
	output bool
}

func (w *schemaWriter) printf(format string, args ...any) {
	if w.Len() <= w.limit {
		fmt.Fprintf(w, format, args...)
	}
}

// each writes something for each field, with commas between.
func (w *schemaWriter) each(fields []component.Field, write func(component.Field)) {
	for i := 0; i < len(fields) && w.Len() <= w.limit; i++ {
		if i > 0 {
			w.printf(",")
		}
		write(fields[i])
	}
}

func (w *schemaWriter) names(fields []component.Field) {
	w.each(fields, func(f component.Field) { w.printf("%s", sandbox.JSON(f.Name)) })
}

// schema writes that of t, with about, or else the type's own comment, as its description.
func (w *schemaWriter) schema(t *component.Type, about string) {
	if t == nil {
		w.printf(`{"type":"null"}`)
		return
	}
	comments := w.types[t.Name]
	w.printf("{")
	w.keywords(t, comments.Items)
	if about = cmp.Or(about, comments.Docs); t.Kind == component.Enum || t.Kind == component.Flags {
		var cases strings.Builder // which have nowhere else to go
		for _, f := range t.Fields {
			if text := comments.Items[f.Name]; text != "" {
				cases.WriteString("\n" + f.Name + ": " + text)
			}
		}
		about += cases.String()
	}
	if about = strings.TrimSpace(about); about != "" {
		w.printf(`,"description":%s`, sandbox.JSON(about))
	}
	w.printf("}")
}

func (w *schemaWriter) keywords(t *component.Type, comments map[string]string) {
	switch t.Kind {
	case component.Bool:
		w.printf(`"type":"boolean"`)
	case component.String:
		w.printf(`"type":"string"`)
	case component.Char:
		w.printf(`"type":"string","minLength":1,"maxLength":1`)
	case component.F32, component.F64:
		if w.output { // JSON has no number for NaN or infinity
			w.printf(`"anyOf":[{"type":"number"},{"enum":["NaN","inf","-inf"]}]`)
		} else {
			w.printf(`"type":"number"`)
		}
	case component.List, component.Map:
		w.printf(`"type":"array","items":`)
		if w.schema(t.Elem, ""); t.Len > 0 {
			w.printf(`,"minItems":%d,"maxItems":%[1]d`, t.Len)
		}
	case component.Tuple:
		w.printf(`"type":"array","prefixItems":[`)
		w.each(t.Fields, func(f component.Field) { w.schema(f.Type, "") })
		w.printf(`],"minItems":%d,"maxItems":%[1]d`, len(t.Fields))
	case component.Record, component.FuncKind:
		w.properties(t.Fields, comments)
	case component.Enum:
		w.printf(`"type":"string","enum":[`)
		w.names(t.Fields)
		w.printf("]")
	case component.Flags:
		w.printf(`"type":"array","items":{"type":"string","enum":[`)
		w.names(t.Fields)
		w.printf("]}")
	case component.Option:
		w.printf(`"anyOf":[`)
		w.schema(t.Elem, "")
		w.printf(`,{"type":"null"}]`)
	case component.VariantKind, component.Result:
		w.printf(`"anyOf":[`)
		w.each(t.Fields, func(f component.Field) { w.oneCase(t.Kind, f, comments[f.Name]) })
		w.printf("]")
	default:
		w.integer(t.Kind)
	}
}

// integer leaves out the bounds that are too far off to tell a model anything.
func (w *schemaWriter) integer(kind component.Kind) {
	least, most := integerRange(kind)
	if w.printf(`"type":"integer"`); least >= math.MinInt16 {
		w.printf(`,"minimum":%d`, least)
	}
	if most <= math.MaxUint16 {
		w.printf(`,"maximum":%d`, most)
	}
}

// properties requires each field but those that are options.
func (w *schemaWriter) properties(fields []component.Field, comments map[string]string) {
	var required []component.Field
	w.printf(`"type":"object","properties":{`)
	w.each(fields, func(f component.Field) {
		w.printf("%s:", sandbox.JSON(f.Name))
		if w.schema(f.Type, comments[f.Name]); f.Type == nil || f.Type.Kind != component.Option {
			required = append(required, f)
		}
	})
	if w.printf(`},"additionalProperties":false`); len(required) > 0 {
		w.printf(`,"required":[`)
		w.names(required)
		w.printf("]")
	}
}

func (w *schemaWriter) oneCase(kind component.Kind, f component.Field, about string) {
	fields := []component.Field{f}
	if kind != component.Result {
		fields = []component.Field{{Name: "tag", Type: &component.Type{Kind: component.Enum, Fields: fields}}}
		if f.Type != nil {
			fields = append(fields, component.Field{Name: "val", Type: f.Type})
		}
	}
	w.printf("{")
	w.properties(fields, map[string]string{"tag": about})
	w.printf("}")
}
