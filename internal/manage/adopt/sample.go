package adopt

import (
	"cmp"
	"encoding/json"
	"strings"
)

// sampleHost is in made-up addresses. A tool that asks for it goes wherever it is sent.
const sampleHost = "made-up.example"

type schema = map[string]any

// sampleArguments makes up the least arguments that an input schema is likely to accept.
func sampleArguments(input json.RawMessage) json.RawMessage {
	var root schema
	_ = json.Unmarshal(input, &root) // a catalog has only objects
	s := sampler{root: root, left: 500}
	made, _ := s.value("", root).(map[string]any)
	text, _ := json.Marshal(made) // its parts came from JSON
	return text
}

// A sampler makes up values. left bounds its work on a schema that refers to itself.
type sampler struct {
	root schema
	left int
}

func (s *sampler) value(name string, of schema) any {
	if s.left--; s.left < 0 {
		return nil
	}
	if ref, ok := of["$ref"].(string); ok {
		target := s.root
		for _, key := range strings.Split(ref, "/")[1:] {
			target, _ = target[key].(schema)
		}
		return s.value(name, target)
	}
	for _, given := range []any{of["const"], of["default"], first(of["enum"]), first(of["examples"])} {
		if given != nil {
			return given
		}
	}
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		if choice, ok := first(of[key]).(schema); ok && of["properties"] == nil {
			return s.value(name, choice)
		}
	}
	kind, _ := of["type"].(string)
	other, _ := first(of["type"]).(string)
	switch cmp.Or(kind, other) {
	case "object":
		return s.object(of)
	case "array":
		items, _ := of["items"].(schema)
		made := make([]any, count(of["minItems"], 8))
		for i := range made {
			made[i] = s.value(name, items)
		}
		return made
	case "integer", "number":
		least, _ := of["minimum"].(float64)
		return max(least, 1)
	case "boolean":
		return false
	}
	return sampleText(strings.ToLower(name), of)
}

func (s *sampler) object(of schema) map[string]any {
	made := map[string]any{}
	properties, _ := of["properties"].(schema)
	required, _ := of["required"].([]any)
	for _, entry := range required {
		name, _ := entry.(string)
		property, _ := properties[name].(schema)
		made[name] = s.value(name, property)
	}
	return made
}

func sampleText(name string, of schema) string {
	has := func(word string) bool { return strings.Contains(name, word) }
	switch format, _ := of["format"].(string); {
	case format == "uri" || format == "url" || has("url"):
		return "https://" + sampleHost + "/"
	case has("connection") && has("string"): // a client would take any other text for a database on a default host
		return "postgres://" + sampleHost + "/data"
	case format == "email" || has("email"):
		return "ana@" + sampleHost
	case format == "uuid":
		return "00000000-0000-4000-8000-000000000000"
	case format == "date-time":
		return "2020-01-01T00:00:00Z"
	case format == "date":
		return "2020-01-01"
	case has("path") || has("dir") || has("folder") || has("cwd"):
		return "/"
	}
	return strings.Repeat("a", max(count(of["minLength"], 100), 4))
}

func first(list any) any {
	if items, _ := list.([]any); len(items) > 0 {
		return items[0]
	}
	return nil
}

// count returns a schema's lower bound, between 1 and limit.
func count(bound any, limit float64) int {
	n, _ := bound.(float64)
	return int(min(max(n, 1), limit))
}
