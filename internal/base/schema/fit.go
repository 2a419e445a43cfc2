package schema

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
	fastjson "github.com/segmentio/encoding/json"
)

// The validator says only that a value fails, in the schema's terms. A fitter
// then finds the place in the value, and converts what it can there. It knows
// the common keywords, and the validator has the last word on what it makes.
type fitter struct {
	schema   *Schema
	converts bool
	left     int // steps, as in a check
	values   int // how many may still be decoded from text
	trial    trial
	wrapped  []byte // the value that is being tried as a list's only item
}

func (s *Schema) fitter(ctx context.Context, value []byte, converts bool) *fitter {
	return &fitter{schema: s, converts: converts, left: maxSchemaSteps, values: minDecoded + len(value)/bytesPerDecoded, trial: trial{ctx: ctx}}
}

// An outcome is a value as a schema would have it, or the fault that prevents that.
type outcome struct {
	value   []byte
	changes int
	fault   *fault
}

// fit takes valid JSON with no space around it.
func (f *fitter) fit(n *jsonschema.Schema, value []byte, depth int) outcome {
	if n == nil {
		return outcome{value: value}
	}
	if f.left -= 1 + len(n.Enum) + len(value)/64; f.left < 0 || depth > maxSchemaDepth {
		f.left = -1
		return failed("%v", errTooCostly)
	}
	if wrong := mismatch(n, value); wrong != nil {
		return f.convert(n, value, wrong, depth+1)
	}
	var o outcome
	switch value[0] {
	case '{':
		o = f.object(n, value, depth+1)
	case '[':
		o = f.array(n, value, depth+1)
	default:
		o = f.scalar(n, value)
	}
	// A value must fit one schema of each group.
	groups := [][]*jsonschema.Schema{{f.schema.targets[n]}, n.AnyOf, n.OneOf}
	groups = slices.AppendSeq(groups, slices.Chunk(n.AllOf, 1))
	for _, group := range groups {
		o = f.oneOf(group, o, depth+1)
	}
	if n.If != nil && o.fault == nil {
		branch := n.Else
		if f.fitsAsIs(n.If, o.value, depth+1) {
			branch = n.Then
		}
		o = f.oneOf([]*jsonschema.Schema{branch}, o, depth+1)
	}
	return o
}

func (f *fitter) fitsAsIs(n *jsonschema.Schema, value []byte, depth int) bool {
	defer func(converts bool) { f.converts = converts }(f.converts)
	f.converts = false
	return f.fit(n, value, depth).fault == nil
}

func (f *fitter) oneOf(branches []*jsonschema.Schema, from outcome, depth int) outcome {
	if from.fault != nil || len(branches) == 0 {
		return from
	}
	var tried []outcome
	for _, branch := range branches {
		o := f.fit(branch, from.value, depth)
		if o.fault == nil && o.changes == 0 {
			return from
		}
		tried = append(tried, o)
	}
	o := choose(tried)
	o.changes += from.changes
	return o
}

// choose returns the outcome that takes the fewest changes, unless another
// value takes as few.
func choose(tried []outcome) outcome {
	fitting := slices.DeleteFunc(slices.Clone(tried), func(o outcome) bool { return o.fault != nil })
	if len(fitting) == 0 {
		return outcome{fault: likeliest(tried)}
	}
	best := slices.MinFunc(fitting, func(a, b outcome) int { return a.changes - b.changes })
	for _, o := range fitting {
		if o.changes == best.changes && !bytes.Equal(o.value, best.value) {
			return failed("could mean %s or %s: send the one that you mean", clip(best.value), clip(o.value))
		}
	}
	return best
}

func (f *fitter) object(n *jsonschema.Schema, value []byte, depth int) (o outcome) {
	var kept [][]byte
	missing := slices.Clone(n.Required)
	for member := range slices.Chunk(parts(value), 2) {
		name, required := unquote(member[0]), len(missing)
		missing = slices.DeleteFunc(missing, func(other string) bool { return other == name })
		m := outcome{value: member[1]}
		for _, sub := range f.memberSchemas(n, name) {
			m = f.oneOf([]*jsonschema.Schema{sub}, m, depth)
		}
		switch f.left -= 1 + required/16; {
		case m.fault == nil:
			kept, o.changes = append(kept, member[0], m.value), o.changes+m.changes
		case f.converts && len(missing) == required && standsForNothing(member[1], m.fault):
			o.changes++
		case o.fault == nil || m.fault.isChoice(0): // which may be what tells a union's branches apart
			o.fault = m.fault.inside(name)
		}
	}
	switch {
	case len(missing) > 0 && (o.fault == nil || o.fault.says == notAllowed):
		return failed("lacks the required %s", quotedList(missing, " and "))
	case o.fault != nil || o.changes == 0:
		return outcome{value: value, fault: o.fault}
	}
	o.value = []byte("{")
	for member := range slices.Chunk(kept, 2) {
		o.value = append(append(append(append(o.value, member[0]...), ':'), member[1]...), ',')
	}
	o.value = append(bytes.TrimSuffix(o.value, []byte(",")), '}')
	return o
}

func (f *fitter) memberSchemas(n *jsonschema.Schema, name string) (all []*jsonschema.Schema) {
	if declared := n.Properties[name]; declared != nil {
		all = append(all, declared)
	}
	for pattern, sub := range n.PatternProperties {
		if f.matches(pattern, name) {
			all = append(all, sub)
		}
	}
	if all == nil {
		all = append(all, n.AdditionalProperties)
	}
	return all
}

func (f *fitter) matches(pattern, text string) bool {
	p := f.schema.patterns[pattern]
	f.left--
	f.trial.match(p, text)
	return f.trial.err == nil && p.MatchString(text)
}

func (f *fitter) array(n *jsonschema.Schema, value []byte, depth int) outcome {
	items, o := parts(value), outcome{value: value}
	if wrong := countFault("item", len(items), n.MinItems, n.MaxItems); wrong.fault != nil {
		return wrong
	}
	for i := range items {
		item := f.fit(cmp.Or(at(n.PrefixItems, i), n.Items), items[i], depth)
		if item.fault != nil {
			return outcome{fault: item.fault.inside(strconv.Itoa(i))}
		}
		items[i], o.changes = item.value, o.changes+item.changes
	}
	if o.changes > 0 {
		o.value = slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
	}
	return o
}

// parts returns an array's items, or an object's keys and values in turn.
func parts(value []byte) (all [][]byte) {
	start, depth := 0, 0
	for tokens := fastjson.NewTokenizer(value); tokens.Next(); {
		end := len(value) - tokens.Remaining()
		if depth == 1 {
			start = end - len(tokens.Value)
		}
		switch tokens.Delim {
		case ',', ':':
			continue
		case '{', '[':
			depth++
			continue
		case '}', ']':
			depth--
		}
		if depth == 1 {
			all = append(all, value[start:end])
		}
	}
	return all
}

func unquote(value []byte) (text string) {
	_ = json.Unmarshal(value, &text) // any other value gives ""
	return text
}
