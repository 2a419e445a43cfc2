// Package linediff compares texts by lines. Of the many correct differences between
// two texts it picks the one that git does, which no Go library does; blame, and a
// reviewer who compares the two, depend on that choice.
package linediff

import "strings"

// An Edit replaces the old lines from Old up to OldEnd by the new ones from New up to NewEnd.
type Edit struct{ Old, OldEnd, New, NewEnd int }

// Lines splits text after each line feed.
func Lines(text string) []string {
	lines := strings.SplitAfter(text, "\n")
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// A side is one of the two texts.
type side struct {
	lines   []string
	ids     []int32 // equal for equal lines
	counts  []int32 // how often each id occurs
	changed []bool
}

// Edits returns what turns old into new, in order.
func Edits(old, new []string) (edits []Edit) {
	numbers := make(map[string]int32, len(old))
	a, b := number(old, numbers), number(new, numbers)
	a.count(len(numbers))
	b.count(len(numbers))
	head, tail := 0, 0
	for head < min(len(old), len(new)) && a.ids[head] == b.ids[head] {
		head++
	}
	for head+tail < min(len(old), len(new)) && a.ids[len(old)-1-tail] == b.ids[len(new)-1-tail] {
		tail++
	}
	newSearch(a.candidates(b, head, len(old)-tail), b.candidates(a, head, len(new)-tail)).run()
	a.slideRuns(b)
	b.slideRuns(a)
	for x, y := (run{a, 0, 0}).grown(), (run{b, 0, 0}).grown(); ; x, y = x.next(), y.next() {
		if !x.empty() || !y.empty() {
			edits = append(edits, Edit{x.start, x.end, y.start, y.end})
		}
		if x.end == len(old) {
			return edits
		}
	}
}

// BareEdits is Edits for a caller that shows no lines around a change. git then
// first drops the whole kibibytes with which both texts end, which can move a change.
func BareEdits(old, new string) []Edit {
	const block = 1024
	same := 0
	for same+block <= min(len(old), len(new)) && old[len(old)-same-block:len(old)-same] == new[len(new)-same-block:len(new)-same] {
		same += block
	}
	_, dropped, _ := strings.Cut(old[len(old)-same:], "\n")
	return Edits(Lines(old[:len(old)-len(dropped)]), Lines(new[:len(new)-len(dropped)]))
}

func number(lines []string, numbers map[string]int32) *side {
	s := &side{lines: lines, ids: make([]int32, len(lines)), changed: make([]bool, len(lines))}
	for i, line := range lines {
		id, seen := numbers[line]
		if !seen {
			id = int32(len(numbers))
			numbers[line] = id
		}
		s.ids[i] = id
	}
	return s
}

func (s *side) count(distinct int) {
	s.counts = make([]int32, distinct)
	for _, id := range s.ids {
		s.counts[id]++
	}
}

// roughRoot is a power of two near the square root of n.
func roughRoot(n int) int {
	root := 1
	for ; n > 0; n >>= 2 {
		root <<= 1
	}
	return root
}

// A sequence holds the lines of a side that may have a match.
type sequence struct {
	side  *side
	ids   []int32
	lines []int32 // where each is in the side
}

// candidates marks as changed the lines from start to end that other lacks, and
// common ones, such as blank lines, that lie among many of those. It returns the rest.
func (s *side) candidates(other *side, start, end int) sequence {
	const window, maxCommon = 100, 1024
	common := int32(min(roughRoot(len(s.ids)), maxCommon))
	around := func(i, step int) (absent, frequent int) {
		for j := i + step; j >= max(start, i-window) && j < min(end, i+window+1); j += step {
			if n := other.counts[s.ids[j]]; n == 0 {
				absent++
			} else if n >= common {
				frequent++
			} else {
				break
			}
		}
		return absent, frequent + 1
	}
	kept := sequence{side: s}
	for i := start; i < end; i++ {
		n := other.counts[s.ids[i]]
		if s.changed[i] = n == 0; n >= common {
			if before, frequentBefore := around(i, -1); before > 0 {
				after, frequentAfter := around(i, 1)
				s.changed[i] = after > 0 && 3*(frequentBefore+frequentAfter) < before+after
			}
		}
		if !s.changed[i] {
			kept.ids, kept.lines = append(kept.ids, s.ids[i]), append(kept.lines, int32(i))
		}
	}
	return kept
}
