package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/base/dialect"
)

// Icons is MCP's list of icons, as JSON, or "" for none.
type Icons string

// MarshalJSON writes the list.
func (i Icons) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(i, "[]")), nil }

// UnmarshalJSON keeps the images that are written in place or have an https address.
func (i *Icons) UnmarshalJSON(list []byte) error {
	*i = ""
	if icons := apps.Icons(list); len(icons) > 0 {
		data, err := json.Marshal(icons)
		*i = Icons(data)
		return err
	}
	return nil
}

// A Page is the HTML of an MCP App. A host runs it outside the sandbox, so it
// gets the one that the user accepted, and the plugin is never asked for it.
type Page struct {
	URI      string `json:"uri"`
	MIMEType string `json:"mimeType"`
	Text     string `json:"text"`
	// Meta names the sites and permissions that the page asks the host for.
	Meta map[string]any `json:"_meta,omitempty"`
}

// Page returns the page that has this URI, or nil.
func (c *Catalog) Page(uri string) *Page {
	for i := range c.Pages {
		if c.Pages[i].URI == uri {
			return &c.Pages[i]
		}
	}
	return nil
}

func (p Page) parts() []string {
	content := fmt.Sprintf("%d bytes, sha256:%x", len(p.Text), sha256.Sum256([]byte(p.Text)))
	return []string{"", content, "type", p.MIMEType, "_meta", canonicalMeta(p.Meta)}
}

func canonicalMeta(meta map[string]any) string {
	if len(meta) == 0 {
		return ""
	}
	data, _ := json.Marshal(meta) // it was decoded from JSON
	return dialect.Canonical(data)
}
