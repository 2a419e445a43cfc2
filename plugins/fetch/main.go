package main

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// keepFor is how long a document is kept for its next part.
const keepFor = 10 * time.Minute

type arguments struct {
	URL        string `json:"url" description:"The address, starting with https:// or http://."`
	MaxLength  int    `json:"max_length" default:"5000" minimum:"1" maximum:"999999" description:"The most characters to return."`
	StartIndex int    `json:"start_index" default:"0" minimum:"0" description:"The character to start at, to go on where an earlier result was cut."`
	Raw        bool   `json:"raw" default:"false" description:"Return a page's HTML source instead of Markdown."`
	Full       bool   `json:"full" default:"false" description:"Also convert a page's navigation, sidebars, footers and hidden parts."`
}

func (args arguments) form() form {
	switch {
	case args.Raw:
		return source
	case args.Full:
		return whole
	}
	return content
}

func init() {
	mcprun.AddTool(mcprun.Tool{
		Name:  "fetch",
		Title: "Fetch a URL",
		Description: "Fetches a URL: a web page's main content or a PDF's text as Markdown, JSON and text as they are, an image as an image. " +
			"Use it when the user gives a link or needs current information from a known address. It runs no JavaScript.",
		Risk: mcprun.RiskPublic,
	}, fetch)
}

// last is the document that was cut short most recently. Its later parts come
// from here, so that they fit together even if the page changes meanwhile.
var last struct {
	document
	url  string
	form form
	at   time.Time
}

func fetch(ctx context.Context, args arguments) ([]mcprun.Content, error) {
	doc := last.document
	if args.StartIndex == 0 || last.url != args.URL || last.form != args.form() || time.Since(last.at) > keepFor {
		last.document, last.at = document{}, time.Time{}
		var err error
		if doc, err = load(ctx, args.URL, args.form()); err != nil {
			return nil, err
		}
	}
	if doc.image != nil {
		return []mcprun.Content{mcprun.Image(doc.image, doc.mediaType)}, nil
	}
	part, more := excerpt(doc.text, args.StartIndex, args.MaxLength)
	if more && last.at.IsZero() {
		last.document, last.url, last.form, last.at = doc, args.URL, args.form(), time.Now()
	}
	if doc.converted {
		part = "Contents of " + doc.url + ":\n" + part
	}
	if doc.note != "" {
		part += "\n\n" + doc.note
	}
	return []mcprun.Content{mcprun.Text(part)}, nil
}

// excerpt returns length characters from start, with a note if that is not the end.
func excerpt(text string, start, length int) (part string, more bool) {
	rest := text[offset(text, start):]
	switch {
	case text == "":
		return "(The response is empty.)", false
	case rest == "":
		return fmt.Sprintf("No more content: it is %d characters long.", utf8.RuneCountInString(text)), false
	}
	end := offset(rest, length)
	if end == len(rest) {
		return rest, false
	}
	return fmt.Sprintf("%s\n\n[Content truncated: %d characters are left. To go on, call fetch with start_index=%d.]",
		rest[:end], utf8.RuneCountInString(rest[end:]), start+length), true
}

// offset returns the byte at which a character starts, or the text's length.
func offset(text string, character int) int {
	for i := range text {
		if character--; character < 0 {
			return i
		}
	}
	return len(text)
}

func withScheme(address string) string {
	if address = strings.TrimSpace(address); !strings.Contains(strings.SplitN(address, "?", 2)[0], "://") {
		return "https://" + address
	}
	return address
}

func main() {}
