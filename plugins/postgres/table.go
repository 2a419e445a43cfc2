package main

import (
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
)

// maxTableBytes bounds a result in memory, at half of what one message to a client may hold.
const maxTableBytes = 4 << 20

// A table is a result, with each value in PostgreSQL's own text, so that none
// is rounded or reformatted.
type table struct {
	names []string
	types []uint32
	// rows holds nil for NULL.
	rows  [][]*string
	bytes int
	// more is set if the row limit left rows out, and full if the byte limit did.
	more, full bool
}

func (t *table) describe(fields []pgproto3.FieldDescription) {
	for _, field := range fields {
		t.names, t.types = append(t.names, string(field.Name)), append(t.types, field.DataTypeOID)
	}
}

// add keeps a row if there is room for it.
func (t *table) add(values [][]byte) bool {
	const perValue = 32 // what even an empty one costs
	row := make([]*string, len(values))
	for i, value := range values {
		if t.bytes += len(value) + perValue; t.bytes > maxTableBytes {
			return false
		}
		if value != nil {
			row[i] = new(string(value))
		}
	}
	t.rows = append(t.rows, row)
	return true
}

// firstColumn returns the values of that column, with "" for NULL.
func (t *table) firstColumn() []string {
	values := make([]string, len(t.rows))
	for r, row := range t.rows {
		if row[0] != nil {
			values[r] = *row[0]
		}
	}
	return values
}

// String returns a heading and the rows, in the text format of COPY.
func (t *table) String() string {
	escape := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	cells := make([]string, len(t.names))
	for i, name := range t.names {
		cells[i] = escape.Replace(name)
	}
	lines := []string{strings.Join(cells, "\t")}
	for _, row := range t.rows {
		for i, value := range row {
			if cells[i] = `\N`; value != nil {
				cells[i] = escape.Replace(*value)
			}
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return strings.Join(lines, "\n")
}
