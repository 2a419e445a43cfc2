package layout

import "slices"

// A span is a stretch from left to right.
type span struct{ left, right float64 }

func (s span) width() float64 { return s.right - s.left }

// A strip is the words between two horizontal gaps: a line, or several that overlap.
type strip struct {
	words       []*word // from left to right
	top, bottom float64
	size        float64 // of its first word
	cells       []span  // where it has text, apart from the spaces between words
	first, last int     // in the order of drawing
}

func sortBy(words []*word, key func(*word) float64) {
	slices.SortFunc(words, func(a, b *word) int {
		if x, y := key(a), key(b); x < y {
			return -1
		} else if x > y {
			return 1
		}
		return a.order - b.order
	})
}

func byLeft(w *word) float64 { return w.left }

// stripsOf reorders words, and returns them in strips from the top down.
func stripsOf(words []*word) (strips []strip) {
	sortBy(words, func(w *word) float64 { return w.top })
	for len(words) > 0 {
		s, n := strip{top: words[0].top, bottom: words[0].bottom, first: words[0].order}, 0
		for ; n < len(words) && words[n].top <= s.bottom; n++ {
			s.bottom, s.first, s.last = max(s.bottom, words[n].bottom), min(s.first, words[n].order), max(s.last, words[n].order)
		}
		s.words, words = words[:n:n], words[n:]
		sortBy(s.words, byLeft)
		s.size = s.words[0].size
		var before *word // the one that reaches furthest
		for _, w := range s.words {
			if before == nil || startsCell(before, w) {
				s.cells = append(s.cells, span{w.left, w.right})
			}
			if before == nil || w.right >= before.right {
				before, s.cells[len(s.cells)-1].right = w, w.right
			}
		}
		strips = append(strips, s)
	}
	return strips
}

// startsCell reports whether the gap between two words is more than a space.
func startsCell(a, b *word) bool {
	switch gap := (b.left - a.right) / b.size; {
	case gap >= gutter:
		return true
	case gap < cellGap:
		return false
	case a.unspaced && b.order > a.order && a.glyphs+b.glyphs > 2:
		return true
	default:
		return gap > 2*cellGap && b.order > a.order+1 && a.base == b.base // something else was drawn in between
	}
}

func wordsOf(strips []strip) (words []*word) {
	for _, s := range strips {
		words = append(words, s.words...)
	}
	return words
}

// union returns where either has text, without the gaps that are narrower than least.
func union(a, b []span, least float64) (all []span) {
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].left < a[0].left {
			a, b = b, a
		}
		if last := len(all) - 1; last >= 0 && a[0].left-all[last].right < least {
			all[last].right = max(all[last].right, a[0].right)
		} else {
			all = append(all, a[0])
		}
		a = a[1:]
	}
	return all
}

// clear returns the widest part of a gap that the strip leaves empty.
func (s *strip) clear(gap span) (widest span) {
	from := gap.left
	for _, cell := range s.cells {
		if free := (span{from, min(cell.left, gap.right)}); free.width() > widest.width() {
			widest = free
		}
		if from = max(from, cell.right); from >= gap.right {
			return widest
		}
	}
	if gap.right-from > widest.width() {
		return span{from, gap.right}
	}
	return widest
}

func extent(words []*word) span {
	all := span{words[0].left, words[0].right}
	for _, w := range words {
		all = span{min(all.left, w.left), max(all.right, w.right)}
	}
	return all
}
