package schema

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

// A Schema is a plugin's JSON Schema, ready to check values.
type Schema struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
	targets  map[*jsonschema.Schema]*jsonschema.Schema // of each $ref
	patterns map[string]*pattern
	program  int   // the size of all patterns together
	err      error // why it cannot be used
	// worked holds *shapes from earlier calls, which are most of what Repair costs.
	worked sync.Pool
}

// Compile reads any dialect. It leaves out what the validator cannot check, such as a pattern
// with a lookahead or a reference to another document. The rest still holds,
// and the tool still works.
func Compile(raw json.RawMessage) *Schema {
	s := &Schema{root: new(jsonschema.Schema), patterns: map[string]*pattern{}}
	if s.err = CheckSize(raw); s.err != nil {
		return s
	}
	if s.err = json.Unmarshal(dialect.Standard(raw), s.root); s.err != nil {
		return s
	}
	byFragment := map[string]*jsonschema.Schema{}
	var referring []*jsonschema.Schema
	loosened := map[*jsonschema.Schema]bool{}
	walk(s.root, "#", func(pointer string, node *jsonschema.Schema) {
		byFragment[pointer] = node
		if node.Anchor != "" {
			byFragment["#"+node.Anchor] = node
		}
		if node.Ref != "" {
			referring = append(referring, node)
		}
		loosened[node] = s.dropUncheckable(node)
	})
	// Each reference gets an anchor of our own, so that the validator is sure to
	// follow it to where the count of steps did.
	s.targets = map[*jsonschema.Schema]*jsonschema.Schema{}
	for i, node := range referring {
		fragment, _ := url.PathUnescape(node.Ref)
		node.Ref = ""
		if target := byFragment[fragment]; target != nil {
			if target.Anchor == "" {
				target.Anchor = "a" + strconv.Itoa(i)
			}
			node.Ref, s.targets[node] = "#"+target.Anchor, target
		} else {
			loosened[node] = true
		}
	}
	s.dropInverted(loosened)
	s.resolved, s.err = s.root.Resolve(nil)
	return s
}

// dropUncheckable reports whether node now allows more than it did.
func (s *Schema) dropUncheckable(node *jsonschema.Schema) (loosened bool) {
	loosened = node.DynamicRef != ""
	node.Schema, node.ID, node.Vocabulary = "", "", nil
	node.Anchor, node.DynamicAnchor, node.DynamicRef = "", "", ""
	if node.Pattern != "" && !s.addPattern(node.Pattern) {
		node.Pattern, loosened = "", true
	}
	if node.MultipleOf != nil && !dialect.IsExactStep(*node.MultipleOf) {
		node.MultipleOf, loosened = nil, true
	}
	for pattern := range node.PatternProperties {
		if !s.addPattern(pattern) {
			delete(node.PatternProperties, pattern)
			node.AdditionalProperties, node.UnevaluatedProperties, loosened = nil, nil, true
		}
	}
	return loosened
}

// dropInverted loosens the keywords under which a schema that allows more would
// refuse more, as "not" would refuse everything once its pattern is left out.
func (s *Schema) dropInverted(loosened map[*jsonschema.Schema]bool) {
	users := map[*jsonschema.Schema][]*jsonschema.Schema{} // the schemas that hold each, or refer to it
	var pending []*jsonschema.Schema
	walk(s.root, "#", func(_ string, node *jsonschema.Schema) {
		children(node, func(_ string, sub *jsonschema.Schema) { users[sub] = append(users[sub], node) })
		if users[s.targets[node]] = append(users[s.targets[node]], node); loosened[node] {
			pending = append(pending, node)
		}
	})
	for i := 0; i < len(pending); i++ {
		sub := pending[i]
		for _, node := range users[sub] {
			// Each stays in the schema, under a keyword that demands nothing, for what refers to it.
			switch {
			case sub == node.Not:
				node.Not, node.AllOf = nil, append(node.AllOf, &jsonschema.Schema{If: sub})
			case sub == node.If:
				node.AllOf = append(node.AllOf, &jsonschema.Schema{Then: node.Then, Else: node.Else})
				node.Then, node.Else = nil, nil
			case sub == node.Contains:
				node.MaxContains = nil
			case slices.Contains(node.OneOf, sub):
				node.OneOf, node.AllOf = nil, append(node.AllOf, &jsonschema.Schema{AnyOf: node.OneOf})
			}
			if !loosened[node] {
				loosened[node], pending = true, append(pending, node)
			}
		}
	}
}
