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
	for keyword, sub := range map[string]*jsonschema.Schema{
		"items": s.Items, "additionalItems": s.AdditionalItems, "contains": s.Contains, "unevaluatedItems": s.UnevaluatedItems,
		"additionalProperties": s.AdditionalProperties, "propertyNames": s.PropertyNames, "unevaluatedProperties": s.UnevaluatedProperties,
		"not": s.Not, "if": s.If, "then": s.Then, "else": s.Else, "contentSchema": s.ContentSchema,
	} {
		if sub != nil {
			walk(sub, pointer+"/"+keyword, visit)
		}
	}
	for keyword, list := range map[string][]*jsonschema.Schema{
		"prefixItems": s.PrefixItems, "items": s.ItemsArray, "allOf": s.AllOf, "anyOf": s.AnyOf, "oneOf": s.OneOf,
	} {
		for i, sub := range list {
			walk(sub, pointer+"/"+keyword+"/"+strconv.Itoa(i), visit)
		}
	}
	for keyword, named := range map[string]map[string]*jsonschema.Schema{
		"$defs": s.Defs, "definitions": s.Definitions, "properties": s.Properties, "patternProperties": s.PatternProperties,
		"dependentSchemas": s.DependentSchemas, "dependencies": s.DependencySchemas,
	} {
		for name, sub := range named {
			name = strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
			walk(sub, pointer+"/"+keyword+"/"+name, visit)
		}
	}
}
