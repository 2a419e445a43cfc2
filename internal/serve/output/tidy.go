package output

import (
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tidy gives a plugin's result the one shape that the guards and clients expect:
// blocks of known kinds, and structured content that is a decoded object and has
// a text form too.
func Tidy(result *mcp.CallToolResult) error {
	for i, block := range result.Content {
		if fault := blockFault(block); fault != "" {
			return fmt.Errorf("the plugin's result is malformed: content block %d %s", i+1, fault)
		}
	}
	if raw, ok := result.StructuredContent.(json.RawMessage); ok {
		result.StructuredContent = Decode(string(raw))
	}
	if result.StructuredContent != nil && len(result.Content) == 0 {
		result.Content = Text(string(Encode(result.StructuredContent))).Content
	}
	if _, object := result.StructuredContent.(map[string]any); !object {
		result.StructuredContent = nil // Clients before 2026-07-28 reject anything else.
	}
	return nil
}

func blockFault(block mcp.Content) string {
	switch b := block.(type) {
	case *mcp.TextContent:
		return annotationFault(b.Annotations)
	case *mcp.ImageContent:
		return annotationFault(b.Annotations)
	case *mcp.AudioContent:
		return annotationFault(b.Annotations)
	case *mcp.EmbeddedResource:
		return annotationFault(b.Annotations)
	case *mcp.ResourceLink:
		if b.URI == "" || b.Name == "" {
			return "is a link without a uri or a name"
		}
		return annotationFault(b.Annotations)
	}
	return "is not text, an image, audio, a resource or a link"
}

func annotationFault(a *mcp.Annotations) string {
	if a == nil {
		return ""
	}
	for _, role := range a.Audience {
		if role != "user" && role != "assistant" {
			return `has an audience other than "user" and "assistant"`
		}
	}
	if a.Priority < 0 || a.Priority > 1 {
		return "has a priority outside 0 to 1"
	}
	return ""
}
