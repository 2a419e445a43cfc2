package component

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// A toolbox is the tools of a component that is no server: its functions, or
// those that the manifest lists, each of which is a function or a command line.
type toolbox struct {
	// functions holds those tools that are functions, by the tool's name.
	functions map[string]component.Signature
	component *component.Component
	manifest  *manifest.Manifest
	// specs are the manifest's tools, or else one for each function.
	specs []manifest.ToolSpec
}

// toolName is Wassette's: the interface and the function, in lower case, with
// "_" for whatever is not a letter, a digit or a hyphen.
func toolName(f component.Signature) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
			return r
		}
		return '_'
	}, strings.ToLower(fullName(f)))
}

// toolNames gives each function its toolName. A client's limit would cut the function
// off the end of a long one, so that loses its package, and then its interface, instead.
func toolNames(plugin string, functions []component.Signature) (names []string) {
	forms := func(f component.Signature) []string {
		return slices.Compact([]string{toolName(f), toolName(component.Signature{Interface: shortInterface(f), Name: f.Name}), strings.ToLower(f.Name)})
	}
	wanted := map[string]int{}
	for _, f := range functions {
		for _, name := range forms(f) {
			wanted[name]++
		}
	}
	for _, f := range functions {
		all := forms(f)
		fitting := slices.IndexFunc(all, func(name string) bool {
			return strings.HasSuffix(manifest.ClientName(plugin, name), name) && (name == all[0] || wanted[name] == 1)
		})
		names = append(names, all[max(fitting, 0)])
	}
	return names
}

func newToolbox(c *component.Component, m *manifest.Manifest) (*toolbox, error) {
	b := &toolbox{functions: map[string]component.Signature{}, component: c, manifest: m, specs: m.Tools}
	exported := slices.DeleteFunc(slices.Clone(c.ExportedFuncs()), func(f component.Signature) bool { return !isTool(f) })
	if len(m.Args) > 0 {
		return nil, errors.New("args at the top of the manifest is for an MCP server, which exports wasi:cli/run and has no [[tools]]")
	} else if len(m.Tools) == 0 && len(exported) == 0 {
		return nil, errNoTools(c)
	}
	for _, spec := range m.Tools {
		if err := b.bind(spec, exported); err != nil {
			return nil, fmt.Errorf("tool %.80q: %w", spec.Name, err)
		}
	}
	if len(m.Tools) == 0 {
		for i, name := range toolNames(m.Name, exported) {
			if _, taken := b.functions[name]; !taken {
				b.functions[name], b.specs = exported[i], append(b.specs, manifest.ToolSpec{Name: name})
			}
		}
	}
	return b, nil
}

// bind finds the function of a manifest's tool, unless it is a command.
func (b *toolbox) bind(spec manifest.ToolSpec, exported []component.Signature) error {
	wanted := cmp.Or(spec.Export, spec.Name)
	var names, matches []string
	var found component.Signature
	for _, f := range exported {
		if names = append(names, fullName(f)); wanted == fullName(f) {
			found, matches = f, []string{wanted}
			break
		} else if wanted == f.Name || wanted == toolName(f) {
			found, matches = f, append(matches, fullName(f))
		}
	}
	switch isCommand := len(spec.Args) > 0 || spec.Input != nil || spec.Schema != nil; {
	case spec.Export == "" && (isCommand || len(matches) == 0) && exports(b.component, runInterface):
		return nil
	case isCommand:
		return errors.New("args, input and schema are for a command, and the component does not export wasi:cli/run")
	case len(matches) == 0:
		return textfile.Unknown("export", wanted, names)
	case len(matches) > 1:
		return fmt.Errorf("several interfaces have that function: set export to one of %s", few(matches))
	}
	params := fieldNames(found.Type.Fields)
	for _, name := range slices.Sorted(maps.Keys(spec.Params)) {
		if !slices.Contains(params, name) {
			return textfile.Unknown("parameter", name, params)
		}
	}
	b.functions[spec.Name] = found
	return nil
}

// resultType returns the type of a tool's structured result, {"result": …}. An
// err is no part of it, since that is a tool error.
func resultType(t *component.Type) *component.Type {
	if t.Kind == component.Result {
		t = &component.Type{Kind: component.Record, Fields: []component.Field{{Name: "ok", Type: caseType(t, "ok")}}}
	}
	return &component.Type{Kind: component.Record, Fields: []component.Field{{Name: "result", Type: t}}}
}

// list answers tools/list.
func (b *toolbox) list() (json.RawMessage, error) {
	type object = map[string]any
	declared, err := b.manifest.Catalog()
	if err != nil {
		return nil, err
	}
	comments, room := readDocs(b.component.Custom(docsSection)), maxSchemas
	var tools []object
	for i, spec := range b.specs {
		tool := object{"name": spec.Name, "title": spec.Title, "description": spec.Description}
		if tools = append(tools, tool); i < len(declared.Tools) {
			tool["inputSchema"], tool["_meta"] = declared.Tools[i].InputSchema, object{"mcprun/risk": spec.Risk, "mcprun/dedupe": spec.Dedupe}
		}
		f, isFunction := b.functions[spec.Name]
		if !isFunction {
			continue
		}
		about := comments.about(f)
		description := cmp.Or(spec.Description, about.function(f.Name), "Calls the function "+fullName(f)+".")
		params := map[string]string{}
		for name, param := range spec.Params {
			params[name] = param.Description
		}
		input, output := &schemaWriter{limit: room, types: about.Types}, &schemaWriter{limit: room, types: about.Types, output: true}
		input.printf("{")
		input.properties(f.Type.Fields, params)
		input.printf("}")
		tool["description"], tool["inputSchema"] = description, json.RawMessage(input.Bytes())
		if f.Type.Elem != nil {
			output.schema(resultType(f.Type.Elem), "")
			tool["outputSchema"] = json.RawMessage(output.Bytes())
		}
		if room -= len(spec.Name) + len(description) + input.Len() + output.Len(); room < 0 {
			return nil, fmt.Errorf("the schemas of the component's functions pass the limit of %d MiB, at %.100s", maxSchemas>>20, fullName(f))
		}
	}
	return sandbox.JSON(object{"tools": tools}), nil
}
