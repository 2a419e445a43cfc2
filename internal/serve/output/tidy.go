package output

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"
)

// modelImages are the types of image that the models' APIs all take. One of
// another type, or under the wrong one, makes them refuse the whole conversation.
var modelImages = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Tidy gives a plugin's result the one shape that the guards and clients expect:
// sound blocks, and structured content that is a decoded object and has a text
// form too. It adds a block only for structured content.
func Tidy(result *mcp.CallToolResult) {
	for i, block := range result.Content {
		if a := fieldsOf(block).annotations; *a != nil && !sound(*a) {
			*a = nil
		}
		switch b := block.(type) {
		case *mcp.ImageContent:
			result.Content[i] = tidyImage(b)
		case *mcp.ResourceLink:
			if b.Name = cmp.Or(b.Name, b.URI); b.URI == "" {
				result.Content[i] = &mcp.TextContent{Text: string(Encode(b))}
			}
		}
	}
	if raw, ok := result.StructuredContent.(json.RawMessage); ok {
		result.StructuredContent = Decode(string(raw))
	}
	// Clients before 2026-07-28 reject structured content that is no object.
	if _, object := result.StructuredContent.(map[string]any); result.StructuredContent != nil && (!object || len(result.Content) == 0) {
		if result.Content = withText(result.Content, result.StructuredContent); !object {
			result.StructuredContent = nil
		}
	}
}

func sound(a *mcp.Annotations) bool {
	_, err := time.Parse(time.RFC3339, a.LastModified)
	return a.Priority >= 0 && a.Priority <= 1 && len(a.Audience) <= 2 && (a.LastModified == "" || err == nil) &&
		!slices.ContainsFunc(a.Audience, func(role mcp.Role) bool { return role != "user" && role != "assistant" })
}

// tidyImage types an image by its bytes, and makes a resource of any other.
func tidyImage(b *mcp.ImageContent) mcp.Content {
	if found := http.DetectContentType(b.Data); strings.HasPrefix(found, "image/") {
		b.MIMEType = found
	}
	if len(b.Data) == 0 {
		return &mcp.TextContent{Text: "[An image with no data.]"}
	} else if slices.Contains(modelImages, b.MIMEType) {
		return b
	}
	resource := &mcp.ResourceContents{URI: "mcprun:image", MIMEType: b.MIMEType, Blob: b.Data}
	if strings.HasPrefix(b.MIMEType, "image/svg") && utf8.Valid(b.Data) {
		resource.Text, resource.Blob = string(b.Data), nil
	}
	return &mcp.EmbeddedResource{Resource: resource, Annotations: b.Annotations, Meta: b.Meta}
}

// withText adds a value's JSON to content, unless that begins with it.
func withText(content []mcp.Content, value any) []mcp.Content {
	encoded := Encode(value)
	if len(content) > 0 {
		if text := textOf(content[0]); text == value || fingerprint([]byte(text)) == fingerprint(encoded) {
			return content
		}
	}
	return slices.Concat(content, Text(string(encoded)).Content)
}

var seed = maphash.MakeSeed()

// fingerprint is the same for JSON that differs in spacing, escapes or order.
// Decoding it to compare could take a hundred times its size.
func fingerprint(data []byte) (sum uint64) {
	if !json.Valid(data) {
		return 0
	}
	for tokens := fastjson.NewTokenizer(data); tokens.Next(); {
		switch tokens.Kind().Class() {
		case fastjson.String:
			sum += maphash.Bytes(seed, tokens.String())
		case fastjson.Num:
			sum += maphash.Comparable(seed, tokens.Float())
		default:
			sum += maphash.Bytes(seed, tokens.Value)
		}
	}
	return sum
}
