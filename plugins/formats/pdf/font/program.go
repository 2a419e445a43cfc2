package font

import (
	"bytes"

	"golang.org/x/text/encoding/charmap"

	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// Font libraries refuse the subsets that PDFs embed, which lack tables that
// drawing needs. Only the tables that name characters are read here.

// A table is binary data that reads as zeros past its end.
type table []byte

func (t table) from(at int) table {
	if at < 0 || at > len(t) {
		return nil
	}
	return t[at:]
}

func (t table) uint(at, size int) int {
	if t = t.from(at); len(t) < size {
		return 0
	}
	return int(bigEndian(t[:size]) & (1<<31 - 1))
}

func (t table) u8(at int) int  { return t.uint(at, 1) }
func (t table) u16(at int) int { return t.uint(at, 2) }
func (t table) u32(at int) int { return t.uint(at, 4) }

// type1Encoding reads the lines "dup 65 /A put" of a Type 1 font. It returns nil if there are none.
func type1Encoding(program []byte) (e *encoding) {
	_, rest, _ := bytes.Cut(program, []byte("/Encoding"))
	l, code := object.Lexer{Data: rest}, -1.0
	for token := l.Next(); token != object.EOF; token = l.Next() {
		switch {
		case token == object.Keyword && (l.Is("def") || l.Is("eexec")):
			return e
		case token == object.Name && code >= 0 && code < 256:
			if e == nil {
				e = new(encoding)
			}
			e[int(code)] = textOfName(string(l.Text), false)
		}
		if code = -1; token == object.Number {
			code = l.Number
		}
	}
	return e
}

// sfntTable returns a table of a TrueType or OpenType font.
func sfntTable(program table, tag string) table {
	for i := range min(program.u16(4), 64) {
		if record := program.from(12 + 16*i); bytes.HasPrefix(record, []byte(tag)) {
			return program.from(record.u32(8))
		}
	}
	return nil
}

// eachMapping calls each for the codes in the character maps of a font that are,
// or are not, for Unicode.
func eachMapping(program table, forUnicode bool, each func(code, glyph int)) {
	const maxMappings = 1 << 18
	cmaps, count := sfntTable(program, "cmap"), 0
	span := func(low, high int, glyph func(code int) int) {
		for code := low; code <= high && count < maxMappings; code, count = code+1, count+1 {
			if g := glyph(code) & 0xffff; g != 0 {
				each(code, g)
			}
		}
	}
	for i := range min(cmaps.u16(2), 16) {
		platform, kind, t := cmaps.u16(4+8*i), cmaps.u16(6+8*i), cmaps.from(cmaps.u32(8+8*i))
		if forUnicode == (platform == 0 || platform == 3 && kind != 0) {
			t.eachSpan(span)
		}
	}
}

// eachSpan goes through a character map.
func (t table) eachSpan(span func(low, high int, glyph func(code int) int)) {
	switch t.u16(0) {
	case 0:
		span(0, 255, func(code int) int { return t.u8(6 + code) })
	case 4:
		size := t.u16(6)
		for at := 16; at < 16+size; at += 2 {
			low, step, offset := t.u16(at+size), t.u16(at+2*size), t.u16(at+3*size)
			span(low, t.u16(at-2), func(code int) int {
				if offset == 0 {
					return code + step
				} else if glyph := t.u16(at + 3*size + offset + 2*(code-low)); glyph != 0 {
					return glyph + step
				}
				return 0
			})
		}
	case 6:
		span(t.u16(6), t.u16(6)+t.u16(8)-1, func(code int) int { return t.u16(10 + 2*(code-t.u16(6))) })
	case 12:
		for i := range min(t.u32(12), len(t)/12) {
			group := t.from(16 + 12*i)
			span(group.u32(0), group.u32(4), func(code int) int { return group.u32(8) + code - group.u32(0) })
		}
	}
}

// glyphTexts returns the text of each glyph of a font that has one.
func glyphTexts(program table) map[int]string {
	texts := map[int]string{}
	eachMapping(program, true, func(code, glyph int) {
		if texts[glyph] == "" && code >= ' ' {
			texts[glyph] = string(rune(code))
		}
	})
	if len(texts) == 0 {
		_, names := parseCompact(program)
		for glyph, text := range names {
			texts[glyph] = text
		}
	}
	return texts
}

// trueTypeEncoding goes from a code to its glyph, and from there back to Unicode.
func trueTypeEncoding(program table) *encoding {
	e, texts := fromCharmap(charmap.Windows1252), glyphTexts(program)
	eachMapping(program, false, func(code, glyph int) {
		if text := texts[glyph]; text != "" && (code < 256 || code>>8 == 0xf0) {
			e[code&0xff] = text
		}
	})
	return e
}
