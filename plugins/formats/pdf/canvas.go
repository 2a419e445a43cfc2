package pdf

import (
	"math"

	"github.com/mcprun/mcprun/plugins/formats/pdf/font"
	"github.com/mcprun/mcprun/plugins/formats/pdf/layout"
	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// What one page may draw. A dense map stays below each.
const (
	maxContent   = 64 << 20
	maxWords     = 100_000
	maxGlyphs    = 1_000_000
	maxFormDepth = 20
	maxSaved     = 1000
)

// A matrix maps (x, y) to (ax + cy + e, bx + dy + f).
type matrix struct{ a, b, c, d, e, f float64 }

var identity = matrix{a: 1, d: 1}

func (m matrix) then(n matrix) matrix {
	e, f := n.apply(m.e, m.f)
	return matrix{m.a*n.a + m.b*n.c, m.a*n.b + m.b*n.d, m.c*n.a + m.d*n.c, m.c*n.b + m.d*n.d, e, f}
}

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f
}

func matrixOf(v object.Value) matrix {
	if v.Len() != 6 {
		return identity
	}
	at := func(i int) float64 { return v.Index(i).Float() }
	return matrix{at(0), at(1), at(2), at(3), at(4), at(5)}
}

type box struct{ x0, y0, x1, y1 float64 }

func boxOf(v object.Value) box {
	return between(v.Index(0).Float(), v.Index(1).Float(), v.Index(2).Float(), v.Index(3).Float())
}

func between(x0, y0, x1, y1 float64) box {
	return box{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}
}

func (b box) area() float64 { return (b.x1 - b.x0) * (b.y1 - b.y0) }

func (b box) through(m matrix) box {
	x0, y0 := m.apply(b.x0, b.y0)
	x1, y1 := m.apply(b.x1, b.y1)
	return between(x0, y0, x1, y1)
}

// state is the part of the graphics state that places text.
type state struct {
	transform                    matrix
	font                         *font.Font
	size, stretch, leading, rise float64
	letterSpacing, wordSpacing   float64
}

// A canvas follows what a page draws.
type canvas struct {
	*Document
	state
	box        box // of the page, with y pointing down
	saved      []state
	text, line matrix
	path       path
	marks      []mark
	tagged     object.Value // the structure elements of the page's marked content
	tag        *layout.Tag
	actual     *actualText
	forms      []int // being drawn

	shows, glyphs, unknown, curves int
	pictured                       float64 // area
	crowded, lost, invisible       bool
}

// flip makes y point down, as layout has it.
var flip = matrix{a: 1, d: -1}

func (d *Document) newCanvas(page object.Value) *canvas {
	d.layout.Reset()
	c := &canvas{Document: d, state: state{transform: flip, stretch: 1}, text: identity, line: identity}
	if c.box = boxOf(inherited(page, "MediaBox")).through(flip); c.box.area() == 0 {
		c.box = box{-1e5, -1e5, 1e5, 1e5}
	}
	c.tagged = d.tags.ofPage(d.file, page)
	return c
}

func (c *canvas) moveText(x, y float64) {
	c.line.e, c.line.f = c.line.apply(x, y)
	c.text = c.line
}

// advance moves the pen along the line.
func (c *canvas) advance(by float64) {
	if c.font != nil && c.font.Vertical {
		c.text.e, c.text.f = c.text.apply(0, by)
	} else {
		c.text.e, c.text.f = c.text.apply(by*c.stretch, 0)
	}
}

// show draws a string.
func (c *canvas) show(s []byte) {
	if c.font == nil {
		c.font = font.Load(object.Value{})
	}
	c.shows++
	f, m := c.font, c.text.then(c.transform)
	// The pen moves by (dx, dy) for each unit of text space, and glyphs point the way of sign.
	dx, dy, sign := m.a*c.stretch, m.b*c.stretch, math.Copysign(1, c.size)
	if f.Vertical {
		dx, dy = -m.c, -m.d
	}
	length := math.Sqrt(dx*dx + dy*dy)
	g := layout.Glyph{
		DX: sign * dx / length, DY: sign * dy / length, Size: math.Abs(c.size*(m.a*m.d-m.b*m.c)) / math.Sqrt(m.a*m.a+m.b*m.b) * f.Scale,
		Bold: f.Bold, Mono: f.Mono, Tag: c.tag,
	}
	x, y := m.apply(0, c.rise-f.Drop*c.size)
	visible, moved := length > 0 && g.Size > 0 && g.Size+length < 1e9, 0.0
	for len(s) > 0 {
		glyph, n := f.Next(s)
		g.Text, g.X, g.Y, g.Width = glyph.Text, x+moved*dx, y+moved*dy, math.Abs(glyph.Width*c.size)*length
		if visible {
			c.draw(&g, glyph.Unknown)
		}
		spacing := c.letterSpacing
		if n == 1 && s[0] == ' ' {
			spacing += c.wordSpacing
		}
		if f.Vertical {
			spacing = -spacing
		}
		moved, s = moved+glyph.Width*c.size+spacing, s[n:]
	}
	if f.Vertical {
		moved = -moved
	}
	c.advance(moved)
}

func (c *canvas) draw(g *layout.Glyph, unknown bool) {
	if onPage := g.X+g.Width >= c.box.x0 && g.X <= c.box.x1 && g.Y+g.Size >= c.box.y0 && g.Y-g.Size <= c.box.y1; !onPage {
		return
	}
	if c.glyphs++; c.glyphs > maxGlyphs || c.layout.Words() > maxWords {
		c.crowded = true
		return
	}
	switch {
	case c.actual != nil:
		c.actual.cover(g)
	case unknown:
		c.unknown++
		g.Text = "\ufffd"
		c.layout.Add(g)
	case g.Text != "":
		c.layout.Add(g)
	}
}

// drawObject draws a picture or a form.
func (c *canvas) drawObject(v, resources object.Value) {
	switch {
	case !v.IsStream():
		c.lost = c.lost || c.file.Repaired
	case v.Key("Subtype").Name() == "Image":
		c.drawPicture()
	case !c.blank[v.ID]:
		c.drawForm(v, resources, identity)
	}
}

func (c *canvas) drawPicture() {
	m := c.transform
	c.pictured += math.Abs(m.a*m.d - m.b*m.c)
}

func (c *canvas) drawForm(form, resources object.Value, placement matrix) {
	for _, id := range c.forms {
		if id == form.ID || len(c.forms) > maxFormDepth {
			return
		}
	}
	before := *c
	c.forms, c.saved, c.marks = append(c.forms, form.ID), nil, nil
	if form.Key("StructParents").Exists() {
		c.tagged = c.tags.ofPage(c.file, form)
	}
	c.transform = matrixOf(form.Key("Matrix")).then(placement).then(c.transform)
	c.shows = 0
	c.run(form.Bytes(), form.Key("Resources").Or(resources))
	c.blank[form.ID] = c.shows == 0 && c.pictured == before.pictured && c.path.rules == before.path.rules
	c.state, c.saved, c.marks, c.forms, c.tagged = before.state, before.saved, before.marks, before.forms, before.tagged
	c.text, c.line, c.shows = before.text, before.line, before.shows+c.shows
}

func (c *canvas) loadFont(v object.Value) *font.Font {
	const maxFonts = 300
	if f := c.fonts[v.ID]; f != nil {
		return f
	}
	c.lost = c.lost || !v.Exists() && c.file.Repaired
	c.file.Spend(4 << 10)
	f := font.Load(v)
	if len(c.fonts) > maxFonts {
		clear(c.fonts)
	}
	if v.ID != 0 {
		c.fonts[v.ID] = f
	}
	return f
}
