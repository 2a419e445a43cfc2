package schema

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// wrappers are the keys under which models and frameworks nest a call's arguments.
var wrappers = []string{"arguments", "args", "kwargs", "input", "params", "parameters", "properties"}

// Arguments returns a call's arguments as the tool should get them, or says what
// is wrong with them. It passes them through restore and Repair, and converts
// values only if they fail after that. unknown is Repair's.
func (s *Schema) Arguments(ctx context.Context, args json.RawMessage, restore func(json.RawMessage) json.RawMessage) (_ json.RawMessage, unknown []string, err error) {
	args = bytes.TrimSpace(args)
	if text := strings.TrimSpace(unquote(args)); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		o := s.fitter(ctx, args, true).decoded(nil, []byte(text))
		if args = o.value; o.fault != nil {
			return nil, nil, o.fault
		}
	}
	if len(args) == 0 || isBlank(args) || string(args) == "null" || string(args) == "[]" { // PHP has no empty object
		args = json.RawMessage("{}")
	}
	if args[0] != '{' {
		return nil, nil, errors.New("they must be a JSON object")
	}
	repaired, unknown, err := s.fitArguments(ctx, restore(args))
	if _, misfit := errors.AsType[*fault](err); misfit {
		if inner := s.unwrap(args); inner != nil {
			return s.fitArguments(ctx, restore(inner))
		}
	}
	return repaired, unknown, err
}

func (s *Schema) fitArguments(ctx context.Context, args json.RawMessage) (_ json.RawMessage, unknown []string, err error) {
	if args, unknown, err = s.Repair(args); err != nil {
		return nil, nil, err
	}
	converted, err := s.Convert(ctx, args)
	if err != nil || bytes.Equal(converted, args) {
		return converted, unknown, err
	}
	// Text that was decoded has had its keys respelled for one branch, and now for all.
	if args, unknown, err = s.Repair(converted); err == nil && !bytes.Equal(converted, args) {
		err = s.CheckJSON(ctx, args)
	}
	return args, unknown, err
}

// unwrap returns the object under the only key, if that is a wrapper which the
// schema does not declare.
func (s *Schema) unwrap(args []byte) []byte {
	all, known := parts(args), (&shapes{schema: s}).of([]*jsonschema.Schema{s.root})
	if len(all) != 2 || all[1][0] != '{' || !slices.Contains(wrappers, unquote(all[0])) || known.free || known.meant(unquote(all[0])) != nil {
		return nil
	}
	return all[1]
}

// Convert returns a value that fits the schema, as it is. In one that does not,
// it converts each part that fails and has only one other reading, such as "2"
// for an integer, and leaves out a null that is optional. What it returns fits.
func (s *Schema) Convert(ctx context.Context, value json.RawMessage) (json.RawMessage, error) {
	err := s.checkJSON(ctx, value)
	if _, misfit := errors.AsType[*fault](err); !misfit {
		return value, err
	}
	f := s.fitter(ctx, value, true)
	o := f.fit(s.root, bytes.TrimSpace(value), 0)
	switch {
	case f.left < 0 || f.trial.err != nil:
		return nil, cmp.Or(f.trial.err, err)
	case o.fault != nil:
		return nil, o.fault
	}
	return o.value, s.CheckJSON(ctx, o.value)
}

// Usage names the arguments, the required ones first.
func (s *Schema) Usage() string {
	shapes := &shapes{schema: s, left: maxSchemaSteps}
	root := shapes.of([]*jsonschema.Schema{s.root})
	var required, optional []string
	for _, name := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(root.names))...))) {
		kind := "any type"
		if shapes.left > 0 {
			kind = cmp.Or(strings.Join(shapes.member(root, name).types, " or "), kind)
		}
		if slices.Contains(s.root.Required, name) {
			required = append(required, name+" ("+kind+", required)")
		} else {
			optional = append(optional, name+" ("+kind+")")
		}
	}
	if len(root.names) == 0 {
		return "Its schema names no arguments."
	}
	return "It takes " + strings.Join(append(required, optional...), ", ") + "."
}
