package table

import (
	"bytes"
	"math"
	"slices"
)

func (s *survey) omitTotals(r *record) {
	s.omit(r, &s.totals)
	s.sinceTotal = 0
	for _, c := range s.fields {
		c.subtotal = [2]float64{}
	}
}

// judgeEnd decides on the odd records that end the table.
func (s *survey) judgeEnd() {
	ended := false
	for _, r := range s.held {
		switch count, first, _ := r.filled(); {
		case s.Rows == 0:
			s.keep(r)
		case s.isUnlabelledTotal(r), count > 1 && labelOf(r) == "whole" && s.lacksWords(r):
			s.omitTotals(r)
			ended = true
		case count == 1 && classOf(r, first) == words && (ended || r.afterGap || s.isRemark(r, first)):
			s.omit(r, &s.footers)
			ended = true
		default:
			s.keep(r)
		}
	}
	s.held = nil
	slices.Sort(s.omitted)
	s.suspectLast = s.keptTotals.count == 0 && s.lastAddsUp()
}

// lastAddsUp reports whether the last row is the sum of the others, as totals are under a label that is not known.
func (s *survey) lastAddsUp() bool {
	const fewest = 4 // 1, 2, 3 adds up too
	numbers, matches := 0, 0
	for _, c := range s.fields {
		if c.lastLine != s.lastLine {
			continue
		}
		numbers++
		for style, value := range c.last {
			if value != 0 && c.numbers() >= fewest && nearSum(c.total[style]-value, value, s.Rows) {
				matches++
				break
			}
		}
	}
	return matches > 0 && 2*matches >= numbers
}

// nearSum allows that each row was rounded to cents after the total was taken.
func nearSum(sum, total float64, rows int) bool {
	return math.Abs(sum-total) <= min(0.005*float64(rows+1), math.Abs(total)/1000)
}

func (s *survey) isUnlabelledTotal(r *record) bool {
	return s.left < len(s.fields) && s.fields[s.left].values() == s.Rows && r.origin(s.left) == absent && s.addsUp(r, false)
}

// lacksWords reports whether r's label stands among numbers or dates, or r is
// empty where every row has words: a company called Total does neither.
func (s *survey) lacksWords(r *record) bool {
	_, first, _ := r.filled()
	for i, c := range s.fields {
		if i == first && 2*c.seen[words].count < c.values() || r.origin(i) == absent && c.values() == s.Rows && c.numbers() == 0 {
			return true
		}
	}
	return false
}

func (s *survey) isRemark(r *record, field int) bool {
	text := r.text(field)
	return bytes.Count(text, []byte(" ")) >= 3 || len(r.cells) < s.fieldCount && bytes.Contains(text, []byte(" ")) ||
		bytes.Contains(text, []byte(": ")) ||
		field < len(s.fields) && s.fields[field].seen[words].count == 0
}

// addsUp reports whether at least half of r's numbers are the sums of the rows above.
func (s *survey) addsUp(r *record, sure bool) bool {
	numbers, matches := 0, 0
	for i, c := range s.fields {
		if r.origin(i) == absent || !s.classify(r.text(i), r.origin(i)).isNumber() {
			continue
		}
		numbers++
		for style, value := range s.number.readings() {
			near := func(sum float64, rows int) bool {
				return (sure && rows > 0 || rows > 1) && value != 0 && nearSum(sum, value, rows)
			}
			if near(c.total[style], s.Rows) || near(c.subtotal[style], s.sinceTotal) {
				matches++
				break
			}
		}
	}
	return matches > 0 && 2*matches >= numbers
}

// readings returns the value if the decimal mark is a point, and if it is a comma.
func (n *number) readings() [2]float64 {
	switch {
	case n.class == pointOrThousands:
		return [2]float64{n.real, float64(n.whole)}
	case n.class == commaOrThousands:
		return [2]float64{float64(n.whole), n.real}
	case n.fraction:
		return [2]float64{n.real, n.real}
	}
	return [2]float64{float64(n.whole), float64(n.whole)}
}
