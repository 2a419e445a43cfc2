package main

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/pdf"
)

// No further page is begun after this much text or time. The download has had
// its share of the call's 30 seconds.
const (
	maxPDFText = 4 << 20
	maxPDFTime = 15 * time.Second
)

func readPDF(doc document, body []byte) (document, error) {
	file, err := pdf.Open(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		return document{}, fmt.Errorf("cannot read the PDF at %s: %w", doc.url, err)
	}
	var text strings.Builder
	start := time.Now()
	for i := range file.Pages() {
		if text.Len() > maxPDFText || time.Since(start) > maxPDFTime {
			doc.note = fmt.Sprintf("[Only the first %d of its %d pages were read. documents_read reads any page of a saved copy.]", i, file.Pages())
			break
		}
		page, err := file.Page(i)
		if err != nil {
			return document{}, fmt.Errorf("cannot read the PDF at %s: %w", doc.url, err)
		}
		fmt.Fprintf(&text, "[Page %d]\n\n%s\n\n", i+1, page)
	}
	if warning := file.Warning(); warning != "" {
		doc.note = strings.TrimSpace(doc.note + "\n[" + warning + "]")
	}
	doc.text, doc.converted = strings.TrimSpace(text.String()), true
	return doc, nil
}
