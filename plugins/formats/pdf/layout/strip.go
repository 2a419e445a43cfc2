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
		for i, w := range s.words {
			least := gutter
			if i > 0 && w.order > s.words[i-1].order+1 && w.base == s.words[i-1].base {
				least = cellGap // something else was drawn in between
			}
			if last := len(s.cells) - 1; last >= 0 && w.left-s.cells[last].right < least*w.size {
				s.cells[last].right = max(s.cells[last].right, w.right)
			} else {
				s.cells = append(s.cells, span{w.left, w.right})
			}
		}
		strips = append(strips, s)
	}
	return strips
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
