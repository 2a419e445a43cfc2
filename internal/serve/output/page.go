package output

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// ReadMoreTool is the tool that takes a cursor.
	ReadMoreTool = "mcprun_read_more"
	// noticeRoom is the part of a page that is left for the notice at its end.
	noticeRoom = 160
)

// First cuts a result's text at the budget, and holds the rest.
func (h *Pages) First(result *mcp.CallToolResult, budget int, hasSchema bool) *mcp.CallToolResult {
	paged := *result
	// Structured content cannot be cut. A tool that promised it must send it whole.
	if paged.StructuredContent != nil && !hasSchema {
		if text := Encode(paged.StructuredContent); utf8.RuneCount(text) > budget {
			if paged.StructuredContent = nil; string(Encode(ObjectIn(paged.Content))) != string(text) {
				paged.Content = slices.Concat(paged.Content, Text(string(text)).Content)
			}
		}
	}
	if !fits(paged.Content, budget) {
		var rest string
		paged.Content, rest = splitContent(paged.Content, pageSize(budget))
		left := utf8.RuneCountInString(rest)
		paged.Content = append(paged.Content, notice(h.hold(rest, left), left))
	}
	return &paged
}

// Next returns the page at a cursor.
func (h *Pages) Next(cursor string, budget int) *mcp.CallToolResult {
	at, ok := h.find(strings.Trim(cursor, `" `))
	if !ok {
		return Failure("The cursor %.40q is unknown or has expired. Call the tool again for a new one.", cursor)
	}
	if at.left <= budget {
		return Text(at.text)
	}
	part, rest := cutPage(at.text, pageSize(budget))
	left := at.left - utf8.RuneCountInString(part)
	result := Text(part)
	result.Content = append(result.Content, notice(h.advance(at, rest, left), left))
	return result
}

// pageSize leaves room for the notice, unless that would leave little else.
func pageSize(budget int) int { return max(budget-noticeRoom, (budget+1)/2) }

func notice(cursor string, left int) mcp.Content {
	return &mcp.TextContent{Text: fmt.Sprintf("[%d more characters. To continue, call %s with cursor=%q.]", left, ReadMoreTool, cursor)}
}

// textOf returns what a block adds to the model's text.
func textOf(block mcp.Content) string {
	switch b := block.(type) {
	case *mcp.TextContent:
		return b.Text
	case *mcp.EmbeddedResource:
		return b.Resource.Text
	}
	return ""
}

func fits(content []mcp.Content, budget int) bool {
	for _, block := range content {
		text := textOf(block)
		if len(text) > utf8.UTFMax*budget {
			return false
		}
		budget -= utf8.RuneCountInString(text)
	}
	return budget >= 0
}

// splitContent returns the blocks that hold the first size characters, with
// every block that is not text, and the remaining text. It changes no block.
func splitContent(content []mcp.Content, size int) (first []mcp.Content, rest string) {
	var later []string
	for _, block := range content {
		text := textOf(block)
		resource, embedded := block.(*mcp.EmbeddedResource)
		part, left := "", text
		if later == nil {
			part, left = cutPage(text, size)
			size -= utf8.RuneCountInString(part)
		}
		switch {
		case left == "":
			first = append(first, block)
			continue
		case part != "":
			// Even a resource goes on as plain text: a cut one would pass for whole.
			first = append(first, &mcp.TextContent{Text: part})
		case embedded:
			left = resource.Resource.URI + ":\n" + left
		}
		later = append(later, left)
	}
	return first, strings.Join(later, "\n")
}

// cutPage cuts text after at most size characters, at the end of a line if one
// is in the page's second half.
func cutPage(text string, size int) (part, rest string) {
	part, rest = CutChars(text, size)
	if end := strings.LastIndexByte(part, '\n') + 1; rest != "" && end > len(part)/2 {
		return text[:end], text[end:]
	}
	return part, rest
}

// CutChars cuts text after n characters.
func CutChars(text string, n int) (head, rest string) {
	for i := range text {
		if n--; n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
