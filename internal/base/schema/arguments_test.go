package schema

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const order = `{"type": "object", "required": ["id"], "additionalProperties": false, "properties": {
	"id": {"type": "integer", "minimum": 1}, "price": {"type": "number"}, "rush": {"type": "boolean"},
	"note": {"type": "string", "minLength": 1}, "any": {}, "size": {"enum": ["small", "m", "none", 3]},
	"tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true},
	"lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
	"limit": {"anyOf": [{"type": "integer"}, {"type": "null"}]}, "old": {"type": "integer", "nullable": true},
	"either": {"type": ["string", "integer"]},
	"pick": {"anyOf": [{"type": "integer"}, {"type": "array", "items": {"type": "string"}}]},
	"sort": {"type": "object", "additionalProperties": {"type": "integer"}},
	"pair": {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}]},
	"nest": {"type": "array", "items": {"$ref": "#/properties/nest"}},
	"when": {"if": {"required": ["on"]}, "then": {"properties": {"at": {"type": "integer"}}}},
	"shape": {"oneOf": [
		{"properties": {"v": {"type": "integer"}, "kind": {"const": "dot"}}, "required": ["kind", "v"]},
		{"properties": {"v": {"type": "string"}, "kind": {"const": "word"}}, "required": ["kind", "v"]}]}},
	"$defs": {"line": {"allOf": [{"type": "object", "required": ["itemName"]}, {"properties": {"itemName": {"type": "string"}, "n": {"type": "integer"}}}]}}}`

func read(schema, args string) (string, error) {
	got, _, err := Compile(json.RawMessage(schema)).Arguments(context.Background(), json.RawMessage(args), slices.Clone)
	return string(got), err
}

func TestAValueWithOneOtherReadingIsConverted(t *testing.T) {
	for sent, want := range map[string]string{
		`"price":" 1.50 ","rush":"False"`:                      `"price":1.50,"rush":false`,
		`"limit":"9007199254740993","old":"2.0"`:               `"limit":9007199254740993,"old":2`,
		`"limit":2e1,"price":2.0,"any":2.0`:                    `"limit":20,"price":2.0,"any":2.0`,
		`"limit":"null","old":null,"rush":null`:                `"limit":null,"old":null`,
		`"price":"","tags":"None","size":"","x":null,"any":""`: `"any":""`,
		`"note":42,"either":"2","any":"[1]"`:                   `"note":"42","either":"2","any":"[1]"`,
		`"lines":{"item_name":7}`:                              `"lines":[{"itemName":"7"}]`,
		`"size":"SMALL"`:                                       `"size":"small"`,
		`"size":"None"`:                                        `"size":"none"`,
		`"size":"3"`:                                           `"size":3`,
		`"tags":"a.md"`:                                        `"tags":["a.md"]`,
		`"tags":"\"[\\\"a\\\"]\""`:                             `"tags":["a"]`,
		`"lines":"[{\"item_name\": 7, \"n\": \"2\"}]"`:         `"lines":[{"itemName":"7","n":2}]`,
		`"lines":["{\"itemName\":\"a\"}"]`:                     `"lines":[{"itemName":"a"}]`,
		`"lines":{"itemName":"a","n":null}`:                    `"lines":[{"itemName":"a"}]`,
		`"sort":{"z":"1","\u0061":-1}`:                         `"sort":{"z":1,"\u0061":-1}`,
		`"pair":["1",2]`:                                       `"pair":[1,"2"]`,
		`"when":{"on":1,"at":"2"}`:                             `"when":{"on":1,"at":2}`,
		`"when":{"at":"2"},"rush":"true"`:                      `"when":{"at":"2"},"rush":true`,
		`"shape":{"v":"2","kind":"dot"}`:                       `"shape":{"v":2,"kind":"dot"}`,
		`"shape":{"v":2,"kind":"word"}`:                        `"shape":{"v":"2","kind":"word"}`,
	} {
		if got, err := read(order, `{"id":1,`+sent+`}`); got != `{"id":1,`+want+`}` || err != nil {
			t.Errorf("%s: got %s, %v", sent, got, err)
		}
	}
	for _, sent := range []string{`"{\"ID\":\"1\"}"`, `{"kwargs":{"id":1}}`} {
		if got, err := read(order, sent); got != `{"id":1}` {
			t.Errorf("%s: got %s, %v", sent, got, err)
		}
	}
}

