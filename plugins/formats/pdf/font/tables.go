package font

import (
	"compress/gzip"
	"embed"
	"encoding/binary"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// The tables are written by ./generate, and unpacked when first needed.
//
//go:embed tables/*.gz
var tables embed.FS

func unpack(name string) []byte {
	file, err := tables.Open("tables/" + name + ".gz")
	if err != nil {
		return nil
	}
	r, err := gzip.NewReader(file)
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(r)
	return data
}

// A collection is one of Adobe's numberings of Chinese, Japanese or Korean characters.
type collection struct {
	runes []rune // by CID
	cids  map[rune]int
}

var collections = map[string]*collection{"GB1": {}, "CNS1": {}, "Japan1": {}, "Korea1": {}}

// collectionOf returns nil for an ordering that is a font's own.
func collectionOf(ordering string) *collection {
	c := collections[ordering]
	if c != nil && c.runes == nil {
		var r rune
		for data := unpack(ordering); len(data) > 0; {
			step, n := binary.Varint(data)
			r, data = r+rune(step), data[n:]
			c.runes = append(c.runes, r)
		}
	}
	return c
}

func (c *collection) text(cid int) string {
	if c == nil || cid >= len(c.runes) || c.runes[cid] == 0 {
		return ""
	}
	return string(c.runes[cid])
}

// cid returns the first CID for a text's first character.
func (c *collection) cid(text string) int {
	if c == nil {
		return 0
	}
	if c.cids == nil {
		c.cids = make(map[rune]int, len(c.runes))
		for cid := len(c.runes) - 1; cid > 0; cid-- {
			c.cids[c.runes[cid]] = cid
		}
	}
	r, _ := utf8.DecodeRuneInString(text)
	return c.cids[r]
}

// Characters returns the first character that a ToUnicode map gives each code
// of two bytes, up to the last that has one.
func Characters(toUnicode []byte) (runes []rune) {
	m, last := parseCMap(toUnicode), 0
	for code := range uint32(1 << 16) {
		r, _ := utf8.DecodeRuneInString(m.text(code))
		if r == utf8.RuneError {
			r = 0
		} else {
			last = int(code)
		}
		runes = append(runes, r)
	}
	return runes[:last+1]
}

// glyphList maps the name of a glyph to its characters in hexadecimal.
var glyphList = sync.OnceValue(func() map[string]string {
	list := make(map[string]string, 4500)
	for line := range strings.Lines(string(unpack("names"))) {
		name, codes, _ := strings.Cut(strings.TrimSpace(line), ";")
		list[name] = strings.ReplaceAll(codes, " ", "")
	}
	return list
})

// A face is one of the standard fonts, which a file need not describe.
type face struct {
	encoding encoding
	widths   map[string]float64 // by text
}

var faces = sync.OnceValue(func() map[string]*face {
	all := map[string]*face{}
	for line := range strings.Lines(string(unpack("metrics"))) {
		fields := strings.Fields(line)
		f := all[fields[0]]
		if f == nil {
			f = &face{widths: map[string]float64{}}
			all[fields[0]] = f
		}
		text := textOfName(fields[3], true)
		f.widths[text], _ = strconv.ParseFloat(fields[2], 64)
		if code, _ := strconv.Atoi(fields[1]); code >= 0 {
			f.encoding[code] = text
		}
	}
	return all
})

// faceLike returns the standard font that stands in for one of that name, in lower case.
func faceLike(name string) *face {
	has := func(word string) bool { return strings.Contains(name, word) }
	bold, italic := has("bold"), has("italic") || has("oblique")
	switch all := faces(); {
	case strings.HasPrefix(name, "symbol"):
		return all["Symbol"]
	case has("dingbats"):
		return all["ZapfDingbats"]
	case has("times") && bold && italic:
		return all["Times-BoldItalic"]
	case has("times") && bold:
		return all["Times-Bold"]
	case has("times") && italic:
		return all["Times-Italic"]
	case has("times"):
		return all["Times-Roman"]
	case bold:
		return all["Helvetica-Bold"]
	default:
		return all["Helvetica"]
	}
}
