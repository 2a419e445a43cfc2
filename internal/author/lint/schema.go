package lint

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// A schema is a JSON Schema as written, since hosts stumble over its spelling,
// not its meaning.
type schema map[string]any

func parseSchema(raw json.RawMessage) schema {
	var s schema
	_ = json.Unmarshal(raw, &s) // a checked catalog's schemas are objects
	return s
}

func asSchema(value any) schema {
	s, _ := value.(map[string]any)
	return s
}

func (s schema) properties() map[string]any { return asSchema(s["properties"]) }

func (s schema) has(keywords ...string) string {
	for _, keyword := range keywords {
		if _, ok := s[keyword]; ok {
			return keyword
		}
	}
	return ""
}

func sortedKeys(m map[string]any) []string { return slices.Sorted(maps.Keys(m)) }

// checkSchemas returns the input schema.
func (l *linter) checkSchemas(tool manifest.Tool) schema {
	input := parseSchema(tool.InputSchema)
	l.checkParams(tool.Name, input, "", 0)
	l.checkRoot(tool.Name, "the input schema", input)
	if tool.OutputSchema != nil {
		l.checkRoot(tool.Name, "the output schema", parseSchema(tool.OutputSchema))
	}
	return input
}

func (l *linter) checkRoot(tool, which string, root schema) {
	report := func(path, problem, fix string) {
		if path != "" {
			path = fmt.Sprintf(" at %.200q", path[1:])
		}
		l.report(ruleSchema, tool, which+path+" "+problem, fix)
	}
	if root.has("properties") == "" {
		report("", `has no "properties", which some hosts insist on`, `Add "properties": {}.`)
	}
	if union := root.has("anyOf", "oneOf", "allOf"); union != "" {
		report("", "has "+union+" at its root, for which some hosts drop the tool",
			"List all the parameters in one object, or split the tool.")
	}
	checkPortable(map[string]any(root), "", report)
}

// checkPortable reports what at least one host, or the model behind it, refuses.
func checkPortable(value any, path string, report func(path, problem, fix string)) {
	if _, ok := value.(bool); ok {
		report(path, "is true or false, which Gemini models refuse", `Give it a "type".`)
		return
	}
	s := asSchema(value)
	if keyword := s.has("$ref", "$dynamicRef"); keyword != "" {
		report(path, "uses "+keyword+", for which some hosts drop the tool", "Write the definition out in its place.")
	}
	if s.has("const") != "" {
		report(path, "uses const, which Gemini models refuse", `Use "enum" with one value.`)
	}
	if _, ok := s["type"].([]any); ok {
		report(path, "has a list of types, which Gemini models refuse", `Give one type. To make it optional, leave it out of "required".`)
	}
	if s["type"] == "array" && s.has("items") == "" {
		report(path, `is an array without "items", which fails every chat request in VS Code`, `Add "items", such as {"type": "string"}.`)
	}
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		members := asSchema(s[keyword])
		for _, name := range sortedKeys(members) {
			checkPortable(members[name], path+"."+name, report)
		}
	}
	for _, keyword := range []string{"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"} {
		// Hosts accept or strip a boolean additionalProperties.
		if _, flag := s[keyword].(bool); s[keyword] == nil || flag && strings.HasPrefix(keyword, "additional") {
			continue
		}
		members, isList := s[keyword].([]any)
		if !isList {
			members = []any{s[keyword]}
		}
		for _, member := range members {
			checkPortable(member, path+"."+keyword, report)
		}
	}
}
