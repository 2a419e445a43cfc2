package output

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Failure returns a tool error.
func Failure(format string, args ...any) *mcp.CallToolResult {
	result := Text(fmt.Sprintf(format, args...))
	result.IsError = true
	return result
}

// Text returns a result of one text block.
func Text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// Size returns the bytes of what the model is given to read or look at.
func Size(content []mcp.Content) (size int) {
	for _, block := range content {
		switch b := block.(type) {
		case *mcp.TextContent:
			size += len(b.Text)
		case *mcp.ImageContent:
			size += len(b.Data)
		case *mcp.AudioContent:
			size += len(b.Data)
		case *mcp.EmbeddedResource:
			size += len(b.Resource.Text) + len(b.Resource.Blob)
		case *mcp.ResourceLink:
			size += len(b.URI) + len(b.Name) + len(b.Description)
		}
	}
	return size
}

// Texts returns the text of each text block.
func Texts(content []mcp.Content) []string {
	all := []string{}
	for _, block := range content {
		if text, ok := block.(*mcp.TextContent); ok {
			all = append(all, text.Text)
		}
	}
	return all
}
