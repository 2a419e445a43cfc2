package layout

import (
	"cmp"
	"math"
	"slices"
	"unicode"
)

// These bound the search for columns and tables on a page that is made to be hard.
// maxEffort counts the words that are looked at.
const (
	maxDepth  = 12
	maxTries  = 200
	maxEffort = 1_000_000
)

// A channel is a gap that runs down through strips[from:to].
type channel struct {
	span
	from, to int
}

// arrange writes words in reading order: down the page, and where it has columns, each in turn.
func (s *setter) arrange(words []*word, depth int) {
	strips, done := stripsOf(words), 0
	var tried []channel
	for i := 0; i < len(strips)-1 && depth < maxDepth && s.effort < maxEffort; i++ {
		c, ok := s.findColumns(strips, done, i, &tried)
		if !ok {
			continue
		}
		if c.from > i { // what lies above has not been looked at
			s.arrange(wordsOf(strips[done:c.from]), depth+1)
		} else {
			s.flow(strips[done:c.from])
		}
		first, second := c.sides(wordsOf(strips[c.from:c.to]))
		if mostlyRightToLeft(first) && mostlyRightToLeft(second) {
			first, second = second, first
		}
		s.arrange(first, depth+1)
		s.arrange(second, depth+1)
		done, i = c.to, c.to-1
	}
	s.flow(strips[done:])
}

// findColumns tries the gaps that strips i and i+1 share, the longest first.
func (s *setter) findColumns(strips []strip, done, i int, tried *[]channel) (channel, bool) {
	least := gutter * min(strips[i].size, strips[i+1].size, 12)
	cells, known := union(strips[i].cells, strips[i+1].cells, least), len(*tried)
	for j := 1; j < len(cells) && len(*tried) < maxTries; j++ {
		c := channel{span{cells[j-1].right, cells[j].left}, i, i + 2}
		if slices.ContainsFunc(*tried, func(old channel) bool { return old.to >= c.to && old.left < c.right && c.left < old.right }) {
			continue
		}
		for ; c.to < len(strips) && strips[c.to].clear(c.span).width() >= least; c.to++ {
			c.span = strips[c.to].clear(c.span)
		}
		for ; c.from > done && strips[c.from-1].clear(c.span).width() >= least; c.from-- {
			c.span = strips[c.from-1].clear(c.span)
		}
		*tried = append(*tried, c)
	}
	found := (*tried)[known:]
	slices.SortStableFunc(found, func(a, b channel) int { return (b.to - b.from) - (a.to - a.from) })
	for _, c := range found {
		if s.afford(strips[c.from:c.to]) && c.partsColumns(strips) {
			*tried = (*tried)[:known]
			return c, true
		}
	}
	return channel{}, false
}

// afford counts the effort of going through strips, and reports whether it may be made.
func (s *setter) afford(strips []strip) bool {
	for i := range strips {
		s.effort += len(strips[i].words)
	}
	return s.effort < maxEffort
}

func (c *channel) isLeft(w *word) bool { return w.left < c.right-c.width()/2 }

func (c *channel) sides(words []*word) (left, right []*word) {
	for _, w := range words {
		if c.isLeft(w) {
			left = append(left, w)
		} else {
			right = append(right, w)
		}
	}
	return left, right
}

// A stint is the words that were drawn on one side of a channel before turning to the other.
type stint struct {
	words, lines int
	top, bottom  float64
}

func (c *channel) stints(words []*word) (all []stint) {
	slices.SortFunc(words, func(a, b *word) int { return a.order - b.order })
	for i, w := range words {
		if i == 0 || c.isLeft(w) != c.isLeft(words[i-1]) {
			all = append(all, stint{lines: 1, top: w.top, bottom: w.bottom})
		} else if math.Abs(w.base-words[i-1].base) > 0.7*w.size {
			all[len(all)-1].lines++
		}
		last := &all[len(all)-1]
		last.words, last.top, last.bottom = last.words+1, min(last.top, w.top), max(last.bottom, w.bottom)
	}
	return all
}

