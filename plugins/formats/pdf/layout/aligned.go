package layout

import (
	"slices"
	"sort"
	"strings"
)

// alignedTable finds a table without rules at the start of strips, by the gaps that
// its rows share. It returns how many strips it has, or how many need no second look.
func (s *setter) alignedTable(strips []strip) (_ []row, _ Columns, length int) {
	if first := strips[0]; len(first.cells) < 2 || len(first.cells) == 2 && strings.Contains(bullets, first.words[0].text) {
		return nil, nil, 0
	}
	columns, n := alignedColumns(strips)
	strips = strips[:n]
	words := wordsOf(strips)
	if !s.afford(strips) || len(columns) < 2 || len(columns) > maxColumns {
		return nil, nil, 0
	}
	if !slices.ContainsFunc(words, func(w *word) bool { return !w.mono }) {
		return nil, nil, n // code, or a table that its spaces keep in shape
	}
	rows := rowsOf(strips, columns)
	wide, markers, narrowest := 0, 0, columns[1].left-columns[0].right
	for _, r := range rows {
		wide += min(r.filled()/2, 1)
		if len(r[0]) == 0 || len(r[0]) == 1 && isMarker(r[0][0].text) {
			markers++
		}
	}
	for i := range columns[1:] {
		narrowest = min(narrowest, columns[i+1].left-columns[i].right)
	}
	switch {
	case len(columns) == 2 && markers == len(rows), hasLeader(linesOf(strips[:1])[0].text):
		return nil, nil, n
	case wide < 2, wide == 2 && narrowest < 1.2*strips[0].size && (len(strips) == 2 || narrowest < gutter*strips[0].size/2), 3*wide < len(rows):
		return nil, nil, 0
	}
	return rows, columns, n
}

// alignedColumns takes strips for as long as they leave the gaps between columns open.
func alignedColumns(strips []strip) (columns []span, n int) {
	const maxRowGap, maxLone = 2.6, 12
	least := cellGap * strips[0].size
	so := strips[0].cells
	for i, lone := 0, 0; i < len(strips) && lone < maxLone; i++ {
		st := &strips[i]
		if slices.ContainsFunc(st.words, func(w *word) bool { return w.table }) || i > 0 && st.top-strips[i-1].bottom > maxRowGap*st.size {
			break
		}
		for j := range so[1:] {
			if st.clear(span{so[j].right, so[j+1].left}).width() < least {
				return columns, n
			}
		}
		so = union(so, st.cells, least)
		// A line with one cell ends the table, unless it is a cell's next line or more rows follow.
		if lone++; len(st.cells) > 1 || n == i && st.top-strips[i-1].bottom < 0.7*st.size && (st.cells[0].left > so[0].right || st.first < strips[i-1].last) {
			columns, n, lone = so, i+1, 0
		}
	}
	return columns, n
}

// rowsOf sorts the words of strips into cells. A strip belongs to the row above
// if it was drawn before that was finished, or only goes on with a later cell.
func rowsOf(strips []strip, columns []span) (rows []row) {
	byColumn := len(strips) > 2 && strips[len(strips)-1].first < strips[0].last
	last := 0
	for i, st := range strips {
		goesOn := i > 0 && len(st.cells) == 1 && st.cells[0].left > columns[0].right && st.top-strips[i-1].bottom < 0.7*st.size &&
			(i+1 == len(strips) || byColumn || strips[i+1].first > st.last)
		if i == 0 || !goesOn && (byColumn || st.first > last || st.last < strips[i-1].first && len(st.cells) > 1) {
			rows, last = append(rows, make(row, len(columns))), 0
		}
		last = max(last, st.last)
		for _, w := range st.words {
			j := max(sort.Search(len(columns), func(j int) bool { return columns[j].left > w.left })-1, 0)
			rows[len(rows)-1][j] = append(rows[len(rows)-1][j], w)
		}
	}
	return rows
}
