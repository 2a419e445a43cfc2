package main

import (
	"io/fs"
	"time"

	"github.com/mcprun/mcprun/plugins/documents/convert"
)

// maxKept bounds the text that is kept for the next search.
const maxKept = 32 << 20

// An extract is the text of a document, as far as there has been time to read it.
type extract struct {
	size     int64
	modified time.Time

	pieces  []piece
	bytes   int
	unit    string
	scanned []int
	flawed  []int
	// The page and row to go on at, unless it is complete.
	page, row int
	complete  bool
}

type piece struct{ label, text string }

// kept lets a search that ran out of time get further the next time, and makes
// later searches quick.
var kept struct {
	files map[string]*extract
	bytes int
}

// eachPiece calls visit with each page of a file, until the deadline.
func eachPiece(name string, info fs.FileInfo, deadline time.Time, visit func(piece)) (*extract, error) {
	e := kept.files[name]
	if e != nil {
		kept.bytes -= e.bytes
		delete(kept.files, name)
	}
	if e == nil || e.size != info.Size() || !e.modified.Equal(info.ModTime()) {
		e = &extract{size: info.Size(), modified: info.ModTime()}
	}
	for _, p := range e.pieces {
		visit(p)
	}
	if !e.complete {
		if err := withDocument(name, func(doc *convert.Document) error { return e.readOn(doc, deadline, visit) }); err != nil {
			return nil, err
		}
	}
	// A file may change again within the tick of a coarse clock.
	if e.bytes <= maxKept && time.Since(e.modified).Abs() > 2*time.Second {
		if kept.files == nil || kept.bytes+e.bytes > maxKept {
			kept.files, kept.bytes = map[string]*extract{}, 0
		}
		kept.files[name], kept.bytes = e, kept.bytes+e.bytes
	}
	return e, nil
}

func (e *extract) readOn(doc *convert.Document, deadline time.Time, visit func(piece)) error {
	for e.unit = doc.Unit; e.page < doc.Count; {
		if time.Now().After(deadline) {
			return nil
		}
		page, err := doc.Page(e.page, e.row, deadline)
		if err != nil {
			return err
		}
		p := piece{label(doc, e.page), page.Text}
		visit(p)
		if e.bytes += len(p.text) + 100; e.bytes <= maxKept {
			e.pieces = append(e.pieces, p)
		}
		if page.Scanned {
			e.scanned = append(e.scanned, e.page)
		} else if page.Flaw != "" {
			e.flawed = append(e.flawed, e.page)
		}
		if e.row = page.NextRow; e.row == 0 {
			e.page++
		}
	}
	e.complete = true
	return nil
}
