package dialect

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
)

// PortableOutput returns an output schema in a form that clients can compile,
// or nil. The TypeScript clients refuse a whole list over one that they cannot,
// and refuse a result that breaks it. So this form is no stricter than Standard's.
func PortableOutput(schema json.RawMessage) json.RawMessage {
	root := readStandard(schema)
	if root.get("type") != "object" {
		return nil
	}
	compiles := true
	walk(root, func(s *object) {
		for keyword, value := range s.all() {
			text, _ := value.(string)
			compiles = compiles && (keyword != "pattern" || isPlainPattern(text)) && (keyword != "$ref" || isDefinition(root, text)) &&
				!slices.Contains([]string{"patternProperties", "$anchor", "$dynamicRef", "$dynamicAnchor", "$async", "discriminator"}, keyword)
		}
		if step, err := member[number](s, "multipleOf").Float64(); err == nil && !IsExactStep(step) {
			s.remove("multipleOf")
		}
		// They check formats, which mcprun does not. Those on draft 7 would apply items to the prefix too.
		if s.remove("format"); s.has("prefixItems") {
			s.remove("items")
		}
	})
	for name, property := range member[*object](root, "properties").all() {
		if !isA[*object](property) { // as Go's reflection writes true for "anything"
			member[*object](root, "properties").set(name, newObject())
		}
	}
	if !compiles {
		return nil
	}
	return encode(root)
}

// IsExactStep reports whether validators can check a multipleOf. They divide in
// binary, where halves and quarters are exact, but 19.99 is no multiple of 0.01.
func IsExactStep(step float64) bool { return math.Mod(step, 1.0/1024) == 0 }

// isDefinition admits a reference to the root or to one of its definitions,
// unless that is a reference itself and might lead in a circle.
func isDefinition(root *object, ref string) bool {
	target, _ := follow(root, ref).(*object)
	return target != nil && !target.has("$ref") && !strings.ContainsAny(ref, "~% ")
}
