package layout

import (
	"math"
	"slices"
)

// Columns are where those of a table lie on its page.
type Columns []span

// continued adds the columns that a table had on the page before, and that are
// empty on this one. Without them, its figures would seem to be under other names.
func (s *setter) continued(rows []row, columns Columns) (_ []row, kept []int) {
	above := s.above()
	if places := columns.placesIn(above); places != nil {
		for i, r := range rows {
			rows[i] = make(row, len(above))
			for j, cell := range r {
				rows[i][places[j]] = cell
			}
		}
		for j := range above {
			kept = append(kept, j)
		}
		columns = above
	}
	s.offer(columns)
	return rows, kept
}

// offer keeps the columns of the page's widest table for the next page.
func (s *setter) offer(columns Columns) {
	if len(columns) >= len(s.widest) {
		s.widest = columns
	}
}

// placesIn returns the index of each column among those of a wider table, or nil if they do not line up.
func (c Columns) placesIn(wider Columns) (places []int) {
	if len(c) >= len(wider) {
		return nil
	}
	flush := 0
	for _, column := range c {
		overlaps := func(other span) bool { return other.left < column.right && column.left < other.right }
		j := slices.IndexFunc(wider, overlaps)
		if j < 0 || slices.Contains(places, j) || slices.ContainsFunc(wider[j+1:], overlaps) {
			return nil
		}
		left, right := column.left-wider[j].left, column.right-wider[j].right
		if min(math.Abs(left), math.Abs(right), math.Abs(left+right)/2) < snap {
			flush++
		}
		places = append(places, j)
	}
	if 2*flush <= len(c) {
		return nil
	}
	return places
}
