package dialect

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Standard returns a schema as valid draft 2020-12. It translates older drafts,
// OpenAPI and spellings that have one meaning, and leaves out what has none, so
// the result refuses nothing that its author meant to allow. Text that is not
// JSON, or is nested too deeply, comes back as it is.
func Standard(schema json.RawMessage) json.RawMessage {
	root := readStandard(schema)
	if root == nil {
		return schema
	}
	return encode(root)
}

func readStandard(schema json.RawMessage) *object {
	value, _, err := parse(schema)
	if text, ok := value.(string); ok && strings.HasPrefix(text, "{") { // encoded twice
		value, _, err = parse([]byte(text))
	}
	if err != nil {
		return nil
	}
	t := translation{original: value, moved: newObject(), refs: map[string]string{}}
	root, ok := t.schema(value).(*object)
	if !ok {
		return newObject()
	}
	for i := 0; i < len(t.moved.keys); i++ { // translating one may add another
		t.moved.set(t.moved.keys[i], t.schema(t.moved.get(t.moved.keys[i])))
	}
	for name, sub := range t.moved.all() {
		if !root.has("$defs") {
			root.set("$defs", newObject())
		}
		member[*object](root, "$defs").set(name, sub)
	}
	return root
}

type translation struct {
	original any
	// moved holds copies of what is referred to at a place that translating
	// changes or passes over, and refs holds the references to those copies.
	moved *object
	refs  map[string]string
}

// maxMoved bounds those copies, each of which may be as large as the schema.
const maxMoved = 256

func (t *translation) schema(value any) any {
	switch value := value.(type) {
	case bool:
		return value
	case string: // a bare type's name
		return t.schema(newObject("type", value))
	case *object:
		s := newObject()
		for keyword, v := range modern(value).all() {
			if v, ok := t.keyword(keyword, v); ok {
				s.set(keyword, v)
			}
		}
		if reconcile(s); member[bool](value, "nullable") || member[bool](value, "x-nullable") {
			return orNull(s)
		}
		return s
	}
	return newObject()
}

// reconcile mends choices of which none has the stated type, so that no value
// would do. An array's are meant for its items; any other's overrule the type.
func reconcile(s *object) {
	kind, choices := member[string](s, "type"), member[[]any](s, "enum")
	fits := func(choice any) bool { return typeOf(choice) == strings.Replace(kind, "integer", "number", 1) }
	if kind == "" || len(choices) == 0 || slices.ContainsFunc(choices, fits) {
		return
	}
	if kind != "array" {
		s.remove("type")
		return
	}
	if member[*object](s, "items") == nil {
		s.set("items", newObject())
	}
	if items := member[*object](s, "items"); !items.has("enum") {
		items.set("enum", choices)
		reconcile(items)
	}
	s.remove("enum")
}

// modern rewrites the keywords of s that other dialects have, or give another meaning.
func modern(old *object) *object {
	s := newObject()
	for keyword, value := range old.all() {
		s.set(keyword, value)
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if member[bool](s, exclusive) {
			s.set(exclusive, s.get(bound))
			s.remove(bound)
		}
	}
	if tuple, ok := s.get("items").([]any); ok {
		s.set("prefixItems", tuple)
		s.set("items", s.get("additionalItems"))
	}
	required := slices.Clone(member[[]any](s, "required"))
	for name, property := range member[*object](s, "properties").all() {
		if p, _ := property.(*object); member[bool](p, "required") {
			required = append(required, name)
		}
	}
	if len(required) > 0 {
		s.set("required", required)
	}
	for name, dependent := range member[*object](s, "dependencies").all() {
		keyword := "dependentSchemas"
		if isA[[]any](dependent) {
			keyword = "dependentRequired"
		}
		if member[*object](s, keyword) == nil || s.get(keyword) == old.get(keyword) {
			s.set(keyword, newObject())
		}
		member[*object](s, keyword).set(name, dependent)
	}
	s.remove("$schema", "$id", "id", "$vocabulary", "additionalItems", "dependencies", "nullable", "x-nullable")
	return s
}

