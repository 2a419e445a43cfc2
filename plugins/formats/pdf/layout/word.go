package layout

import (
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Add puts a glyph on the page.
func (p *Page) Add(g *Glyph) {
	if g.Text == "" {
		return
	}
	if g.Text == " " {
		if p.open != nil {
			p.open.words[len(p.open.words)-1].spaced, p.last.space = true, g.Width
		}
		return
	}
	if len(g.Text) > 2 && g.DX > 0.99 && isUnspaced(firstRune(g.Text)) {
		p.addUpright(g)
		return
	}
	p.last.upright.Size = 0
	p.add(g)
}

// addUpright sees whether Chinese or Japanese glyphs are stacked into a vertical
// line, with less room between them than lines have.
func (p *Page) addUpright(g *Glyph) {
	above, wasDownward := p.last.upright, p.last.downward
	step := (g.Y - above.Y) / g.Size
	p.last.upright = *g
	p.last.downward = p.open != nil && above.Size == g.Size && math.Abs(g.X-above.X) < 0.05*g.Size && step > 0.75 && step < 1.13 &&
		(wasDownward || p.open.words[len(p.open.words)-1].glyphs == 1)
	if !p.last.downward {
		p.add(g)
		return
	}
	down := func(g Glyph) {
		g.Y, g.DX, g.DY, g.Width = g.Y-g.Size, 0, 1, step*g.Size
		p.add(&g)
	}
	if !wasDownward {
		p.open.words, p.open = p.open.words[:len(p.open.words)-1], nil
		down(above)
	}
	down(*g)
}

func (p *Page) add(g *Glyph) {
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
	if w.spaced && p.last.space > wordGap*w.size && rise+math.Abs(gap) < 0.03*w.size {
		w.spaced = false // the pen went back over the space, as some writers have it do after a ligature
	}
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
