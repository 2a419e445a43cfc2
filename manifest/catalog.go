package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcprun/mcprun/internal/base/dialect"
	"github.com/mcprun/mcprun/internal/base/schema"
)

const catalogFormat = 1

// A Catalog is what a plugin offers, fixed at install: the content of
// catalog.json. Names and URIs are the plugin's own, without a prefix.
type Catalog struct {
	Format int `json:"format"`
	// Instructions are those that a stdio, quickjs or remote server gave.
	Instructions string     `json:"instructions,omitempty"`
	Tools        []Tool     `json:"tools,omitempty"`
	Prompts      []Prompt   `json:"prompts,omitempty"`
	Resources    []Resource `json:"resources,omitempty"`
	Templates    []Template `json:"resourceTemplates,omitempty"`
	Pages        []Page     `json:"pages,omitempty"`
	// LeftOut says what the server listed that cannot be offered, and why.
	LeftOut []string `json:"leftOut,omitempty"`
}

// A Tool is one tool of a catalog.
type Tool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Risk         Risk            `json:"risk"`
	Idempotent   bool            `json:"idempotent,omitempty"`
	// Additive is set if the plugin itself says that the tool destroys nothing.
	Additive bool `json:"additive,omitempty"`
	// Dedupe asks that an identical call soon after get the first one's result.
	Dedupe bool `json:"dedupe,omitempty"`
	// WritesFiles hides the tool from a user who granted no folder for writing.
	WritesFiles bool  `json:"writesFiles,omitempty"`
	Icons       Icons `json:"icons,omitempty"`
	// Meta is what the tool's _meta tells a host, such as the page that shows its result.
	Meta map[string]any `json:"_meta,omitempty"`
}

// A Prompt is one prompt of a catalog.
type Prompt struct {
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
	Icons       Icons            `json:"icons,omitempty"`
}

// A PromptArgument is one argument of a Prompt.
type PromptArgument struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// A Resource is one that the plugin offers even with no grant.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MIMEType    string `json:"mimeType,omitempty"`
	Icons       Icons  `json:"icons,omitempty"`
}

// A Template is a resource template.
type Template struct {
	URITemplate string `json:"uriTemplate"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MIMEType    string `json:"mimeType,omitempty"`
	Icons       Icons  `json:"icons,omitempty"`
}

// ParseCatalog reads a catalog.json. It is cheap, as it runs for every plugin
// at start-up; Manifest.CheckCatalog judges the content.
func ParseCatalog(data []byte) (*Catalog, error) {
	c := new(Catalog)
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), c)
	if c.Format > catalogFormat {
		return nil, fmt.Errorf("catalog.json: format %d is newer than this mcprun reads (%d): upgrade mcprun", c.Format, catalogFormat)
	}
	if err != nil {
		return nil, fmt.Errorf("catalog.json: %w", err)
	}
	c.Format = catalogFormat
	for i := range c.Tools {
		if c.Tools[i].Risk == 0 {
			c.Tools[i].Risk = RiskWrite
		}
	}
	return c, nil
}

// Encode writes c as a catalog.json. Its schemas must be JSON.
func (c *Catalog) Encode() []byte {
	versioned := *c
	versioned.Format = catalogFormat
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(versioned); err != nil {
		panic(fmt.Sprintf("manifest: a catalog holds a schema that is not JSON: %v", err))
	}
	return b.Bytes()
}

// Empty reports whether c offers nothing.
func (c *Catalog) Empty() bool {
	return len(c.Tools)+len(c.Prompts)+len(c.Resources)+len(c.Templates) == 0
}

// Tool returns the tool of that name, or nil.
func (c *Catalog) Tool(name string) *Tool {
	for i := range c.Tools {
		if c.Tools[i].Name == name {
			return &c.Tools[i]
		}
	}
	return nil
}

// CheckCatalog reports an entry of c that would spoil a client's list, or
// whose risk level the manifest's capabilities contradict.
func (m *Manifest) CheckCatalog(c *Catalog) error {
	tools, prompts := nameSet{}, nameSet{}
	for _, t := range c.Tools {
		if err := errors.Join(tools.add(m.Name, t.Name), m.checkRisk(t.Risk), t.checkSchemas()); err != nil {
			return fmt.Errorf("tool %.80q: %w", t.Name, err)
		}
	}
	for _, p := range c.Prompts {
		if err := prompts.add(m.Name, p.Name); err != nil {
			return fmt.Errorf("prompt %.80q: %w", p.Name, err)
		}
	}
	return nil
}

type nameSet map[string]bool

func (s nameSet) add(plugin, name string) error {
	listed := ClientName(plugin, name)
	switch {
	case name == "":
		return errors.New("the name is missing")
	case s[listed]:
		return errors.New("another has the same name")
	}
	s[listed] = true
	return nil
}

func (m *Manifest) checkRisk(r Risk) error {
	c := m.Capabilities
	if r == RiskPublic && (c.Files != "" || c.Storage || len(c.TCP) > 0 || len(m.Secrets) > 0) {
		return errors.New(`risk "public" is only for a plugin with no files, storage, secrets or TCP: use "read"`)
	}
	return nil
}

// checkSchemas takes any dialect. An output schema that clients cannot take is not listed.
func (t Tool) checkSchemas() error {
	if _, err := parseSchema(dialect.Standard(t.InputSchema)); err != nil {
		return fmt.Errorf("inputSchema: %w", err)
	}
	if err := schema.CheckSize(t.OutputSchema); err != nil {
		return fmt.Errorf("outputSchema: %w", err)
	}
	return nil
}

func parseSchema(raw json.RawMessage) (*jsonschema.Schema, error) {
	if err := schema.CheckSize(raw); err != nil {
		return nil, err
	}
	schema := new(jsonschema.Schema)
	if err := json.Unmarshal(raw, schema); err != nil {
		return nil, fmt.Errorf("the schema is not a JSON Schema: %w", err)
	}
	if schema.Type != "object" && !slices.Contains(schema.Types, "object") {
		return nil, errors.New(`the schema needs "type": "object" at its root`)
	}
	return schema, nil
}
