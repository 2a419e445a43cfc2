// Package workbook streams the sheets of an Excel or OpenDocument workbook as
// rows of typed cells.
package workbook

import (
	"fmt"
	"io"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// The size of a sheet in Excel and in LibreOffice.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// A Kind is the type of a cell's value.
type Kind uint8

// The kinds of cell.
const (
	Empty Kind = iota
	Text
	Number
	Bool
	Date
	Error
)

// A Cell is a value, or the saved result of a formula.
type Cell struct {
	Kind Kind
	// Text is a Text's string, a Date in ISO 8601 ("2024-03-01", "2024-03-01
	// 14:30:00" or "14:30:00"), or an Error's name. A formula that was saved
	// without a result is an Error whose Text is the formula, from its "=".
	Text string
	// Number is a Number's value, or 0 or 1 for a Bool.
	Number float64

	format *format // Excel says how to show a value
	shown  string  // and OpenDocument stores the result
}

// Formatted returns the cell that has a number in one of Excel's formats.
func Formatted(number float64, code string, from1904 bool) Cell {
	return (&excel{formats: []*format{parseFormat(code, from1904)}}).number(number, 0)
}

// Shown returns the cell as the spreadsheet displays it. A date whose form
// depends on the reader's locale is in ISO 8601.
func (c Cell) Shown() string {
	switch {
	case c.shown != "":
		return c.shown
	case c.Kind == Number:
		return c.format.number(c.Number)
	case c.Kind == Date && c.format != nil:
		return c.format.date(c.Number, c.Text)
	case c.Kind == Bool && c.Number != 0:
		return "TRUE"
	case c.Kind == Bool:
		return "FALSE"
	}
	return c.Text
}

// A Row holds the cells from column A to the last that has a value.
type Row struct {
	// Number counts from 1.
	Number int
	Hidden bool
	Cells  []Cell
}

// A Range is a block of cells, edges included, counted from 1.
type Range struct{ Top, Left, Bottom, Right int }

// A Note is text that lies on a sheet: a comment, or with no Row a text box.
type Note struct {
	Row, Column int
	Text        string
}

// A Sheet is one of a Book's.
type Sheet struct {
	Name   string
	Hidden bool

	part   string
	merged []Range
	notes  []Note
}

// A Book is an open workbook.
type Book struct {
	Sheets []Sheet

	file  *office.Package
	excel *excel
	// cursor is just past the OpenDocument sheet before next, since all are in one part.
	cursor *office.Scanner
	next   int
}

// Open opens an .xlsx or .ods file. Its errors read as "it is ...".
func Open(r io.ReaderAt, size int64) (*Book, error) {
	file, err := office.Open(r, size)
	if err != nil {
		return nil, err
	}
	return From(file)
}

// From is Open for a package that is open already.
func From(file *office.Package) (*Book, error) {
	b := &Book{file: file}
	switch file.Kind {
	case office.XLSX:
		return b, b.listExcel()
	case office.ODS:
		return b, b.listOpenDocument()
	}
	return nil, fmt.Errorf("it is a .%s file, not a workbook", file.Kind)
}

// Rows calls each with every row of a sheet that holds a value. The row's cells
// are reused. An error from each ends the reading and is returned.
func (b *Book) Rows(sheet int, each func(Row) error) error {
	s := &b.Sheets[sheet]
	s.merged, s.notes = nil, nil
	if b.excel != nil {
		return b.excelRows(s, each)
	}
	return b.openDocumentRows(sheet, each)
}

// Merged returns a sheet's merged cells, once Rows has read all of it.
func (b *Book) Merged(sheet int) []Range { return b.Sheets[sheet].merged }

// Notes returns a sheet's comments and text boxes, once Rows has read all of it.
func (b *Book) Notes(sheet int) ([]Note, error) {
	if b.excel != nil {
		return b.excelNotes(&b.Sheets[sheet])
	}
	return b.Sheets[sheet].notes, nil
}

// ColumnName returns A for 1, and AA for 27.
func ColumnName(column int) (name string) {
	for ; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

// put sets a cell, counted from 1, with empty ones before it.
func (r *Row) put(column int, c Cell) error {
	if column > maxColumns || r.Number > maxRows {
		return fmt.Errorf("it is damaged: it has a cell outside the %d rows and %d columns of a sheet", maxRows, maxColumns)
	}
	for len(r.Cells) < column {
		r.Cells = append(r.Cells, Cell{})
	}
	r.Cells[column-1] = c
	return nil
}

// whole reads the digits at the start of b. It stops before it would overflow.
func whole(b []byte) (n int) {
	for _, c := range b {
		if c < '0' || c > '9' || n > 1<<27 {
			break
		}
		n = n*10 + int(c-'0')
	}
	return n
}
