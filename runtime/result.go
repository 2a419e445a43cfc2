package runtime

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/driver"
)

// toolResult reads a tool's result. One that is JSON, but not in MCP's form, is
// read as far as it can be, since the tool has run.
func toolResult(sent *driver.Reply) (*mcp.CallToolResult, error) {
	var wire struct {
		Content    []*block        `json:"content"`
		Structured json.RawMessage `json:"structuredContent"`
		IsError    bool            `json:"isError"`
		Meta       mcp.Meta        `json:"_meta"`
	}
	err := sent.Decode(&wire)
	result := &mcp.CallToolResult{IsError: wire.IsError, Meta: wire.Meta}
	if wire.Structured != nil && string(wire.Structured) != "null" {
		result.StructuredContent = wire.Structured
	}
	if err == nil && (wire.Content != nil || result.StructuredContent != nil) {
		r := &reply{Attachments: slices.Clone(sent.Attachments)}
		if result.Content, err = convert(wire.Content, r.content); err == nil {
			return result, nil
		}
	}
	if !json.Valid(sent.JSON) || driver.TooManyParts(sent.JSON) || len(wire.Content) > driver.MaxBlocks {
		return nil, err
	}
	var loose struct{ Content, StructuredContent json.RawMessage }
	var blocks []json.RawMessage
	_ = json.Unmarshal(sent.JSON, &loose) // what is no object has neither
	if loose.Content == nil && loose.StructuredContent == nil {
		loose.Content = sent.JSON
	}
	if result.StructuredContent = nil; loose.StructuredContent != nil && string(loose.StructuredContent) != "null" {
		result.StructuredContent = loose.StructuredContent
	}
	if loose.Content != nil && json.Unmarshal(loose.Content, &blocks) != nil {
		blocks = []json.RawMessage{loose.Content}
	}
	result.IsError = saysError(sent.JSON)
	result.Content, err = convert(blocks, (*reply)(sent).looseContent)
	return result, err
}

// saysError reports whether a result has any of the ways in which servers mark a failure.
func saysError(result []byte) bool {
	var marks struct {
		IsError json.RawMessage
		Snake   json.RawMessage `json:"is_error"`
		Error   json.RawMessage
	}
	_ = json.Unmarshal(result, &marks) // what is no object has none
	return slices.ContainsFunc([]json.RawMessage{marks.IsError, marks.Snake, marks.Error}, func(mark json.RawMessage) bool {
		return !slices.Contains([]string{"", "null", "false", "0"}, strings.Trim(string(mark), `"`))
	})
}

// unreadResult stands in for a write's result that is too large to read. Unless
// that was an error, this is none, or the caller would make the change again.
func unreadResult(sent []byte, cause error) *mcp.CallToolResult {
	note := "The tool ran, and need not be called again, but " + cause.Error()
	if saysError(sent) {
		note = "The tool failed, and " + cause.Error()
	}
	return &mcp.CallToolResult{IsError: saysError(sent), Content: []mcp.Content{&mcp.TextContent{Text: note}}}
}

// looseContent reads a block in MCP's form, else as media in another, else as text.
func (r *reply) looseContent(raw json.RawMessage) (mcp.Content, error) {
	var b *block
	if json.Unmarshal(raw, &b) == nil {
		if content, err := r.content(b); err == nil {
			return content, nil
		}
	}
	var loose struct {
		Type, MIMEType, Data string
		Text                 json.RawMessage
	}
	_ = json.Unmarshal(raw, &loose) // whatever decodes is of use
	if _, data, isURL := strings.Cut(loose.Data, ";base64,"); isURL {
		loose.Data = data
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(loose.Data))
	switch isMedia := err == nil && len(data) > 0; {
	case isMedia && loose.Type == "image":
		return &mcp.ImageContent{Data: data, MIMEType: loose.MIMEType}, nil
	case isMedia && loose.Type == "audio":
		return &mcp.AudioContent{Data: data, MIMEType: loose.MIMEType}, nil
	case isMedia && loose.Type == "blob": // as the reference file server sends other files
		return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "mcprun:blob", MIMEType: loose.MIMEType, Blob: data}}, nil
	case loose.Text != nil && (loose.Type == "text" || loose.Type == ""):
		raw = loose.Text
	}
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // any other value stays JSON
	return &mcp.TextContent{Text: strings.ToValidUTF8(text, "\uFFFD")}, nil
}
