package table

import (
	"errors"
	"slices"

	"github.com/mcprun/mcprun/plugins/data/row"
)

// ErrSurprise ends the scan of a table whose later rows are not like its first.
// Call [Table.SurveyAll], and start again.
var ErrSurprise = errors.New("a later row is unlike the first ones")

// A scan turns records into rows.
type scan struct {
	*Table
	reading
	values []row.Value
	// dates holds the text of the row's respelled dates.
	dates []byte
}

// Scan is a [row.Scan]. After the table's columns comes the row's number.
func (t *Table) Scan(columns []int, each func([]row.Value) error) error {
	s := &scan{Table: t, values: make([]row.Value, len(t.Columns)+1)}
	number := &s.values[len(t.Columns)]
	number.Kind = row.Int
	columns = slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return c >= len(t.Columns) })
	for _, c := range columns {
		if err := t.Columns[c].Refusal; err != nil {
			return err
		}
	}
	omitted, odd, usual := t.omitted, ordinary, -1
	if t.unused == nil && (t.fieldCount == 0 || t.fieldCount == len(t.Columns)) {
		usual = len(t.Columns)
	}
	end := newEnding(t, columns)
	err := t.source.read(func(r *record) error {
		if r.line <= t.start {
			return nil
		}
		if len(omitted) > 0 && omitted[0] == r.line {
			omitted = omitted[1:]
			return nil
		}
		if !t.Whole && !t.options.Glance {
			if odd = t.oddity(r); odd == decoration || odd == labelled || (len(r.cells) != usual || r.badQuote) && (t.isRagged(r) || t.hasNewField(r)) {
				return ErrSurprise
			}
		}
		s.dates = s.dates[:0]
		for _, c := range columns {
			if !s.convert(r, t.Columns[c], &s.values[c]) {
				return ErrSurprise
			}
		}
		number.Int++
		end.add(r, s.values)
		return each(s.values)
	})
	if err == nil && (odd == sparse || end.mayBeTotals(s)) || errors.As(err, new(*notUTF8)) {
		return ErrSurprise
	}
	return err
}

func (t *Table) hasNewField(r *record) bool {
	for i := t.Columns[len(t.Columns)-1].field + 1; i < len(r.cells); i++ {
		if r.cells[i].origin != absent {
			return true
		}
	}
	for _, i := range t.unused {
		if r.origin(i) != absent {
			return true
		}
	}
	return false
}

// convert sets v, and reports whether the survey saw values like it.
func (s *scan) convert(r *record, c *Column, v *row.Value) bool {
	origin := r.origin(c.field)
	if origin == absent {
		v.Kind = row.Null
		return true
	}
	text := r.text(c.field)
	if c.Type == Text {
		v.Kind, v.Text = row.Text, text
		return s.Whole || c.has(words) || c.has(code) || c.values() > 0
	}
	if n := &s.number; origin == written && c.Type != Date && n.parsePlain(text) {
		return c.setNumber(v, n) && (c.has(n.class) || c.expects(n))
	}
	class := s.classify(text, origin)
	switch n := &s.number; {
	case class == missing:
		v.Kind = row.Null
	case class.isNumber() && c.Type != Date:
		return c.setNumber(v, n) && c.expects(n)
	case class > isoDate && c.Type == Date:
		start := len(s.dates)
		s.dates = s.date.appendISO(s.dates, c.order)
		v.Kind, v.Text = row.Text, s.dates[start:]
	default:
		v.Kind, v.Text = row.Text, text
	}
	return c.has(class)
}

// expects reports whether n leaves the column's type and notes as they are.
func (c *Column) expects(n *number) bool {
	known := c.has(n.class) || n.class == c.style || n.class >= pointOrThousands && c.has(c.style) || n.class == integer && !c.has(pointOrThousands)
	return known && (n.unit == "" || len(c.units) > 1 || slices.Contains(c.units, n.unit))
}

func (c *Column) setNumber(v *row.Value, n *number) (fits bool) {
	thousands := n.class == pointOrThousands && c.style == withComma || n.class == commaOrThousands && c.style == withPoint
	switch {
	case n.fraction && !thousands:
		v.Kind, v.Real = row.Real, n.real
		return c.Type == Real && (c.tails == bothTails || c.tails|n.tail != bothTails)
	case c.Type == Real && n.whole < 1<<53 && n.whole > -1<<53:
		v.Kind, v.Real = row.Real, float64(n.whole)
	default:
		v.Kind, v.Int = row.Int, n.whole
	}
	return true
}
