package adopt

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestMadeUpArgumentsFitTheirSchema(t *testing.T) {
	const input = `{"type": "object", "required": ["a", "b", "c", "d", "e", "f", "g"], "$defs": {"id": {"type": "integer", "minimum": 7}}, "properties": {
		"a": {"type": "string", "minLength": 9}, "b": {"enum": ["x", "y"]}, "c": {"$ref": "#/$defs/id"}, "d": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
		"e": {"type": "array", "minItems": 2, "items": {"type": "object", "required": ["n"], "properties": {"n": {"type": ["number", "null"]}}}},
		"f": {"const": 3}, "g": {"type": "string", "format": "uri", "pattern": "^https:"}}}`
	var s jsonschema.Schema
	var made any
	if err := json.Unmarshal([]byte(input), &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = json.Unmarshal(sampleArguments([]byte(input)), &made) // nil fails below
	if err := resolved.Validate(made); err != nil {
		t.Errorf("%v: %v", made, err)
	}
}

func FuzzSampleArguments(f *testing.F) {
	f.Add(`{"$ref": "#"}`)
	f.Add(`{"type": "object", "required": ["a"], "properties": {"a": {"type": "array", "minItems": 1e9, "items": {"$ref": "#"}}}}`)
	f.Fuzz(func(t *testing.T, input string) {
		if made := sampleArguments([]byte(input)); !json.Valid(made) || len(made) > 1<<20+500*len(input) {
			t.Errorf("it made %.200s", made)
		}
	})
}

func TestAMadeUpConnectionStringLeadsToNoSuggestedHost(t *testing.T) {
	made := string(sampleArguments([]byte(`{"type": "object", "required": ["connectionString"]}`)))
	if want := `{"connectionString":"postgres://` + sampleHost + `/data"}`; made != want {
		t.Errorf("it made %s", made)
	}
}
