package output

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

var cursorIn = regexp.MustCompile(`^\[\d+ more characters(, in \d+ blocks?)?\. To continue, call mcprun_read_more with cursor="(.*)"\.\]$`)

func TestPagesKeepToTheBudgetAndLoseNothing(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.SampledFrom([]string{"a", "字", "line\n"}).Draw(t, "piece"), rapid.IntRange(0, 900).Draw(t, "times"))
	})
	block := rapid.Custom(func(t *rapid.T) mcp.Content {
		return rapid.SampledFrom([]mcp.Content{
			&mcp.TextContent{Text: text.Draw(t, "text")},
			&mcp.TextContent{Text: text.Draw(t, "text"), Meta: mcp.Meta{"a": "b"}, Annotations: &mcp.Annotations{Priority: 1}},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "u:r", Text: text.Draw(t, "text")}},
			&mcp.ResourceLink{URI: "u:l", Name: "l"},
			&mcp.ImageContent{Data: []byte("png"), MIMEType: "image/png"},
		}).Draw(t, "block")
	})
	whole := func(content []mcp.Content) (all string, links, images int) {
		for _, b := range content {
			all += strings.TrimPrefix(textOf(b), "u:r:\n")
			if _, ok := b.(*mcp.ResourceLink); ok {
				links++
			}
			images += len(mediaOf(b))
		}
		return all, links, images
	}
	rapid.Check(t, func(t *rapid.T) {
		var ps Pages
		content, budget := rapid.SliceOfN(block, 1, 150).Draw(t, "content"), rapid.IntRange(400, 4000).Draw(t, "budget")
		before := string(Encode(content))
		var got []mcp.Content
		for page := ps.First(&mcp.CallToolResult{Content: content}, budget, nil); ; {
			if size := start(page.Content...).left; size > budget || page.IsError {
				t.Fatalf("a page of %d: %.300s", size, Encode(page))
			}
			found := cursorIn.FindStringSubmatch(textOf(page.Content[len(page.Content)-1]))
			if found == nil {
				got = append(got, page.Content...)
				break
			}
			got, page = append(got, page.Content[:len(page.Content)-1]...), ps.Next(found[2], budget)
		}
		if fmt.Sprint(whole(got)) != fmt.Sprint(whole(content)) || string(Encode(content)) != before {
			t.Fatalf("the pages hold %s", Encode(got))
		}
	})
}

func jsonValue(t *rapid.T, depth int) any {
	switch n := rapid.IntRange(0, 12).Draw(t, "length"); rapid.IntRange(0, min(3, 1+2*depth)).Draw(t, "kind") {
	case 0:
		return int64(n)
	case 1:
		return strings.Repeat(rapid.SampledFrom([]string{"a", "字", "\x01"}).Draw(t, "piece"), n*n*n)
	case 2:
		return slices.Repeat([]any{jsonValue(t, depth-1)}, n)
	default:
		object := map[string]any{}
		for i := range n / 2 {
			object[fmt.Sprint("key", i)] = jsonValue(t, depth-1)
		}
		return object
	}
}

func TestStructuredContentIsShortenedToTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ps Pages
		whole, budget := map[string]any{"ok": true, "value": jsonValue(t, 3)}, rapid.IntRange(600, 4000).Draw(t, "budget")
		before := string(Encode(whole))
		first := ps.First(&mcp.CallToolResult{Content: Text(before).Content, StructuredContent: whole}, budget, func(map[string]any) bool { return true })
		part := first.StructuredContent.(map[string]any)
		_, noted := part[dialect.Notice]
		if noted != (chars(whole) > budget) || noted && chars(part)+start(first.Content...).left > budget || part["ok"] != true || string(Encode(whole)) != before {
			t.Fatalf("%s became %s", before, Encode(first))
		}
	})
}
