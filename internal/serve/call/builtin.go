package call

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/manifest"
)

// A builtin is one of mcprun's own tools. Its arguments are validated, and it
// passes no other guard. To run a plugin's tool with every guard, it calls
// Chain.dispatch.
type builtin struct {
	// tool.Name is the whole name, which starts with "mcprun_".
	tool manifest.Tool
	// listed reports whether the tool is offered now. nil means always.
	listed func(*Chain, *lineup.Lineup) bool
	run    func(*Chain, context.Context, *Request) (*mcp.CallToolResult, error)
}

// builtins is appended to from init, by each tool's own file.
var builtins []*builtin

func (b *builtin) offered(c *Chain, l *lineup.Lineup) bool { return b.listed == nil || b.listed(c, l) }

func (b *builtin) asTool() *lineup.Tool { return &lineup.Tool{ClientName: b.tool.Name, Tool: &b.tool} }

func (c *Chain) listedBuiltins(l *lineup.Lineup) (tools []*lineup.Tool) {
	for _, b := range builtins {
		if b.offered(c, l) {
			tools = append(tools, b.asTool())
		}
	}
	return tools
}

func (c *Chain) builtin(l *lineup.Lineup, name string) *builtin {
	for _, b := range builtins {
		if b.tool.Name == name && b.offered(c, l) {
			return b
		}
	}
	return nil
}
