package server

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	fastjson "github.com/segmentio/encoding/json"
)

// The TypeScript clients refuse a whole tools/list over one schema. They check
// the top of each, and compile every output schema. So a schema is listed only
// in a form that they take. Calls are still checked against the original.

// listable returns schema with its top in order, copying it only if it is not.
func listable(schema json.RawMessage) json.RawMessage {
	var top struct {
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []*string                  `json:"required"`
	}
	top.Properties, top.Required = map[string]json.RawMessage{}, []*string{} // A null makes them nil.
	_, err := fastjson.Parse(schema, &top, fastjson.ZeroCopy|fastjson.DontMatchCaseInsensitiveStructFields)
	sound := err == nil && top.Type == "object" && top.Properties != nil && top.Required != nil && !slices.Contains(top.Required, nil)
	for _, property := range top.Properties {
		sound = sound && len(property) > 0 && property[0] == '{'
	}
	if sound {
		return schema
	}
	return repaired(schema)
}

func repaired(schema json.RawMessage) json.RawMessage {
	var top map[string]any
	if json.Unmarshal(schema, &top) != nil || top == nil {
		top = map[string]any{}
	}
	properties := map[string]any{}
	declared, _ := top["properties"].(map[string]any)
	for name, property := range declared {
		if isA[map[string]any](property) {
			properties[name] = property
		} else if property != false {
			properties[name] = struct{}{} // as Go's reflection writes true for "anything"
		}
	}
	top["type"], top["properties"] = "object", properties
	if !isListOf(top["required"], isA[string]) {
		delete(top, "required")
	}
	data, _ := json.Marshal(top) // It was JSON a moment ago.
	return data
}

// listableOutput returns nil for an output schema that a client might fail to
// compile. The tool then still gives its structured content.
func listableOutput(schema json.RawMessage) json.RawMessage {
	var root map[string]any
	if schema == nil || fastjson.Unmarshal(schema, &root) != nil || !compiles(root, root) {
		return nil
	}
	return listable(schema)
}

func compiles(root map[string]any, schema any) bool {
	members, ok := schema.(map[string]any)
	if !ok {
		return isA[bool](schema)
	}
	for keyword, value := range members {
		if !keywordCompiles(root, keyword, value) {
			return false
		}
	}
	return true
}

func keywordCompiles(root map[string]any, keyword string, value any) bool {
	subschema := func(v any) bool { return compiles(root, v) }
	text, _ := value.(string)
	switch keyword {
	case "type":
		return isTypeName(value) || isListOf(value, isTypeName)
	case "properties", "$defs", "definitions":
		named, ok := value.(map[string]any)
		return ok && isListOf(slices.Collect(maps.Values(named)), subschema)
	case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else":
		return subschema(value)
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return isListOf(value, subschema)
	case "required":
		return isListOf(value, isA[string])
	case "enum":
		choices, _ := value.([]any)
		return len(choices) > 0
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return isA[float64](value)
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return isA[bool](value)
	case "$schema", "$comment", "title", "description", "format", "contentEncoding", "contentMediaType":
		return isA[string](value)
	case "pattern":
		return isA[string](value) && isPlainPattern(text)
	case "$ref":
		return isDefinition(root, text)
	}
	return keyword == "const" || keyword == "default" || keyword == "examples" || strings.HasPrefix(keyword, "x-")
}

// isDefinition admits a reference to the root or to one of its definitions,
// unless that is a reference itself and might lead in a circle.
func isDefinition(root map[string]any, ref string) bool {
	target := root
	if ref != "#" {
		path, local := strings.CutPrefix(ref, "#/")
		group, name, _ := strings.Cut(path, "/")
		if !local || group != "$defs" && group != "definitions" || strings.ContainsAny(name, "/~%") {
			return false
		}
		definitions, _ := root[group].(map[string]any)
		target, _ = definitions[name].(map[string]any)
	}
	return target != nil && target["$ref"] == nil
}

var plainPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		escape  = `\\[dwsDWSnrt^$\\.*+?()\[\]{}|/]`
		inClass = `[^\\\[\]-]`
		class   = `\[\^?(?:` + inClass + `(?:-` + inClass + `)?|` + escape + `)+-?\]`
		atom    = `(?:[^\\()\[\]{}^$*+?|]|` + escape + `|` + class + `|\))`
		repeat  = `(?:[*+?]|\{\d+(?:,\d*)?\})?`
	)
	return regexp.MustCompile(`^\^?(?:` + atom + repeat + `|\((?:\?:)?|\|)*\$?$`)
})

// isPlainPattern admits what means the same to Go and to JavaScript.
func isPlainPattern(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil && plainPattern().MatchString(pattern)
}

func isTypeName(value any) bool {
	name, _ := value.(string)
	return slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name)
}

func isA[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func isListOf(value any, is func(any) bool) bool {
	items, ok := value.([]any)
	return ok && !slices.ContainsFunc(items, func(item any) bool { return !is(item) })
}