// keyword returns a keyword's value in its right shape, if it can have one.
func (t *translation) keyword(keyword string, value any) (_ any, ok bool) {
	list, _ := value.([]any)
	switch keyword {
	case "type":
		return standardType(value)
	case "required":
		return names(value), list != nil
	case "$ref":
		ref, ok := value.(string)
		return t.reference(ref), ok
	case "dependentRequired":
		lists, _ := value.(*object)
		return mapped(lists, func(v any) any { return names(v) }), lists != nil
	}
	switch shapes[keyword] {
	case oneSchema:
		return t.schema(value), isA[*object](value) || isA[bool](value) || keyword == "items" && isA[string](value)
	case schemaList:
		schemas := make([]any, len(list))
		for i, sub := range list {
			schemas[i] = t.schema(sub)
		}
		return schemas, len(list) > 0
	case schemaMap:
		named, _ := value.(*object) // PHP writes an empty one as []
		return mapped(named, t.schema), true
	case aNumber, aCount:
		return standardNumber(keyword, value)
	case aFlag:
		return value, isA[bool](value)
	case aText:
		return value, isA[string](value)
	case aList:
		return value, len(list) > 0
	}
	return value, true
}

func mapped(o *object, f func(any) any) *object {
	result := newObject()
	for key, value := range o.all() {
		result.set(key, f(value))
	}
	return result
}

// names returns the distinct strings of a list.
func names(value any) []any {
	list, _ := value.([]any)
	return slices.DeleteFunc(distinct(list), func(name any) bool { return !isA[string](name) })
}

// reference returns a reference that still leads where ref did.
func (t *translation) reference(ref string) string {
	steps := strings.Split(ref, "/")
	if len(steps) == 1 || len(steps) == 3 && shapes[steps[1]] == schemaMap || follow(t.original, ref) == nil {
		return ref
	}
	if t.refs[ref] == "" && len(t.refs) < maxMoved {
		name := "moved." + strconv.Itoa(len(t.refs))
		t.refs[ref] = "#/$defs/" + name
		t.moved.set(name, follow(t.original, ref))
	}
	if moved, ok := t.refs[ref]; ok {
		return moved
	}
	return ref
}

// standardType fails for a name such as "any" or "file", which then allows anything.
func standardType(value any) (_ any, ok bool) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	types := make([]any, len(list))
	for i, item := range list {
		name, _ := item.(string)
		if item == nil && isList {
			name = "null"
		}
		if types[i], ok = typeNames[strings.ToLower(name)]; !ok {
			return nil, false
		}
	}
	if !isList {
		return types[0], true
	}
	return distinct(types), ok
}

func standardNumber(keyword string, value any) (_ any, ok bool) {
	if text, isText := value.(string); isText {
		value, _, _ = parse([]byte(text))
	}
	n, ok := value.(number)
	f, err := n.Float64()
	if shapes[keyword] == aCount { // one past 2³¹ limits nothing, and validators cannot hold it
		return number(strconv.Itoa(int(f))), err == nil && f >= 0 && f <= math.MaxInt32 && f == math.Trunc(f)
	}
	return n, ok && err == nil && (keyword != "multipleOf" || f > 0)
}

// orNull returns a schema that allows null, and what s does.
func orNull(s *object) *object {
	if slices.ContainsFunc([]string{"$ref", "const", "allOf", "anyOf", "oneOf", "not", "if"}, s.has) {
		outer := newObject()
		for _, keyword := range []string{"title", "description", "default", "$defs", "definitions"} {
			if s.has(keyword) {
				outer.set(keyword, s.get(keyword))
				s.remove(keyword)
			}
		}
		outer.set("anyOf", []any{s, newObject("type", "null")})
		return outer
	}
	if s.has("type") {
		s.set("type", distinct(append(typesOf(s), "null")))
	}
	if s.has("enum") {
		s.set("enum", distinct(append(slices.Clone(member[[]any](s, "enum")), nil)))
	}
	return s
}

func typesOf(s *object) []any {
	if name, ok := s.get("type").(string); ok {
		return []any{name}
	}
	return slices.Clone(member[[]any](s, "type"))
}
