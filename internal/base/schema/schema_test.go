package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestSchemaChecksWhatItCanAndSurvivesTheRest(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, `"d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]},`, i, i+1)
	}
	const (
		tree       = `{"properties": {"n": {"type": "integer"}, "kids": {"items": {"$ref": "#"}}}}`
		lookahead  = `{"properties": {"s": {"type": "string", "pattern": "^(?!x)"}}}`
		draft7     = `{"$schema": "http://json-schema.org/draft-07/schema", "properties": {"a": {"$ref": "#/definitions/a~1b"}}, "definitions": {"a/b": {"enum": [1]}}}`
		elsewhere  = `{"properties": {"a": {"$ref": "https://example.com/s"}}, "required": ["a"]}`
		endless    = "refers to itself"
		anchorLoop = `{"$ref": "#a", "$defs": {"a": {"$anchor": "a", "not": {"$ref": "#a"}}}}`
	)
	for _, c := range []struct{ schema, value, complaint string }{
		{tree, `{"kids": [{"kids": [{"n": 1}]}]}`, ""},
		{tree, `{"kids": [{"kids": [{"n": "1"}]}]}`, `kids/0/kids/0/n: must be an integer, not the string "1"`},
		{tree, `{"n": null}`, `n: must be an integer, not null`},
		{lookahead, `{"s": "a"}`, ""},
		{lookahead, `{"s": 1}`, "must be a string"},
		{draft7, `{"a": 1}`, ""},
		{draft7, `{"a": 2}`, "must be 1, not 2"},
		{elsewhere, `{"a": 2}`, ""},
		{elsewhere, `{}`, "required"},
		{`{"$ref": "#"}`, `{}`, endless},
		{`{"ALLOF": [{"$REF": "#"}]}`, `{}`, endless},
		{`{"dependentSchemas": {"a": {"$ref": "#"}}}`, `{"a": 1}`, endless},
		{anchorLoop, `{}`, endless},
		{`{"$dynamicAnchor": "a", "$dynamicRef": "#a"}`, `{}`, ""},
		{`{"$ref": "#/$defs/d0", "$defs": {` + doubling.String() + `"d60": {}}}`, `{}`, endless},
		{`{"required": 7}`, `{}`, ""},
		{`{"required": `, `{}`, "schema is not valid"},
	} {
		err := Compile(json.RawMessage(c.schema)).Check(t.Context(), decode(c.value))
		if (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%.100s on %s: got %v, want %q", c.schema, c.value, err, c.complaint)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"properties": {"a": {"$ref": "#"}, "b": null}, "allOf": [{"if": {"$ref": "#/properties/a"}}]}`, `{"a": {"b": [1]}}`)
	f.Add(`{"patternProperties": {"(": true}, "items": [{"multipleOf": 0}], "uniqueItems": true}`, `[1e999, {}]`)
	f.Fuzz(func(t *testing.T, schema, value string) {
		if err := Compile(json.RawMessage(schema)).Check(t.Context(), decode(value)); err != nil && err.Error() == "" {
			t.Error("refused without a reason")
		}
	})
}

func decode(text string) (value any) {
	_ = json.Unmarshal([]byte(text), &value) // what is not JSON is checked as null
	return value
}
