package guard

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Guard may answer by itself, or call next and look at the outcome. What the
// model should read, a refusal included, is a result with IsError. An error is
// the runtime's, or the context's if the client cancelled.
type Guard func(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error)

// Next is the rest of a chain.
type Next func(context.Context, *Request) (*mcp.CallToolResult, error)

// A Chain is a list of guards. A request passes down it, and its result back up.
type Chain []Guard

// ForPlugins returns the guards of whatever runs a plugin. They remember
// earlier calls, and are safe for concurrent use.
func ForPlugins() Chain {
	return Chain{
		Audit,
		pageForModel,
		checkArguments,
		new(rateWindows).limitRate,
		new(recentCalls).dedupe,
		confirm,
		record,
		keepFromPages,
		new(flowState).guardFlow,
		warnUnknownOutcome,
		checkResult,
		maskResult,
		scrub,
	}
}

// ForBuiltins returns the guards of mcprun's own tools.
func ForBuiltins() Chain { return Chain{checkArguments} }

// Run passes r through the guards, and then to last.
func (c Chain) Run(ctx context.Context, r *Request, last Next) (*mcp.CallToolResult, error) {
	if len(c) == 0 {
		return last(ctx, r)
	}
	return c[0](ctx, r, func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) { return c[1:].Run(ctx, r, last) })
}
