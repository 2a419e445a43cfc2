package dialect

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"iter"
	"slices"

	"github.com/segmentio/encoding/json"
)

// maxDepth is far beyond real schemas and arguments, and well within the stack.
const maxDepth = 256

// An object is a JSON object that keeps its order, since a model reads and
// writes a tool's parameters in the order given. Its values are nil, bool,
// string, number, []any or *object. A nil *object is empty.
type object struct {
	keys   []string
	values map[string]any
}

type number = stdjson.Number

func newObject(pairs ...any) *object {
	o := &object{values: map[string]any{}}
	for i := 0; i < len(pairs); i += 2 {
		o.set(pairs[i].(string), pairs[i+1])
	}
	return o
}

func (o *object) get(key string) any {
	if o == nil {
		return nil
	}
	return o.values[key]
}

func (o *object) has(key string) (found bool) {
	if o != nil {
		_, found = o.values[key]
	}
	return found
}

func (o *object) set(key string, value any) {
	if !o.has(key) {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *object) remove(keys ...string) {
	for _, key := range keys {
		if o.has(key) {
			delete(o.values, key)
			o.keys = slices.DeleteFunc(o.keys, func(k string) bool { return k == key })
		}
	}
}

func (o *object) all() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := 0; o != nil && i < len(o.keys); i++ {
			if !yield(o.keys[i], o.values[o.keys[i]]) {
				return
			}
		}
	}
}

// member returns the value under key, or T's zero value if it is not a T.
func member[T any](o *object, key string) T {
	value, _ := o.get(key).(T)
	return value
}

func isA[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

var errTooDeep = errors.New("it is nested too deeply")

// parse also reports whether some object had a key twice; the last one counts.
func parse(data []byte) (value any, repeated bool, err error) {
	if !stdjson.Valid(data) {
		return nil, false, errors.New("it is not JSON")
	}
	p := parser{tokens: json.NewTokenizer(data)}
	p.next()
	value = p.value(0)
	return value, p.repeated, p.err
}

// A parser reads valid JSON.
type parser struct {
	tokens   *json.Tokenizer
	repeated bool
	err      error
}

// next moves to the next token, and reports whether that is a value or a key.
func (p *parser) next() bool {
	for p.err == nil && p.tokens.Next() {
		if d := p.tokens.Delim; d != ',' && d != ':' {
			return d != ']' && d != '}'
		}
	}
	return false
}

func (p *parser) value(depth int) any {
	if depth > maxDepth {
		p.err = errTooDeep
	}
	switch p.tokens.Value[0] {
	case '{':
		o := newObject()
		for p.next() {
			key := string(p.tokens.String())
			p.repeated = p.repeated || o.has(key)
			p.next()
			o.set(key, p.value(depth+1))
		}
		return o
	case '[':
		list := []any{}
		for p.next() {
			list = append(list, p.value(depth+1))
		}
		return list
	case '"':
		return string(p.tokens.String())
	case 't', 'f':
		return p.tokens.Value[0] == 't'
	case 'n':
		return nil
	}
	return number(p.tokens.Value)
}

func encode(value any) []byte { return appendValue(nil, value) }

func appendValue(b []byte, value any) []byte {
	switch value := value.(type) {
	case *object:
		b = append(b, '{')
		for key, item := range value.all() {
			b = append(appendValue(append(json.AppendEscape(b, key, 0), ':'), item), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), '}')
	case []any:
		b = append(b, '[')
		for _, item := range value {
			b = append(appendValue(b, item), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), ']')
	case number:
		return append(b, value...)
	}
	b, _ = json.Append(b, value, 0) // a string, a bool or nil
	return b
}

// distinct returns list without the values that an earlier one equals.
func distinct(list []any) []any {
	seen, kept := map[string]bool{}, []any{}
	for _, item := range list {
		if text := string(encode(item)); !seen[text] {
			seen[text], kept = true, append(kept, item)
		}
	}
	return kept
}
