package dialect

import (
	"net/url"
	"strconv"
	"strings"
)

// A shape is what a keyword's value must be.
type shape int

const (
	anyValue shape = iota
	oneSchema
	schemaList
	schemaMap
	aNumber
	aCount
	aFlag
	aText
	aList
)

var shapes = func() map[string]shape {
	table := map[string]shape{}
	for kind, keywords := range map[shape]string{
		oneSchema:  "items additionalProperties propertyNames contains not if then else unevaluatedItems unevaluatedProperties contentSchema",
		schemaList: "allOf anyOf oneOf prefixItems",
		schemaMap:  "properties patternProperties dependentSchemas $defs definitions",
		aNumber:    "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
		aCount:     "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
		aFlag:      "uniqueItems deprecated readOnly writeOnly",
		aText:      "$ref $anchor $dynamicRef $dynamicAnchor $comment title description format pattern contentEncoding contentMediaType",
		aList:      "enum examples required",
	} {
		for keyword := range strings.FieldsSeq(keywords) {
			table[keyword] = kind
		}
	}
	return table
}()

// typeNames maps what servers write for a type to JSON Schema's name for it.
var typeNames = func() map[string]string {
	table := map[string]string{}
	for _, names := range []string{
		"string str text", "integer int int32 int64 long bigint", "number float double decimal float32 float64",
		"boolean bool", "object dict map", "array list tuple", "null none nil",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name], _, _ = strings.Cut(names, " ")
		}
	}
	return table
}()

// subschemas returns the schemas directly inside s.
func subschemas(s *object) (inner []any) {
	for keyword, value := range s.all() {
		switch shapes[keyword] {
		case oneSchema, schemaList:
			if list, ok := value.([]any); ok {
				inner = append(inner, list...)
			} else {
				inner = append(inner, value)
			}
		case schemaMap:
			for _, sub := range member[*object](s, keyword).all() {
				inner = append(inner, sub)
			}
		}
	}
	return inner
}

// walk visits a schema and all those inside it, the inner ones first.
func walk(schema any, visit func(*object)) {
	if s, ok := schema.(*object); ok {
		for _, sub := range subschemas(s) {
			walk(sub, visit)
		}
		visit(s)
	}
}

// follow returns what a JSON pointer into root, such as "#/$defs/a", leads to, or nil.
func follow(root any, ref string) any {
	pointer, _ := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		list, _ := root.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			root = list[i]
		} else {
			o, _ := root.(*object)
			root = o.get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	return root
}
