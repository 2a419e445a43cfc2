package extism

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// MCP returns the driver of a module whose exports speak MCP's JSON, by either
// version of hyper-mcp's convention.
func MCP(c driver.Config) driver.Driver {
	return library{c.Engine.Module(c.Source, linker), c.Sandbox, func(in *instance) (driver.Session, error) {
		return &mcpSession{instance: in}, nil
	}}
}

type mcpSession struct {
	*instance
	requests int64
}

var exportFor = map[string]string{
	driver.ListTools: "list_tools", driver.CallTool: "call_tool",
	driver.ListPrompts: "list_prompts", driver.GetPrompt: "get_prompt",
	driver.ListResources: "list_resources", driver.ListTemplates: "list_resource_templates", driver.ReadResource: "read_resource",
	driver.Subscribe: "subscribe", driver.Unsubscribe: "unsubscribe", driver.Complete: "complete",
}

func (s *mcpSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	if s.Code.HasFunc("call") && s.Code.HasFunc("describe") {
		return s.exchangeV1(ctx, method, params)
	}
	export := exportFor[method]
	if export == "" || !s.Code.HasFunc(export) {
		return nil, driver.Unsupported(method)
	}
	if method == driver.Complete {
		params = withoutRefPrefix(params)
	}
	// Guests written in Rust need both keys, and _meta never null.
	meta := []byte("{}")
	if m := sandbox.CallFrom(ctx).Meta; len(m) > 0 {
		var err error
		if meta, err = json.Marshal(m); err != nil {
			return nil, &driver.Failure{Message: "the request's _meta is not JSON"}
		}
	}
	s.requests++
	return s.call(ctx, export, fmt.Appendf(nil, `{"request":%s,"context":{"id":%d,"_meta":%s}}`, params, s.requests, meta))
}

func (s *mcpSession) exchangeV1(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	switch method {
	case driver.ListTools:
		return s.call(ctx, "describe", nil)
	case driver.CallTool:
		return s.call(ctx, "call", []byte(`{"params":`+string(params)+`}`))
	}
	return nil, driver.Unsupported(method)
}

// withoutRefPrefix turns MCP's "ref/prompt" into this ABI's "prompt".
func withoutRefPrefix(params json.RawMessage) json.RawMessage {
	var request object
	if json.Unmarshal(params, &request) != nil {
		return params
	}
	if ref, ok := request["ref"].(object); ok {
		kind, _ := ref["type"].(string)
		ref["type"] = strings.TrimPrefix(kind, "ref/")
	}
	return sandbox.JSON(request)
}
