package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcprun/mcprun/internal/base/schema"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/serve/intake"
)

// toolArguments joins --args and key=value pairs into one JSON object.
func (a *app) toolArguments(rawSchema json.RawMessage, argsJSON string, pairs []string) (json.RawMessage, error) {
	arguments, err := a.argumentObject(argsJSON)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	_ = json.Unmarshal(rawSchema, &schema) // The chain reports a missing tool or a bad schema.
	typed := map[string][]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, usagef("%.80q is not an argument: write key=value", pair)
		}
		if !utf8.ValidString(pair) {
			return nil, usagef("the value of %.80q is not UTF-8", key)
		}
		typed[key] = append(typed[key], value)
	}
	for key, values := range typed {
		if arguments[key], err = typedValues(schema.Properties[key], values); err != nil {
			return nil, usagef("%s %w", key, err)
		}
	}
	return json.Marshal(arguments)
}

func (a *app) argumentObject(text string) (map[string]any, error) {
	data := []byte(cmp.Or(text, "{}"))
	var err error
	if text == "-" {
		if data, err = io.ReadAll(io.LimitReader(a.stdin, intake.MaxSize+1)); err != nil {
			return nil, err
		}
	}
	if len(data) > intake.MaxSize {
		return nil, usagef("--args is over the limit of %d MiB", intake.MaxSize>>20)
	}
	if text, err = textfile.Decode(data); err != nil {
		return nil, usagef("--args: %w", err)
	}
	var members map[string]json.RawMessage
	err = json.Unmarshal([]byte(text), &members)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, usagef(`--args is not JSON: %w at byte %d; write it like '{"path": "a.md"}'`, syntax, syntax.Offset)
	}
	if err != nil || members == nil {
		return nil, usagef(`--args must be a JSON object, like '{"path": "a.md"}'`)
	}
	if _, _, err := schema.Compile(nil).Repair([]byte(text)); err != nil { // The map has dropped a repeated key.
		return nil, fmt.Errorf("--args: %w", err)
	}
	arguments := map[string]any{}
	for key, value := range members {
		arguments[key] = value
	}
	return arguments, nil
}

// typedValues reads what was typed for one key, once or several times.
func typedValues(schema *jsonschema.Schema, typed []string) (any, error) {
	if !allows(schema, "array") {
		if len(typed) > 1 {
			return nil, errors.New("is given more than once, and is not a list")
		}
		return typedValue(schema, typed[0]), nil
	}
	if len(typed) == 1 && strings.HasPrefix(strings.TrimSpace(typed[0]), "[") && json.Valid([]byte(typed[0])) {
		return json.RawMessage(typed[0]), nil
	}
	var items []any
	for _, text := range typed {
		items = append(items, typedValue(schema.Items, text))
	}
	return items, nil
}

// typedValue keeps text that fits no type as a string, for validation to name.
func typedValue(schema *jsonschema.Schema, text string) any {
	if allows(schema, "string") {
		return text
	}
	if allows(schema, "boolean") {
		switch strings.ToLower(text) {
		case "true", "yes", "y":
			return true
		case "false", "no", "n":
			return false
		}
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return text
}

// allows reports whether a schema names a type, itself or among alternatives.
func allows(schema *jsonschema.Schema, kind string) bool {
	return schema != nil && (schema.Type == kind || slices.Contains(schema.Types, kind) ||
		slices.ContainsFunc(slices.Concat(schema.AnyOf, schema.OneOf), func(s *jsonschema.Schema) bool { return allows(s, kind) }))
}
