package dialect

import (
	"encoding/json"
	"slices"
)

// A Listing is a tool's input schema in the form that hosts are given.
type Listing struct {
	Schema json.RawMessage

	root *object
	// originals holds the plugin's name for each parameter that is listed under another.
	originals map[*object]map[string]string
}

// Portable returns a form of an input schema that Claude's API, OpenAI's,
// Gemini's and VS Code all accept; the package comment has the rules. It is looser
// than the original, and says in descriptions what it can no longer demand.
func Portable(schema json.RawMessage) *Listing {
	l := new(Listing)
	root := inlined(readStandard(schema), len(schema))
	if root.has("anyOf") {
		root = flatten(root)
	}
	root.remove("enum", "const", "items", "prefixItems", "default")
	root.set("type", "object")
	if l.root = l.portable(root, true); !l.root.has("properties") {
		l.root.set("properties", newObject())
	}
	if l.Schema = encode(l.root); l.originals == nil {
		l.root = nil // only Restore needs it
	}
	return l
}

// kept lists the keywords that go to hosts as they are, by the type that they are for.
var kept = map[string]string{
	"title": "", "description": "", "default": "", "x-mcp-header": "",
	"minLength": "string", "maxLength": "string", "minItems": "array", "maxItems": "array",
	"minProperties": "object", "maxProperties": "object", "minimum": "number", "maximum": "number",
}

// portable converts an inlined schema, of a value that may or may not be left out.
func (l *Listing) portable(s *object, required bool) *object {
	if s.has("anyOf") && (s.has("properties") || s.get("type") == "object") {
		s = flatten(s)
	}
	choices := alternatives(s)
	// Python's servers write "or null, by default null" for "may be left out".
	if isNull := func(c any) bool { return c.(*object).get("type") == "null" }; !required && s.has("default") && s.get("default") == nil {
		if s.remove("default"); len(choices) > 1 {
			choices = slices.DeleteFunc(choices, isNull)
		}
	}
	if len(choices) == 0 {
		return l.ofOneType(s)
	}
	out := newObject()
	for keyword, value := range s.all() {
		if kind, ok := kept[keyword]; ok && kind == "" {
			out.set(keyword, value)
		}
	}
	var converted []any
	for _, choice := range choices {
		if c := l.portable(choice.(*object), true); c.has("anyOf") && len(c.keys) == 1 {
			converted = append(converted, member[[]any](c, "anyOf")...)
		} else {
			converted = append(converted, c)
		}
	}
	if converted = distinct(converted); len(converted) > 1 {
		out.set("anyOf", converted)
		return out
	}
	only := converted[0].(*object)
	if own := member[string](only, "description"); out.has("description") && own != out.get("description") {
		note(out, own)
	}
	for keyword, value := range out.all() {
		only.set(keyword, value)
	}
	return only
}

// alternatives returns a schema for each of the choices or types of s, or nil if it has one.
func alternatives(s *object) (choices []any) {
	common := func(typed bool) *object {
		c := newObject()
		for keyword, value := range s.all() {
			if kind, ok := kept[keyword]; (!ok || kind != "") && keyword != "anyOf" && (typed || keyword != "type") {
				c.set(keyword, clone(value))
			}
		}
		return c
	}
	if s.has("anyOf") {
		if choices = member[[]any](s, "anyOf"); len(common(true).keys) == 0 {
			if merged := either(choices); !merged.has("anyOf") && !slices.ContainsFunc(choices, isDescribed) {
				return []any{merged}
			}
			return choices
		}
		return each(choices, func(c any) any { return both(c.(*object), newObject("type", s.get("type")).ifSet("type")) })
	}
	types := typesOf(s)
	if types == nil {
		types = distinct(each(valuesOf(s), typeOf))
	}
	for _, name := range types {
		if len(types) == 1 {
			s.set("type", name)
		} else {
			choices = append(choices, both(newObject("type", name), common(false)))
		}
	}
	return choices
}

func isDescribed(s any) bool { return s.(*object).has("description") || s.(*object).has("title") }

// ifSet returns o, or nil if it has nothing under key.
func (o *object) ifSet(key string) *object {
	if o.get(key) == nil {
		return nil
	}
	return o
}

func clone(value any) any {
	switch value := value.(type) {
	case *object:
		return mapped(value, clone)
	case []any:
		return each(value, clone)
	}
	return value
}

func typeOf(value any) any {
	switch value.(type) {
	case string:
		return "string"
	case number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case *object:
		return "object"
	}
	return "null"
}
