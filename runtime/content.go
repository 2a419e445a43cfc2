package runtime

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/driver"
)

type object = map[string]any

// A block is an MCP content block, or a resource's contents, as a guest wrote
// it. Attachment stands in for its text or data.
type block struct {
	Type        string          `json:"type"`
	Text        *string         `json:"text"`
	Data        []byte          `json:"data"`
	Blob        []byte          `json:"blob"`
	Attachment  *int            `json:"attachment"`
	Binary      bool            `json:"binary"`
	MIMEType    string          `json:"mimeType"`
	Resource    *block          `json:"resource"`
	URI         string          `json:"uri"`
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Size        *int64          `json:"size"`
	Annotations json.RawMessage `json:"annotations"`
	Meta        mcp.Meta        `json:"_meta"`
}

// A reply is a driver's, as a source of content.
type reply driver.Reply

// payload returns a block's attachment, which no other block may then use.
func (r *reply) payload(b *block) (string, error) {
	i := *b.Attachment
	if i < 0 || i >= len(r.Attachments) {
		return "", fmt.Errorf("there is no attachment %d", i)
	}
	data := r.Attachments[i]
	r.Attachments[i] = ""
	return data, nil
}

func (r *reply) text(b *block) (string, error) {
	if b.Attachment == nil {
		if b.Text == nil {
			return "", errors.New("a text block has no text")
		}
		return *b.Text, nil
	}
	text, err := r.payload(b)
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return text, err
}

func (r *reply) data(b *block, inline []byte) ([]byte, error) {
	if b.Attachment == nil {
		return inline, nil
	}
	data, err := r.payload(b)
	return []byte(data), err
}

func (r *reply) content(b *block) (mcp.Content, error) {
	if b == nil {
		return nil, errors.New("a content block is null")
	}
	// Annotations are advice, and guests disagree on their form.
	var annotations *mcp.Annotations
	if b.Annotations != nil && json.Unmarshal(b.Annotations, &annotations) != nil {
		annotations = nil
	}
	switch b.Type {
	case "text":
		text, err := r.text(b)
		return &mcp.TextContent{Text: text, Meta: b.Meta, Annotations: annotations}, err
	case "image":
		data, err := r.data(b, b.Data)
		return &mcp.ImageContent{Data: data, MIMEType: b.MIMEType, Meta: b.Meta, Annotations: annotations}, err
	case "audio":
		data, err := r.data(b, b.Data)
		return &mcp.AudioContent{Data: data, MIMEType: b.MIMEType, Meta: b.Meta, Annotations: annotations}, err
	case "resource":
		if b.Resource == nil && b.Text != nil {
			// hyper-mcp's first version puts a resource's text in the block itself.
			return &mcp.TextContent{Text: *b.Text, Annotations: annotations}, nil
		}
		contents, err := r.contents(b.Resource)
		return &mcp.EmbeddedResource{Resource: contents, Meta: b.Meta, Annotations: annotations}, err
	case "resource_link":
		return &mcp.ResourceLink{
			URI: b.URI, Name: b.Name, Title: b.Title, Description: b.Description,
			MIMEType: b.MIMEType, Size: b.Size, Meta: b.Meta, Annotations: annotations,
		}, nil
	}
	return nil, fmt.Errorf("%.40q is not a type of content", b.Type)
}

func (r *reply) contents(b *block) (*mcp.ResourceContents, error) {
	if b == nil || b.URI == "" {
		return nil, errors.New("a resource has no uri")
	}
	contents := &mcp.ResourceContents{URI: b.URI, MIMEType: b.MIMEType, Meta: b.Meta}
	var err error
	if b.Binary || b.Blob != nil {
		contents.Blob, err = r.data(b, b.Blob)
	} else {
		contents.Text, err = r.text(b)
	}
	return contents, err
}

// convert applies f to each block of a result.
func convert[B, T any](blocks []B, f func(B) (T, error)) ([]T, error) {
	if len(blocks) > driver.MaxBlocks {
		return nil, driver.Malformed(errors.New("it has too many parts"))
	}
	converted := make([]T, len(blocks))
	for i, b := range blocks {
		var err error
		if converted[i], err = f(b); err != nil {
			return nil, driver.Malformed(err)
		}
	}
	return converted, nil
}
