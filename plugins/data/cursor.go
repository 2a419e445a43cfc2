//go:build wasip1

package main

import (
	"errors"
	"iter"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/row"
)

// A cursor walks through batches of encoded rows. It implements [sqlite3.VTabCursor].
type cursor struct {
	table   *textTable
	columns []int
	plan    *scanPlan

	more      row.Batches
	buf, rest []byte
	values    []row.Value
	done      bool
}

func (c *cursor) Filter(plan int, _ string, arguments ...sqlite3.Value) error {
	t := c.table
	c.plan, c.rest, c.done = t.plans[plan], nil, false
	switch {
	case c.plan.key != nil:
		index, err := t.index(c.plan)
		if err != nil {
			return t.fail(err)
		}
		for i, column := range c.plan.key {
			c.values[column] = valueOf(arguments[i])
		}
		c.more = index.Find(c.values, c.plan.key)
	case t.streamed || t.store != nil:
		store, err := t.stored()
		if err != nil {
			return t.fail(err)
		}
		c.more = store.All()
	default:
		t.streamed, c.more = true, c.stream(c.plan)
	}
	return c.Next()
}

var errUnwanted = errors.New("no more rows are wanted")

// stream scans the file as the rows are asked for.
func (c *cursor) stream(plan *scanPlan) row.Batches {
	var err error
	next, stop := iter.Pull(func(yield func([]byte) bool) {
		// The first batch is small, since a query with a LIMIT may want no more.
		batch, size := []byte(nil), 64
		err = c.table.scan(c.columns, func(values []row.Value) error {
			if !plan.passes(values) {
				return nil
			}
			if batch = row.Append(batch, values, c.columns); len(batch) < size {
				return nil
			}
			if !yield(batch) {
				return errUnwanted
			}
			batch, size = batch[:0], min(2*size, row.BatchSize)
			return nil
		})
		if err == nil {
			yield(batch)
		}
	})
	current.cleanups = append(current.cleanups, stop)
	return func([]byte) ([]byte, error) {
		batch, _ := next()
		return batch, err
	}
}

func (c *cursor) Next() (err error) {
	for {
		if len(c.rest) == 0 {
			if c.buf, err = c.more(c.buf); err != nil || len(c.buf) == 0 {
				c.done = true
				return c.table.fail(err)
			}
			c.rest = c.buf
		}
		if c.rest = row.Decode(c.rest, c.values, c.columns); c.plan.passes(c.values) {
			return nil
		}
	}
}

func (c *cursor) EOF() bool { return c.done }

func (c *cursor) Column(ctx sqlite3.Context, n int) error {
	switch v := &c.values[n]; v.Kind {
	case row.Int:
		ctx.ResultInt64(v.Int)
	case row.Real:
		ctx.ResultFloat(v.Real)
	case row.Text:
		ctx.ResultRawText(v.Text)
	}
	return nil
}

func (c *cursor) RowID() (int64, error) { return c.values[len(c.values)-1].Int, nil }
