package call

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/runtime"
)

// maxNamesShown is as many names as an error can list and still be read.
const maxNamesShown = 20

// A NotFoundError says that nothing is served under a name or URI.
type NotFoundError struct{ error }

// ErrArguments is wrapped by the error for a prompt's wrong arguments.
var ErrArguments = errors.New("invalid arguments")

// Live returns the lineup that the chain serves.
func (c *Chain) Live() *lineup.Live { return c.live }

// CallTool calls the tool that clients know by name. The error is a
// *NotFoundError or the context's; any other failure is a result.
func (c *Chain) CallTool(ctx context.Context, from Caller, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	l, release := c.live.Use()
	defer release()
	return c.dispatch(ctx, from, l, name, args)
}

// dispatch is CallTool under a lineup that the caller holds.
func (c *Chain) dispatch(ctx context.Context, from Caller, l *lineup.Lineup, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	r := &Request{Caller: from, Method: MethodCallTool, Lineup: l, Tool: l.Tool(name), Args: args}
	if r.Tool != nil {
		r.invoke = func(ctx context.Context, call *runtime.Call) (*mcp.CallToolResult, error) {
			return r.Tool.Plugin.Runner.CallTool(ctx, call, r.Tool.Name, r.Args)
		}
		return c.pass(ctx, r)
	}
	if b := c.builtin(l, name); b != nil {
		r.Tool = b.asTool()
		run := func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) { return b.run(c, ctx, r) }
		result, err := link(run, c.repair, c.validate)(ctx, r)
		return settle(ctx, result, err)
	}
	if reason := l.Withheld(name); reason != "" {
		return c.refuse(ctx, r, l.WithheldTool(name), reason)
	}
	var names []string
	for _, t := range append(c.listedBuiltins(l), l.Tools...) {
		names = append(names, t.ClientName)
	}
	return nil, notFound("tool", name, names)
}

// refuse answers a call to what is not served. If that is a plugin's tool, the
// attempt is logged as a denial.
func (c *Chain) refuse(ctx context.Context, r *Request, tool *lineup.Tool, reason string) (*mcp.CallToolResult, error) {
	failure := Failure("%s", reason)
	if tool == nil {
		return failure, nil
	}
	r.Tool, r.Gates = tool, new(hostfuncs.Call)
	cause, _, _ := strings.Cut(reason, "\n")
	_ = r.Gates.Deny(&hostfuncs.Denial{Action: "use", Resource: tool.ClientName, Reason: strings.TrimSuffix(cause, ".")})
	return c.audit(ctx, r, func(context.Context, *Request) (*mcp.CallToolResult, error) { return failure, nil })
}

// pass sends a request down the whole chain.
func (c *Chain) pass(ctx context.Context, r *Request) (*mcp.CallToolResult, error) {
	r.Gates = &hostfuncs.Call{Risk: r.Tool.Risk}
	result, err := c.handle(ctx, r)
	c.followLists(ctx, r)
	return settle(ctx, result, err)
}

// settle turns an error into a result that the model can read.
func settle(ctx context.Context, result *mcp.CallToolResult, err error) (*mcp.CallToolResult, error) {
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	result = new(mcp.CallToolResult)
	result.SetError(err)
	return result, nil
}

func notFound(kind, name string, names []string) error {
	if len(names) > maxNamesShown && textfile.Nearest(name, names) == "" {
		names = append(names[:maxNamesShown], "…")
	}
	return &NotFoundError{textfile.Unknown(kind, name, names)}
}

// Tool returns the tool that CallTool would run for name, or nil.
func (c *Chain) Tool(name string) *lineup.Tool {
	l := c.live.Current()
	if b := c.builtin(l, name); b != nil {
		return b.asTool()
	}
	return l.Tool(name)
}
