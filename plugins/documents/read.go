package main

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/mcprun/mcprun/plugins/documents/convert"
)

// maxResult is the text after which no further page is begun: a few thousand
// pages. mcprun hands a result to the model in parts that fit its budget.
const maxResult = 12 << 20

type readArgs struct {
	Path     string `json:"path" description:"The file: absolute, or relative to the first granted folder."`
	Pages    string `json:"pages,omitempty" description:"The pages, slides or sheets to read, counted from 1, such as 3 or 1-5,8 or 10- or a sheet's name. All if left out."`
	StartRow int    `json:"start_row,omitempty" minimum:"1" description:"The row to start the first sheet at, to go on where a result was cut."`
}

func read(_ context.Context, args readArgs) (text string, err error) {
	name := resolve(args.Path)
	err = withDocument(name, func(doc *convert.Document) error {
		text, err = readPages(doc, args)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %s", shown(name), reason(err))
	}
	return shown(path.Base(name)) + ": " + text, nil
}

func readPages(doc *convert.Document, args readArgs) (string, error) {
	pages, err := choosePages(doc, args.Pages)
	if err != nil {
		return "", err
	}
	var (
		parts   = []string{""} // the first is for the summary
		scanned []int
		rest    string
	)
	deadline, size, row := time.Now().Add(workFor), 0, args.StartRow
	for i, index := range pages {
		if size > maxResult || time.Now().After(deadline) {
			rest = fmt.Sprintf("pages=%q", ranges(pages[i:]))
			break
		}
		page, err := doc.Page(index, row, deadline)
		if err != nil {
			return "", err
		}
		heading := label(doc, index)
		part := strings.TrimSpace("[" + strings.ToUpper(heading[:1]) + heading[1:] + "]\n\n" + page.String())
		if parts, size, row = append(parts, part), size+len(part), 0; page.Scanned {
			scanned = append(scanned, index)
		}
		if page.NextRow > 0 {
			rest = fmt.Sprintf("pages=%q and start_row=%d", ranges(pages[i:]), page.NextRow)
			break
		}
	}
	if parts[0] = summary(doc, scanned); rest != "" {
		rest = "[This result stops early. To go on, call documents_read with " + rest + ".]"
		parts[0] += "\n" + rest
		parts = append(parts, rest)
	}
	return strings.Join(parts, "\n\n"), nil
}

// summary comes first, since a model may read no more than the start of a long result.
func summary(doc *convert.Document, scanned []int) string {
	text := doc.Kind + ", " + plural(doc.Count, doc.Unit)
	if len(doc.Names) > 1 {
		text += ": " + sheetList(doc)
	}
	text += "."
	if len(scanned) > 0 {
		text += "\n" + scannedNote(doc.Unit, scanned)
	}
	if warning := doc.Warning(); warning != "" {
		text += "\n" + warning
	}
	return text
}

func scannedNote(unit string, pages []int) string {
	if len(pages) > 1 {
		unit += "s"
	}
	return fmt.Sprintf("Scanned or a picture, which takes OCR to read: %s %.500s.", unit, ranges(pages))
}
