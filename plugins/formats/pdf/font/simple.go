package font

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// An encoding gives the text of each code of one byte.
type encoding [256]string

// A simple font has codes of one byte.
type simple struct {
	dict  object.Value
	unit  float64 // of its widths
	names [256]string
	base  *encoding // nil until a code needs it, since it may take reading the font's program
}

func (f *Font) loadSimple(v object.Value) {
	s := &simple{dict: v, unit: 0.001}
	f.simple = s
	code := 0
	for item := range v.Key("Encoding").Key("Differences").Each {
		if item.IsNumber() {
			code = item.Int()
			continue
		}
		if code >= 0 && code < len(s.names) {
			s.names[code] = item.Name()
		}
		code++
	}
	if v.Key("Subtype").Name() != "Type3" {
		return
	}
	// Nothing states how large its letters are, but most are half as wide as high.
	s.unit = cmp.Or(math.Abs(v.Key("FontMatrix").Index(0).Float()), s.unit)
	sum, count := 0.0, 0.0
	for width := range v.Key("Widths").Each {
		if width.Float() > 0 {
			sum, count = sum+width.Float()*s.unit, count+1
		}
	}
	if count > 0 && (sum/count < 0.2 || sum/count > 1.3) {
		f.Scale = 2 * sum / count
	}
}

func (f *Font) simpleGlyph(code byte) *Glyph {
	s := f.simple
	text := usable(f.toUnicode.text(uint32(code)))
	if text == "" {
		text = f.encoded(code)
	}
	widths := s.dict.Key("Widths")
	width := widths.Index(int(code) - s.dict.Key("FirstChar").Int()).Or(s.dict.Key("FontDescriptor").Key("MissingWidth")).Float()
	switch {
	case widths.Len() > 0:
	case f.Mono:
		width = 600
	default:
		width = cmp.Or(faceLike(f.name).widths[text], 500)
	}
	return f.glyph(text, width*s.unit)
}

// encoded returns a code's text by the font's encoding.
func (f *Font) encoded(code byte) string {
	s := f.simple
	if name := s.names[code]; name != "" {
		if text := textOfName(name, f.named("dingbats")); text != "" {
			return text
		}
		// A name such as a65 or G41 only repeats the character's code.
		digits := strings.TrimLeft(name, "aCcGgx#")
		if n, err := strconv.ParseUint(digits, 10, 8); err == nil && name[0]|0x20 != 'g' {
			code = byte(n)
		} else if n, err := strconv.ParseUint(digits, 16, 8); err == nil && name[0] == 'G' && len(digits) == 2 {
			code = byte(n)
		}
		return s.guess(code)
	}
	if s.base == nil {
		s.base = f.baseEncoding()
	}
	return cmp.Or(s.base[code], s.guess(code))
}

// guess reads a code as Windows would, or below the space as TeX's bitmap fonts have it.
func (s *simple) guess(code byte) string {
	if i := strings.IndexByte("\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x10\x11\x15\x16", code); i >= 0 && s.dict.Key("Subtype").Name() == "Type3" {
		return strings.Fields("ff fi fl ffi ffl ff fi fl ffi ffl “ ” – —")[i]
	}
	return usable(string(charmap.Windows1252.DecodeByte(code)))
}

func (f *Font) baseEncoding() *encoding {
	v := f.simple.dict
	stated, descriptor := v.Key("Encoding").Key("BaseEncoding").Or(v.Key("Encoding")).Name(), v.Key("FontDescriptor")
	var e *encoding
	switch {
	case strings.HasPrefix(f.name, "symbol"), strings.HasPrefix(f.name, "zapfdingbats"):
		return &faceLike(f.name).encoding
	case f.named("wingdings", "webdings"):
		e = new(encoding)
		for code := range e {
			e[code] = f.symbol(byte(code))
		}
	case stated == "WinAnsiEncoding":
		e = fromCharmap(charmap.Windows1252)
		e[0x7f], e[0xad] = "•", "-"
	case stated == "MacRomanEncoding":
		e = fromCharmap(charmap.Macintosh)
	case stated == "StandardEncoding":
	case descriptor.Key("FontFile").Exists():
		e = type1Encoding(descriptor.Key("FontFile").Bytes())
	case descriptor.Key("FontFile3").Exists():
		e = compactEncoding(descriptor.Key("FontFile3").Bytes())
	case v.Key("Subtype").Name() == "TrueType":
		e = trueTypeEncoding(descriptor.Key("FontFile2").Bytes())
	}
	return cmp.Or(e, standardEncoding())
}

func standardEncoding() *encoding { return &faces()["Times-Roman"].encoding }

func fromCharmap(m *charmap.Charmap) *encoding {
	e := new(encoding)
	for code := range e {
		e[code] = usable(string(m.DecodeByte(byte(code))))
	}
	return e
}

// textOfName follows Adobe's rules for the names of glyphs, and returns "" for one that says nothing.
func textOfName(name string, dingbats bool) string {
	name, _, _ = strings.Cut(name, ".")
	if len(name) > 127 {
		return ""
	}
	if first, rest, ok := strings.Cut(name, "_"); ok {
		return textOfName(first, dingbats) + textOfName(rest, dingbats)
	}
	codes, width := glyphList()[name], 4
	switch {
	case len(name) > 1 && name[0] == 'a' && name[1] <= '9' && !dingbats:
		return ""
	case codes != "":
	case strings.HasPrefix(name, "uni") && len(name)%4 == 3:
		codes = name[3:]
	case strings.HasPrefix(name, "u") && len(name) >= 5 && len(name) <= 7:
		codes, width = name[1:], len(name)-1
	default:
		codes = texName(name)
	}
	var text []byte
	for ; codes != ""; codes = codes[width:] {
		r, err := strconv.ParseUint(codes[:width], 16, 21)
		if err != nil {
			return ""
		}
		text = utf8.AppendRune(text, rune(r))
	}
	return usable(string(text))
}

// texName is the glyph list for the mathematical symbols that TeX's fonts name in their own way.
func texName(name string) string {
	const known = " prime:2032 angbracketleft:27E8 angbracketright:27E9 bardbl:2016 lscript:2113 epsilon1:03F5 rho1:03F1 lessmuch:226A" +
		" greatermuch:226B similarequal:2243 circledot:2299 minusplus:2213 floorleft:230A floorright:230B ceilingleft:2308" +
		" ceilingright:2309 negationslash:0338 vector:20D7 star:22C6 square:25A1 turnstileleft:22A2 visiblespace:2423 hat:02C6 "
	for _, size := range []string{"big", "Big", "bigg", "Bigg", "text", "display", "wide", "wider", "widest"} {
		if base, ok := strings.CutSuffix(name, size); ok {
			return cmp.Or(glyphList()[base], texName(base))
		}
	}
	if _, rest, ok := strings.Cut(known, " "+name+":"); ok {
		return rest[:4]
	}
	return ""
}
