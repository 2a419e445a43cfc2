package schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	fastjson "github.com/segmentio/encoding/json"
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
	// quotedPerStep bounds the validator's errors to 128 MiB. It quotes the whole
	// value in each, and copies that at every level on the way up.
	quotedPerStep = 32
	// maxNesting is several times what generated schemas reach. Parsing, printing
	// and comparing a schema each take its size times its depth.
	maxNesting = 256
	// maxParsedBytes admits some 100,000 subschemas. Each is a struct of about
	// nodeBytes, and its path.
	maxParsedBytes = 128 << 20
	nodeBytes      = 1 << 10
)

var errTooCostly = errors.New("the value is too large to check against the plugin's schema, or the schema refers to itself too often")

// CheckSize refuses a schema that would take long, or much memory, to parse.
func CheckSize(raw json.RawMessage) error {
	var path [maxNesting + 2]int // the length of the path at each depth
	key, size := 0, 0
	for tokens := fastjson.NewTokenizer(raw); tokens.Next(); {
		switch kind := tokens.Kind().Class(); {
		case tokens.Depth > maxNesting:
			return fmt.Errorf("the schema is nested more than %d deep: move its parts to $defs", maxNesting)
		case kind == fastjson.String:
			key = len(tokens.Value)
		case kind == fastjson.Object || kind == fastjson.Array || kind == fastjson.Bool:
			path[tokens.Depth+1], key = path[tokens.Depth]+key, 0
			if size += nodeBytes + path[tokens.Depth+1]; size > maxParsedBytes {
				return errors.New("the schema has too many parts: split the tool")
			}
		}
	}
	return nil
}

// afford fails unless validating value stays within those limits.
func (s *Schema) afford(ctx context.Context, value any) error {
	counter := stepCounter{schema: s, left: maxSchemaSteps, trial: trial{ctx: ctx}}
	if counter.count(s.root, value, 0); counter.left < 0 {
		return errTooCostly
	}
	return counter.trial.err
}

type stepCounter struct {
	schema *Schema
	left   int
	trial  trial
}

// count visits every pair of subschema and value that the validator might.
func (c *stepCounter) count(s *jsonschema.Schema, value any, depth int) {
	if s == nil || c.left < 0 || c.trial.err != nil {
		return
	}
	if c.left -= 1 + len(s.Enum)/16; depth > maxSchemaDepth {
		c.left = -1
	}
	if mayQuote(s, value) {
		c.left -= textSize(value) * (depth + 1) / quotedPerStep
	}
	apply := func(value any, schemas ...*jsonschema.Schema) {
		for _, sub := range schemas {
			c.count(sub, value, depth+1)
		}
	}
	apply(value, c.schema.targets[s], s.Not, s.If, s.Then, s.Else)
	apply(value, s.AllOf...)
	apply(value, s.AnyOf...)
	apply(value, s.OneOf...)
	switch value := value.(type) {
	case string:
		if s.Pattern != "" {
			c.trial.match(c.schema.patterns[s.Pattern], value)
		}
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
			for pattern, sub := range s.PatternProperties {
				c.trial.match(c.schema.patterns[pattern], name)
				apply(member, sub)
			}
		}
		c.left -= len(value) / 16
	}
}

// mayQuote reports whether s has a keyword that may put a value of any size in an error.
func mayQuote(s *jsonschema.Schema, value any) bool {
	var kind string
	switch v := value.(type) {
	case string:
		if s.Pattern != "" || s.MinLength != nil && len(v) < utf8.UTFMax**s.MinLength || s.MaxLength != nil && len(v) > *s.MaxLength {
			return true
		}
		kind = "string"
	case []any:
		if s.Contains != nil || s.UniqueItems {
			return true
		}
		kind = "array"
	case map[string]any:
		kind = "object"
	default:
		return false
	}
	return s.Enum != nil || s.Const != nil || s.Type != "" && s.Type != kind || s.Types != nil && !slices.Contains(s.Types, kind)
}

// textSize is about the length of a value when it is printed.
func textSize(value any) int {
	size := 4
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for _, item := range value {
			size += textSize(item)
		}
	case map[string]any:
		for name, member := range value {
			size += len(name) + textSize(member)
		}
	}
	return size
}

func at(schemas []*jsonschema.Schema, i int) *jsonschema.Schema {
	if i < len(schemas) {
		return schemas[i]
	}
	return nil
}
