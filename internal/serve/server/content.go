package server

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK's content types marshal themselves, and each level of that scans the
// bytes again. These plain forms of the bulky ones are encoded in one pass.

type textBlock struct {
	Type        string           `json:"type"`
	Text        string           `json:"text"`
	Annotations *mcp.Annotations `json:"annotations,omitempty"`
	Meta        mcp.Meta         `json:"_meta,omitempty"`
}

type mediaBlock struct {
	Type        string           `json:"type"`
	MIMEType    string           `json:"mimeType"`
	Data        []byte           `json:"data"`
	Annotations *mcp.Annotations `json:"annotations,omitempty"`
	Meta        mcp.Meta         `json:"_meta,omitempty"`
}

type resourceBlock struct {
	Type        string           `json:"type"`
	Resource    map[string]any   `json:"resource"`
	Annotations *mcp.Annotations `json:"annotations,omitempty"`
	Meta        mcp.Meta         `json:"_meta,omitempty"`
}

// block gives content in a form that the client's revision has. A client
// rejects a whole result for one kind of block that it does not know.
func (x *exchange) block(content mcp.Content) any {
	switch c := content.(type) {
	case *mcp.TextContent:
		return &textBlock{"text", c.Text, c.Annotations, c.Meta}
	case *mcp.ImageContent:
		return &mediaBlock{"image", c.MIMEType, orNoBytes(c.Data), c.Annotations, c.Meta}
	case *mcp.AudioContent:
		if x.revision < revisionAudio {
			audio := &mcp.ResourceContents{URI: "mcprun:audio", MIMEType: c.MIMEType, Blob: orNoBytes(c.Data)}
			return &resourceBlock{"resource", contents(audio), c.Annotations, c.Meta}
		}
		return &mediaBlock{"audio", c.MIMEType, orNoBytes(c.Data), c.Annotations, c.Meta}
	case *mcp.EmbeddedResource:
		return &resourceBlock{"resource", contents(c.Resource), c.Annotations, c.Meta}
	case *mcp.ResourceLink:
		if x.revision < revisionLinks {
			return &textBlock{"text", c.Name + ": " + c.URI, c.Annotations, c.Meta}
		}
	}
	return content
}

// contents always has text or a blob. The SDK writes neither for an empty file.
func contents(r *mcp.ResourceContents) map[string]any {
	wire := map[string]any{"uri": r.URI}
	if r.Blob != nil {
		wire["blob"] = r.Blob
	} else {
		wire["text"] = r.Text
	}
	if r.MIMEType != "" {
		wire["mimeType"] = r.MIMEType
	}
	if len(r.Meta) > 0 {
		wire["_meta"] = r.Meta
	}
	return wire
}

func orNoBytes(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// each maps items to a list that is never null in JSON.
func each[T, W any](items []T, wire func(T) W) []W {
	list := make([]W, len(items))
	for i, item := range items {
		list[i] = wire(item)
	}
	return list
}
