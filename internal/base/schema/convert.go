package schema

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	fastjson "github.com/segmentio/encoding/json"
)

// Text that holds JSON counted as one value when the request was admitted. These
// keep what is decoded from it near the memory that its bytes were counted for.
const (
	minDecoded      = 5000
	bytesPerDecoded = 64
)

// exactWholes is where a JavaScript host begins to round whole numbers.
const exactWholes = 1 << 53

// convert tries each reading of a value that is of the wrong type, or is not
// among n's choices.
func (f *fitter) convert(n *jsonschema.Schema, value []byte, wrong *fault, depth int) outcome {
	tried := []outcome{{fault: wrong}}
	if !f.converts {
		return tried[0]
	}
	for _, reading := range readings(n, value) {
		if mismatch(n, reading) != nil {
			continue
		}
		o := f.decoded(n, reading)
		if o.fault == nil {
			o = f.fit(n, o.value, depth)
		}
		o.changes++
		tried = append(tried, o)
	}
	if len(tried) == 1 && slices.Contains(typesOf(n), "array") && isOneItem(value) && !bytes.Equal(value, f.wrapped) {
		defer func(outer []byte) { f.wrapped = outer }(f.wrapped)
		f.wrapped = value
		o := f.respelled(n, slices.Concat([]byte("["), value, []byte("]")))
		if o.fault == nil {
			o = f.fit(n, o.value, depth)
		}
		if o.fault == nil {
			return outcome{value: o.value, changes: o.changes + 1}
		}
	}
	return choose(tried)
}

// readings returns the other values that a model may have meant.
func readings(n *jsonschema.Schema, value []byte) (all [][]byte) {
	switch kind := kindOf(value); {
	case kind == "boolean", kind == "integer" && isExact(value):
		// Not a fraction: the host may have made 3.1 of the version 3.10.
		return [][]byte{strconv.AppendQuote(nil, string(value))}
	case kind != "string":
		return nil
	}
	text := strings.TrimSpace(unquote(value))
	if strings.HasPrefix(text, `"`) && json.Valid([]byte(text)) { // encoded twice
		text = strings.TrimSpace(unquote([]byte(text)))
	}
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		all = append(all, []byte(strings.ToLower(text)))
	} else if json.Valid([]byte(text)) && text[0] != '"' {
		all = append(all, []byte(text))
	}
	// In a short choice, such as a unit, case may be the meaning: m and M.
	const shortest = 3
	for _, choice := range choicesOf(n) {
		if word, ok := choice.(string); ok && len(word) >= shortest && strings.EqualFold(word, text) {
			all = append(all, encode(word))
		}
	}
	return all
}

// decoded holds JSON that came as text to the limits and spellings of the rest.
func (f *fitter) decoded(n *jsonschema.Schema, value []byte) outcome {
	if value[0] != '[' && value[0] != '{' {
		return outcome{value: value}
	}
	for tokens := fastjson.NewTokenizer(value); f.values >= 0 && tokens.Next(); {
		if d := tokens.Delim; d == ',' || d == '[' || d == '{' {
			f.values--
		}
	}
	if f.values < 0 {
		return failed("is JSON inside text, and too long to read that way: send the JSON itself")
	}
	return f.respelled(n, value)
}

// respelled repairs a value that Repair met in another shape than n's.
func (f *fitter) respelled(n *jsonschema.Schema, value []byte) outcome {
	r := &repair{in: value, shapes: &shapes{schema: f.schema, left: f.left}}
	value, err := r.run(n)
	if f.left = r.shapes.left; err != nil {
		return failed("%v", err)
	}
	return outcome{value: value}
}

// isOneItem reports whether a value, given for a list, can only be its one item.
// Text with a separator or a bracket could be the list itself.
func isOneItem(value []byte) bool {
	switch value[0] {
	case '"':
		return !isBlank(value) && !strings.ContainsAny(unquote(value), ",;|[]{} \t\r\n")
	case '{':
		return len(parts(value)) > 0
	}
	return value[0] != '[' && value[0] != 'n'
}

// standsForNothing reports whether an optional value that failed was meant as left out.
func standsForNothing(value []byte, wrong *fault) bool {
	return value[0] == 'n' || wrong.wants != nil && isBlank(value)
}

func isBlank(value []byte) bool {
	return slices.Contains([]string{`""`, `"null"`, `"None"`, `"undefined"`}, string(value))
}

func isExact(number []byte) bool {
	n, err := strconv.ParseInt(string(number), 10, 64)
	return err == nil && -exactWholes < n && n < exactWholes
}

// asWhole spells 2.0 and 2e0 as 2, which is all that Go and Rust read as an integer.
func asWhole(number []byte) (_ []byte, changed bool) {
	n, err := strconv.ParseFloat(string(number), 64)
	if err != nil || !bytes.ContainsAny(number, ".eE") || n != math.Trunc(n) || math.Abs(n) >= exactWholes {
		return number, false
	}
	return strconv.AppendInt(nil, int64(n), 10), true
}

func encode(value any) []byte {
	data, _ := fastjson.Append(nil, value, fastjson.SortMapKeys) // it came from JSON
	return data
}
