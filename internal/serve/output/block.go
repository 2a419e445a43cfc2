package output

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// fields points to what every kind of block has.
type fields struct {
	annotations **mcp.Annotations
	meta        *mcp.Meta
}

func fieldsOf(block mcp.Content) fields {
	switch b := block.(type) {
	case *mcp.TextContent:
		return fields{&b.Annotations, &b.Meta}
	case *mcp.ImageContent:
		return fields{&b.Annotations, &b.Meta}
	case *mcp.AudioContent:
		return fields{&b.Annotations, &b.Meta}
	case *mcp.EmbeddedResource:
		return fields{&b.Annotations, &b.Meta}
	case *mcp.ResourceLink:
		return fields{&b.Annotations, &b.Meta}
	}
	return fields{new(*mcp.Annotations), new(mcp.Meta)}
}

// metaOf returns a block's _meta together with its resource's, or nil.
func metaOf(block mcp.Content) map[string]any {
	meta := *fieldsOf(block).meta
	if embedded, ok := block.(*mcp.EmbeddedResource); ok && embedded.Resource.Meta != nil {
		return map[string]any{"block": map[string]any(meta), "resource": map[string]any(embedded.Resource.Meta)}
	}
	return meta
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

// mediaOf returns a block's binary data, or nil.
func mediaOf(block mcp.Content) []byte {
	switch b := block.(type) {
	case *mcp.ImageContent:
		return b.Data
	case *mcp.AudioContent:
		return b.Data
	case *mcp.EmbeddedResource:
		return b.Resource.Blob
	}
	return nil
}

// Size returns the bytes of what the model is given to read or look at.
func Size(content []mcp.Content) (size int) {
	for _, block := range content {
		size += len(textOf(block)) + len(mediaOf(block))
		if link, ok := block.(*mcp.ResourceLink); ok {
			size += len(link.URI) + len(link.Name) + len(link.Description)
		}
	}
	return size
}

// valueWeight is the memory of a block, or of a decoded JSON value, at the most.
const valueWeight = 400

// Weight is about the memory that keeping a result takes.
func Weight(result *mcp.CallToolResult) int {
	weight := weigh(result.StructuredContent) + weigh(map[string]any(result.Meta))
	for _, block := range result.Content {
		if weight += valueWeight + len(mediaOf(block)) + weigh(metaOf(block)); textOf(block) == "" {
			weight += cost(block)
		}
		weight += len(textOf(block))
	}
	return weight
}

func weigh(value any) (weight int) {
	switch v := value.(type) {
	case string:
		return len(v)
	case json.Number:
		return len(v)
	case []any:
		for _, item := range v {
			weight += valueWeight + weigh(item)
		}
	case map[string]any:
		for name, member := range v {
			weight += valueWeight + len(name) + weigh(member)
		}
	}
	return weight
}

// FilterResult rewrites all the text of a result in place.
func FilterResult(result *mcp.CallToolResult, filter func(string) string) {
	for _, block := range result.Content {
		switch Filter(map[string]any(*fieldsOf(block).meta), filter); b := block.(type) {
		case *mcp.TextContent:
			b.Text = filter(b.Text)
		case *mcp.EmbeddedResource:
			b.Resource.URI, b.Resource.Text = filter(b.Resource.URI), filter(b.Resource.Text)
			Filter(map[string]any(b.Resource.Meta), filter)
		case *mcp.ResourceLink:
			b.URI, b.Name, b.Title, b.Description = filter(b.URI), filter(b.Name), filter(b.Title), filter(b.Description)
		}
	}
	Filter(result.StructuredContent, filter)
	Filter(map[string]any(result.Meta), filter)
}
