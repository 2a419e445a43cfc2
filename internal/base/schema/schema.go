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
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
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

// A Cache compiles each tool's schema at its first call, not at start-up.
type Cache struct {
	mu       sync.Mutex
	compiled map[string]func() *Schema
}

func (c *Cache) Get(raw json.RawMessage) *Schema {
	c.mu.Lock()
	compile := c.compiled[string(raw)]
	if compile == nil {
		if c.compiled == nil {
			c.compiled = map[string]func() *Schema{}
		}
		compile = sync.OnceValue(func() *Schema { return Compile(raw) })
		c.compiled[string(raw)] = compile
	}
	c.mu.Unlock()
	return compile()
}

// Compile leaves out what the validator cannot check, such as a pattern
// with a lookahead or a reference to another document. The rest still holds,
// and the tool still works.
func Compile(raw json.RawMessage) *Schema {
	s := &Schema{root: new(jsonschema.Schema), patterns: map[string]*pattern{}}
	if s.err = CheckSize(raw); s.err != nil {
		return s
	}
	if s.err = json.Unmarshal(raw, s.root); s.err != nil {
		return s
	}
	byFragment := map[string]*jsonschema.Schema{}
	var referring []*jsonschema.Schema
	walk(s.root, "#", func(pointer string, node *jsonschema.Schema) {
		byFragment[pointer] = node
		if node.Anchor != "" {
			byFragment["#"+node.Anchor] = node
		}
		if node.Ref != "" {
			referring = append(referring, node)
		}
		s.dropUncheckable(node)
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
		}
	}
	s.resolved, s.err = s.root.Resolve(nil)
	return s
}

func (s *Schema) dropUncheckable(node *jsonschema.Schema) {
	node.Schema, node.ID, node.Vocabulary = "", "", nil
	node.Anchor, node.DynamicAnchor, node.DynamicRef = "", "", ""
	if node.Pattern != "" && !s.addPattern(node.Pattern) {
		node.Pattern = ""
	}
	for pattern := range node.PatternProperties {
		if !s.addPattern(pattern) {
			delete(node.PatternProperties, pattern)
			node.AdditionalProperties, node.UnevaluatedProperties = nil, nil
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
