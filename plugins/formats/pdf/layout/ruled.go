package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

const (
	// snap is how near, in points, two rules must be to count as one, or to meet.
	snap = 3
	// A page with more strokes than maxStrokes, or longer rules than maxRules, is a drawing.
	maxStrokes = 30000
	maxRules   = 600
)

type rule struct{ x0, y0, x1, y1 float64 }

// AddRule puts a straight line on the page.
func (p *Page) AddRule(x0, y0, x1, y1 float64) {
	if min(math.Abs(x1-x0), math.Abs(y1-y0)) < 1 && len(p.rules) <= maxStrokes {
		p.rules = append(p.rules, rule{x0, y0, x1, y1})
	}
}

// A bar is a rule along one axis, which lies at a place on the other.
type bar struct {
	at float64
	span
}

// mergeBars joins the pieces that cells draw of each rule, and sorts the rules.
func mergeBars(pieces []bar) (bars []bar) {
	slices.SortFunc(pieces, func(a, b bar) int { return cmp.Compare(a.at, b.at) })
	for i := 1; i < len(pieces); i++ {
		if pieces[i].at-pieces[i-1].at < snap {
			pieces[i].at = pieces[i-1].at
		}
	}
	slices.SortFunc(pieces, func(a, b bar) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.left, b.left)) })
	for _, p := range pieces {
		if last := len(bars) - 1; last >= 0 && bars[last].at == p.at && p.left < bars[last].right+snap {
			bars[last].right = max(bars[last].right, p.right)
		} else {
			bars = append(bars, p)
		}
	}
	return slices.DeleteFunc(bars, func(b bar) bool { return b.width() < 2*snap })
}

func (b bar) reaches(at float64) bool { return at > b.left-snap && at < b.right+snap }

// A grid is rules that meet.
type grid struct{ across, down []bar }

func gridsOf(f *frame, rules []rule) (grids []grid) {
	var across, down []bar
	for _, r := range rules {
		x0, y0 := f.turn(r.x0, r.y0)
		x1, y1 := f.turn(r.x1, r.y1)
		if math.Abs(x1-x0) > math.Abs(y1-y0) {
			across = append(across, bar{y0, span{min(x0, x1), max(x0, x1)}})
		} else {
			down = append(down, bar{x0, span{min(y0, y1), max(y0, y1)}})
		}
	}
	if across, down = mergeBars(across), mergeBars(down); len(across) > maxRules || len(down) > maxRules {
		return nil
	}
	// take moves the bars that meet b out of those that are left.
	take := func(b bar, left, to *[]bar) {
		*left = slices.DeleteFunc(*left, func(other bar) bool {
			meets := b.reaches(other.at) && other.reaches(b.at)
			if meets {
				*to = append(*to, other)
			}
			return meets
		})
	}
	for len(down) > 0 {
		g := grid{down: []bar{down[0]}}
		down = down[1:]
		for d, a := 0, 0; d < len(g.down); d++ {
			for take(g.down[d], &across, &g.across); a < len(g.across); a++ {
				take(g.across[a], &down, &g.down)
			}
		}
		if len(g.across) >= 2 {
			grids = append(grids, g)
		}
	}
	return grids
}

// An axis is the edges of a grid's columns or rows, with the rules along each.
type axis struct {
	edges []float64
	rules [][]bar
}

// axisOf also makes edges of the ends of the crossing rules, for a table that is open at the sides.
func axisOf(bars, crossing []bar) (a axis) {
	ends := crossing[0].span
	for _, b := range crossing {
		ends = span{min(ends.left, b.left), max(ends.right, b.right)}
	}
	bars = append(slices.Clone(bars), bar{at: ends.left}, bar{at: ends.right})
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Compare(a.at, b.at) })
	for _, b := range bars {
		if len(a.edges) == 0 || b.at-a.edges[len(a.edges)-1] > snap {
			a.edges, a.rules = append(a.edges, b.at), append(a.rules, nil)
		}
		a.rules[len(a.rules)-1] = append(a.rules[len(a.rules)-1], b)
	}
	return a
}

