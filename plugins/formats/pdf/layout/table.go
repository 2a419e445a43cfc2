package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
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

func (s *setter) setTable(rows []row, rightToLeft bool, kept []int) string {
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
	for i := 0; rightToLeft && i < len(kept); i++ {
		kept[i] = len(rows[0]) - 1 - kept[i]
	}
	return markdown.Table(texts, kept...)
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
			rows, kept := s.continued(filledColumns(rows))
			inside = []*word{asWord(s.setTable(rows, false, kept), inside)}
		}
		rest = append(rest, inside...)
	}
	return rest
}

// filledColumns returns rows without the columns that are empty, and where the others lie.
func filledColumns(rows []row) (filled []row, columns Columns) {
	filled = make([]row, len(rows))
	for j := range maxColumns {
		var words []*word
		for _, r := range rows {
			if j < len(r) && len(r[j]) > 0 {
				words = append(words, r[j][0])
				if tag := r[j][0].tag; tag == nil || !tag.Wide {
					words = append(words, r[j][1:]...)
				}
			}
		}
		if len(words) == 0 {
			continue
		}
		for i, r := range rows {
			if j < len(r) {
				filled[i] = append(filled[i], r[j])
			}
		}
		columns = append(columns, extent(words))
	}
	return filled, columns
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
