package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/pdf"
	"github.com/mcprun/mcprun/sdk-guest/go/hosthttp/lite"
)

const (
	// maxImage is what fits, as base64, in the 5 MB that models' APIs take.
	maxImage = 3750 << 10
	// errorExcerpt is enough of an error page to hold its reason.
	errorExcerpt = 500
	// sniffLength is how much of a body tells text from other data.
	sniffLength = 1024

	userAgent = "Mozilla/5.0 (compatible; mcprun-fetch/1.0)"
	accept    = "text/markdown, text/html;q=0.9, */*;q=0.8"
)

// A document is a response as the model gets it: text or an image.
type document struct {
	url       string
	mediaType string
	text      string
	converted bool   // whether text is Markdown made from a page
	note      string // what was left out of that
	image     []byte
}

// A form is how much of a page is wanted.
type form int

const (
	content form = iota
	whole
	source
)

func load(ctx context.Context, address string, as form) (document, error) {
	if strings.TrimSpace(address) == "" {
		return document{}, errors.New("url is empty: give an address such as https://example.com/page")
	}
	header := map[string][]string{"User-Agent": {userAgent}}
	if as != source {
		header["Accept"] = []string{accept}
	}
	resp, err := lite.Do(ctx, lite.Request{URL: withScheme(address), Header: header})
	if err != nil && strings.HasPrefix(err.Error(), "may not ") {
		return document{}, err // the host explains a denial itself, and drops a bare repeat
	} else if err != nil {
		return document{}, fmt.Errorf("cannot fetch %.200s: %w", address, err)
	}
	doc, err := interpret(resp, as)
	if resp.Status/100 != 2 {
		reason := strings.TrimSpace(doc.text[:offset(doc.text, errorExcerpt)])
		return document{}, fmt.Errorf("%s answered %d %s\n%s", resp.URL, resp.Status, http.StatusText(resp.Status), reason)
	}
	return doc, err
}

// interpret goes by what a body is, and by its label only where that says more.
func interpret(resp *lite.Response, as form) (document, error) {
	contentType, body := resp.Get("Content-Type"), resp.Body
	doc := document{url: resp.URL, mediaType: mediaType(contentType)}
	sniffed := mediaType(http.DetectContentType(body))
	if doc.mediaType == "" || doc.mediaType == "application/octet-stream" || isMedia(doc.mediaType) && !isText(doc.mediaType) && (sniffed == "text/html" || sniffed == "text/xml") {
		doc.mediaType = sniffed
	}
	if sniffed == "application/pdf" || doc.mediaType == "application/pdf" && pdf.Is(body) {
		return readPDF(doc, body)
	}
	labelledText := isText(doc.mediaType)
	switch binary := looksBinary(body, contentType); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, sniffed) && (binary || !labelledText):
		if len(body) > maxImage {
			return document{}, fmt.Errorf("%s is an image of %d KiB, over the %d KiB that a model accepts", doc.url, len(body)>>10, maxImage>>10)
		}
		doc.mediaType, doc.image = sniffed, body
		return doc, nil
	case binary, !labelledText && isMedia(doc.mediaType):
		if labelledText || isMedia(sniffed) {
			doc.mediaType = sniffed
		}
		return document{}, fmt.Errorf("%s is binary data (%.80s, %d bytes), which fetch cannot show: it reads pages, PDFs, text, JSON and PNG, JPEG, GIF or WebP images", doc.url, doc.mediaType, len(body))
	}
	page := doc.mediaType == "text/html" || doc.mediaType == "application/xhtml+xml"
	doc.text = decode(body, contentType, page || strings.HasSuffix(doc.mediaType, "xml"))
	if !page || as == source || isJSON(doc.text) {
		return doc, nil
	}
	address, err := url.Parse(doc.url)
	if err == nil {
		doc.text, doc.note, err = markdown(doc.text, address, as == whole)
	}
	doc.converted = true
	return doc, err
}

func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}

func isMedia(mediaType string) bool {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	return slices.Contains([]string{"image", "audio", "video", "font"}, kind) || slices.Contains([]string{"pdf", "zip", "gzip", "x-gzip", "wasm"}, subtype)
}

// isJSON catches the many APIs that label their JSON as a page.
func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text))
}

// looksBinary reports whether a body has control bytes that text does not.
func looksBinary(body []byte, contentType string) bool {
	if bytes.HasPrefix(body, []byte{0xff, 0xfe}) || bytes.HasPrefix(body, []byte{0xfe, 0xff}) || strings.Contains(strings.ToLower(contentType), "utf-16") {
		return false
	}
	head, controls := body[:min(len(body), sniffLength)], 0
	for _, c := range head {
		if c < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", rune(c)) {
			controls++
		}
	}
	return controls*100 > len(head) // a page may have a stray one
}
