// Package object reads the structure of a PDF file: its cross-references, the
// objects that they lead to, and their encryption and compression. It reads only
// what is asked for, and makes what it can of a damaged file.
package object

import (
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// An object is nil, a bool, a float64, a string or one of these.
type (
	name   string
	array  []any
	dict   map[string]any
	ref    struct{ number, generation int }
	stream struct {
		dict
		of    ref
		start int64
	}
)

// A Value is an object whose references are followed as they are met. Asking it
// for what it does not have gives a zero result, so lookups can be chained.
type Value struct {
	file *File
	v    any
	// ID is the object's number if it has one, or else 0.
	ID int
}

func (f *File) value(v any) Value {
	id := 0
	for range 8 {
		r, ok := v.(ref)
		if !ok || f == nil {
			return Value{f, v, id}
		}
		v, id = f.load(r.number), r.number
	}
	return Value{}
}

func (v Value) dict() dict {
	if s, ok := v.v.(*stream); ok {
		return s.dict
	}
	d, _ := v.v.(dict)
	return d
}

// Exists reports whether v is something other than null.
func (v Value) Exists() bool { return v.v != nil }

// IsDict reports whether v is a dictionary or a stream.
func (v Value) IsDict() bool { return v.dict() != nil }

// IsStream reports whether v is a stream.
func (v Value) IsStream() bool { _, ok := v.v.(*stream); return ok }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { _, ok := v.v.(float64); return ok }

// Key returns an entry of a dictionary, or of a stream's.
func (v Value) Key(key string) Value { return v.file.value(v.dict()[key]) }

// Or returns v if it exists, and else other.
func (v Value) Or(other Value) Value {
	if v.Exists() {
		return v
	}
	return other
}

// Len returns the length of an array.
func (v Value) Len() int { a, _ := v.v.(array); return len(a) }

// Index returns an element of an array.
func (v Value) Index(i int) Value {
	if a, _ := v.v.(array); i >= 0 && i < len(a) {
		return v.file.value(a[i])
	}
	return Value{}
}

// Each yields the elements of an array, or v itself if it is something else.
func (v Value) Each(yield func(Value) bool) {
	a, ok := v.v.(array)
	if !ok && v.Exists() {
		yield(v)
	}
	for _, element := range a {
		if !yield(v.file.value(element)) {
			return
		}
	}
}

// Float returns a number.
func (v Value) Float() float64 { f, _ := v.v.(float64); return f }

// Int returns a number's whole part, within 32 bits.
func (v Value) Int() int { return int(max(min(v.Float(), 1<<31-1), -1<<31)) }

// IsFalse reports whether v is the boolean false.
func (v Value) IsFalse() bool { b, ok := v.v.(bool); return ok && !b }

// Name returns a name, without its slash.
func (v Value) Name() string { n, _ := v.v.(name); return string(n) }

// Raw returns the bytes of a string.
func (v Value) Raw() string { s, _ := v.v.(string); return s }

// Text returns a text string in UTF-8.
func (v Value) Text() string {
	raw := v.Raw()
	switch {
	case strings.HasPrefix(raw, "\xfe\xff"), strings.HasPrefix(raw, "\xff\xfe"):
		text, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().String(raw)
		return text
	case strings.HasPrefix(raw, "\xef\xbb\xbf"):
		return strings.ToValidUTF8(raw[3:], "\ufffd")
	}
	var text strings.Builder
	for _, c := range []byte(raw) {
		if c >= 0x80 && c <= 0xa0 { // where PDFDocEncoding is not Latin-1
			text.WriteRune([]rune("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\ufffd€")[c-0x80])
		} else {
			text.WriteRune(charmap.ISO8859_1.DecodeByte(c))
		}
	}
	return text.String()
}
