package extism

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/mcprun/mcprun/internal/driver"
)

// Function returns the driver of any Extism plugin, with one export for each tool.
func Function(c driver.Config) driver.Driver {
	return library{c.Engine.Module(c.Source, linker), c.Sandbox, func(in *instance) (driver.Session, error) {
		for _, tool := range c.Sandbox.Manifest.Tools {
			if export := cmp.Or(tool.Export, tool.Name); !in.Code.HasFunc(export) {
				return nil, fmt.Errorf("tool %q needs the export %q, which the module lacks", tool.Name, export)
			}
		}
		return functionSession{in}, nil
	}}
}

type functionSession struct{ *instance }

func (s functionSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	call, err := driver.Declared(s.Sandbox.Manifest, method, params)
	if err != nil {
		return nil, err
	}
	r, err := s.call(ctx, cmp.Or(call.Export, call.Name), call.Stdin())
	if err != nil {
		return nil, err
	}
	return driver.TextReply(r.JSON), nil
}
