package call

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/runtime"
)

const (
	methodListTools   = "tools/list"
	methodListPrompts = "prompts/list"
)

// followLists asks a plugin for a list that it said during r has changed. That
// runs the plugin, so it is a request of its own, with every guard. A plugin that
// hides something is asked after every call, since a new instance starts over
// without saying so.
func (c *Chain) followLists(ctx context.Context, r *Request) {
	p, said := r.Tool.Plugin, r.guest
	if said == nil || r.Method == methodListTools || r.Method == methodListPrompts {
		return
	}
	// A client answers this news with resources/list, so that must not make more.
	if said.resourcesChanged.Load() && r.Method != methodListResources {
		c.live.ResourcesChanged(p)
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
	if (hidesTools || said.toolsChanged.Load()) && relist(methodListTools, func(ctx context.Context, call *runtime.Call) error {
		listed, err := p.Runner.ListTools(ctx, call)
		for _, t := range listed {
			tools = append(tools, t.Name)
		}
		return err
	}) {
		c.live.ShowTools(p, tools)
	}
	if (hidesPrompts || said.promptsChanged.Load()) && relist(methodListPrompts, func(ctx context.Context, call *runtime.Call) error {
		listed, err := p.Runner.ListPrompts(ctx, call)
		for _, prompt := range listed {
			prompts = append(prompts, prompt.Name)
		}
		return err
	}) {
		c.live.ShowPrompts(p, prompts)
	}
}
