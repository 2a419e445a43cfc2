package server

import (
	"encoding/json"
	"testing"
)

func TestSchemaIsListedAsItIsOrRepaired(t *testing.T) {
	const empty = `{"properties":{},"type":"object"}`
	for schema, want := range map[string]string{
		`{"type": "object"}`: "",
		`{"type":"object","properties":{"a": {"items":true}},"required":["a"],"additionalProperties":false}`: "",
		`{"type":"object","properties":{"a":true,"b":false},"required":["a"]}`:                               `{"properties":{"a":{}},"required":["a"],"type":"object"}`,
		`{"type":"object","properties":null}`:                                                                empty,
		`{"type":"object","required":null}`:                                                                  empty,
		`{"type":"object","required":[null]}`:                                                                empty,
		`{"type":"object","required":7}`:                                                                     empty,
		`{"type":"array"}`:                                                                                   empty,
		`null`:                                                                                               empty,
	} {
		if want == "" {
			want = schema
		}
		if got := string(listable(json.RawMessage(schema))); got != want {
			t.Errorf("%s is listed as %s, want %s", schema, got, want)
		}
	}
}

func TestOutputSchemaIsListedOnlyIfClientsCanCompileIt(t *testing.T) {
	for property, want := range map[string]bool{
		`{"type":["string","null"],"enum":["a"],"format":"date"}`: true,
		`{"items":{"$ref":"#"},"minItems":1}`:                     true,
		`{"$ref":"#/$defs/d"}`:                                    true,
		`{"pattern":"^(?:[a-z0-9_-]+\\.)+\\d{2,}|x$"}`:            true,
		`{"properties":{}}`:                                       true,
		`{"$ref":"#/$defs/gone"}`:                                 false,
		`{"$ref":"https://example.com/s"}`:                        false,
		`{"type":"text"}`:                                         false,
		`{"enum":[]}`:                                             false,
		`{"minimum":"1"}`:                                         false,
		`{"pattern":"(?i)a"}`:                                     false,
		`{"pattern":"a\\-b"}`:                                     false,
		`{"pattern":"("}`:                                         false,
		`{"nullable":true}`:                                       false,
	} {
		schema := `{"type":"object","$defs":{"d":{}},"properties":{"a":` + property + `}}`
		if got := listableOutput(json.RawMessage(schema)) != nil; got != want {
			t.Errorf("with %s: listed = %v", property, got)
		}
	}
}
