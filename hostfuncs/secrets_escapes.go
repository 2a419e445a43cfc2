package hostfuncs

import (
	"html"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxEscapeDepth is how many times over a character may be escaped: once in
	// our query, twice more by a redirect to a login page, and once in that page.
	maxEscapeDepth = 4
	// maxEntityLength admits HTML's longest name for an ASCII character.
	maxEntityLength = 18
)

// An escapedText reads text in which any character may be written as itself or
// as a URL, JSON or HTML escape, whose own characters may be escaped in turn.
//
// A byte above 127 is read as its negative, to keep it apart from the rune of
// that number.
type escapedText struct {
	text string
	// starved is set once a reading has depended on where the text ends.
	starved bool
}

func startsEscape(c rune) bool { return c == '%' || c == '\\' || c == '&' }

// byteValue returns what a byte is read as.
func byteValue(b byte) rune {
	if b >= utf8.RuneSelf {
		return -rune(b)
	}
	return rune(b)
}

// sameChar treats "+" and a space alike, since forms write one for the other.
func sameChar(a, b rune) bool { return a == b || a == '+' && b == ' ' || a == ' ' && b == '+' }

// char returns the character at an offset with depth layers of escapes undone,
// and the offset after it. Past the end it returns utf8.RuneError.
func (t *escapedText) char(at, depth int) (c rune, end int) {
	if at >= len(t.text) {
		t.starved = true
		return utf8.RuneError, at
	}
	c, end = byteValue(t.text[at]), at+1
	for layer := 0; layer < depth && startsEscape(c); layer++ {
		c, end = t.unescape(c, end, layer)
	}
	return c, end
}

// unescape reads the rest of an escape that began with first. If there is none,
// it returns first and at.
func (t *escapedText) unescape(first rune, at, depth int) (c rune, end int) {
	var ok bool
	switch first {
	case '%':
		c, end, ok = t.hex(at, depth, 2)
		c = byteValue(byte(c))
	case '\\':
		c, end, ok = t.backslash(at, depth)
	case '&':
		c, end, ok = t.entity(at, depth)
	}
	if !ok {
		return first, at
	}
	return c, end
}

func (t *escapedText) hex(at, depth, digits int) (value rune, end int, ok bool) {
	for range digits {
		var c rune
		switch c, at = t.char(at, depth); {
		case '0' <= c && c <= '9':
			value = value<<4 | (c - '0')
		case 'a' <= c|0x20 && c|0x20 <= 'f':
			value = value<<4 | (c | 0x20 - 'a' + 10)
		default:
			return 0, at, false
		}
	}
	return value, at, true
}

func (t *escapedText) backslash(at, depth int) (c rune, end int, ok bool) {
	switch c, at = t.char(at, depth); c {
	case 'x':
		return t.hex(at, depth, 2)
	case 'u':
		if c, at, ok = t.hex(at, depth, 4); !ok || !utf16.IsSurrogate(c) {
			return c, at, ok
		}
		slash, at := t.char(at, depth)
		u, at := t.char(at, depth)
		low, at, ok := t.hex(at, depth, 4)
		return utf16.DecodeRune(c, low), at, ok && slash == '\\' && u == 'u'
	case 'b', 'f', 'n', 'r', 't':
		return rune("\b\f\n\r\t"[strings.IndexRune("bfnrt", c)]), at, true
	}
	return c, at, c > ' ' && c <= '~' && !isAlphanumeric(c)
}

func (t *escapedText) entity(at, depth int) (c rune, end int, ok bool) {
	name := append(make([]byte, 0, maxEntityLength+2), '&')
	for c, at = t.char(at, depth); len(name) <= maxEntityLength && (isAlphanumeric(c) || c == '#'); c, at = t.char(at, depth) {
		name = append(name, byte(c))
	}
	if c != ';' {
		return 0, at, false
	}
	plain := html.UnescapeString(string(append(name, ';')))
	c, size := utf8.DecodeRuneInString(plain)
	return c, at, size == len(plain)
}

func isAlphanumeric(c rune) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// after adds to ends each offset at which a spelling of want, begun at an
// offset, ends. There can be several if want itself starts an escape.
func (t *escapedText) after(ends []int, at int, want rune) []int {
	c, end := t.char(at, 0)
	for depth := 0; end > at; depth++ {
		if sameChar(c, want) && !slices.Contains(ends, end) {
			ends = append(ends, end)
		}
		if depth == maxEscapeDepth || !startsEscape(c) {
			break
		}
		c, end = t.unescape(c, end, depth)
	}
	return ends
}

// afterBytes is after for a character that is written as its UTF-8 bytes.
func (t *escapedText) afterBytes(ends []int, at int, encoded string) []int {
	for i := range len(encoded) {
		var c rune
		if c, at = t.char(at, maxEscapeDepth); c != byteValue(encoded[i]) {
			return ends
		}
	}
	return append(ends, at)
}

// match follows form from an offset. It returns how many of form's bytes are
// spelled there, and where the longest such spelling ends.
func (t *escapedText) match(at int, form string) (matched, end int) {
	var buffers [2][8]int
	ends, next := append(buffers[0][:0], at), buffers[1][:0]
	for matched < len(form) {
		want, size := utf8.DecodeRuneInString(form[matched:])
		for _, from := range ends {
			if next = t.after(next, from, want); want >= utf8.RuneSelf {
				next = t.afterBytes(next, from, form[matched:matched+size])
			}
		}
		if len(next) == 0 {
			break
		}
		matched, ends, next = matched+size, next, ends[:0]
	}
	return matched, slices.Max(ends)
}
