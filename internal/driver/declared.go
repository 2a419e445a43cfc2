package driver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// A DeclaredCall is a call to a tool that the manifest lists, as the command
// and function ABIs have.
type DeclaredCall struct {
	manifest.ToolSpec
	// arguments holds the caller's, with the defaults filled in.
	arguments map[string]any
	// anyOption is set if the tool is the whole program, with no author to choose its options.
	anyOption bool
}

// Declared reads a request to a plugin whose manifest lists its tools.
func Declared(m *manifest.Manifest, method string, params json.RawMessage) (*DeclaredCall, error) {
	if method != CallTool {
		return nil, Unsupported(method)
	}
	var request struct {
		Name      string
		Arguments map[string]any
	}
	dec := json.NewDecoder(bytes.NewReader(params))
	dec.UseNumber()
	if err := dec.Decode(&request); err != nil {
		return nil, &Failure{Message: "the arguments are not a JSON object"}
	}
	tools := m.Tools
	i := slices.IndexFunc(tools, func(t manifest.ToolSpec) bool { return t.Name == request.Name })
	if i < 0 {
		return nil, &Failure{Message: fmt.Sprintf("the plugin has no tool %.80q", request.Name)}
	}
	c := &DeclaredCall{tools[i], map[string]any{}, m.Foreign && m.ABI.Traits().Component}
	for name, param := range c.Params {
		if param.Default != nil {
			c.arguments[name] = param.Default
		}
	}
	for name, value := range request.Arguments {
		if value != nil {
			c.arguments[name] = value
		}
	}
	return c, nil
}

// Stdin is the guest's stdin or Extism input.
func (c *DeclaredCall) Stdin() []byte {
	if c.Input == nil {
		return []byte(asText(c.arguments))
	}
	if document, ok := c.expandJSON(*c.Input); ok {
		return document
	}
	return []byte(c.expand(*c.Input))
}

// expandJSON fills in a template that is a JSON document, so that no value can
// add a member: within quotes a value is escaped, and elsewhere it is encoded.
func (c *DeclaredCall) expandJSON(template string) (document []byte, ok bool) {
	const mark = "\x00" // never part of JSON
	marked := manifest.Expand(template, func(string) string { return mark })
	sample := strings.TrimSpace(strings.ReplaceAll(marked, mark, "0"))
	if strings.Contains(template, mark) || !strings.Contains(sample, `"`) || sample[0] == '"' || !json.Valid([]byte(sample)) {
		return nil, false
	}
	names, quoted := manifest.Placeholders(template), false
	for i, literal := range strings.Split(marked, mark) {
		document = append(document, literal...)
		if i == len(names) {
			break
		}
		unescaped := strings.NewReplacer(`\\`, "", `\"`, "").Replace(literal)
		quoted = quoted != (strings.Count(unescaped, `"`)%2 == 1)
		if value := c.arguments[names[i]]; quoted {
			text := sandbox.JSON(asText(value))
			document = append(document, text[1:len(text)-1]...)
		} else {
			document = append(document, sandbox.JSON(value)...)
		}
	}
	return document, true
}

func (c *DeclaredCall) expand(template string) string {
	return manifest.Expand(template, func(name string) string { return asText(c.arguments[name]) })
}

// asText returns a string as it is, nothing as "", and any other value as JSON.
func asText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return string(sandbox.JSON(value))
}
