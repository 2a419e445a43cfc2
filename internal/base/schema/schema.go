package schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

// maxComplaint keeps a validation error short: it quotes the wrong value.
const maxComplaint = 500

// A Schema is a plugin's JSON Schema, ready to check values.
type Schema struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
	targets  map[*jsonschema.Schema]*jsonschema.Schema // of each $ref
	patterns map[string]*pattern
	program  int   // the size of all patterns together
	err      error // why it cannot be used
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

// Check reports how a decoded JSON value breaks the schema. It gives up on
// patterns that would take it past ctx's deadline.
func (s *Schema) Check(ctx context.Context, value any) error {
	if s.err != nil {
		return fmt.Errorf("the plugin's schema is not valid: %w", s.err)
	}
	if err := s.afford(ctx, value); err != nil {
		return err
	}
	if err := s.resolved.Validate(value); err != nil {
		return errors.New(complaint(err.Error()))
	}
	return nil
}

// complaint turns "validating root: validating /properties/a/items: type: …"
// into "a/items: type: …".
func complaint(message string) string {
	place := ""
	for {
		rest, nested := strings.CutPrefix(message, "validating ")
		if !nested {
			break
		}
		place, message, _ = strings.Cut(rest, ": ")
	}
	if place = strings.TrimPrefix(strings.ReplaceAll(place, "/properties/", "/"), "/"); place != "root" && place != "" {
		message = place + ": " + message
	}
	message = strings.ReplaceAll(message, "<invalid reflect.Value>", "null")
	if len(message) > maxComplaint {
		message = strings.ToValidUTF8(message[:maxComplaint/2]+"…"+message[len(message)-maxComplaint/2:], "")
	}
	return message
}

// Usage names the arguments, the required ones first.
func (s *Schema) Usage() string {
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(s.root.Properties)) {
		kind := "any type"
		if property := s.root.Properties[name]; property != nil && property.Type != "" {
			kind = property.Type
		}
		if slices.Contains(s.root.Required, name) {
			required = append(required, name+" ("+kind+", required)")
		} else {
			optional = append(optional, name+" ("+kind+")")
		}
	}
	if len(s.root.Properties) == 0 {
		return "Its schema names no arguments."
	}
	return "It takes " + strings.Join(append(required, optional...), ", ") + "."
}

// CheckJSON is Check for a value that is not decoded yet.
func (s *Schema) CheckJSON(ctx context.Context, value json.RawMessage) error {
	var decoded any
	if err := json.Unmarshal(value, &decoded); err != nil {
		return err
	}
	return s.Check(ctx, decoded)
}
