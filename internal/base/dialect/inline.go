package dialect

import (
	"slices"
	"strings"
)

// An inliner rewrites a standard schema without references, allOf, oneOf or
// conditions. What it returns allows all that the original does, and may allow more.
type inliner struct {
	root *object
	// open holds the references that are being followed, of which there may be maxOpen.
	open    []string
	maxOpen int
	// left counts down the keywords that it may still copy.
	left int
}

// inlined returns root so rewritten. References can multiply a schema without
// end, so they are followed only as deep as keeps the result in step with size.
func inlined(root *object, size int) *object {
	// leastRoom is a schema of some 30 KB, which a model can still be shown.
	const leastRoom = 2000
	for maxOpen := 16; ; maxOpen /= 2 {
		in := inliner{root: root, open: []string{"#"}, maxOpen: maxOpen, left: max(leastRoom, size/2)}
		if result := in.schema(root, 0); in.left >= 0 || maxOpen == 0 {
			return result
		}
	}
}

// maxListedDepth is the nesting at which a schema says only its type. Model APIs
// refuse deep ones, and no model fills them in.
const maxListedDepth = 24

func (in *inliner) schema(value any, depth int) *object {
	s, _ := value.(*object)
	if s == nil || in.left < 0 {
		return newObject()
	}
	if depth > maxListedDepth {
		return outline(s)
	}
	in.left--
	inner := func(sub any) any { return in.schema(sub, depth+1) }
	out := newObject()
	for keyword, value := range s.all() {
		switch in.left -= 1 + weight(value); {
		case keyword == "properties":
			out.set(keyword, in.properties(value.(*object), depth))
		case keyword == "items" && value != false, keyword == "additionalProperties" && isA[*object](value):
			out.set(keyword, inner(value))
		case keyword == "prefixItems":
			out.set(keyword, each(value.([]any), inner))
		case keyword == "items", keyword == "additionalProperties":
			out.set(keyword, value)
		case keyword != "$ref" && !slices.Contains([]shape{oneSchema, schemaList, schemaMap}, shapes[keyword]):
			out.set(keyword, value)
		}
	}
	if s.has("patternProperties") {
		out.remove("additionalProperties")
	}
	if ref, ok := s.get("$ref").(string); ok {
		out = both(out, in.referred(ref, depth))
	}
	for _, sub := range member[[]any](s, "allOf") {
		out = both(out, in.schema(sub, depth+1))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if choices := member[[]any](s, keyword); choices != nil {
			out = both(out, newObject("anyOf", each(choices, inner)))
		}
	}
	// What only a condition brings in is listed as optional.
	for _, sub := range append(subschemas(newObject("dependentSchemas", s.get("dependentSchemas"))), s.get("then"), s.get("else")) {
		for name, property := range member[*object](in.schema(sub, depth+1), "properties").all() {
			if !member[*object](out, "properties").has(name) {
				out = both(out, newObject("properties", newObject(name, outline(property.(*object)))))
			}
		}
	}
	return out
}

// weight counts long texts and lists as several keywords.
func weight(value any) int {
	text, _ := value.(string)
	list, _ := value.([]any)
	return len(text)/32 + len(list)/4
}

func (in *inliner) properties(declared *object, depth int) *object {
	properties := newObject()
	for name, sub := range declared.all() {
		if in.left--; sub != false {
			properties.set(name, in.schema(sub, depth+1))
		}
	}
	return properties
}

func (in *inliner) referred(ref string, depth int) *object {
	target, _ := follow(in.root, ref).(*object)
	if anchor, ok := strings.CutPrefix(ref, "#"); ok && target == nil && !strings.HasPrefix(anchor, "/") {
		walk(in.root, func(s *object) {
			if in.left--; s.get("$anchor") == anchor {
				target = s
			}
		})
	}
	if slices.Contains(in.open, ref) || len(in.open) > in.maxOpen {
		return outline(target)
	}
	in.open = append(in.open, ref)
	defer func() { in.open = in.open[:len(in.open)-1] }()
	return in.schema(target, depth+1)
}

// outline returns no more of s than its type and description.
func outline(s *object) *object {
	out := newObject()
	for _, keyword := range []string{"type", "description"} {
		if s.has(keyword) {
			out.set(keyword, s.get(keyword))
		}
	}
	return out
}

// both adds to a what b demands. Where they have the same keyword, a's stands.
func both(a, b *object) *object {
	for keyword, value := range b.all() {
		switch {
		case keyword == "properties" && a.has(keyword):
			properties := member[*object](a, keyword)
			for name, sub := range value.(*object).all() {
				if own := member[*object](properties, name); own != nil {
					sub = both(own, sub.(*object))
				}
				properties.set(name, sub)
			}
		case keyword == "required":
			a.set(keyword, distinct(slices.Concat(member[[]any](a, keyword), value.([]any))))
		case (keyword == "items" || keyword == "prefixItems") && a.has("items") != a.has("prefixItems") && a.has("items") != b.has("items"):
			// These two have their meaning together, so neither joins another's.
		case !a.has(keyword):
			a.set(keyword, value)
		}
	}
	return a
}

func each(list []any, f func(any) any) []any {
	results := make([]any, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}
