package call

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/runtime"
)

// followLists asks a plugin for a list that it said during r has changed. That
// runs the plugin, so it is a new request, with every guard, after r has ended.
// A plugin that hides something is asked after every call, since a new instance
// starts over without saying so.
func (c *Chain) followLists(ctx context.Context, r *guard.Request, said *relay.Relay) {
	p := r.Tool.Plugin
	if r.Method == guard.ListTools || r.Method == guard.ListPrompts {
		return
	}
	// A client answers this news with resources/list, so that must not make more.
	if said.ResourcesChanged.Load() && r.Method != guard.ListResources {
		c.shared.Live.ResourcesChanged(p)
	}
	relist := func(method string, list func(context.Context, *runtime.Call) error) bool {
		if ctx.Err() != nil {
			return false
		}
		_, err := c.passAsTool(ctx, r.Caller, r.Lineup, p, method, struct{}{}, func(ctx context.Context, call *runtime.Call) ([]mcp.Content, error) {
			call.Client, call.Meta = nil, nil
			return nil, list(ctx, call)
		})
		return err == nil
	}
	var tools, prompts []string
	hidesTools, hidesPrompts := p.Hides()
	if (hidesTools || said.ToolsChanged.Load()) && relist(guard.ListTools, func(ctx context.Context, call *runtime.Call) error {
		listed, err := p.Runner.ListTools(ctx, call)
		for _, t := range listed {
			tools = append(tools, t.Name)
		}
		return err
	}) {
		c.shared.Live.ShowTools(p, tools)
	}
	if (hidesPrompts || said.PromptsChanged.Load()) && relist(guard.ListPrompts, func(ctx context.Context, call *runtime.Call) error {
		listed, err := p.Runner.ListPrompts(ctx, call)
		for _, prompt := range listed {
			prompts = append(prompts, prompt.Name)
		}
		return err
	}) {
		c.shared.Live.ShowPrompts(p, prompts)
	}
}
