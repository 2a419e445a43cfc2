// Package convert reads a PDF, Office or OpenDocument file as pages of Markdown.
package convert

import (
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/office"
	"github.com/mcprun/mcprun/plugins/formats/pdf"
)

// A Document is an open file of any kind.
type Document struct {
	// Kind is its type in words, and Unit is "page", "sheet" or "slide".
	Kind, Unit string
	Count      int
	// Names are those of a workbook's sheets.
	Names []string
	// Page reads a page, counted from 0. A sheet starts at row, and stops early
	// if it is very long or the deadline passes.
	Page func(index, row int, deadline time.Time) (Page, error)
	// Warning says what a reader should know about the whole file, or returns "".
	Warning func() string
}

// A Page is a page, a sheet or a slide.
type Page struct {
	pdf.Page
	// NextRow is where a sheet goes on, or 0.
	NextRow int
}

// Open tells a file's kind from its contents. Its errors read as "it is ...".
func Open(r io.ReaderAt, size int64) (*Document, error) {
	head := make([]byte, 1024)
	n, _ := r.ReadAt(head, 0) // a failure comes again below
	if head = head[:n]; pdf.Is(head) {
		return openPDF(r, size)
	}
	file, err := office.Open(r, size)
	switch {
	case errors.Is(err, office.ErrUnknown) && bytes.HasPrefix(head, []byte(`{\rtf`)):
		return nil, errors.New("it is in Rich Text Format (.rtf): save it as .docx")
	case errors.Is(err, office.ErrUnknown) && !bytes.ContainsRune(head, 0):
		return nil, errors.New("it is not a PDF, Office or OpenDocument file, but looks like text: fs_read_text_file reads that")
	case errors.Is(err, office.ErrUnknown):
		return nil, errors.New("it is not a PDF, Word, Excel, PowerPoint or OpenDocument file")
	case err != nil:
		return nil, err
	}
	switch file.Kind {
	case office.DOCX:
		return openWord(file)
	case office.PPTX:
		return openSlides(file)
	case office.ODT, office.ODP:
		return openOpenDocument(file)
	default:
		return openSheets(file)
	}
}

func openPDF(r io.ReaderAt, size int64) (*Document, error) {
	file, err := pdf.Open(r, size)
	if err != nil {
		return nil, err
	}
	return &Document{Kind: "PDF", Unit: "page", Count: file.Pages(), Warning: file.Warning, Page: func(index, _ int, _ time.Time) (Page, error) {
		page, err := file.Page(index)
		return Page{Page: page}, err
	}}, nil
}

func noWarning() string { return "" }
