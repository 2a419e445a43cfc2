// Package font turns the strings that a PDF page shows into text and widths.
package font

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// A Glyph is what one code of a font draws.
type Glyph struct {
	Text string
	// Width is how far the pen moves, where the font's size is 1.
	Width float64
	// Unknown says that the file does not tell which character this is.
	Unknown bool
}

// A Font is one of a page's.
type Font struct {
	Bold, Vertical bool
	// Mono says that the letters have one width.
	Mono bool
	// Scale is the height of the letters where the size is 1. Only a Type 3 font's differs.
	Scale float64
	// Drop is how far below the pen the baseline is. TeX hangs its large brackets from their tops.
	Drop float64

	name      string // in lower case, without a subset's prefix
	toUnicode *cmap
	simple    *simple
	composite *composite
	narrow    [256]*Glyph
	wide      map[uint32]*Glyph
}

// Load reads a font's dictionary. Whatever is missing from it gets a default.
func Load(v object.Value) *Font {
	f := &Font{Scale: 1}
	described := v
	for described = range v.Key("DescendantFonts").Each {
		break
	}
	descriptor := described.Key("FontDescriptor")
	f.name = strings.ToLower(described.Key("BaseFont").Or(descriptor.Key("FontName")).Name())
	f.name = f.name[strings.IndexByte(f.name, '+')+1:]
	f.Bold = f.named("bold", "black", "heavy", "demi", "cmbx", "sfbx", "-medi") || descriptor.Key("FontWeight").Int() >= 600
	f.Mono = f.named("mono", "courier", "cmtt", "sftt", "consol", "menlo", "typewriter", "nimbusmon") && !f.named("monotype")
	if f.named("cmex", "mathextension") {
		f.Drop = 0.8
	}
	if toUnicode := v.Key("ToUnicode"); toUnicode.IsStream() {
		f.toUnicode = parseCMap(toUnicode.Bytes())
	}
	if v.Key("DescendantFonts").Exists() {
		f.loadComposite(v, described)
	} else {
		f.loadSimple(v)
	}
	return f
}

func (f *Font) named(words ...string) bool {
	for _, word := range words {
		if strings.Contains(f.name, word) {
			return true
		}
	}
	return false
}

// Next returns the first glyph of s, which is not empty, and the length of its code.
func (f *Font) Next(s []byte) (*Glyph, int) {
	if f.simple != nil {
		g := f.narrow[s[0]]
		if g == nil {
			g = f.simpleGlyph(s[0])
			f.narrow[s[0]] = g
		}
		return g, 1
	}
	length := min(f.composite.codeLength(s), len(s))
	code := bigEndian(s[:length])
	if code < 256 && f.narrow[code] != nil {
		return f.narrow[code], length
	}
	g := f.wide[code]
	if g == nil {
		if g = f.compositeGlyph(s[:length]); code < 256 {
			f.narrow[code] = g
		} else if len(f.wide) < 1<<16 {
			f.wide[code] = g
		}
	}
	return g, length
}

// usable returns "" for what writers put in place of a character that they do not know.
func usable(text string) string {
	if r, _ := utf8.DecodeRuneInString(text); r == utf8.RuneError || r == 0xffff || r < ' ' && !unicode.IsSpace(r) {
		return ""
	}
	return text
}

func (f *Font) glyph(text string, width float64) *Glyph {
	// Word puts the characters of a symbol font in a private area.
	if r, size := utf8.DecodeRuneInString(text); r>>8 == 0xf0 && size == len(text) {
		text = f.symbol(byte(r))
	}
	return &Glyph{Text: Plain(text), Width: width, Unknown: text == ""}
}

func (f *Font) symbol(code byte) string {
	switch {
	case code == ' ':
		return " "
	case f.named("wingdings", "webdings", "opensymbol"):
		if i := strings.IndexByte("\xfb\xfc\xfd\xfe\xa8\x6f\xe0", code); i >= 0 {
			return string([]rune("✗✓☒☑☐☐→")[i])
		}
		return "•"
	case f.named("symbol"), code == 0xb7:
		return faces()["Symbol"].encoding[code]
	}
	return string(0xf000 + rune(code))
}

// Plain replaces the forms that only typesetters use, such as ligatures, by what
// a person would type. It drops control characters.
func Plain(text string) string {
	if len(text) == 1 && text[0] >= ' ' && text[0] <= '~' {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			plain.WriteByte(' ')
		case unicode.IsControl(r), r == 0xfeff, r == 0x200b:
		case r >= 0xfb00 && r <= 0xfdff, r >= 0xfe70 && r <= 0xfefc, r >= 0x2e80 && r <= 0x2fd5: // ligatures, Arabic shapes, radicals
			plain.WriteString(strings.TrimSpace(norm.NFKC.String(string(r))))
		case r >= 0xf721 && r <= 0xf7ff: // Adobe's small capitals and old-style digits
			plain.WriteRune(r - 0xf700)
		default:
			plain.WriteRune(r)
		}
	}
	return plain.String()
}
