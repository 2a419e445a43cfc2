package component

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// utf16Tag marks the length of a compact string that is in UTF-16.
const utf16Tag = 1 << 31

func (c *codec) liftString(address, length uint32) string {
	switch {
	case c.encoding == utf8Strings:
		b := c.region(uint64(address), extent{uint64(length), 1})
		if c.charge(uint64(length)); !utf8.Valid(b) {
			c.in.failf("it passed a string that is not UTF-8")
		}
		return string(b)
	case c.encoding == compactStrings && length&utf16Tag == 0:
		b := c.region(uint64(address), extent{uint64(length), 2})
		return c.transcode(func(yield func(rune)) {
			for _, latin1 := range b {
				yield(rune(latin1))
			}
		})
	case c.encoding == compactStrings:
		length &^= utf16Tag
	}
	b := c.region(uint64(address), extent{2 * uint64(length), 2})
	return c.transcode(func(yield func(rune)) {
		for i := 0; i < len(b); i += 2 {
			r := rune(binary.LittleEndian.Uint16(b[i:]))
			if utf16.IsSurrogate(r) {
				var low rune
				if i += 2; i < len(b) {
					low = rune(binary.LittleEndian.Uint16(b[i:]))
				}
				if r = utf16.DecodeRune(r, low); r == unicode.ReplacementChar {
					c.in.failf("it passed a string that is not UTF-16")
				}
			}
			yield(r)
		}
	})
}

// transcode measures a string's characters, and only then makes it.
func (c *codec) transcode(each func(yield func(rune))) string {
	size := 0
	each(func(r rune) { size += utf8.RuneLen(r) })
	c.charge(uint64(size))
	var s strings.Builder
	s.Grow(size)
	each(func(r rune) { s.WriteRune(r) })
	return s.String()
}

// lowerString measures s first, so that one call of realloc makes its room. The
// specification, which transcodes in one pass, guesses a size and then corrects it.
func (c *codec) lowerString(s string) (address, length uint64) {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, string(unicode.ReplacementChar))
	}
	room := func(e extent) []byte {
		address = c.allocate(e)
		return c.region(address, e)[:0]
	}
	if c.encoding == utf8Strings {
		length = uint64(len(s))
		copy(room(extent{length, 1})[:length], s)
		return address, length
	}
	latin1 := c.encoding == compactStrings
	for _, r := range s {
		length, latin1 = length+uint64(utf16.RuneLen(r)), latin1 && r <= unicode.MaxLatin1
	}
	if latin1 {
		b := room(extent{length, 2})
		for _, r := range s {
			b = append(b, byte(r))
		}
		return address, length
	}
	b := room(extent{2 * length, 2})
	for _, r := range s {
		var units [2]uint16
		for _, unit := range utf16.AppendRune(units[:0], r) {
			b = binary.LittleEndian.AppendUint16(b, unit)
		}
	}
	if c.encoding == compactStrings {
		length |= utf16Tag
	}
	return address, length
}
