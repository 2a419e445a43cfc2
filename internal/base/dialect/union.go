package dialect

import (
	"slices"
	"strings"
)

// flatten turns a choice among objects into one object: it has the properties
// of all, and requires those that all require. Claude's and OpenAI's APIs refuse
// a choice at the top of a schema.
func flatten(s *object) *object {
	choices := member[[]any](s, "anyOf")
	s.remove("anyOf")
	variants, votes := newObject(), map[any]int{}
	var sets []string
	objects := 0
	for _, choice := range choices {
		c := choice.(*object)
		if c.has("type") && !slices.Contains(typesOf(c), "object") {
			continue
		}
		if objects++; c.has("anyOf") {
			c = flatten(c)
		}
		for name, property := range member[*object](c, "properties").all() {
			variants.set(name, append(member[[]any](variants, name), property))
		}
		var set []string
		for _, name := range member[[]any](c, "required") {
			votes[name]++
			set = append(set, requirement(name.(string), member[*object](member[*object](c, "properties"), name.(string))))
		}
		sets = append(sets, strings.Join(set, ", "))
	}
	properties, required := newObject(), []any{}
	for name, list := range variants.all() {
		// A choice that does not mention a property leaves the common one as it is.
		if !member[*object](s, "properties").has(name) || len(list.([]any)) == objects {
			properties.set(name, either(list.([]any)))
		}
	}
	for _, choice := range choices {
		for _, name := range member[[]any](choice.(*object), "required") {
			if votes[name] == objects {
				required = append(required, name)
			}
		}
	}
	if len(required) > 0 {
		s = both(s, newObject("required", required))
	}
	if sets = slices.Compact(sets); len(sets) > 1 && !slices.Contains(sets, "") {
		note(s, "Give one of these sets: "+strings.Join(sets, "; ")+".")
	}
	return both(s, newObject("properties", properties))
}

// requirement names a property, with its value if it may have only one.
func requirement(name string, property *object) string {
	if values := valuesOf(property); len(values) == 1 {
		return name + "=" + string(encode(values[0]))
	}
	return name
}

// valuesOf returns the values that s allows, if it lists them.
func valuesOf(s *object) []any {
	if s.has("const") {
		return []any{s.get("const")}
	}
	return member[[]any](s, "enum")
}

// either returns a schema that allows what any of schemas does.
func either(schemas []any) *object {
	schemas = distinct(schemas)
	if len(schemas) == 1 {
		return schemas[0].(*object)
	}
	var values []any
	for _, s := range schemas {
		if valuesOf(s.(*object)) == nil {
			return newObject("anyOf", schemas)
		}
		values = append(values, valuesOf(s.(*object))...)
	}
	merged := outline(schemas[0].(*object))
	merged.remove("type")
	merged.set("enum", distinct(values))
	return merged
}

// note adds a sentence to the description of s.
func note(s *object, sentence string) {
	s.set("description", strings.TrimSpace(member[string](s, "description")+" "+sentence))
}
