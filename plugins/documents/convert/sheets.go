package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
	"github.com/mcprun/mcprun/plugins/formats/office"
	"github.com/mcprun/mcprun/plugins/formats/workbook"
)

// maxSheet is the memory after which a sheet stops at the end of a row. A cell
// counts as its text and cellCost more.
const (
	maxSheet = 24 << 20
	cellCost = 24
)

var errEnough = errors.New("enough rows")

func openSheets(file *office.Package) (*Document, error) {
	book, err := workbook.From(file)
	if err != nil {
		return nil, err
	}
	doc := &Document{Kind: "Excel workbook", Unit: "sheet", Count: len(book.Sheets), Warning: noWarning}
	if file.Kind == office.ODS {
		doc.Kind = "OpenDocument spreadsheet"
	}
	for _, sheet := range book.Sheets {
		doc.Names = append(doc.Names, sheet.Name)
	}
	doc.Page = func(index, row int, deadline time.Time) (Page, error) { return readSheet(book, index, row, deadline) }
	return doc, nil
}

func readSheet(book *workbook.Book, index, from int, deadline time.Time) (page Page, err error) {
	var rows [][]string
	size := 0
	err = book.Rows(index, func(row workbook.Row) error {
		switch {
		case row.Number < from:
			return nil
		case size > maxSheet, len(rows)%256 == 255 && time.Now().After(deadline):
			page.NextRow = row.Number
			return errEnough
		}
		texts := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			texts[i] = cell.Shown()
			if size += cellCost + len(texts[i]); size > 2*maxSheet {
				return errTooLong
			}
		}
		rows = append(rows, texts)
		return nil
	})
	var notes []workbook.Note
	if err == nil {
		notes, err = book.Notes(index)
	}
	if err != nil && !errors.Is(err, errEnough) {
		return Page{}, err
	}
	var blocks []string
	if book.Sheets[index].Hidden {
		blocks = append(blocks, "[This sheet is hidden.]")
	}
	titles, rows := cutTitles(rows)
	blocks = append(append(blocks, titles...), markdown.Table(rows))
	for _, note := range notes {
		if note.Row > 0 {
			note.Text = fmt.Sprintf("[Comment on %s%d: %s]", workbook.ColumnName(note.Column), note.Row, oneLine(note.Text))
		}
		blocks = append(blocks, note.Text)
	}
	page.Text = joinBlocks(blocks)
	return page, nil
}

// cutTitles takes the lone cells above a table out of it, so that its header comes first.
func cutTitles(rows [][]string) (titles []string, table [][]string) {
	const most = 8
	isEmpty := func(text string) bool { return strings.TrimSpace(text) == "" }
	for i, row := range rows[:min(len(rows), most+1)] {
		filled := slices.DeleteFunc(slices.Clone(row), isEmpty)
		if len(filled) > 1 {
			return titles, rows[i:]
		}
		titles = append(titles, filled...)
	}
	return nil, rows
}
