package dialect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"
)

// tool wraps the schema of one parameter, "a".
func tool(property string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{"a":` + property + `}}`)
}

func TestOtherDialectsBecomeStandard(t *testing.T) {
	for written, want := range map[string]string{
		`{"type":"int"}`:                             `{"type":"integer"}`,
		`{"type":["String",null,"str"]}`:             `{"type":["string","null"]}`,
		`{"type":"any","description":null}`:          `{}`,
		`"bool"`:                                     `{"type":"boolean"}`,
		`{"minimum":0,"exclusiveMinimum":true}`:      `{"exclusiveMinimum":0}`,
		`{"maximum":"9","exclusiveMaximum":false}`:   `{"maximum":9}`,
		`{"minLength":1.0,"maxLength":1e99}`:         `{"minLength":1}`,
		`{"type":"string","nullable":true}`:          `{"type":["string","null"]}`,
		`{"enum":["a"],"nullable":true}`:             `{"enum":["a",null]}`,
		`{"$ref":"#","nullable":true,"title":"t"}`:   `{"title":"t","anyOf":[{"$ref":"#"},{"type":"null"}]}`,
		`{"items":[true],"additionalItems":false}`:   `{"items":false,"prefixItems":[true]}`,
		`{"properties":[],"required":7,"enum":[]}`:   `{"properties":{}}`,
		`{"properties":{"b":{"required":true}}}`:     `{"properties":{"b":{}},"required":["b"]}`,
		`{"dependencies":{"b":["c"],"d":{"id":1}}}`:  `{"dependentRequired":{"b":["c"]},"dependentSchemas":{"d":{}}}`,
		`{"default":{"type":"int"},"x-own":["int"]}`: `{"default":{"type":"int"},"x-own":["int"]}`,
	} {
		if got := Standard(tool(written)); !bytes.Equal(got, tool(want)) {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
}

func TestWhatHostsAreGiven(t *testing.T) {
	for written, want := range map[string]string{
		`{"type":"string","description":"<é>","enum":["b","a"]}`: `{"type":"string","description":"<é>","enum":["b","a"]}`,
		`{"type":"array"}`: `{"type":"array","items":{}}`,
		`true`:             `{}`,
		`{"const":"x"}`:    `{"type":"string","enum":["x"]}`,
		`{"oneOf":[{"const":"x"},{"const":"y"}]}`:                      `{"type":"string","enum":["x","y"]}`,
		`{"type":"integer","enum":[1,2]}`:                              `{"type":"integer","description":"It must be one of [1,2]."}`,
		`{"type":["array","null"],"minItems":1}`:                       `{"anyOf":[{"type":"array","minItems":1,"items":{}},{"type":"null"}]}`,
		`{"anyOf":[{"type":"string"},{"type":"null"}],"default":null}`: `{"type":"string"}`,
		`{"type":"integer","minimum":0,"exclusiveMinimum":true}`:       `{"type":"integer","minimum":1}`,
		`{"type":"number","exclusiveMaximum":1}`:                       `{"type":"number","description":"It must be less than 1.","maximum":1}`,
		`{"type":"string","format":"uri","not":{"pattern":"^(?=t)"}}`:  `{"type":"string","description":"Format: uri."}`,
		`{"type":"string","pattern":"^\\p{L}"}`:                        `{"type":"string","description":"It must match the regular expression ^\\p{L}"}`,
		`{"items":[{"type":"number"},{"type":"number"}]}`:              `{"type":"array","description":"Its items are, in order: number, number.","items":{"type":"number"}}`,
		`{"$ref":"#","description":"Again."}`:                          `{"description":"Again.","type":"object"}`,
		`{"$ref":"https://example.com/s"}`:                             `{}`,
		`{"allOf":[{"properties":{"z":{}}},{"required":["y"]}]}`:       `{"type":"object","properties":{"z":{},"y":{}},"required":["y"]}`,
	} {
		if got := Portable(tool(written)).Schema; !bytes.Equal(got, tool(want)) {
			t.Errorf("%s is listed as %s, want %s", written, got, want)
		}
	}
	const empty = `{"type":"object","properties":{}}`
	for written, want := range map[string]string{
		`null`: empty, `{"type":"array"}`: empty, `{"type":"object","properties":null,"required":[null]}`: empty,
		`"{\"properties\":{\"a\":true,\"b\":false}}"`:                                        `{"properties":{"a":{}},"type":"object"}`,
		`{"$ref":"#/components/in","components":{"in":{"properties":{"a":{"type":"int"}}}}}`: `{"properties":{"a":{"type":"integer"}},"type":"object"}`,
		`{"type":"object","oneOf":[{"properties":{"do":{"const":"get"},"id":{}},"required":["do","id"]},{"properties":{"do":{"const":"list"}},"required":["do"]}]}`: `{"type":"object","description":"Give one of these sets: do=\"get\", id; do=\"list\".","properties":{"do":{"type":"string","enum":["get","list"]},"id":{}},"required":["do"]}`,
	} {
		if got := string(Portable([]byte(written)).Schema); got != want {
			t.Errorf("%s is listed as %s, want %s", written, got, want)
		}
	}
}

func TestRenamedParametersAreMappedBack(t *testing.T) {
	l := Portable([]byte(`{"required":["sailed<"],"properties":{"sailed<":{},"a b":{},"a_b":{},"free":{},
		"rows":{"type":["array","null"],"items":{"properties":{"@type":{}}}}}}`))
	for _, name := range []string{`"required":["sailed_lt"]`, `"a_b_3"`, `"a_b"`, `"_type"`} {
		if !strings.Contains(string(l.Schema), name) {
			t.Errorf("%s is not in %s", name, l.Schema)
		}
	}
	for sent, want := range map[string]string{
		`{"sailed_lt":1e400,"a_b":2,"a_b_3":3}`:     `{"sailed<":1e400,"a_b":2,"a b":3}`,
		`{"rows":[{"_type":1}],"free":{"_type":1}}`: `{"rows":[{"@type":1}],"free":{"_type":1}}`,
		`{ "sailed<": 1 }`:                          `{ "sailed<": 1 }`,
		`{"sailed_lt":1,"sailed_lt":2}`:             `{"sailed_lt":1,"sailed_lt":2}`,
	} {
		if got := string(l.Restore([]byte(sent))); got != want {
			t.Errorf("%s became %s, want %s", sent, got, want)
		}
	}
}

func TestANameInAnotherScriptStaysReadable(t *testing.T) {
	got := string(Portable([]byte(`{"properties":{"名前":{},"año":{"description":"From 1900."},"a<":{}}}`)).Schema)
	for _, want := range []string{`Its full name is \"名前\".`, `From 1900. Its full name is \"año\".`, `"a_lt":{}`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
}

