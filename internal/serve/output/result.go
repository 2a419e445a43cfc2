package output

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/dialect"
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

// Unsent stands in for the result of a write that ran, and that cannot be sent.
// It is no error, or the model would make the change again.
func Unsent(note string) *mcp.CallToolResult {
	result := Text(note)
	result.StructuredContent = map[string]any{dialect.Notice: note}
	return result
}
