package schema

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Check reports how a decoded JSON value breaks the schema. It gives up on
// patterns that would take it past ctx's deadline.
func (s *Schema) Check(ctx context.Context, value any) error {
	return s.explain(ctx, s.check(ctx, value), func() []byte { return encode(value) })
}

// Fits is Check for a caller that needs no reason.
func (s *Schema) Fits(ctx context.Context, value any) bool {
	value, _ = withFloats(value)
	return s.check(ctx, value) == nil
}

// CheckJSON is Check for a value that is not decoded yet.
func (s *Schema) CheckJSON(ctx context.Context, value json.RawMessage) error {
	return s.explain(ctx, s.checkJSON(ctx, value), func() []byte { return bytes.TrimSpace(value) })
}

func (s *Schema) checkJSON(ctx context.Context, value json.RawMessage) error {
	var decoded any
	err := json.Unmarshal(value, &decoded)
	if huge, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the %s is too large", clip([]byte(huge.Value)))
	} else if err != nil {
		return err
	}
	return s.check(ctx, decoded)
}

// check returns a *fault in the validator's words for a value that does not fit.
func (s *Schema) check(ctx context.Context, value any) error {
	if s.err != nil {
		return fmt.Errorf("the plugin's schema is not valid: %w", s.err)
	}
	if err := s.afford(ctx, value); err != nil {
		return err
	}
	if err := s.resolved.Validate(value); err != nil {
		return complaint(err.Error())
	}
	return nil
}

// explain puts a fault of check's in plain words, where a fitter finds it too.
func (s *Schema) explain(ctx context.Context, err error, value func() []byte) error {
	if _, misfit := errors.AsType[*fault](err); !misfit {
		return err
	}
	data := value()
	if f := s.fitter(ctx, data, false); len(data) > 0 {
		if o := f.fit(s.root, data, 0); o.fault != nil && f.left >= 0 && f.trial.err == nil {
			return o.fault
		}
	}
	return err
}

// rules words the keywords that a fitter does not know, where the validator names
// only a schema.
var rules = map[string]string{
	"oneOf": "must fit exactly one of the forms that its schema allows",
	"anyOf": "fits none of the forms that its schema allows",
	"not":   "has a form that its schema rules out",
}

// maxComplaint keeps the validator's error short: it quotes the wrong value.
const maxComplaint = 500

// complaint reads "validating root: validating /properties/a: KEYWORD: …".
func complaint(message string) *fault {
	f, pointer := new(fault), ""
	for strings.HasPrefix(message, "validating ") {
		pointer, message, _ = strings.Cut(strings.TrimPrefix(message, "validating "), ": ")
	}
	if pointer = strings.TrimPrefix(strings.ReplaceAll(pointer, "/properties/", "/"), "/"); pointer != "root" && pointer != "" {
		f.path = []string{pointer}
	}
	if len(message) > maxComplaint {
		message = strings.ToValidUTF8(message[:maxComplaint/2]+"…"+message[len(message)-maxComplaint/2:], "")
	}
	keyword, _, _ := strings.Cut(message, ": ")
	f.says = cmp.Or(rules[keyword], "breaks its schema: "+strings.ReplaceAll(message, "<invalid reflect.Value>", "null"))
	return f
}
