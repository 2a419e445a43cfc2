package workbook

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// maxRepeated bounds the cells that a sheet makes by "repeat this", which costs
// its file nothing.
const maxRepeated = 4 << 20

func (b *Book) listOpenDocument() error {
	s, err := b.file.Scan(b.file.Main)
	if err != nil {
		return err
	}
	hidden, style := map[string]bool{}, ""
	for token := s.Next(); token != office.Done; token = s.Next() {
		switch {
		case token != office.Start:
		case s.Is("style"):
			style = string(s.Attr("name"))
		case s.Is("table-properties"):
			hidden[style] = string(s.Attr("display")) == "false"
		case isSheet(s):
			b.Sheets = append(b.Sheets, Sheet{Name: string(s.Attr("name")), Hidden: hidden[string(s.Attr("style-name"))]})
		}
	}
	return s.Err()
}

// isSheet tells a table in document-content/body/spreadsheet from one deeper down.
func isSheet(s *office.Scanner) bool { return s.Is("table") && s.Depth() == 4 }

func (b *Book) openDocumentRows(index int, each func(Row) error) (err error) {
	s, at := b.cursor, b.next
	if b.cursor = nil; s == nil || at > index {
		if s, err = b.file.Scan(b.file.Main); err != nil {
			return err
		}
		at = 0
	}
	for at <= index && s.Seek("table") {
		if isSheet(s) {
			at++
		}
	}
	r := sheetReader{s: s, sheet: &b.Sheets[index], each: each}
	if err := r.rows(); err != nil {
		return err
	}
	b.cursor, b.next = s, at
	return nil
}

type sheetReader struct {
	s        *office.Scanner
	sheet    *Sheet
	each     func(Row) error
	row      Row
	repeated int
	text     []byte
}

// rows reads the rows in a sheet or in a group of them.
func (r *sheetReader) rows() (err error) {
	for depth := r.s.Depth(); err == nil && r.s.Child(depth); {
		switch string(r.s.Name()) {
		case "table-row":
			err = r.readRow()
		case "table-rows", "table-row-group", "table-header-rows":
			err = r.rows()
		case "shapes":
			r.note(0, 0)
		}
	}
	if err != nil {
		return err
	}
	return r.s.Err()
}

func (r *sheetReader) readRow() error {
	s := r.s
	times := max(whole(s.Attr("number-rows-repeated")), 1)
	visibility := string(s.Attr("visibility"))
	r.row = Row{Number: r.row.Number + 1, Hidden: visibility == "collapse" || visibility == "filter", Cells: r.row.Cells[:0]}
	for depth, column := s.Depth(), 1; s.Child(depth); {
		width := max(whole(s.Attr("number-columns-repeated")), 1)
		if rows, columns := whole(s.Attr("number-rows-spanned")), whole(s.Attr("number-columns-spanned")); rows > 1 || columns > 1 {
			r.sheet.merged = append(r.sheet.merged, Range{r.row.Number, column, r.row.Number + max(rows, 1) - 1, column + max(columns, 1) - 1})
		}
		if c := r.readCell(column); c.Kind != Empty {
			r.repeated += width - 1
			for i := range width {
				if err := r.row.put(column+i, c); err != nil {
					return err
				}
			}
		}
		column += width
	}
	last := r.row.Number + times - 1
	if r.repeated += (times - 1) * len(r.row.Cells); r.repeated > maxRepeated {
		return fmt.Errorf("it looks like a bomb: a sheet repeats its cells over %d times", maxRepeated)
	}
	for ; len(r.row.Cells) > 0 && r.row.Number <= last; r.row.Number++ {
		if err := r.each(r.row); err != nil {
			return err
		}
	}
	r.row.Number = last
	return nil
}

func (r *sheetReader) readCell(column int) Cell {
	s := r.s
	c := typedValue(s)
	formula := string(s.Attr("formula"))
	r.text = r.text[:0]
	for depth, lines := s.Depth(), 0; s.Child(depth); {
		switch {
		case s.Is("p"), s.Is("h"):
			if lines++; lines > 1 {
				r.text = append(r.text, '\n')
			}
			r.text = appendParagraph(r.text, s)
		case s.Is("annotation"):
			r.note(r.row.Number, column)
		default:
			r.note(0, 0)
		}
	}
	switch text := string(r.text); {
	case c.Kind != Empty:
		c.shown = text
	case formula != "" && (strings.HasPrefix(text, "Err:") || strings.HasPrefix(text, "#") && strings.ToUpper(text) == text):
		c = Cell{Kind: Error, Text: text}
	case text != "":
		c = Cell{Kind: Text, Text: text}
	}
	return c
}

// typedValue reads what a cell's attributes say of its value.
func typedValue(s *office.Scanner) Cell {
	switch string(s.Attr("value-type")) {
	case "float", "percentage", "currency":
		if number, err := strconv.ParseFloat(string(s.Attr("value")), 64); err == nil && !math.IsNaN(number-number) {
			return Cell{Kind: Number, Number: number}
		}
	case "boolean":
		if isTrue(string(s.Attr("boolean-value"))) {
			return Cell{Kind: Bool, Number: 1}
		}
		return Cell{Kind: Bool}
	case "date":
		return Cell{Kind: Date, Text: plainDate(string(s.Attr("date-value")))}
	case "time":
		if span, err := time.ParseDuration(strings.ToLower(strings.Replace(string(s.Attr("time-value")), "PT", "", 1))); err == nil {
			return Cell{Kind: Date, Text: clock(int64(span.Round(time.Second) / time.Second))}
		}
	case "string":
		if text := s.Attr("string-value"); len(text) > 0 {
			return Cell{Kind: Text, Text: string(text)}
		}
	}
	return Cell{}
}

func appendParagraph(to []byte, s *office.Scanner) []byte {
	const maxSpaces = 100
	for depth := s.Depth(); ; {
		switch token := s.Next(); {
		case token == office.Done, s.Depth() < depth:
			return to
		case token == office.Chars:
			to = append(to, s.Chars()...)
		case token != office.Start:
		case s.Is("s"):
			to = append(to, strings.Repeat(" ", min(max(whole(s.Attr("c")), 1), maxSpaces))...)
		case s.Is("tab"):
			to = append(to, '\t')
		case s.Is("line-break"):
			to = append(to, '\n')
		}
	}
}

// note keeps the paragraphs of the current element, if it has any.
func (r *sheetReader) note(row, column int) {
	var text []byte
	for depth := r.s.Depth(); r.s.Depth() >= depth; {
		token := r.s.Next()
		if token == office.Done {
			return
		}
		if token == office.Start && r.s.Is("p") {
			text = append(appendParagraph(text, r.s), '\n')
		}
	}
	if text := strings.TrimSpace(string(text)); text != "" {
		r.sheet.notes = append(r.sheet.notes, Note{row, column, text})
	}
}
