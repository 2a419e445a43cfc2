package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
)

// maxColumns is more than any table that is meant to be read.
const maxColumns = 100

// A row holds the words of each cell.
type row [][]*word

func (r row) filled() (n int) {
	for _, cell := range r {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}

func (s *setter) setTable(rows []row, rightToLeft bool) string {
	texts := make([][]string, len(rows))
	for i, r := range rows {
		texts[i] = make([]string, len(r))
		for j, words := range r {
			if len(words) > 0 {
				texts[i][j] = s.cellText(words)
			}
		}
		if rightToLeft {
			slices.Reverse(texts[i])
		}
	}
	return markdown.Table(texts)
}

func (s *setter) cellText(words []*word) string {
	lines := linesOf(stripsOf(words))
	for i := range lines {
		if lines[i].mono, lines[i].bold = false, false; lines[i].table { // a table within a table
			lines[i].text = strings.NewReplacer("| --- ", "", "|", " ").Replace(lines[i].text)
		}
	}
	return s.join(lines, span{})
}

// asWord returns a table as one word that takes the room of those in it.
func asWord(table string, words []*word) *word {
	all := extent(words)
	t := &word{text: table, table: true, left: all.left, right: all.right, top: words[0].top, bottom: words[0].bottom, size: words[0].size, order: words[0].order}
	for _, w := range words {
		t.top, t.bottom, t.order = min(t.top, w.top), max(t.bottom, w.bottom), min(t.order, w.order)
	}
	t.base = t.top
	return t
}

// taggedTables replaces the words that the file marks as a table's by that table.
func (s *setter) taggedTables(words []*word) (rest []*word) {
	tables := map[int][]*word{}
	for _, w := range words {
		if w.tag != nil && w.tag.Table != 0 && w.tag.Column < maxColumns {
			tables[w.tag.Table] = append(tables[w.tag.Table], w)
		} else {
			rest = append(rest, w)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(tables)) {
		inside := tables[id]
		slices.SortStableFunc(inside, func(a, b *word) int { return cmp.Compare(a.tag.Row, b.tag.Row) })
		var rows []row
		for i, w := range inside {
			if i == 0 || w.tag.Row != inside[i-1].tag.Row {
				rows = append(rows, nil)
			}
			r := &rows[len(rows)-1]
			for len(*r) <= w.tag.Column {
				*r = append(*r, nil)
			}
			(*r)[w.tag.Column] = append((*r)[w.tag.Column], w)
		}
		if isTable(rows) && linesUp(rows) {
			inside = []*word{asWord(s.setTable(rows, false), inside)}
		}
		rest = append(rest, inside...)
	}
	return rest
}

// linesUp reports whether the cells are where their tags say. Some writers leave
// out empty cells, or merged ones' widths.
func linesUp(rows []row) bool {
	var starts []span // between which each column's cells start
	for j := range maxColumns {
		column := span{math.Inf(1), math.Inf(-1)}
		for _, r := range rows {
			if j < len(r) && len(r[j]) > 0 && !r[j][0].tag.Wide {
				left := extent(r[j]).left
				column = span{min(column.left, left), max(column.right, left)}
			}
		}
		if column.width() >= 0 {
			starts = append(starts, column)
		}
	}
	if len(starts) > 1 && starts[0].left > starts[len(starts)-1].left {
		slices.Reverse(starts)
	}
	for j := 1; j < len(starts); j++ {
		if starts[j-1].right >= starts[j].left {
			return false
		}
	}
	return true
}

// isTable tells a table from a frame around text, and from a grid that lays out a page.
func isTable(rows []row) bool {
	const maxCellWords = 250
	wide, used := 0, 0
	for _, r := range rows {
		if slices.ContainsFunc(r, func(cell []*word) bool { return len(cell) > maxCellWords }) {
			return false
		}
		wide, used = wide+min(r.filled()/2, 1), used+min(r.filled(), 1)
	}
	return wide > 0 && used > 1
}

// alignedTable finds a table without rules at the start of strips, by the gaps that
// its rows share. It returns how many strips it has, or how many need no second look.
func (s *setter) alignedTable(strips []strip) (table string, length int) {
	if len(strips[0].cells) < 2 {
		return "", 0
	}
	columns, n := alignedColumns(strips)
	strips = strips[:n]
	words := wordsOf(strips)
	if len(columns) < 2 || len(columns) > maxColumns {
		return "", 0
	}
	if !slices.ContainsFunc(words, func(w *word) bool { return !w.mono }) {
		return "", n // code, or a table that its spaces keep in shape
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
		return "", n
	case wide < 2, wide == 2 && narrowest < 1.2*strips[0].size, 3*wide < len(rows):
		return "", 0
	}
	return s.setTable(rows, mostlyRightToLeft(words)), n
}

// alignedColumns takes strips for as long as they leave the gaps between columns open.
func alignedColumns(strips []strip) (columns []span, n int) {
	const maxRowGap, maxLone = 2.6, 12
	least := 0.6 * strips[0].size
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