// sideBySide joins each two stints that lie beside each other, and are too long for a table's row.
func sideBySide(stints []stint, words int) (pairs []stint) {
	for i := 1; i < len(stints); i++ {
		a, b := stints[i-1], stints[i]
		most := 4*(a.words+b.words) >= 3*words && a.lines+b.lines >= 4
		if min(a.bottom, b.bottom) > max(a.top, b.top) && (most || min(a.lines, b.lines) >= 6) {
			pairs = append(pairs, stint{top: min(a.top, b.top), bottom: max(a.bottom, b.bottom)})
		}
	}
	return pairs
}

// partsColumns reports whether a channel lies between columns, and cuts it down
// to them. Columns are drawn one after the other, and a table row by row.
func (c *channel) partsColumns(strips []strip) bool {
	words := wordsOf(strips[c.from:c.to])
	stints := c.stints(words)
	pairs := sideBySide(stints, len(words))
	for i, pair := range pairs {
		// Footnotes may be drawn first, and the columns above them later.
		for _, later := range pairs[i+1:] {
			if later.top < pair.top {
				pair.top, pair.bottom = later.top, max(pair.bottom, later.bottom)
			}
		}
		part := *c
		for strips[part.from].bottom < pair.top {
			part.from++
		}
		for strips[part.to-1].top > pair.bottom {
			part.to--
		}
		if !part.pairsLines(strips) {
			*c = part
			return true
		}
	}
	left, right := c.sides(words)
	return len(stints) > c.to-c.from && isProse(left) && isProse(right)
}

// pairsLines spots what is drawn like columns but read across: bullets, line
// numbers, or a table's figures.
func (c *channel) pairsLines(strips []strip) bool {
	left, right := c.sides(wordsOf(strips[c.from:c.to]))
	if len(left) == 0 || len(right) == 0 {
		return true
	}
	if len(right) < len(left) && !figures(left) || figures(right) {
		left, right = right, left
	}
	if extent(left).width() > 3*left[0].size && !figures(left) {
		return false
	}
	bases, level := map[int]bool{}, 0
	for _, w := range right {
		bases[int(w.base/2)] = true
	}
	for _, w := range left {
		if bases[int(w.base/2-0.5)] || bases[int(w.base/2+0.5)] {
			level++
		}
	}
	return 10*level >= 9*len(left)
}

// figures reports whether most words have no letter.
func figures(words []*word) bool {
	n := 0
	for _, w := range words {
		if !hasLetter(w.text) {
			n++
		}
	}
	return 10*n >= 7*len(words)
}

// isProse reports whether words form running text: full lines, many of which go on with a sentence.
func isProse(words []*word) bool {
	const leastLines = 4
	type start struct {
		width float64
		word  *word
	}
	// The words are in the order of drawing, so a line's are together.
	var lines []start
	for i, w := range words {
		if i == 0 || math.Abs(w.base-words[i-1].base) > 0.5*w.size || math.Abs(w.left-words[i-1].right) > 2*gutter*w.size {
			lines = append(lines, start{word: w})
		}
		l := &lines[len(lines)-1]
		l.width = max(l.width, w.right-l.word.left)
	}
	if len(lines) < leastLines {
		return false
	}
	slices.SortFunc(lines, func(a, b start) int { return cmp.Compare(b.width, a.width) })
	wide, full, continued := lines[len(lines)/5].width, 0, 0
	for _, l := range lines {
		if l.width > 0.75*wide && l.width > 9*l.word.size {
			full++
		}
		if r := firstRune(l.word.text); unicode.IsLower(r) || isUnspaced(r) && l.width > 0.95*wide {
			continued++
		}
	}
	return full >= leastLines-1 && 2*full >= len(lines) && 3*continued >= len(lines)
}
