package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxValue admits an answer from an API, in which one object holds all the rows.
const maxValue = 16 << 20

// objects reads JSON Lines, or a JSON array, with a column for each key.
type objects struct {
	*textFile
	// names are the keys so far, in the order in which they were met.
	names  []string
	fields map[string]int
	// member is the key under which the file's one object holds the rows, if it does.
	member string
	// document says that the file is named .json, and so may be such an object.
	document bool
}

// A framer cuts the text into the values that are rows.
type framer struct {
	*objects
	record
	each func(*record) error
	// inArray is set between the brackets of a file that is one array.
	inArray, started bool
}

func (o *objects) read(each func(*record) error) error {
	f := &framer{objects: o, each: each, record: record{line: 1}}
	return o.split(f.values)
}

func (f *framer) values(data []byte, atEOF bool) (int, error) {
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\n':
			f.line++
		case c == ' ' || c == '\t' || c == '\r' || c == ',':
		case c == '[' && !f.started:
			f.inArray, f.started = true, true
		case c == ']' && f.inArray:
			f.inArray = false
		case c != '{' && !f.inArray:
			line, _, _ := bytes.Cut(data[i:], []byte("\n"))
			return 0, fmt.Errorf("line %d is not a JSON object: %q", f.line, excerpt(line))
		default:
			n := valueLength(data[i:])
			if n == 0 && !atEOF && len(data)-i <= maxValue {
				return i, nil
			}
			if err := f.value(data[i:i+n], atEOF && len(bytes.TrimSpace(data[i+n:])) == 0); err != nil {
				return 0, err
			}
			i += n - 1
		}
	}
	if atEOF && f.inArray {
		return 0, fmt.Errorf("it is cut short: its array is still open at line %d", f.line)
	}
	return len(data), nil
}

// valueLength returns the length of the value that data starts with, or 0 if it does not end.
func valueLength(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i += stringLength(data[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return max(i+1+depth, 1)
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return 0
}

// maxDepth keeps the validator, which recurses, within the stack.
const maxDepth = 1000

func tooDeep(text []byte) bool {
	depth := 0
	for i := 0; len(text) > 2*maxDepth && i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return depth > maxDepth
}

func stringLength(text []byte) (i int) {
	for i = 1; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// quoteNonFinite makes strings of the NaN and Infinity that Python writes, which are not JSON.
func quoteNonFinite(text []byte) (quoted []byte) {
	for i := 0; i < len(text); {
		n, quote := 1, ""
		if text[i] == '"' {
			n = min(stringLength(text[i:]), len(text)-i)
		}
		for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
			if bytes.HasPrefix(text[i:], []byte(word)) {
				n, quote = len(word), `"`
			}
		}
		quoted = append(append(append(quoted, quote...), text[i:i+n]...), quote...)
		i += n
	}
	return quoted
}

func (f *framer) value(text []byte, last bool) error {
	switch {
	case len(text) == 0 || len(text) > maxValue:
		return fmt.Errorf("the JSON value at line %d does not end, or is longer than %d MiB", f.line, maxValue>>20)
	case !utf8.Valid(text):
		return &notUTF8{f.line}
	case tooDeep(text):
		return fmt.Errorf("the JSON value at line %d is more than %d levels deep", f.line, maxDepth)
	case !gjson.ValidBytes(text):
		text = quoteNonFinite(text)
		if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
			return fmt.Errorf("the value at line %d is not valid JSON: %w", f.line, err)
		}
	}
	rows := []gjson.Result{gjson.ParseBytes(text)}
	if f.document && !f.started && last {
		rows = f.unwrap(rows[0])
	}
	for _, r := range rows {
		if err := f.row(r); err != nil {
			return err
		}
	}
	f.started, f.line = true, f.line+bytes.Count(text, []byte("\n"))
	return nil
}

// unwrap returns the rows of an object such as {"count": 2, "items": [{…}, {…}]}.
func (f *framer) unwrap(whole gjson.Result) []gjson.Result {
	var lists []gjson.Result
	var name string
	whole.ForEach(func(key, value gjson.Result) bool {
		if value.IsArray() && value.Get("0").IsObject() {
			lists, name = append(lists, value), key.Str
		}
		return true
	})
	if len(lists) != 1 {
		return []gjson.Result{whole}
	}
	f.member = name
	return lists[0].Array()
}

func (f *framer) row(object gjson.Result) error {
	f.buf, f.cells = f.buf[:0], f.cells[:0]
	if !object.IsObject() {
		f.put("value", object)
		return f.each(&f.record)
	}
	object.ForEach(func(key, value gjson.Result) bool {
		f.put(key.Str, value)
		return len(f.names) <= maxColumns
	})
	return f.each(&f.record)
}

func (f *framer) put(key string, value gjson.Result) {
	i, ok := f.fields[key]
	if !ok {
		i = len(f.names)
		f.names, f.fields[key] = append(f.names, key), i
	}
	switch value.Type {
	case gjson.Null:
		f.set(i, absent, "")
	case gjson.False:
		f.set(i, exact, "0")
	case gjson.True:
		f.set(i, exact, "1")
	case gjson.Number:
		f.set(i, exact, value.Raw)
	case gjson.String:
		f.set(i, written, value.Str)
	default:
		f.set(i, literal, gjson.Get(value.Raw, "@ugly").Raw)
	}
}
