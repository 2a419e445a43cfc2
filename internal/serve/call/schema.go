package call

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxComplaint keeps a validation error short: it quotes the wrong value.
const maxComplaint = 500

// A schema is a plugin's JSON Schema, ready to check values.
type schema struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
	targets  map[*jsonschema.Schema]*jsonschema.Schema // of each $ref
	err      error                                     // why it cannot be used
}

// schemaCache compiles each tool's schema at its first call, not at start-up.
type schemaCache struct {
	mu       sync.Mutex
	compiled map[string]func() *schema
}

func (c *schemaCache) get(raw json.RawMessage) *schema {
	c.mu.Lock()
	compile := c.compiled[string(raw)]
	if compile == nil {
		if c.compiled == nil {
			c.compiled = map[string]func() *schema{}
		}
		compile = sync.OnceValue(func() *schema { return compileSchema(raw) })
		c.compiled[string(raw)] = compile
	}
	c.mu.Unlock()
	return compile()
}

// compileSchema leaves out what the validator cannot check, such as a pattern
// with a lookahead or a reference to another document. The rest still holds,
// and the tool still works.
func compileSchema(raw json.RawMessage) *schema {
	s := &schema{root: new(jsonschema.Schema)}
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
		dropUncheckable(node)
	})
	// Each reference gets an anchor of our own, so that the validator is sure to
	// follow it to where affordable did.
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

func dropUncheckable(node *jsonschema.Schema) {
	node.Schema, node.ID, node.Vocabulary = "", "", nil
	node.Anchor, node.DynamicAnchor, node.DynamicRef = "", "", ""
	if _, err := regexp.Compile(node.Pattern); err != nil {
		node.Pattern = ""
	}
	for pattern := range node.PatternProperties {
		if _, err := regexp.Compile(pattern); err != nil {
			delete(node.PatternProperties, pattern)
			node.AdditionalProperties, node.UnevaluatedProperties = nil, nil
		}
	}
}

// check reports how a decoded JSON value breaks the schema.
func (s *schema) check(value any) error {
	if s.err != nil {
		return fmt.Errorf("the plugin's schema is not valid: %w", s.err)
	}
	if !s.affordable(value) {
		return errors.New("the plugin's schema refers to itself too often to be checked")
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
