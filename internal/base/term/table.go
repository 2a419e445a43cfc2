package term

import (
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// A Table lines up rows of untrusted text in columns.
type Table struct {
	// Indent starts every line.
	Indent string
	rows   [][]string
}

// NewTable returns a table with the given header row, if any.
func NewTable(header ...string) *Table {
	t := &Table{}
	if len(header) > 0 {
		t.Row(header...)
	}
	return t
}

// Row adds a row, passing each cell through Clean.
func (t *Table) Row(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Clean(cell)
	}
	t.rows = append(t.rows, row)
}

// String returns the table's lines. Unlike text/tabwriter, it measures wide
// characters as a terminal draws them.
func (t *Table) String() string {
	const gap = 2
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var out strings.Builder
	for _, row := range t.rows {
		line := t.Indent
		for i, cell := range row {
			line += cell
			if i < len(row)-1 {
				line += strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+gap)
			}
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

// Print writes the table to w.
func (t *Table) Print(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}
