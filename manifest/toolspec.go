package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A ToolSpec declares a tool of a command or function plugin, whose module
// cannot be asked for a catalog, or of a component.
type ToolSpec struct {
	Name        string `toml:"name"`
	Title       string `toml:"title,omitempty"`
	Description string `toml:"description,omitempty"`
	Risk        Risk   `toml:"risk,omitzero"`
	Dedupe      bool   `toml:"dedupe,omitempty"`
	// Args and Input are templates over the tool's parameters; see Expand.
	// With no Input, the guest gets all arguments as JSON.
	Args   []string         `toml:"args,omitempty"`
	Input  *string          `toml:"input,omitempty"`
	Export string           `toml:"export,omitempty"`
	Params map[string]Param `toml:"params,omitempty"`
	// Schema is a whole JSON Schema in place of Params: a table, or JSON text.
	Schema any `toml:"schema,omitempty"`
}

// A Param is one argument of a ToolSpec. It is required unless it has a
// default or is optional.
type Param struct {
	Type        string   `toml:"type" json:"type"`
	Description string   `toml:"description,omitempty" json:"description,omitempty"`
	Default     any      `toml:"default,omitempty" json:"default,omitempty"`
	Optional    bool     `toml:"optional,omitempty" json:"-"`
	Enum        []any    `toml:"enum,omitempty" json:"enum,omitempty"`
	Minimum     *float64 `toml:"minimum,omitempty" json:"minimum,omitempty"`
	Maximum     *float64 `toml:"maximum,omitempty" json:"maximum,omitempty"`
	Pattern     string   `toml:"pattern,omitempty" json:"pattern,omitempty"`
	// Items describes an array's elements. The default is strings.
	Items *Param `toml:"items,omitempty" json:"items,omitempty"`
}

// DeclaresTools reports whether the manifest, not the module, lists the tools.
func (m *Manifest) DeclaresTools() bool { return m.ABI.Traits().DeclaresTools }

// Catalog returns the tools that the manifest declares.
func (m *Manifest) Catalog() (*Catalog, error) {
	c := &Catalog{Format: catalogFormat}
	for _, spec := range m.Tools {
		tool, err := spec.tool()
		if err != nil {
			return nil, fmt.Errorf("tool %.80q: %w", spec.Name, err)
		}
		c.Tools = append(c.Tools, tool)
	}
	return c, nil
}

func (s ToolSpec) tool() (Tool, error) {
	tool := Tool{Name: s.Name, Title: s.Title, Description: s.Description, Risk: cmp.Or(s.Risk, RiskWrite), Dedupe: s.Dedupe}
	schema := s.Schema
	if text, ok := schema.(string); ok {
		schema = json.RawMessage(text)
	} else if schema == nil {
		schema = s.paramSchema()
	}
	var err error
	if tool.InputSchema, err = json.Marshal(schema); err != nil {
		return tool, fmt.Errorf("the schema is not JSON: %w", err)
	}
	return tool, nil
}

func (s ToolSpec) paramSchema() map[string]any {
	properties := map[string]Param{}
	schema := map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
	var required []string
	for _, name := range sortedKeys(s.Params) {
		p := s.Params[name]
		if p.Type == "array" && p.Items == nil {
			p.Items = &Param{Type: "string"}
		}
		properties[name] = p
		if p.Default == nil && !p.Optional {
			required = append(required, name)
			schema["required"] = required
		}
	}
	return schema
}

func (m *Manifest) checkTools() *fault {
	switch {
	case m.DeclaresTools() && len(m.Tools) == 0:
		return faultAt(fmt.Errorf("abi %q needs at least one [[tools]] table", m.ABI), "abi")
	case !m.DeclaresTools() && !m.ABI.Traits().Component && len(m.Tools) > 0:
		return faultAt(fmt.Errorf(`with abi %q the module lists its own tools: [[tools]] is for "command" and "function", or "component"`, m.ABI), "tools", "0")
	}
	seen := map[string]bool{}
	for i, spec := range m.Tools {
		f := m.checkSpec(spec)
		if f == nil && seen[spec.Name] {
			f = faultAt(errors.New("another tool has the same name"), "name")
		}
		if f != nil {
			return faultAt(fmt.Errorf("tool %.80q: %w", spec.Name, f.err), append([]string{"tools", strconv.Itoa(i)}, f.key...)...)
		}
		seen[spec.Name] = true
	}
	return nil
}

func (m *Manifest) checkSpec(s ToolSpec) *fault {
	typed := m.ABI.Traits().Component && s.Export != ""
	switch {
	case s.Name == "":
		return faultAt(errors.New("the name is missing"), "name")
	case !m.ABI.Traits().Library && !typed && s.Export != "":
		return faultAt(errors.New(`export is for abi "function" and "component"`), "export")
	case typed && (len(s.Args) > 0 || s.Input != nil || s.Schema != nil):
		return faultAt(errors.New("a component's function has the parameters of its WIT: args, input and schema are for a command, which has no export"), "export")
	case m.ABI.Traits().Library && len(s.Args) > 0:
		return faultAt(errors.New(`args is for abi "command"`), "args")
	case s.Schema != nil && len(s.Params) > 0:
		return faultAt(errors.New("give params or schema, not both"), "schema")
	}
	for _, name := range sortedKeys(s.Params) {
		if p := s.Params[name]; typed && !reflect.DeepEqual(p, Param{Description: p.Description}) {
			return faultAt(errors.New("a component's function has the types of its WIT: give only a description"), "params", name)
		} else if err := errors.Join(checkKey(name, ""), p.check()); err != nil && !typed {
			return faultAt(err, "params", name)
		}
	}
	if f := faultAt(m.checkRisk(s.Risk), "risk"); f != nil {
		return f
	}
	names, err := s.paramNames()
	if err != nil {
		return faultAt(err, "schema")
	}
	if f := faultAt(checkTemplates(names, s.Args...), "args"); f != nil || s.Input == nil {
		return f
	}
	return faultAt(checkTemplates(names, *s.Input), "input")
}

func (p Param) check() error {
	types := []string{"string", "integer", "number", "boolean", "array", "object"}
	if !slices.Contains(types, p.Type) {
		return textfile.Unknown("type", p.Type, types)
	}
	if p.Items != nil {
		return p.Items.check()
	}
	return nil
}

// paramNames returns the tool's parameters, sorted.
func (s ToolSpec) paramNames() ([]string, error) {
	if s.Schema == nil {
		return sortedKeys(s.Params), nil
	}
	tool, err := s.tool()
	if err != nil {
		return nil, err
	}
	schema, err := parseSchema(tool.InputSchema)
	if err != nil {
		return nil, err
	}
	return sortedKeys(schema.Properties), nil
}

func checkTemplates(params []string, templates ...string) error {
	for _, template := range templates {
		for _, name := range Placeholders(template) {
			if _, ok := slices.BinarySearch(params, name); !ok {
				return fmt.Errorf("%w (write {{%s}} for the text itself)", textfile.Unknown("parameter", name, params), name)
			}
		}
	}
	return nil
}