func TestWhatHasNoOneReadingIsRefusedInPlainWords(t *testing.T) {
	for sent, want := range map[string]string{
		`{"id":null}`:                             "id: must be an integer, not null",
		`{"id":"2.5"}`:                            `id: must be an integer, not the string "2.5"`,
		`{"id":"1,000"}`:                          `id: must be an integer, not the string "1,000"`,
		`{"id":"010"}`:                            `id: must be an integer, not the string "010"`,
		`{"id":"0"}`:                              "id: must be at least 1, not 0",
		`{"id":1e999}`:                            "the number 1e999 is too large",
		`{"name":1}`:                              `it lacks the required "id"`,
		`[1]`:                                     "they must be a JSON object",
		`{"id":1,"x":1}`:                          "x: is not allowed: leave it out",
		`{"id":1,"rush":"yes"}`:                   `rush: must be true or false, not the string "yes"`,
		`{"id":1,"note":""}`:                      "note: must have at least 1 character, not 0",
		`{"id":1,"note":3.1}`:                     "note: must be a string, not 3.1",
		`{"id":1,"note":{"a":1}}`:                 "note: must be a string, not an object",
		`{"id":1,"note":12345678901234567000}`:    "note: must be a string, not 12345678901234567000",
		`{"id":1,"size":"M"}`:                     `size: must be "small", "m", "none" or 3, not the string "M"`,
		`{"id":1,"tags":"a, b"}`:                  `tags: must be an array, not the string "a, b"`,
		`{"id":1,"tags":"['a']"}`:                 `tags: must be an array, not the string "['a']"`,
		`{"id":1,"tags":[null]}`:                  "tags/0: must be a string, not null",
		`{"id":1,"tags":["1",1]}`:                 "tags: breaks its schema: uniqueItems: array items 1 and 0 are equal",
		`{"id":1,"limit":"x"}`:                    `limit: must be an integer or null, not the string "x"`,
		`{"id":1,"pick":"2"}`:                     `pick: could mean 2 or ["2"]: send the one that you mean`,
		`{"id":1,"nest":"x"}`:                     `nest: must be an array, not the string "x"`,
		`{"id":1,"lines":"[{}]"}`:                 `lines/0: lacks the required "itemName"`,
		`{"id":1,"sort":"{\"a\":1,\"a\":2}"}`:     `sort: "a" is given twice: give it once`,
		`{"id":1,"shape":{"v":[],"kind":"word"}}`: "shape/v: must be a string, not an array",
		`{"id":1,"shape":{"v":[],"kind":"line"}}`: `shape/kind: must be "dot" or "word", not the string "line"`,
		`{"id":1,"tags":"[` + strings.Repeat("0,", 1<<20) + `0]"}`: "tags: is JSON inside text, and too long to read that way: send the JSON itself",
	} {
		if got, err := read(order, sent); fmt.Sprint(err) != want {
			t.Errorf("%.100s: got %.100s, %v", sent, got, err)
		}
	}
}

// drawn returns a schema, a value that fits it, and that value as a sloppy model sends it.
func drawn(t *rapid.T, depth int) (schema, value, sloppy string) {
	kinds := []string{"integer", "boolean", "string", "array", "object", "nullable", "allOf"}
	switch kind := rapid.SampledFrom(kinds[:min(len(kinds), 3+4*depth)]).Draw(t, "kind"); kind {
	case "array":
		schema, value, sloppy = drawn(t, depth-1)
		schema, value, sloppy = `{"type":"array","items":`+schema+`}`, "["+value+","+value+"]", "["+sloppy+","+value+"]"
	case "object":
		schema, value, sloppy = drawn(t, depth-1)
		schema = `{"type":"object","required":["z"],"properties":{"z":` + schema + `,"a":{"type":"integer"},"b":{"type":"boolean"}}}`
		value, sloppy = `{"z":`+value+`,"a":1}`, `{"Z":`+sloppy+`,"b":null,"a":1.0}`
	case "nullable":
		schema, value, sloppy = drawn(t, depth-1)
		return `{"anyOf":[{"type":"null"},` + schema + `]}`, value, sloppy
	case "allOf":
		schema, value, sloppy = drawn(t, depth-1)
		return `{"allOf":[{},` + schema + `]}`, value, sloppy
	case "string":
		value = string(encode(rapid.SampledFrom([]string{"", "2", "true", "null", "[1]", `{"z":1}`, "é\n"}).Draw(t, "text")))
		return `{"type":"string"}`, value, value
	default:
		value = map[string]string{"integer": fmt.Sprint(rapid.Int64().Draw(t, "n")), "boolean": "false"}[kind]
		schema, sloppy = `{"type":"`+kind+`"}`, value
	}
	if rapid.Bool().Draw(t, "as text") {
		sloppy = string(encode(sloppy))
	}
	return schema, value, sloppy
}