// cell returns the first of the merged cells that hold a point, or -1 if it is outside.
func (a axis) cell(at, along float64) int {
	i := sort.SearchFloat64s(a.edges, at) - 1
	if i == len(a.edges)-1 {
		return -1
	}
	for i > 0 && !slices.ContainsFunc(a.rules[i], func(b bar) bool { return along >= b.left && along <= b.right }) {
		i--
	}
	return i
}

// roomy lists the columns that are ruled off all the way down, and have room for
// text. One that is empty on this page may be filled on another.
func (a axis) roomy(lines axis, least float64) (columns []int) {
	last := len(a.edges) - 1
	whole := func(i int) bool {
		return i == 0 || i == last || slices.ContainsFunc(a.rules[i], func(b bar) bool {
			return b.reaches(lines.edges[0]) && b.reaches(lines.edges[len(lines.edges)-1])
		})
	}
	for j := range last {
		if a.edges[j+1]-a.edges[j] >= least && whole(j) && whole(j+1) {
			columns = append(columns, j)
		}
	}
	return columns
}

// isForm tells a form's boxes from a table: there are many upright rules, and few go far.
func isForm(columns, lines axis) bool {
	inner := columns.rules[1 : len(columns.rules)-1]
	var length float64
	for _, bars := range inner {
		for _, b := range bars {
			length += b.width()
		}
	}
	return len(inner) >= 6 && length < 0.35*float64(len(inner))*(lines.edges[len(lines.edges)-1]-lines.edges[0])
}

// ruledTables replaces the words in each grid by a table.
func (s *setter) ruledTables(words []*word, f *frame, rules []rule) []*word {
	if len(rules) > maxStrokes {
		return words
	}
	for _, g := range gridsOf(f, rules) {
		columns, lines := axisOf(g.down, g.across), axisOf(g.across, g.down)
		if len(columns.edges) < 3 || len(columns.edges) > maxColumns || len(lines.edges) < 2 || isForm(columns, lines) {
			continue
		}
		rows := make([]row, len(lines.edges)-1)
		for i := range rows {
			rows[i] = make(row, len(columns.edges)-1)
		}
		var inside, outside []*word
		for _, w := range words {
			x, y := min((w.left+w.right)/2, w.left+w.size), (w.top+w.bottom)/2
			if j, i := columns.cell(x, y), lines.cell(y, x); i >= 0 && j >= 0 {
				rows[i][j], inside = append(rows[i][j], w), append(inside, w)
			} else {
				outside = append(outside, w)
			}
		}
		if rows = splitRows(rows); isTable(rows) {
			_, filled := filledColumns(rows)
			s.offer(filled)
			words = append(outside, asWord(s.setTable(rows, mostlyRightToLeft(inside), columns.roomy(lines, 2*inside[0].size)), inside))
		}
	}
	return words
}

// splitRows parts the rows that have no rule between them. Their lines are drawn
// across all the cells, where a cell that wraps is drawn whole before the next.
func splitRows(ruled []row) (rows []row) {
	for _, r := range ruled {
		column := map[*word]int{}
		var words []*word
		for j, cell := range r {
			for _, w := range cell {
				column[w], words = j, append(words, w)
			}
		}
		var parts []row
		last := 0
		for i, st := range stripsOf(words) {
			if i == 0 || st.first > last && column[st.words[0]] != column[st.words[len(st.words)-1]] {
				parts = append(parts, make(row, len(r)))
			}
			last = max(last, st.last)
			for _, w := range st.words {
				parts[len(parts)-1][column[w]] = append(parts[len(parts)-1][column[w]], w)
			}
		}
		if len(parts) > 2 || len(parts) == 2 && !startsWrapped(parts) && (len(ruled) <= 3 || figures(words)) {
			rows = append(rows, parts...)
		} else {
			rows = append(rows, r)
		}
	}
	return rows
}

// startsWrapped reports whether the first part is only the top of a cell whose neighbours sit at the bottom of their row.
func startsWrapped(parts []row) bool {
	filled := func(cell []*word) bool { return len(cell) > 0 }
	j := slices.IndexFunc(parts[0], filled)
	return j >= 0 && !slices.ContainsFunc(parts[0][j+1:], filled) && filled(parts[1][j])
}
