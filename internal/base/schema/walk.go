package schema

import (
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// walk visits s and every schema inside it, each with its JSON pointer.
func walk(s *jsonschema.Schema, pointer string, visit func(string, *jsonschema.Schema)) {
	if s == nil {
		return
	}
	visit(pointer, s)
	children(s, func(path string, sub *jsonschema.Schema) { walk(sub, pointer+"/"+path, visit) })
}

// children visits the schemas directly inside s, each with its path from there.
func children(s *jsonschema.Schema, visit func(string, *jsonschema.Schema)) {
	for keyword, sub := range map[string]*jsonschema.Schema{
		"items": s.Items, "additionalItems": s.AdditionalItems, "contains": s.Contains, "unevaluatedItems": s.UnevaluatedItems,
		"additionalProperties": s.AdditionalProperties, "propertyNames": s.PropertyNames, "unevaluatedProperties": s.UnevaluatedProperties,
		"not": s.Not, "if": s.If, "then": s.Then, "else": s.Else, "contentSchema": s.ContentSchema,
	} {
		if sub != nil {
			visit(keyword, sub)
		}
	}
	for keyword, list := range map[string][]*jsonschema.Schema{
		"prefixItems": s.PrefixItems, "items": s.ItemsArray, "allOf": s.AllOf, "anyOf": s.AnyOf, "oneOf": s.OneOf,
	} {
		for i, sub := range list {
			visit(keyword+"/"+strconv.Itoa(i), sub)
		}
	}
	for keyword, named := range map[string]map[string]*jsonschema.Schema{
		"$defs": s.Defs, "definitions": s.Definitions, "properties": s.Properties, "patternProperties": s.PatternProperties,
		"dependentSchemas": s.DependentSchemas, "dependencies": s.DependencySchemas,
	} {
		for name, sub := range named {
			name = strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
			visit(keyword+"/"+name, sub)
		}
	}
}
