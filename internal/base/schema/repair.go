package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
	fastjson "github.com/segmentio/encoding/json"
)

// Repair gives arguments the one reading that every decoder will agree on. A
// key that differs from a declared one only in case or separators is respelled,
// at any depth, and two spellings of one key are an error. An integer such as 2.0
// is spelled 2. All other bytes stay as they were sent. unknown holds the paths
// of the first few keys that the schema has no place for.
func (s *Schema) Repair(args json.RawMessage) (repaired json.RawMessage, unknown []string, err error) {
	if !json.Valid(args) {
		return nil, nil, errors.New("they are not JSON")
	}
	worked, ok := s.worked.Get().(*shapes)
	if !ok {
		worked = &shapes{schema: s}
	}
	worked.left = maxSchemaSteps
	r := &repair{in: args, shapes: worked}
	if repaired, err = r.run(s.root); err == nil && len(worked.known) <= maxShapesKept {
		s.worked.Put(worked)
	}
	return repaired, r.unknown, err
}

// maxUnknown is as many keys as a note can name and still be read.
const maxUnknown = 5

// maxShapesKept is more than an ordinary schema has.
const maxShapesKept = 256

// A repair is one pass over valid JSON.
type repair struct {
	in, out []byte
	copied  int // how much of in has gone to out
	tokens  *fastjson.Tokenizer
	shapes  *shapes
	path    []string
	unknown []string
}

func (r *repair) run(root *jsonschema.Schema) ([]byte, error) {
	r.tokens = fastjson.NewTokenizer(r.in)
	r.tokens.Next()
	if err := r.value(r.shapes.of([]*jsonschema.Schema{root})); err != nil {
		return nil, err
	}
	if r.out == nil {
		return r.in, nil
	}
	return append(r.out, r.in[r.copied:]...), nil
}

// replace writes text in place of the current token.
func (r *repair) replace(text []byte) {
	end := len(r.in) - r.tokens.Remaining()
	r.out = append(append(r.out, r.in[r.copied:end-len(r.tokens.Value)]...), text...)
	r.copied = end
}

// value reads the value that starts at the current token.
func (r *repair) value(s *shape) error {
	if r.shapes.left < 0 {
		return errTooCostly
	}
	switch r.tokens.Delim {
	case '{':
		return r.object(s)
	case '[':
		for i := 0; r.more(); i++ {
			if err := r.inside(strconv.Itoa(i), r.shapes.item(s)); err != nil {
				return err
			}
		}
	}
	if r.tokens.Kind().Class() == fastjson.Num && slices.Contains(s.types, "integer") && !slices.Contains(s.types, "number") {
		if whole, changed := asWhole(r.tokens.Value); changed {
			r.replace(whole)
		}
	}
	return nil
}

// more moves to the next key or item, and reports whether there is one.
func (r *repair) more() bool {
	if r.tokens.Next(); r.tokens.Delim == ',' {
		r.tokens.Next()
	}
	return r.tokens.Delim != '}' && r.tokens.Delim != ']'
}

func (r *repair) inside(step string, s *shape) error {
	r.path = append(r.path, step)
	err := r.value(s)
	r.path = r.path[:len(r.path)-1]
	return err
}

func (r *repair) object(s *shape) error {
	spelled := map[string]string{}
	for r.more() {
		var key string
		if err := json.Unmarshal(r.tokens.Value, &key); err != nil {
			return err
		}
		name := key
		switch meant := s.meant(key); {
		case len(meant) == 1:
			name = meant[0]
		case len(meant) > 1:
			return fmt.Errorf("%q could be any of %.100q: spell it as one of them", r.place(key), meant)
		case s.names != nil && !s.free && len(r.unknown) < maxUnknown:
			r.unknown = append(r.unknown, r.place(key))
		}
		if first, twice := spelled[name]; twice && first == key {
			return fmt.Errorf("%q is given twice: give it once", r.place(key))
		} else if twice {
			return fmt.Errorf("%q and %.100q are two spellings of %.100q: give only one", r.place(first), key, name)
		}
		if spelled[name] = key; s.free {
			name = key // Here an odd spelling may be data.
		} else if name != key {
			quoted, _ := json.Marshal(name) // A string always encodes.
			r.replace(quoted)
		}
		r.tokens.Next() // the colon
		r.tokens.Next()
		if err := r.inside(name, r.shapes.member(s, name)); err != nil {
			return err
		}
	}
	return nil
}

func (r *repair) place(key string) string { return place(append(slices.Clip(r.path), key)) }
