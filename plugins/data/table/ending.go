package table

import (
	"math"
	"slices"

	"github.com/mcprun/mcprun/plugins/data/row"
)

// An ending follows the scan of a table whose end was not surveyed, to see
// whether its last row may be totals under a label that is not known.
type ending struct {
	file *textFile // nil for a sheet
	last record
	// summed are the columns of numbers that the scan reads anyway.
	summed []int
	sums   []float64
}

// newEnding returns nil, which does nothing, if there is no end to doubt.
func newEnding(t *Table, columns []int) *ending {
	if t.Whole || t.options.Glance || t.regular {
		return nil
	}
	summed := slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return t.Columns[c].Type == Text || t.Columns[c].Type == Date })
	return &ending{file: t.file, summed: summed, sums: make([]float64, len(summed))}
}

func (e *ending) add(r *record, values []row.Value) {
	if e == nil {
		return
	}
	if e.file == nil || !e.file.early {
		e.last.buf, e.last.cells = append(e.last.buf[:0], r.buf...), append(e.last.cells[:0], r.cells...)
	}
	for i, c := range e.summed {
		e.sums[i] += amount(&values[c])
	}
}

func amount(v *row.Value) float64 {
	switch v.Kind {
	case row.Int:
		return float64(v.Int)
	case row.Real:
		return v.Real
	}
	return 0
}

// mayBeTotals reports whether a survey of all rows should decide.
func (e *ending) mayBeTotals(s *scan) bool {
	if e == nil {
		return false
	}
	rows := int(s.values[len(s.Columns)].Int)
	for i, c := range e.summed {
		if last := amount(&s.values[c]); last != 0 && nearSum(e.sums[i]-last, last, rows) {
			return true
		}
	}
	// A count of the rows reads no column. A total is larger than any value, and about the sample's sum or more.
	return slices.ContainsFunc(s.Columns, func(c *Column) bool {
		var v row.Value
		s.convert(&e.last, c, &v)
		last := math.Abs(amount(&v))
		return last > 2*c.largest && 2*last > min(math.Abs(c.total[0]), math.Abs(c.total[1]))
	})
}
