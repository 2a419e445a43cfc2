package author

import (
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/component"
)

// Inspect checks a module or a component without compiling it. A component's
// imports have names like "wasi:http/outgoing-handler@0.2#handle".
func Inspect(wasm []byte) (*admit.Interface, error) {
	if !component.Is(wasm) {
		return admit.Inspect(wasm)
	}
	c, err := component.Parse(wasm)
	if err != nil {
		return nil, err
	}
	described := new(admit.Interface)
	for _, f := range c.ImportedFuncs() {
		described.Imports = append(described.Imports, admit.Import{Name: component.Compatible(f.Interface) + "#" + f.Name})
	}
	return described, nil
}
