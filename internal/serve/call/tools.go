package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/runtime"
)

// maxNamesShown is as many names as an error can list and still be read.
const maxNamesShown = 20

// A NotFoundError says that nothing is served under a name or URI.
type NotFoundError struct{ error }

// ErrArguments is wrapped by the error for a prompt's wrong arguments.
var ErrArguments = errors.New("invalid arguments")

// CallTool calls the tool that clients know by name. The error is a
// *NotFoundError or the context's; any other failure is a result.
func (c *Chain) CallTool(ctx context.Context, from relay.Caller, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	l, release := c.shared.Live.Use()
	defer release()
	if t := l.Alias(name); t != nil && from.ShowsPages {
		name, from.FromPage = t.ClientName, true
	} else if t := l.Tool(name); t != nil && !t.ForModel() && from.Host {
		if from.FromPage = from.ShowsPages && t.ForPage(); !from.FromPage {
			return nil, &NotFoundError{fmt.Errorf("%s is only for its plugin's page to call, in a host that has MCP Apps", name)}
		}
	}
	return c.dispatch(ctx, from, l, name, args)
}

// dispatch is CallTool under a lineup that the caller holds.
func (c *Chain) dispatch(ctx context.Context, from relay.Caller, l *lineup.Lineup, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	r := &guard.Request{Shared: c.shared, Caller: from, Method: guard.CallTool, Lineup: l, Began: time.Now(), Tool: l.Tool(name), Args: args}
	if r.Tool != nil {
		return c.pass(ctx, r, func(ctx context.Context, call *runtime.Call) (*mcp.CallToolResult, error) {
			return r.Tool.Plugin.Runner.CallTool(ctx, call, r.Tool.Name, r.Args)
		})
	}
	if b := c.builtins.Find(l, name); b != nil {
		r.Tool = b.AsListed()
		result, err := guard.ForBuiltins().Run(ctx, r, b.Run)
		return errorAsResult(ctx, result, err)
	}
	if reason := l.Withheld(name); reason != "" {
		c.Live().LogForbidden(l, name)
		return refuse(ctx, r, l.WithheldTool(name), reason)
	}
	if reason := c.unlisted(l, name); reason != "" {
		return refuse(ctx, r, nil, reason)
	}
	var names []string
	for _, t := range append(c.builtins.Listed(l), l.Tools...) {
		names = append(names, t.ClientName)
	}
	return nil, notFound("tool", name, names)
}

// unlisted says what is missing, if name has the prefix of a server that has yet to list its tools.
func (c *Chain) unlisted(l *lineup.Lineup, name string) string {
	prefix, _, _ := strings.Cut(name, "_")
	p := l.Plugin(prefix)
	if p == nil || !p.Unlisted() || c.options.Needs == nil {
		return ""
	}
	return strings.Join(append([]string{p.Name + " has no tools yet."}, c.options.Needs(p.Plugin)...), "\n")
}

// refuse answers a call to what is not served. If that is a plugin's tool, the
// attempt is logged as a denial.
func refuse(ctx context.Context, r *guard.Request, tool *lineup.Tool, reason string) (*mcp.CallToolResult, error) {
	failure := output.Failure("%s", reason)
	if tool == nil {
		return failure, nil
	}
	r.Tool, r.Gates = tool, new(hostfuncs.Call)
	cause, _, _ := strings.Cut(reason, "\n")
	_ = r.Gates.Deny(&hostfuncs.Denial{Action: "use", Resource: tool.ClientName, Reason: strings.TrimSuffix(cause, "."), Command: r.Lineup.WithheldFix(tool.ClientName)})
	return guard.Audit(ctx, r, func(context.Context, *guard.Request) (*mcp.CallToolResult, error) { return failure, nil })
}

// errorAsResult turns an error into a result that the model can read.
func errorAsResult(ctx context.Context, result *mcp.CallToolResult, err error) (*mcp.CallToolResult, error) {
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
	l := c.shared.Live.Current()
	if b := c.builtins.Find(l, name); b != nil {
		return b.AsListed()
	}
	return l.Tool(name)
}
