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
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Distances are in ems, which is to say in sizes of the font.
const (
	// wordGap is the least space between words.
	wordGap = 0.1
	// gutter is the least space between columns.
	gutter = 0.75
	// cellGap is the least space between the cells of a table, whose text may fill them.
	cellGap = 0.35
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

// Add puts a glyph on the page.
func (p *Page) Add(g *Glyph) {
	if g.Text == " " {
		if p.open != nil {
			p.open.words[len(p.open.words)-1].spaced = true
		}
		return
	}
	f := p.frameFor(g)
	curves := p.open != f && p.open != nil && math.Abs(g.X-p.last.x)+math.Abs(g.Y-p.last.y) < 0.2*g.Size
	if p.last.x, p.last.y = g.X+g.Width*g.DX, g.Y+g.Width*g.DY; curves { // as the words around a seal do
		w := &p.open.words[len(p.open.words)-1]
		if !w.spaced {
			p.append(w, g.Text, w.right, w.right+g.Width)
			return
		}
	}
	x, y := f.turn(g.X, g.Y)
	dx, dy := f.turn(g.DX, g.DY)
	y -= x * dy / dx
	if p.open == f && p.extend(&f.words[len(f.words)-1], g, x, y) {
		return
	}
	f.words = append(f.words, word{
		left: x, right: x, base: y, top: y - 0.7*g.Size, bottom: y + 0.1*g.Size, size: g.Size,
		order: p.count, start: len(p.text), bold: g.Bold, mono: g.Mono, tag: g.Tag,
	})
	p.open = f
	p.count++
	p.append(&f.words[len(f.words)-1], g.Text, x, x+g.Width)
}

// extend adds a glyph to a word if that is where it is drawn.
func (p *Page) extend(w *word, g *Glyph, x, y float64) bool {
	rise, gap := math.Abs(y-w.base), x-w.right
	switch {
	case w.spaced, rise > 0.5*w.size, gap > wordGap*w.size, w.tag != g.Tag:
		return false
	case gap < -0.1*w.size && p.overstrike(w, g, x, y):
		return true
	case rise > 0.1*w.size, gap < -0.5*w.size, math.Abs(g.Size-w.size) > 0.1*w.size, g.Width > 0 && x+g.Width <= p.last.left+0.01 && x < p.last.left:
		return false
	}
	w.bold, w.mono = w.bold && g.Bold, w.mono && g.Mono
	p.append(w, g.Text, x, x+g.Width)
	return true
}

// overstrike handles a glyph on top of the last: the same one again, which makes
// it bold, or an accent and its letter.
func (p *Page) overstrike(w *word, g *Glyph, x, y float64) bool {
	last := p.last
	if math.Abs(x+g.Width/2-(last.left+last.right)/2) > 0.4*max(g.Width, last.right-last.left) {
		return false
	}
	letter, mark := last.text, combining(g.Text)
	switch {
	case g.Text == last.text:
		return math.Abs(x-last.left) < 0.1*w.size
	case mark == "":
		if letter, mark = g.Text, combining(last.text); mark == "" {
			return false
		}
		w.base, w.top, w.bottom = y, y-0.7*w.size, y+0.1*w.size
		last.left, last.right = x, x+g.Width
	}
	p.text = p.text[:len(p.text)-len(last.text)]
	w.glyphs--
	p.append(w, norm.NFC.String(strings.Replace(letter, "ı", "i", 1)+mark), last.left, last.right)
	return true
}

// combining returns the mark for an accent that stands alone, or "".
func combining(accent string) string {
	const alone, marks = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
	i := strings.Index(alone, accent)
	if i < 0 || utf8.RuneCountInString(accent) != 1 {
		return ""
	}
	at := 2 * utf8.RuneCountInString(alone[:i])
	return marks[at : at+2]
}

func (p *Page) append(w *word, text string, left, right float64) {
	if len(text) > 2 && hasRightToLeft(text) {
		text = reversed(text) // as its line is, until that is put in order
	}
	p.text = append(p.text, text...)
	w.end, w.left, w.right = len(p.text), min(w.left, left), max(w.right, right)
	w.glyphs++
	p.last.text, p.last.left, p.last.right = text, left, right
}

// Markdown returns the page's text. What runs in its main direction comes first.
func (p *Page) Markdown() string {
	text := string(p.text)
	slices.SortStableFunc(p.frames, func(a, b *frame) int { return cmp.Or(len(b.words)-len(a.words), a.degrees-b.degrees) })
	s := &setter{items: map[*Tag]bool{}}
	for _, f := range p.frames {
		if len(f.words) == 0 {
			break
		}
		words := make([]*word, len(f.words))
		for i := range f.words {
			w := &f.words[i]
			w.text, words[i] = text[w.start:w.end], w
		}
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
	return strings.ReplaceAll(strings.Join(s.blocks, "\n\n"), "\u00ad", "-")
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
