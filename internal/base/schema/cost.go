package schema

import (
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// The validator cannot be interrupted, and follows references blindly. With
// {"$ref": "#"} it would overflow the stack, which ends the process, and a few
// dozen references that each branch in two would keep it busy for ever. So the
// work is counted before it is done.
const (
	// maxSchemaSteps is a few seconds' work, and over ten steps for each value
	// of a large result.
	maxSchemaSteps = 4_000_000
	// maxSchemaDepth is far beyond real data and well within the stack.
	maxSchemaDepth = 500
)

// affordable reports whether validating value stays within those limits.
func (s *Schema) affordable(value any) bool {
	counter := stepCounter{targets: s.targets, left: maxSchemaSteps}
	counter.count(s.root, value, 0)
	return counter.left >= 0
}

type stepCounter struct {
	targets map[*jsonschema.Schema]*jsonschema.Schema
	left    int
}

// count visits every pair of subschema and value that the validator might.
func (c *stepCounter) count(s *jsonschema.Schema, value any, depth int) {
	if s == nil || c.left < 0 {
		return
	}
	if c.left -= 1 + len(s.Enum)/16; depth > maxSchemaDepth {
		c.left = -1
	}
	apply := func(value any, schemas ...*jsonschema.Schema) {
		for _, sub := range schemas {
			c.count(sub, value, depth+1)
		}
	}
	apply(value, c.targets[s], s.Not, s.If, s.Then, s.Else)
	apply(value, s.AllOf...)
	apply(value, s.AnyOf...)
	apply(value, s.OneOf...)
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			apply(item, s.Items, s.AdditionalItems, s.Contains, s.UnevaluatedItems, at(s.PrefixItems, i), at(s.ItemsArray, i))
		}
		c.left -= len(value) / 16
	case map[string]any:
		for name, member := range value {
			apply(value, s.DependentSchemas[name], s.DependencySchemas[name])
			apply(name, s.PropertyNames)
			if declared := s.Properties[name]; declared != nil {
				apply(member, declared)
			} else {
				apply(member, s.AdditionalProperties, s.UnevaluatedProperties)
			}
			for _, sub := range s.PatternProperties {
				apply(member, sub)
			}
		}
		c.left -= len(value) / 16
	}
}

func at(schemas []*jsonschema.Schema, i int) *jsonschema.Schema {
	if i < len(schemas) {
		return schemas[i]
	}
	return nil
}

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