func TestReferencesCannotMultiplyASchema(t *testing.T) {
	var defs []string
	for i := range 60 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"type":"object","properties":{"l":{"$ref":"#/$defs/d%[2]d"},"r":{"$ref":"#/$defs/d%[2]d"}}}`, i, i+1))
	}
	nested := "{}"
	for range 60 {
		nested = `{"type":["object","array"],"properties":{"a":` + nested + `},"items":{}}`
	}
	for _, schema := range []string{`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `}}`, nested} {
		if listed := Portable([]byte(schema)).Schema; len(listed) > 64<<10 || len(listed) < 200 {
			t.Errorf("%d bytes are listed", len(listed))
		}
	}
}

func TestOutputSchemaIsListedOnlyIfClientsCanCompileIt(t *testing.T) {
	for property, want := range map[string]bool{
		`{"type":["string","null"],"enum":["a"],"format":"date"}`: true,
		`{"items":{"$ref":"#"},"minItems":1}`:                     true,
		`{"$ref":"#/$defs/d"}`:                                    true,
		`{"pattern":"^(?:[a-z0-9_-]+\\.)+\\d{2,}|x$"}`:            true,
		`{"type":"text","nullable":true,"enum":[],"minimum":"1"}`: true,
		`{"$ref":"#/$defs/gone"}`:                                 false,
		`{"$ref":"https://example.com/s"}`:                        false,
		`{"pattern":"(?i)a"}`:                                     false,
		`{"pattern":"a\\-b"}`:                                     false,
		`{"pattern":"("}`:                                         false,
	} {
		schema := `{"type":"object","$defs":{"d":{}},"properties":{"a":` + property + `}}`
		if got := PortableOutput([]byte(schema)) != nil; got != want {
			t.Errorf("with %s: listed = %v", property, got)
		}
	}
	steps := PortableOutput([]byte(`{"type":"object","properties":{"a":{"multipleOf":0.01},"b":{"multipleOf":0.5}}}`))
	if want := `"a":{},"b":{"multipleOf":0.5}`; !strings.Contains(string(steps), want) {
		t.Errorf("%s is not in %s", want, steps)
	}
	if listed := PortableOutput([]byte(`{"type":"array"}`)); listed != nil {
		t.Errorf("an array is listed as %s", listed)
	}
}

