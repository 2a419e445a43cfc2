package call

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/manifest"
)

const (
	readMoreTool = "mcprun_read_more"
	// noticeRoom is the part of a page that is left for the notice at its end.
	noticeRoom = 160
)

func init() {
	builtins = append(builtins, &builtin{
		tool: manifest.Tool{
			Name:        readMoreTool,
			Description: "Returns the next part of a long result. Use it when a result ends with a cursor and you need the rest.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{"cursor":{"type":"string","description":"From the end of the last part."}},"required":["cursor"]}`),
			Risk:        manifest.RiskRead,
		},
		listed: func(_ *Chain, l *lineup.Lineup) bool { return l.Guards.MaxOutput.Value > 0 && len(l.Tools) > 0 },
		run:    (*Chain).readMore,
	})
}

// page cuts a result's text at the output budget, and holds the rest.
func (c *Chain) page(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error) {
	result, err := next(ctx, r)
	budget := r.Lineup.Guards.MaxOutput.Value
	if budget == 0 || r.Method != MethodCallTool {
		return result, err
	}
	if err != nil {
		if len(err.Error()) <= budget || ctx.Err() != nil {
			return nil, err
		}
		result = Failure("%v", err)
	}
	paged := *result
	// Structured content cannot be cut. A tool that promised it must send it whole.
	if paged.StructuredContent != nil && r.Tool.OutputSchema == nil {
		if text := encodeJSON(paged.StructuredContent); utf8.RuneCount(text) > budget {
			if paged.StructuredContent = nil; string(encodeJSON(objectInText(paged.Content))) != string(text) {
				paged.Content = slices.Concat(paged.Content, Text(string(text)).Content)
			}
		}
	}
	if !fits(paged.Content, budget) {
		var rest string
		paged.Content, rest = splitContent(paged.Content, pageSize(budget))
		left := utf8.RuneCountInString(rest)
		paged.Content = append(paged.Content, notice(c.pages.hold(rest, left), left))
	}
	return &paged, nil
}

func (c *Chain) readMore(_ context.Context, r *Request) (*mcp.CallToolResult, error) {
	var args struct{ Cursor string }
	if err := json.Unmarshal(r.Args, &args); err != nil {
		return nil, err
	}
	at, ok := c.pages.find(strings.Trim(args.Cursor, `" `))
	if !ok {
		return Failure("The cursor %.40q is unknown or has expired. Call the tool again for a new one.", args.Cursor), nil
	}
	budget := r.Lineup.Guards.MaxOutput.Value
	if at.left <= budget {
		return Text(at.text), nil
	}
	part, rest := cutPage(at.text, pageSize(budget))
	left := at.left - utf8.RuneCountInString(part)
	result := Text(part)
	result.Content = append(result.Content, notice(c.pages.advance(at, rest, left), left))
	return result, nil
}

// pageSize leaves room for the notice, unless that would leave little else.
func pageSize(budget int) int { return max(budget-noticeRoom, (budget+1)/2) }

func notice(cursor string, left int) mcp.Content {
	return &mcp.TextContent{Text: fmt.Sprintf("[%d more characters. To continue, call %s with cursor=%q.]", left, readMoreTool, cursor)}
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
	part, rest = cutChars(text, size)
	if end := strings.LastIndexByte(part, '\n') + 1; rest != "" && end > len(part)/2 {
		return text[:end], text[end:]
	}
	return part, rest
}

func cutChars(text string, n int) (head, rest string) {
	for i := range text {
		if n--; n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
