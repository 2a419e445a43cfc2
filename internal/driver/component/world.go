package component

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component/wasip2"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A worldSession passes MCP's requests to an instance of sdk-guest/wit's world.
type worldSession struct {
	*instance
	handle *component.Func
}

func (p *plugin) openWorld(ctx context.Context) (driver.Session, error) {
	in, err := p.instantiate(ctx, wasip2.Options{})
	if err != nil {
		return nil, err
	}
	handle := in.Func(worldInterface, "handle")
	if handle == nil || !isHandle(handle.Type) {
		in.Close()
		return nil, errors.New("its mcprun:plugin/server lacks handle: func(method: string, params: string) -> result<string, error>")
	}
	return &worldSession{in, handle}, nil
}

// isHandle reports whether a function has the type that Exchange relies on.
func isHandle(t *component.Type) bool {
	return hasKinds(t, component.String, component.String) && t.Elem != nil && t.Elem.Kind == component.Result &&
		hasKinds(t.Elem, component.String, component.Record) && hasKinds(t.Elem.Fields[1].Type, component.S32, component.String)
}

func hasKinds(t *component.Type, kinds ...component.Kind) bool {
	return slices.EqualFunc(t.Fields, kinds, func(f component.Field, kind component.Kind) bool { return f.Type != nil && f.Type.Kind == kind })
}

func (s *worldSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	s.Enter(ctx)
	defer s.Leave()
	returned, err := s.handle.Call(method, string(driver.WithMeta(ctx, driver.OrEmpty(params))))
	if err != nil {
		return nil, s.Explain(err)
	}
	result := returned.(component.Variant)
	if text, ok := result.Value.(string); ok && len(text) <= sandbox.MaxOutput {
		return &driver.Reply{JSON: []byte(text)}, nil
	} else if ok {
		return nil, sandbox.OutputLimit()
	} else if refused := s.MemoryRefused(); refused != nil {
		return nil, refused
	}
	failure := result.Value.([]component.Value)
	return nil, &driver.Failure{Code: int64(failure[0].(int32)), Message: failure[1].(string)}
}
