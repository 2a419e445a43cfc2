package font

import (
	"bytes"
	"strings"
)

// The operators of a CFF font's top dictionary that matter here.
const (
	opCharset     = 15
	opEncoding    = 16
	opCharStrings = 17
	opROS         = 12<<8 | 30 // marks a font whose glyphs have CIDs, and no names
)

// index splits a CFF index into its entries, and returns what follows it.
func (t table) index() (entries []table, rest table) {
	count, size := t.u16(0), min(t.u8(2), 4)
	if count == 0 {
		return nil, t.from(2)
	}
	data := t.from(2 + (count+1)*size) // offsets count from 1
	for i := range count {
		entry := data.from(t.uint(3+i*size, size))
		entries = append(entries, entry[:min(max(t.uint(3+(i+1)*size, size)-t.uint(3+i*size, size), 0), len(entry))])
	}
	return entries, data.from(t.uint(3+count*size, size))
}

// operands returns the last operand of each operator in a CFF dictionary.
func (t table) operands() map[int]int {
	found, last := map[int]int{}, 0
	for at := 0; at < len(t); at++ {
		switch c := int(t[at]); {
		case c == 12:
			found[c<<8|t.u8(at+1)], at = last, at+1
		case c <= 21:
			found[c] = last
		case c == 28:
			last, at = t.u16(at+1), at+2
		case c == 29:
			last, at = t.u32(at+1), at+4
		case c == 30: // a real number, in half bytes
			for at++; at < len(t) && t[at]&15 != 15; at++ {
			}
		case c <= 246:
			last = c - 139
		default:
			last, at = (c-247)*256+t.u8(at+1)+108, at+1
		}
	}
	return found
}

// parseCompact returns a CFF font's own encoding, if it has one, and each glyph's text.
func parseCompact(program table) (codes table, texts []string) {
	if bytes.HasPrefix(program, []byte("OTTO")) {
		program = sfntTable(program, "CFF ")
	}
	_, rest := program.from(program.u8(2)).index()
	tops, rest := rest.index()
	if program.u8(0) != 1 || len(tops) == 0 {
		return nil, nil
	}
	top := tops[0].operands()
	if _, ok := top[opROS]; ok {
		return nil, nil
	}
	names, _ := rest.index()
	standard, count := standardStrings(), program.from(top[opCharStrings]).u16(0)
	texts = []string{""}
	add := func(first, more int) {
		for sid := first; sid <= first+more && len(texts) < count; sid++ {
			if own := sid - len(standard); own < 0 {
				texts = append(texts, standard[sid])
			} else if own < len(names) {
				texts = append(texts, textOfName(string(names[own]), false))
			} else {
				texts = append(texts, "")
			}
		}
	}
	if top[opCharset] <= 2 {
		add(1, count)
	}
	charset := program.from(top[opCharset])
	format := min(charset.u8(0), 2) // also the size of a range's length
	for at := 1; len(texts) < count && at < len(charset); at += 2 + format {
		add(charset.u16(at), charset.uint(at+2, format))
	}
	if top[opEncoding] > 1 {
		codes = program.from(top[opEncoding])
	}
	return codes, texts
}

// compactEncoding returns nil for a font that has the standard encoding.
func compactEncoding(program table) *encoding {
	codes, texts := parseCompact(program)
	if codes == nil {
		return nil
	}
	e, glyph, format := new(encoding), 1, codes.u8(0)&1
	for i := range codes.u8(1) {
		at := 2 + i*(1+format)
		for code := codes.u8(at); code <= min(codes.u8(at)+codes.uint(at+1, format), 255) && glyph < len(texts); code++ {
			e[code] = texts[glyph]
			glyph++
		}
	}
	return e
}

// standardStrings returns the text of the names that every CFF font knows by number.
func standardStrings() []string {
	texts := make([]string, 1, 391)
	for _, text := range standardEncoding() {
		if text != "" {
			texts = append(texts, text)
		}
	}
	texts = append(texts, strings.Split("¹¬µ™Ð½±Þ¼÷¦°þ¾²®−ð×³©ÁÂÄÀÅÃÇÉÊËÈÍÎÏÌÑÓÔÖÒÕŠÚÛÜÙÝŸŽáâäàåãçéêëèíîïìñóôöòõšúûüùýÿž", "")...)
	texts = texts[:cap(texts)]
	copy(texts[239:], strings.Split("0123456789", ""))
	copy(texts[266:], []string{"ff", "ffi", "ffl"})
	copy(texts[274:], strings.Split("abcdefghijklmnopqrstuvwxyz", ""))
	return texts
}
