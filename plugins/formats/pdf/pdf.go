// Package pdf reads the text of a PDF file as Markdown, a page at a time.
package pdf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/pdf/font"
	"github.com/mcprun/mcprun/plugins/formats/pdf/layout"
	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// Is reports whether a file that starts with head is a PDF.
func Is(head []byte) bool {
	const within = 1024 // some have a mail's or a printer's header first
	return !bytes.HasPrefix(head, []byte("PK")) && bytes.Contains(head[:min(len(head), within)], []byte("%PDF-"))
}

// A Document is an open PDF.
type Document struct {
	file  *object.File
	pages []object.Value
	fonts map[int]*font.Font
	// blank holds the forms that turned out to draw no text, by number.
	blank  map[int]bool
	tags   tags
	layout layout.Page
	// columns holds those of each page that was read, for a table that goes on.
	columns map[int]layout.Columns
}

// Open finds a file's pages. Its errors read as "it is ...".
func Open(r io.ReaderAt, size int64) (*Document, error) {
	file, err := object.Open(r, size)
	if err != nil {
		return nil, err
	}
	d := &Document{file: file, fonts: map[int]*font.Font{}, blank: map[int]bool{}, columns: map[int]layout.Columns{}}
	d.findPages(file.Root().Key("Pages"), map[int]bool{}, 0)
	if len(d.pages) == 0 {
		file.Repair()
		d.pages = file.OfType("Page")
	}
	if len(d.pages) == 0 {
		return nil, cmp.Or(file.Err(), errors.New("it is damaged or cut short: no page can be found in it"))
	}
	return d, file.Err()
}

// maxTreeDepth bounds the walks up and down a file's trees, which may have loops.
const maxTreeDepth = 64

func (d *Document) findPages(node object.Value, seen map[int]bool, depth int) {
	kids := node.Key("Kids")
	switch {
	case !d.file.Spend(1000):
	case !kids.Exists() && node.Key("Type").Name() != "Pages" && (depth > 0 || node.IsDict()):
		d.pages = append(d.pages, node) // even one that is lost, so that the rest keep their numbers
	case depth < maxTreeDepth && !seen[node.ID]:
		seen[node.ID] = node.ID != 0
		for kid := range kids.Each {
			d.findPages(kid, seen, depth+1)
		}
	}
}

func inherited(node object.Value, key string) object.Value {
	for range maxTreeDepth {
		if v := node.Key(key); v.Exists() || !node.Exists() {
			return v
		}
		node = node.Key("Parent")
	}
	return object.Value{}
}

// Pages returns how many there are.
func (d *Document) Pages() int { return len(d.pages) }

// Warning says what is wrong with the file as a whole, as far as it has been read, or is "".
func (d *Document) Warning() string {
	switch {
	case d.file.Repaired:
		return "The file is damaged. This is what could be recovered, and parts may be missing."
	case d.file.Root().Key("AcroForm").Key("XFA").Exists() && d.file.Root().Key("NeedsRendering").Exists():
		return "The file is an XFA form, which only Adobe's readers can show. Its pages may hold just a notice."
	case d.file.Root().Key("Collection").Exists():
		return "The file is a portfolio. The files attached to it are not read."
	}
	return ""
}

// A Page is what could be read of one.
type Page struct {
	Text string
	// Scanned says that it is a picture, with no text or only a stamp.
	Scanned bool
	// Flaw says why text is missing from it, if any may be.
	Flaw string
}

// String returns the text, with the flaw in brackets.
func (p Page) String() string {
	if p.Flaw == "" {
		return p.Text
	}
	return strings.TrimLeft(p.Text+"\n\n["+p.Flaw+"]", "\n")
}

// Page reads a page, counted from 0. An error concerns the whole file.
func (d *Document) Page(index int) (Page, error) { return d.page(index, maxLookBack) }

// maxLookBack is how many pages before one that is asked for are read to find a table's columns.
const maxLookBack = 8

// columnsAbove returns those of the page before index, which it may have to read.
func (d *Document) columnsAbove(index, lookBack int) layout.Columns {
	if _, known := d.columns[index-1]; !known && index > 0 && lookBack > 0 {
		aside := *d // with a layout of its own, since the later page's is in use
		aside.layout = layout.Page{}
		_, _ = aside.page(index-1, lookBack-1) // the file keeps the error
	}
	return d.columns[index-1]
}

func (d *Document) page(index, lookBack int) (Page, error) {
	// A scanner or a court adds a line of real text to a picture of a page.
	const stampWords, mostOfPage = 20, 0.6
	node, damaged := d.pages[index], d.file.Damaged
	c := d.newCanvas(node)
	var content []byte
	for part := range node.Key("Contents").Each {
		if data := part.Bytes(); content == nil {
			content = data
		} else if content = append(append(content, '\n'), data...); len(content) > maxContent {
			c.crowded = true
			break
		}
	}
	c.run(content, inherited(node, "Resources"))
	comments := c.annotate(node)
	if err := d.file.Err(); err != nil {
		return Page{}, err
	}
	c.lost = c.lost || d.file.Damaged > damaged
	text, columns := d.layout.Markdown(func() layout.Columns { return d.columnsAbove(index, lookBack) })
	d.columns[index] = columns
	page := Page{Text: strings.TrimSpace(text + comments)}
	switch words := d.layout.Words(); {
	case c.crowded:
		page.Flaw = "This page draws too much to be read in full."
	case !node.IsDict(), c.lost, d.file.Repaired && len(content) == 0 && words == 0:
		page.Flaw = "This page is damaged, and text may be missing."
	case c.unknown > 0 && 20*c.unknown > c.glyphs:
		page.Flaw = fmt.Sprintf("%d characters on this page are in a font that does not say which they are. Reading them takes OCR.", c.unknown)
	case words == 0 && c.pictured > 0:
		page.Scanned, page.Flaw = true, "This page is a scanned image or a picture, with no text layer. Reading it takes OCR."
	case words <= stampWords && c.glyphs <= 6*stampWords && c.pictured > mostOfPage*c.box.area() && !c.invisible:
		page.Scanned, page.Flaw = true, "Most of this page is a picture, perhaps a scan. Reading any text in that takes OCR."
	case words == 0 && c.curves > 500:
		page.Flaw = "This page is a drawing with no text layer. Reading any letters in it takes OCR."
	}
	return page, nil
}
