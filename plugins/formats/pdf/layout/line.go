package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
)

// A line is words on one baseline, with their superscripts and subscripts.
type line struct {
	text string
	span
	base, size float64
	// opening is the width of the first word, which might have fitted on the line before.
	opening           float64
	bold, mono, table bool
	rightToLeft       bool
	heading           int
	item              *Tag
}

func linesOf(strips []strip) (lines []line) {
	for _, s := range strips {
		words := s.words
		if !slices.ContainsFunc(words, func(w *word) bool { return w.table || math.Abs(w.base-words[0].base) > 0.3*min(w.size, words[0].size) }) {
			lines = append(lines, newLine(words))
			continue
		}
		words = slices.Clone(words)
		sortBy(words, func(w *word) float64 { return w.base })
		for len(words) > 0 {
			n := sameLine(words)
			sortBy(words[:n], byLeft)
			lines, words = append(lines, newLine(words[:n])), words[n:]
		}
	}
	return lines
}

// sameLine returns how many of words, which are sorted by baseline, are on the first line.
func sameLine(words []*word) int {
	main := words[0]
	for n, w := range words[1:] {
		larger, smaller := max(w.size, main.size), min(w.size, main.size)
		if w.table || main.table || w.base-main.base > min(0.5*larger, 0.8*smaller) {
			return n + 1
		}
		if w.size > 1.1*main.size || w.size > 0.9*main.size && w.glyphs > main.glyphs && w.base-words[0].base < 0.5*w.size {
			main = w
		}
	}
	return len(words)
}

func newLine(words []*word) line {
	first := words[0]
	l := line{span: extent(words), bold: true, mono: true, table: first.table, opening: first.right - first.left}
	if isUnspaced(firstRune(first.text)) {
		l.opening = 2 * first.size
	}
	most := -1
	for _, w := range words {
		if l.bold, l.mono = l.bold && w.bold, l.mono && w.mono; w.glyphs > most {
			most, l.base, l.size = w.glyphs, w.base, w.size
		}
	}
	if first.tag != nil {
		if l.heading = first.tag.Heading; first.tag.Item {
			l.item = first.tag
		}
	}
	var text strings.Builder
	text.Grow(8 * len(words))
	text.WriteString(first.text)
	tracking, before := letterSpacing(words), first
	for _, w := range words[1:] {
		if w.text == before.text && w.left-before.left < min(0.1*w.size, (w.right-w.left)/2) && math.Abs(w.base-before.base) < 0.2*w.size {
			before.spaced = before.spaced || w.spaced
			continue // drawn twice, for boldness or a shadow
		}
		switch gap := w.left - before.right; {
		case l.mono && gap > w.size:
			text.WriteString(strings.Repeat(" ", int(min(gap/(0.55*w.size), 40))))
		case apart(before, w, tracking), before == first && first.size < 0.85*w.size && first.base < w.base-0.2*w.size: // or a footnote's number
			text.WriteByte(' ')
		case w.base < before.base-0.2*before.size:
			text.WriteString(markdown.Raised(before.text, w.text))
		}
		text.WriteString(w.text)
		if w.right > before.right || w.glyphs > 1 {
			before = w
		}
	}
	if l.text = strings.TrimSpace(text.String()); !l.table && hasRightToLeft(l.text) {
		l.text, l.rightToLeft = logical(l.text)
	}
	if !l.table {
		l.text = shortenLeaders(l.text)
	}
	return l
}

// leader stands for the dots that lead to a page number.
const leader = "....."

func hasLeader(text string) bool { return strings.Contains(text, leader) }

func shortenLeaders(text string) string {
	var short strings.Builder
	for {
		i := strings.Index(text, ". . . . .")
		if i < 0 {
			if i = strings.Index(text, leader); i < 0 {
				break
			}
		}
		short.WriteString(strings.TrimRight(text[:i], " ") + " " + leader + " ")
		text = strings.TrimLeft(text[i:], ". ")
	}
	if short.Len() == 0 {
		return text
	}
	return strings.TrimSpace(short.String() + text)
}

func apart(a, b *word, tracking float64) bool {
	gap := (b.left - a.right) / max(a.size, b.size)
	switch {
	case a.spaced && b.order > a.order, b.spaced && b.order < a.order && gap > 0.03, gap < -0.6 && b.glyphs > 1:
		return true
	case isUnspaced(lastRune(a.text)) && isUnspaced(firstRune(b.text)):
		return gap > 0.7 || gap > cellGap && a.glyphs > 1 && b.glyphs > 1 && unicode.IsLetter(lastRune(a.text)) && unicode.IsLetter(firstRune(b.text))
	case a.unspaced && a.glyphs == 1 && b.glyphs == 1 && b.order == a.order+1 && a.base == b.base && hasLetter(a.text) && hasLetter(b.text):
		return gap > 0.4 // its letters are spread out
	case math.Abs(a.base-b.base) > 0.1*a.size:
		return gap > wordGap/2
	}
	return gap > wordGap+tracking
}

// letterSpacing returns the room between the letters of a line whose words are spread out, or 0.
func letterSpacing(words []*word) float64 {
	const widest = 0.4
	single, gaps, least := 0, 0, widest
	for i, w := range words {
		if w.glyphs == 1 && unicode.IsLetter(firstRune(w.text)) {
			single++
		}
		if i == 0 {
			continue
		}
		if gap := (w.left - words[i-1].right) / w.size; gap > wordGap/2 {
			gaps, least = gaps+1, min(least, gap)
		}
	}
	if single < 3 || 3*min(single, gaps+1) < 2*len(words) || least == widest {
		return 0
	}
	return least
}

func firstRune(s string) rune { r, _ := utf8.DecodeRuneInString(s); return r }
func lastRune(s string) rune  { r, _ := utf8.DecodeLastRuneInString(s); return r }
func hasLetter(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

// isUnspaced reports whether r is Chinese or Japanese, which have no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0x2e80 && r <= 0x9fff && (r < 0x3130 || r > 0x318f) || r >= 0xf900 && r <= 0xfaff || r >= 0xff00 && r <= 0xff9f || r >= 0x20000
}