func TestValidArgumentsStayAndSloppyOnesBecomeThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema, value, sloppy := drawn(t, 4)
		schema = `{"required":["v"],"properties":{"v":` + schema + `}}`
		for sent, want := range map[string]string{`{ "v" : ` + value + ` }`: `{ "v" : ` + value + ` }`, `{"v":` + sloppy + `}`: `{"v":` + value + `}`} {
			if got, err := read(schema, sent); got != want {
				t.Fatalf("%s under %s became %s, %v", sent, schema, got, err)
			}
		}
	})
}

// The validator is the oracle: what it accepts keeps its value, and what comes out it accepts.
func keepsWhatIsValid(t interface{ Fatalf(string, ...any) }, schema, sent string) {
	s, ctx := Compile(json.RawMessage(schema)), context.Background()
	got, err := s.Convert(ctx, json.RawMessage(sent))
	if s.checkJSON(ctx, json.RawMessage(sent)) == nil && string(got) != sent || err == nil && s.checkJSON(ctx, got) != nil {
		t.Fatalf("%s became %s, %v", sent, got, err)
	}
	if got, err := read(schema, sent); err == nil {
		if again, err := read(schema, got); again != got {
			t.Fatalf("%s became %s, and then %s, %v", sent, got, again, err)
		}
	}
}

func TestAnyValueComesOutValidOrIsRefused(t *testing.T) {
	member := rapid.StringMatching(`"(price|rush|note|size|tags|limit|old|either|pick|sort|pair|nest|shape)":` +
		`(null|true|2|2\.0|""|"2"|"null"|"\[\]"|\[\]|\["2"\]|\{"v":(2|"2"),"kind":"(dot|word)"\})`)
	rapid.Check(t, func(t *rapid.T) {
		keepsWhatIsValid(t, order, `{"id":1,`+strings.Join(rapid.SliceOfN(member, 1, 3).Draw(t, "members"), ",")+"}")
	})
}

func FuzzArguments(f *testing.F) {
	f.Add(order, `{"id":"1","lines":"[{\"item_name\": 7}]","shape":{"v":"2","kind":"DOT"},"nest":[ [ ] ]}`)
	f.Add(`{"patternProperties":{"^a":{"type":"array","items":false}},"required":["a"]}`, `{"args":{"a":"[]"}}`)
	f.Fuzz(func(t *testing.T, schema, sent string) { keepsWhatIsValid(t, schema, sent) })
}

func TestADecimalStepRefusesNoneOfItsMultiples(t *testing.T) {
	for cents := range 2000 {
		args := fmt.Sprintf(`{"price":%d.%02d}`, cents/100, cents%100)
		if _, err := read(`{"properties":{"price":{"multipleOf":0.01}}}`, args); err != nil {
			t.Fatalf("%s: %v", args, err)
		}
	}
	if _, err := read(`{"properties":{"stars":{"multipleOf":0.5}}}`, `{"stars":1.25}`); err == nil {
		t.Error("1.25 passed as a multiple of 0.5")
	}
}

func TestChoicesThatContradictTheirTypeCanBeMet(t *testing.T) {
	const slips = `{"properties":{"level":{"type":"string","enum":[1,2]},"n":{"type":"integer","enum":[1,"x"]},
		"tags":{"type":"array","enum":["a","b"],"items":{"type":"string"}},"bare":{"type":"array","enum":["a"]}}}`
	for sent, want := range map[string]string{
		`{"level":1}`:                     `{"level":1}`,
		`{"level":"2"}`:                   `{"level":2}`,
		`{"tags":["b","a"],"bare":["a"]}`: `{"tags":["b","a"],"bare":["a"]}`,
		`{"level":3}`:                     "",
		`{"tags":["c"]}`:                  "",
		`{"n":"x"}`:                       "",
	} {
		if got, err := read(slips, sent); got != want {
			t.Errorf("%s: got %s, %v", sent, got, err)
		}
	}
}
