package table

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/plugins/data/row"
	"github.com/mcprun/mcprun/plugins/data/scratch"
	"github.com/mcprun/mcprun/plugins/formats/workbook"
)

// A sheet is read once into a store, since its XML is slow to parse. A stored
// row is its number, and its cells as an origin, a text and a zero byte each.
type sheet struct {
	store *row.Store
	// tall are the merged cells of several rows, from the top.
	tall []workbook.Range
	// cut says that only the first rows were stored.
	cut bool
}

func readSheet(book *workbook.Book, index int, file *scratch.File, o Options) (s *sheet, err error) {
	s = &sheet{}
	values, size := []row.Value{{Kind: row.Int}, {Kind: row.Text}}, 0
	s.store, err = row.Collect(file, func(_ []int, each func([]row.Value) error) error {
		err := book.Rows(index, func(r workbook.Row) error {
			if len(r.Cells) > maxColumns {
				return errWide
			}
			text := values[1].Text[:0]
			for _, c := range r.Cells {
				text = append(appendCell(text, c, o.Raw), 0)
			}
			values[0].Int, values[1].Text = int64(r.Number), text
			if size += len(text); o.Glance && size > glanceSize {
				return errEnough
			}
			// XML takes about ten times the room of its values.
			return cmp.Or(o.Progress(10*len(text)), each(values))
		})
		if s.cut = errors.Is(err, errEnough); s.cut {
			return nil
		}
		return err
	}, []int{0, 1})
	for _, r := range book.Merged(index) {
		if r.Bottom > r.Top && !o.Raw {
			s.tall = append(s.tall, r)
		}
	}
	slices.SortFunc(s.tall, func(a, b workbook.Range) int { return a.Top - b.Top })
	return s, err
}

func appendCell(out []byte, c workbook.Cell, raw bool) []byte {
	if c.Kind != workbook.Number && c.Kind != workbook.Bool {
		text := strings.ReplaceAll(c.Text, "\x00", "")
		if !raw {
			text = strings.TrimFunc(text, isBlank)
		}
		if text == "" {
			return append(out, '0'+byte(absent))
		}
		return append(append(out, '0'+byte(written)), text...)
	}
	if c.Number != math.Trunc(c.Number) || math.Abs(c.Number) >= 1e18 {
		return strconv.AppendFloat(append(out, '0'+byte(exact)), c.Number, 'g', -1, 64)
	}
	// A postcode is often a number that is shown with leading zeros.
	if shown := c.Shown(); len(shown) > 1 && shown[0] == '0' && strings.Trim(shown, "0123456789") == "" {
		return append(append(out, '0'+byte(written)), shown...)
	}
	return strconv.AppendInt(append(out, '0'+byte(exact)), int64(c.Number), 10)
}

// A spread is the value of a merged cell, which holds for each of its rows.
type spread struct {
	bottom int
	origin origin
	text   string
}

func (s *sheet) read(each func(*record) error) error {
	var r record
	values, tall, spreads := make([]row.Value, 2), s.tall, map[int]spread{}
	return s.store.Each(values, func(int64) error {
		line := int(values[0].Int)
		r.afterGap, r.line = line > r.line+1, line
		r.buf, r.cells = append(r.buf[:0], values[1].Text...), r.cells[:0]
		for start, i := 0, 0; i < len(r.buf); i++ {
			if r.buf[i] == 0 {
				r.cells = append(r.cells, cell{int32(start + 1), int32(i), origin(r.buf[start] - '0')})
				start = i + 1
			}
		}
		for ; len(tall) > 0 && tall[0].Top <= line; tall = tall[1:] {
			if i := tall[0].Left - 1; tall[0].Top == line && i >= 0 && r.origin(i) != absent {
				spreads[i] = spread{tall[0].Bottom, r.origin(i), string(r.text(i))}
			}
		}
		if r.count() == 0 {
			return nil
		}
		for i, merged := range spreads {
			if merged.bottom < line {
				delete(spreads, i)
			} else if r.origin(i) == absent && merged.origin != exact { // an amount would be counted twice
				r.set(i, merged.origin, merged.text)
			}
		}
		return each(&r)
	})
}
