package runtime

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/driver"
)

// A wireResult is a tool's result in MCP's form.
type wireResult struct {
	Content    []*block        `json:"content"`
	Structured json.RawMessage `json:"structuredContent"`
	IsError    bool            `json:"isError"`
	Meta       mcp.Meta        `json:"_meta"`
}

// read fills w with what decodes, even if it then fails.
func (w *wireResult) read(sent *driver.Reply) (*mcp.CallToolResult, error) {
	err := sent.Decode(w)
	if err != nil {
		return nil, err
	}
	result := &mcp.CallToolResult{IsError: w.IsError, Meta: w.Meta}
	if w.Structured != nil && string(w.Structured) != "null" {
		result.StructuredContent = w.Structured
	} else if w.Content == nil {
		return nil, driver.Malformed(errors.New("it has no content"))
	}
	r := &reply{Attachments: slices.Clone(sent.Attachments)}
	if result.Content, err = convert(w.Content, r.content); err != nil {
		return nil, err
	}
	return result, nil
}

func strictResult(sent *driver.Reply) (*mcp.CallToolResult, error) { return new(wireResult).read(sent) }

// lacksData reports whether b is media whose bytes, if any, are not where MCP has them.
func lacksData(b *block) bool {
	return b != nil && (b.Type == "image" || b.Type == "audio") && b.Data == nil && b.Attachment == nil
}

// toolResult reads a tool's result. One that is JSON, but not in MCP's form, is
// read as far as it can be, since the tool has run.
func toolResult(sent *driver.Reply) (*mcp.CallToolResult, error) {
	var wire wireResult
	result, err := wire.read(sent)
	if err == nil && !slices.ContainsFunc(wire.Content, lacksData) {
		return result, nil
	}
	if !json.Valid(sent.JSON) || driver.TooManyParts(sent.JSON) || len(wire.Content) > driver.MaxBlocks {
		return result, err
	}
	result = &mcp.CallToolResult{Meta: wire.Meta}
	var loose struct{ Content, StructuredContent json.RawMessage }
	var blocks []json.RawMessage
	_ = json.Unmarshal(sent.JSON, &loose) // what is no object has neither
	if loose.Content == nil && loose.StructuredContent == nil {
		loose.Content = sent.JSON
	}
	if loose.StructuredContent != nil && string(loose.StructuredContent) != "null" {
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
	if json.Unmarshal(raw, &b) == nil && !lacksData(b) {
		if content, err := r.content(b); err == nil {
			return content, nil
		}
	}
	var loose struct {
		Type, MIMEType, Data string
		Text                 json.RawMessage
		Source               struct{ Data string } // as in Claude's API
	}
	_ = json.Unmarshal(raw, &loose) // whatever decodes is of use
	loose.Data = cmp.Or(loose.Data, loose.Source.Data)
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
