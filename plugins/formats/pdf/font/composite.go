package font

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	textencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// A composite font has codes of several bytes, which select glyphs by CID.
type composite struct {
	embedded *cmap
	// A predefined CMap's codes are CIDs, or else UTF-16 or in a national charset.
	utf16, sevenBit bool
	charset         textencoding.Encoding

	collection   *collection
	widths       []widthSpan
	defaultWidth float64
	ofProgram    func() func(cid int) string
}

type widthSpan struct {
	low, high int
	width     float64
}

func (f *Font) loadComposite(v, descendant object.Value) {
	c := &composite{defaultWidth: 1000}
	f.composite, f.wide = c, map[uint32]*Glyph{}
	name := v.Key("Encoding").Name()
	if stream := v.Key("Encoding"); stream.IsStream() {
		c.embedded = parseCMap(stream.Bytes())
		name, f.Vertical = cmp.Or(c.embedded.uses, stream.Key("UseCMap").Name()), c.embedded.vertical
	}
	f.Vertical = f.Vertical || name == "V" || strings.HasSuffix(name, "-V")
	c.choosePredefined(name)
	c.utf16 = c.utf16 || strings.HasPrefix(v.Key("ToUnicode").Name(), "Identity")
	c.collection = collectionOf(descendant.Key("CIDSystemInfo").Key("Ordering").Raw())
	c.ofProgram = sync.OnceValue(func() func(int) string { return f.programText(descendant) })
	if f.Vertical {
		return
	}
	if stated := descendant.Key("DW"); stated.IsNumber() {
		c.defaultWidth = stated.Float()
	}
	for w, i := descendant.Key("W"), 0; i+1 < w.Len() && len(c.widths) < maxSpans; i += 2 {
		cid := w.Index(i).Int()
		if last := w.Index(i + 1); last.IsNumber() {
			c.widths = append(c.widths, widthSpan{cid, last.Int(), w.Index(i + 2).Float()})
			i++
			continue
		}
		for width := range w.Index(i + 1).Each {
			c.widths = append(c.widths, widthSpan{cid, cid, width.Float()})
			cid++
		}
	}
	slices.SortStableFunc(c.widths, func(a, b widthSpan) int { return a.low - b.low })
}

func (c *composite) choosePredefined(name string) {
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	c.sevenBit = name == "H" || name == "V" || len(name) == 4 && starts("GB-") || len(name) == 5 && starts("KSC-")
	switch {
	case starts("Uni"):
		c.utf16 = true
	case starts("GB"):
		c.charset = simplifiedchinese.GB18030
	case strings.Contains(name, "B5"):
		c.charset = traditionalchinese.Big5
	case starts("KSC"):
		c.charset = korean.EUCKR
	case strings.Contains(name, "RKSJ"):
		c.charset = japanese.ShiftJIS
	case starts("EUC"), c.sevenBit:
		c.charset = japanese.EUCJP
	}
}

func (c *composite) codeLength(s []byte) int {
	if c.embedded != nil {
		if n := c.embedded.codeLength(s); n > 0 {
			return n
		}
	}
	switch first := s[0]; {
	case c.utf16 && first&0xfc == 0xd8:
		return 4
	case c.charset == nil, c.sevenBit:
	case first <= 0x80, c.charset == japanese.ShiftJIS && first >= 0xa0 && first <= 0xdf:
		return 1
	case c.charset == simplifiedchinese.GB18030 && len(s) > 1 && s[1]-'0' <= 9:
		return 4
	}
	return 2
}

func (f *Font) compositeGlyph(raw []byte) *Glyph {
	c, code := f.composite, bigEndian(raw)
	cid, text := int(code&0xffff), ""
	switch s := c.embedded.find(code); {
	case s != nil:
		cid = s.cid + int((code-s.low)&0xffff)
	case c.utf16:
		if text = fromUTF16(string(raw), 0); c.collection != nil {
			cid = c.collection.cid(text)
		}
	case c.charset != nil:
		if c.sevenBit && len(raw) == 2 {
			raw = []byte{raw[0] | 0x80, raw[1] | 0x80}
		}
		text, _ = c.charset.NewDecoder().String(string(raw))
		if cid = c.collection.cid(text); len(raw) == 1 {
			return f.glyph(usable(text), c.width(cid, 500))
		}
	}
	text = cmp.Or(usable(f.toUnicode.text(code)), usable(text), c.collection.text(cid))
	if text == "" {
		text = usable(c.ofProgram()(cid))
	}
	return f.glyph(text, c.width(cid, c.defaultWidth))
}

func (c *composite) width(cid int, otherwise float64) float64 {
	if i := sort.Search(len(c.widths), func(i int) bool { return c.widths[i].low > cid }); i > 0 && c.widths[i-1].high >= cid {
		return c.widths[i-1].width / 1000
	}
	return otherwise / 1000
}

// programText is the last way to tell a CID's text: by the font's own table of
// characters, read backwards.
func (f *Font) programText(descendant object.Value) func(cid int) string {
	descriptor := descendant.Key("FontDescriptor")
	program, toGlyph := descriptor.Key("FontFile2").Or(descriptor.Key("FontFile3")).Bytes(), descendant.Key("CIDToGIDMap").Bytes()
	texts := glyphTexts(program)
	return func(cid int) string {
		glyph := cid
		if toGlyph != nil {
			glyph = table(toGlyph).u16(2 * cid)
		}
		switch {
		case texts[glyph] != "":
			return texts[glyph]
		case glyph >= 3 && glyph <= 97 && toGlyph == nil && f.named("arial", "timesnewroman", "couriernew", "verdana", "tahoma", "georgia"):
			return string(rune(glyph - 3 + ' ')) // these keep the Macintosh's order
		case toGlyph != nil && f.toUnicode == nil && len(texts) == 0:
			return string(rune(cid)) // the usual reason to have such a map
		}
		return ""
	}
}
