//go:build wasip1

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/row"
	"github.com/mcprun/mcprun/plugins/data/table"
)

const (
	textModule = "mcprun_text"
	// maxIndexed keeps the indexes of one query within about 64 MiB.
	maxIndexed = 3_500_000
)

// A textTable is a text file or a sheet as a virtual table. Its first scan
// streams. If it is scanned again or looked up in, as in a join, the columns
// that the query uses are stored and indexed, so that the file is not parsed over and over.
type textTable struct {
	origin
	schema, name string
	// hidden names the columns that come before the file's own.
	hidden []string
	scan   row.Scan
	// used has a bit for each column that the query uses; the last stands for all the rest.
	used  uint64
	plans []*scanPlan

	streamed, surprised bool
	store               *row.Store
	indexes             map[string]*row.Index
}

// A scanPlan is a way to find rows. SQLite checks each one again.
type scanPlan struct {
	// key are the columns whose values come from another table.
	key   []int
	tests []test
	index *row.Index
}

// A test compares a column with a constant.
type test struct {
	column int
	order  row.Order
	value  row.Value
}

func newTextTable(o origin) *textTable {
	return &textTable{origin: o, scan: o.Scan, indexes: map[string]*row.Index{}}
}

func (s *session) connectText(conn *sqlite3.Conn, _, _, _ string, arguments ...string) (*textTable, error) {
	i, err := strconv.Atoi(strings.Join(arguments, ","))
	if err != nil || i < 0 || i >= len(s.texts) {
		return nil, errors.New("no such text file")
	}
	t := s.texts[i]
	var columns []string
	for _, name := range t.hidden {
		columns = append(columns, name+" HIDDEN")
	}
	for _, c := range t.Columns {
		declared := c.Type
		if declared == table.Date {
			declared = table.Text
		}
		columns = append(columns, lex.Quote(c.Name)+" "+declared.String())
	}
	return t, conn.DeclareVTab("CREATE TABLE x(" + strings.Join(columns, ", ") + ")")
}

// width counts the columns. The row's number comes after them.
func (t *textTable) width() int { return len(t.hidden) + len(t.Columns) }

func (t *textTable) uses(column int) bool { return t.used&(1<<min(column, 63)) != 0 }

func (t *textTable) usedColumns() (columns []int) {
	for c := range t.width() {
		if t.uses(c) {
			columns = append(columns, c)
		}
	}
	return append(columns, t.width())
}

var orders = map[sqlite3.IndexConstraintOp]row.Order{
	sqlite3.INDEX_CONSTRAINT_EQ: row.Equal, sqlite3.INDEX_CONSTRAINT_IS: row.Equal, sqlite3.INDEX_CONSTRAINT_NE: row.Less | row.Greater,
	sqlite3.INDEX_CONSTRAINT_LT: row.Less, sqlite3.INDEX_CONSTRAINT_LE: row.Less | row.Equal,
	sqlite3.INDEX_CONSTRAINT_GT: row.Greater, sqlite3.INDEX_CONSTRAINT_GE: row.Greater | row.Equal,
}

// BestIndex implements [sqlite3.VTab].
func (t *textTable) BestIndex(info *sqlite3.IndexInfo) error { //nolint:unparam // the interface has the error
	t.used |= info.ColumnsUsed
	plan := &scanPlan{}
	for i, c := range info.Constraint {
		order := orders[c.Op]
		if !c.Usable || order == 0 || c.Column >= 0 && c.Column < len(t.hidden) || info.In(i, -1) {
			continue
		}
		column := c.Column
		if column < 0 {
			column = t.width()
		}
		if constant, err := info.RHSValue(i); err == nil {
			if value := valueOf(constant); t.comparesPlainly(column, &value, info.Collation(i)) {
				value.Text = bytes.Clone(value.Text)
				plan.tests = append(plan.tests, test{column, order, value})
			}
		} else if order == row.Equal && !slices.Contains(plan.key, column) {
			plan.key = append(plan.key, column)
			info.ConstraintUsage[i].ArgvIndex = len(plan.key)
		}
	}
	rows := float64(t.Estimate + 1)
	if plan.key != nil {
		rows = math.Max(1, math.Log2(rows)/float64(len(plan.key)))
	} else if plan.tests != nil {
		info.EstimatedRows = int64(rows/4) + 1
	}
	if info.EstimatedCost = rows; plan.key != nil || plan.tests == nil {
		info.EstimatedRows = int64(rows)
	}
	info.IdxNum, t.plans = len(t.plans), append(t.plans, plan)
	return nil
}

// comparesPlainly reports whether SQLite would compare a column with a value as they are.
func (t *textTable) comparesPlainly(column int, v *row.Value, collation string) bool {
	if column == t.width() {
		return v.IsNumber()
	}
	if kind := t.Columns[column-len(t.hidden)].Type; kind == table.Integer || kind == table.Real {
		return v.IsNumber()
	}
	return v.Kind == row.Text && strings.EqualFold(collation, "BINARY") && current.textEncoding() == "UTF-8"
}

func (p *scanPlan) passes(values []row.Value) bool {
	for i := range p.tests {
		test := &p.tests[i]
		v := &values[test.column]
		if v.Kind == row.Null || v.IsNumber() == test.value.IsNumber() && !test.order.Holds(v, &test.value) {
			return false
		}
	}
	return true
}

// valueOf returns NULL for a blob, which equals nothing in a text file.
func valueOf(v sqlite3.Value) row.Value {
	switch v.Type() {
	case sqlite3.INTEGER:
		return row.Value{Kind: row.Int, Int: v.Int64()}
	case sqlite3.FLOAT:
		return row.Value{Kind: row.Real, Real: v.Float()}
	case sqlite3.TEXT:
		return row.Value{Kind: row.Text, Text: v.RawText()}
	}
	return row.Value{}
}

// Open implements [sqlite3.VTab].
func (t *textTable) Open() (sqlite3.VTabCursor, error) { //nolint:unparam // the interface has the error
	return &cursor{table: t, columns: t.usedColumns(), values: make([]row.Value, t.width()+1)}, nil
}

func (t *textTable) stored() (_ *row.Store, err error) {
	if t.store == nil {
		t.store, err = row.Collect(current.space.New(), t.scan, t.usedColumns())
	}
	return t.store, err
}

func (t *textTable) index(plan *scanPlan) (*row.Index, error) {
	if plan.index != nil {
		return plan.index, nil
	}
	store, err := t.stored()
	if name := fmt.Sprint(plan.key); err == nil {
		if t.indexes[name] == nil {
			if current.indexed += store.Rows; current.indexed > maxIndexed {
				return nil, fmt.Errorf("a join may look up among %d rows of text files, and this one needs more: group or filter the table in a subquery, or name it first, before a CROSS JOIN", maxIndexed)
			}
			t.indexes[name], err = store.Index(t.width()+1, plan.key)
		}
		plan.index = t.indexes[name]
	}
	return plan.index, err
}

// fail reports an error in reading the table.
func (t *textTable) fail(err error) error {
	if err == nil {
		return nil
	}
	t.surprised = t.surprised || errors.Is(err, table.ErrSurprise)
	return current.fail(cmp.Or(timer.Err(), cannotRead(t.path, err)))
}