func TestCanonicalIgnoresOrderAlone(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"required":["a","b"],"minimum":1.0}`, `{"minimum":1,"required":["b","a"]}`, true},
		{`{"items":{"anyOf":[{"enum":[2,1]},{"type":["null","string"]}]}}`, `{"items":{"anyOf":[{"type":["string","null"]},{"enum":[1,2]}]},"required":[]}`, true},
		{`{"required":["a"]}`, `{"required":["a","b"]}`, false},
		{`{"prefixItems":[true,false]}`, `{"prefixItems":[false,true]}`, false},
		{`{"default":{"enum":[1,2]}}`, `{"default":{"enum":[2,1]}}`, false},
		{`{"maximum":9223372036854775807}`, `{"maximum":9223372036854776000}`, true}, // as a stored catalog may have it
		{`{"const":9007199254740991}`, `{"const":9007199254740990}`, false},
		{`{"$comment":"a"}`, `{"$comment":"b"}`, false},
	} {
		if got := Canonical([]byte(c.a)) == Canonical([]byte(c.b)); got != c.same {
			t.Errorf("%s and %s: same = %v", c.a, c.b, got)
		}
	}
}

var hostsName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// refusal says what some host would refuse in a listed schema, or returns "".
func refusal(value any, top bool) string {
	s, ok := value.(map[string]any)
	properties, _ := s["properties"].(map[string]any)
	if !ok || top && (s["type"] != "object" || properties == nil || s["anyOf"] != nil || s["enum"] != nil) || s["type"] == "array" && s["items"] == nil {
		return fmt.Sprint("the form of ", value)
	}
	var inner []any
	for keyword, value := range s {
		list, _ := value.([]any)
		_, isKept := kept[keyword]
		switch {
		case keyword == "anyOf":
			inner = append(inner, list...)
		case keyword == "items", keyword == "additionalProperties" && value != false:
			inner = append(inner, value)
		case keyword == "type" && !isA[string](value),
			keyword == "enum" && (s["type"] != "string" || slices.ContainsFunc(list, func(v any) bool { return !isA[string](v) || v == "" })),
			keyword == "required" && (list == nil || slices.ContainsFunc(list, func(v any) bool { return properties[v.(string)] == nil })),
			!isKept && !slices.Contains(strings.Fields("type enum required properties additionalProperties format pattern"), keyword):
			return fmt.Sprint(keyword, ": ", value)
		}
	}
	for name, property := range properties {
		if inner = append(inner, property); !hostsName.MatchString(name) {
			return "the name " + name
		}
	}
	for _, sub := range inner {
		if why := refusal(sub, false); why != "" {
			return why
		}
	}
	return ""
}

func FuzzAnySchemaIsListedAcceptably(f *testing.F) {
	for _, seed := range []string{
		`{"anyOf":[{"properties":{"a<":{"type":["array","null"]}}},{"$ref":"#/$defs/a"}],"$defs":{"a":{"required":["é"]}}}`,
		`{"properties":{"a":{"items":[{"const":1},"str"],"nullable":true},"b":{"if":true,"then":{"properties":{"c":{"enum":[""]}}}}}}`,
		`{"dependencies":{"a":{"allOf":[{"type":[]},{"minimum":"1","exclusiveMinimum":true,"$ref":"#/dependencies/a"}]}}}`,
	} {
		f.Add([]byte(seed), []byte(`{"a_lt":[{"b":null}]}`))
	}
	f.Fuzz(func(t *testing.T, schema, arguments []byte) {
		l := Portable(schema)
		var listed any
		decoder := json.NewDecoder(bytes.NewReader(l.Schema))
		decoder.UseNumber()
		if err := decoder.Decode(&listed); err != nil || refusal(listed, true) != "" {
			t.Fatalf("%s: %v %s", l.Schema, err, refusal(listed, true))
		}
		if json.Valid(l.Restore(arguments)) != json.Valid(arguments) || json.Valid(Standard(schema)) != json.Valid(schema) {
			t.Error("JSON was made or lost")
		}
		if once := Canonical(schema); Canonical([]byte(once)) != once {
			t.Errorf("%s is not canonical", once)
		}
		if output := PortableOutput(schema); output != nil && !json.Valid(output) {
			t.Errorf("%s is not JSON", output)
		}
	})
}

// example draws a schema, and a value that its author meant it to allow.
func example(t *rapid.T, depth int) (schema map[string]any, value any) {
	type m = map[string]any
	kind := rapid.IntRange(0, 5+7*min(depth, 1)).Draw(t, "kind")
	if kind <= 5 {
		return []m{
			{"type": "str", "minLength": "1", "format": "uri"}, {"type": "int", "minimum": 1, "exclusiveMinimum": true},
			{"enum": []any{"", 1, nil}}, {"const": "k"}, {"type": "string", "nullable": true}, {"type": []any{"boolean", "array"}},
		}[kind], []any{"x", 2.0, nil, "k", nil, []any{1.0}}[kind]
	}
	a, x := example(t, depth-1)
	b, y := example(t, depth-1)
	first, second := m{"type": "object", "properties": m{"k": m{"const": 1}, "a": a}, "required": []any{"k", "a"}}, m{"properties": m{"k": m{"const": 2}, "b": b}, "required": []any{"k"}}
	switch kind {
	case 6:
		return m{"type": "array", "items": a, "uniqueItems": true}, []any{x}
	case 7:
		return m{"type": "array", "items": []any{a, b}}, []any{x, y}
	case 8:
		return m{"anyOf": []any{a, b}}, y
	case 9:
		return m{"oneOf": []any{first, second}}, m{"k": 2.0, "b": y}
	case 10:
		return m{"type": "object", "oneOf": []any{first, second}}, m{"k": 1.0, "a": x}
	case 11:
		return m{"allOf": []any{first, m{"properties": m{"b": b}}}}, m{"k": 1.0, "a": x, "b": y}
	}
	return m{"type": "object", "properties": m{"a": a}, "additionalProperties": b}, m{"a": x, "other": y}
}

// The validator is an outside reader of both forms.
func TestBothFormsAllowWhatTheAuthorMeant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		property, value := example(t, 3)
		written, _ := json.Marshal(map[string]any{"properties": map[string]any{"p": map[string]any{"$ref": "#/definitions/p"}}, "definitions": map[string]any{"p": property}})
		var listed any
		if err := json.Unmarshal(Portable(written).Schema, &listed); err != nil || refusal(listed, true) != "" {
			t.Fatalf("%v %s", err, refusal(listed, true))
		}
		for _, form := range []json.RawMessage{Standard(written), Portable(written).Schema} {
			var schema jsonschema.Schema
			err := json.Unmarshal(form, &schema)
			if resolved, errResolve := schema.Resolve(nil); err == nil && errResolve == nil {
				err = resolved.Validate(map[string]any{"p": value})
			} else {
				t.Fatalf("%s: %v %v", form, err, errResolve)
			}
			if err != nil {
				t.Fatalf("%s refuses %v: %v", form, value, err)
			}
		}
	})
}
