package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcprun/mcprun/internal/base/term"
)

// A fault says in plain words what is wrong at one place in a value.
type fault struct {
	path []string // from the inside out
	says string
	// For a value of the wrong type, or one that is not among the choices, wants
	// holds what would do, and says what was given.
	wants   []string
	choices bool
}

const notAllowed = "is not allowed: leave it out"

func failed(format string, args ...any) outcome {
	return outcome{fault: &fault{says: fmt.Sprintf(format, args...)}}
}

func (f *fault) inside(step string) *fault {
	f.path = append(f.path, step)
	return f
}

func (f *fault) isChoice(depth int) bool { return f.choices && len(f.path) == depth }

func (f *fault) Error() string {
	message := f.says
	if f.wants != nil {
		message = "must be " + list(f.wants, " or ") + ", not " + f.says
	}
	if len(f.path) == 0 {
		return "it " + message
	}
	path := slices.Clone(f.path)
	slices.Reverse(path)
	return place(path) + ": " + message
}

// likeliest returns the fault of the branch that was most likely meant: not one
// for another type, nor one whose tag differs, and then the one that got furthest.
func likeliest(tried []outcome) *fault {
	rank := func(o outcome) int {
		switch f := o.fault; {
		case f.wants != nil && len(f.path) == 0:
			return 0
		case f.isChoice(1):
			return 1
		}
		return 2 + len(o.fault.path)
	}
	best := *slices.MaxFunc(tried, func(a, b outcome) int { return rank(a) - rank(b) }).fault
	best.wants = slices.Clone(best.wants)
	for _, o := range tried {
		for _, want := range o.fault.wants {
			if best.wants != nil && len(best.wants) <= maxListed && slices.Equal(o.fault.path, best.path) && !slices.Contains(best.wants, want) {
				best.wants = append(best.wants, want)
			}
		}
	}
	return &best
}

var kindNames = map[string]string{
	"null": "null", "boolean": "true or false", "integer": "an integer", "number": "a number",
	"string": "a string", "array": "an array", "object": "an object",
}

func kindOf(value []byte) string {
	switch value[0] {
	case 'n':
		return "null"
	case 't', 'f':
		return "boolean"
	case '"':
		return "string"
	case '[':
		return "array"
	case '{':
		return "object"
	}
	if n, _ := strconv.ParseFloat(string(value), 64); n == math.Trunc(n) {
		return "integer"
	}
	return "number"
}

func typesOf(n *jsonschema.Schema) []string {
	if n.Type != "" {
		return []string{n.Type}
	}
	return n.Types
}

func choicesOf(n *jsonschema.Schema) []any {
	if n.Const != nil {
		return []any{*n.Const}
	}
	return n.Enum
}

// mismatch checks a value's type, and that it is among n's choices.
func mismatch(n *jsonschema.Schema, value []byte) *fault {
	if n.Not != nil && reflect.ValueOf(n.Not).Elem().IsZero() { // the schema false
		return &fault{says: notAllowed}
	}
	kind, types, choices := kindOf(value), typesOf(n), choicesOf(n)
	fits := types == nil || slices.Contains(types, kind) || kind == "integer" && slices.Contains(types, "number")
	if fits && choices != nil {
		var decoded any
		fits = json.Unmarshal(value, &decoded) == nil && slices.ContainsFunc(choices, func(c any) bool { return reflect.DeepEqual(c, decoded) })
	}
	if fits {
		return nil
	}
	f := &fault{says: clip(value), choices: choices != nil}
	switch kind {
	case "string":
		f.says = "the string " + f.says
	case "array", "object":
		f.says = kindNames[kind]
	}
	for _, choice := range choices[:min(len(choices), maxListed+1)] {
		f.wants = append(f.wants, clip(encode(choice)))
	}
	for i := 0; choices == nil && i < len(types); i++ {
		f.wants = append(f.wants, kindNames[types[i]])
	}
	return f
}

func (f *fitter) scalar(n *jsonschema.Schema, value []byte) outcome {
	if value[0] == '"' && (n.Pattern != "" || n.MinLength != nil || n.MaxLength != nil) {
		text := unquote(value)
		if wrong := countFault("character", utf8.RuneCountInString(text), n.MinLength, n.MaxLength); wrong.fault != nil {
			return wrong
		}
		if n.Pattern != "" && !f.matches(n.Pattern, text) {
			return failed("must match the pattern %.200s, and %s does not", n.Pattern, clip(value))
		}
	}
	if number, err := strconv.ParseFloat(string(value), 64); err == nil {
		for _, bound := range []struct {
			limit *float64
			words string
			meets []int
		}{
			{n.Minimum, "at least", []int{0, 1}}, {n.ExclusiveMinimum, "more than", []int{1}},
			{n.Maximum, "at most", []int{-1, 0}}, {n.ExclusiveMaximum, "less than", []int{-1}},
		} {
			if bound.limit != nil && !slices.Contains(bound.meets, cmp.Compare(number, *bound.limit)) {
				return failed("must be %s %s, not %s", bound.words, encode(*bound.limit), clip(value))
			}
		}
	}
	return outcome{value: value}
}

func countFault(unit string, n int, least, most *int) outcome {
	switch {
	case least != nil && n < *least:
		return failed("must have at least %s, not %d", term.Count(*least, unit), n)
	case most != nil && n > *most:
		return failed("must have at most %s, not %d", term.Count(*most, unit), n)
	}
	return outcome{}
}

// maxListed is as many choices or keys as an error can name and still be read.
const maxListed = 20

func list(items []string, last string) string {
	switch {
	case len(items) == 1:
		return items[0]
	case len(items) > maxListed:
		items = append(items[:maxListed:maxListed], "others")
	}
	return strings.Join(items[:len(items)-1], ", ") + last + items[len(items)-1]
}

func quotedList(names []string, last string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.60q", name)
	}
	return list(quoted, last)
}

func clip(value []byte) string {
	const most = 60
	if len(value) > most {
		return strings.ToValidUTF8(string(value[:most]), "") + "…"
	}
	return string(value)
}

// place names a part of a value by the end of its path.
func place(path []string) string {
	const maxSteps = 7
	steps := slices.Clone(path[max(0, len(path)-maxSteps):])
	for i, step := range steps {
		steps[i] = fmt.Sprintf("%.60s", step)
	}
	return strings.Join(steps, "/")
}
