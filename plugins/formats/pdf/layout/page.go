// Package layout turns the glyphs and lines that a page draws into Markdown:
// words, paragraphs, headings and tables, in reading order.
//
// Positions decide what belongs together. The order of drawing breaks the ties,
// such as whether text on both sides of a gap is two columns or a table.
package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
)

// Distances are in ems, which is to say in sizes of the font.
const (
	// wordGap is the least space between words.
	wordGap = 0.1
	// gutter is the least space between columns.
	gutter = 0.75
	// cellGap is the least space between the cells of a table, whose text may fill them.
	cellGap = 0.18
)

// A Glyph is a character on a page whose y axis points down.
type Glyph struct {
	Text string
	// X and Y are where its baseline starts, and DX and DY the unit vector along it.
	X, Y, DX, DY float64
	Width, Size  float64
	Bold, Mono   bool
	Tag          *Tag
}

// A Tag is what a tagged PDF says about a piece of text.
type Tag struct {
	// Heading is its level, or 0.
	Heading int
	// Item says that it is an item of a list, whose bullet may be a drawing.
	Item bool
	// Table identifies the table that it is in, or is 0.
	Table, Row, Column int
	// Wide says that its cell takes several columns.
	Wide bool
}

// A word is a run of glyphs without a gap, or a table that has been set already.
type word struct {
	text                     string
	left, right, top, bottom float64
	base, size               float64
	order                    int // of drawing
	start, end               int // of its text in the page's
	glyphs                   int
	spaced                   bool // a space was drawn after it
	unspaced                 bool // none was, though the page draws its spaces
	bold, mono, table        bool
	tag                      *Tag
}

// A frame holds the words that run in one direction, turned to run to the right.
type frame struct {
	degrees  int
	cos, sin float64
	words    []word
}

// A Page collects what is drawn. Its zero value is empty.
type Page struct {
	frames []*frame
	rules  []rule
	text   []byte
	count  int

	open *frame // whose last word may go on
	last struct {
		text        string
		left, right float64
		x, y        float64 // where it ends on the page
		upright     Glyph   // the last glyph, if it could be part of a vertical line
		downward    bool    // it was
		space       float64 // the width of the space after it
	}
}

// Reset empties the page, and keeps its memory for the next.
func (p *Page) Reset() {
	for _, f := range p.frames {
		f.words = f.words[:0]
	}
	p.rules, p.text, p.count, p.open = p.rules[:0], p.text[:0], 0, nil
}

// Words returns how many have been added.
func (p *Page) Words() int { return p.count }

func (p *Page) frameFor(g *Glyph) *frame {
	degrees := 0
	if g.DX < 0.99 {
		// A scan's text is often a little askew.
		exact := math.Atan2(g.DY, g.DX) * 180 / math.Pi
		if degrees = int(math.Round(exact/90)) * 90; math.Abs(exact-float64(degrees)) > 8 {
			degrees = int(math.Round(exact/5)) * 5
		}
		degrees = (degrees + 360) % 360
	}
	for _, f := range p.frames {
		if f.degrees == degrees {
			return f
		}
	}
	f := &frame{degrees: degrees}
	f.sin, f.cos = math.Sincos(float64(degrees) * math.Pi / 180)
	p.frames = append(p.frames, f)
	return f
}

func (f *frame) turn(x, y float64) (float64, float64) { return x*f.cos + y*f.sin, y*f.cos - x*f.sin }

// Markdown returns the page's text. What runs in its main direction comes first.
// It also returns the columns of the widest table. For a table that may go on
// from the page before, it asks above for that page's.
func (p *Page) Markdown(above func() Columns) (string, Columns) {
	text := string(p.text)
	slices.SortStableFunc(p.frames, func(a, b *frame) int { return cmp.Or(len(b.words)-len(a.words), a.degrees-b.degrees) })
	s := &setter{items: map[*Tag]bool{}, above: sync.OnceValue(above)}
	struck := false
	for _, f := range p.frames {
		if len(f.words) == 0 {
			break
		}
		words := make([]*word, len(f.words))
		for i := range f.words {
			w := &f.words[i]
			w.text, words[i] = text[w.start:w.end], w
		}
		noteSpaces(words)
		struck = strike(words, f, p.rules) || struck
		s.all = append(s.all, words...)
		if s.body == 0 {
			s.body = bodySize(words)
		}
		words = s.taggedTables(words)
		if f.degrees%90 == 0 {
			words = s.ruledTables(words, f, p.rules)
		}
		s.arrange(words, 0)
	}
	if text = strings.Join(s.blocks, "\n\n"); struck {
		text = strings.NewReplacer("~~ ~~", " ", "~~~~", "").Replace(text)
	}
	return strings.ReplaceAll(text, "\u00ad", "-"), s.widest
}

// A setter writes a page's blocks.
type setter struct {
	blocks  []string
	open    bool          // the last block is a paragraph
	body    float64       // the size of most of the text
	items   map[*Tag]bool // those that have begun
	all     []*word
	effort  int
	lookups int // in all
	above   func() Columns
	widest  Columns
}

// noteSpaces marks the gaps that are not spaces, on a page whose writer draws those.
func noteSpaces(words []*word) {
	spaced, latin := 0, 0
	for _, w := range words {
		if w.spaced {
			spaced++
		}
		if w.text[0] >= 'A' && w.text[0] <= 'z' {
			latin++
		}
	}
	for _, w := range words {
		w.unspaced = !w.spaced && 2*spaced >= latin
	}
}

func bodySize(words []*word) (body float64) {
	glyphs := map[int]int{}
	most := 0
	for i := 0; i < len(words); i += 1 + len(words)/200 {
		key := int(words[i].size*2 + 0.5)
		if glyphs[key] += words[i].glyphs; glyphs[key] > most {
			most, body = glyphs[key], words[i].size
		}
	}
	return body
}
