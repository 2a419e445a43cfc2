package call

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/runtime"
)

// An invocation asks a plugin for a result.
type invocation func(context.Context, *runtime.Call) (*mcp.CallToolResult, error)

// pass sends a request through every guard to its plugin.
func (c *Chain) pass(ctx context.Context, r *guard.Request, invoke invocation) (*mcp.CallToolResult, error) {
	r.Gates = &hostfuncs.Call{Risk: r.Tool.Risk, Explain: r.Lineup.Managed.Explain}
	defer r.End()
	var client *relay.Relay // nil if a guard answers
	result, err := c.guards.Run(ctx, r, func(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
		client = relayFor(r)
		return c.run(ctx, r, client, invoke)
	})
	if r.End(); client != nil {
		c.followLists(ctx, r, client)
	}
	return errorAsResult(ctx, result, err)
}

func relayFor(r *guard.Request) *relay.Relay {
	return &relay.Relay{Client: r.Client, Lineup: r.Lineup, Plugin: r.Tool.Plugin, Filter: r.Filter, AfterWait: func() error {
		if denial := r.Revoked(); denial != nil {
			return denial
		}
		return nil
	}}
}

// run calls the plugin, and explains what the gates refused.
func (c *Chain) run(ctx context.Context, r *guard.Request, client *relay.Relay, invoke invocation) (*mcp.CallToolResult, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	result, err := invoke(ctx, &runtime.Call{Gates: r.Gates, Client: client, Meta: r.Meta, BeforeRun: func() error { return r.Begin(ctx, stop) }})
	if errors.Is(context.Cause(ctx), guard.ErrStopped) {
		err = guard.ErrStopped
	}
	if err == nil {
		output.Tidy(result)
	}
	err = client.WithVisits(err)
	denials := c.explainDenials(r, result, err)
	if err != nil {
		return nil, guard.Reword(err, joinExplanation(denials, describeFailure(r, err)))
	}
	prefixLinks(r, result.Content)
	result.Meta = apps.RenamePages(result.Meta, r.Tool.Plugin.PageURI)
	if missing := client.Required.Load(); missing != nil && result.IsError {
		result.SetError(missing)
	}
	if denials != "" && r.Method == guard.CallTool {
		addExplanation(result, denials)
	}
	return result, nil
}

// describeFailure names the plugin, and the way to raise a limit that it met.
func describeFailure(r *guard.Request, err error) string {
	p, message := r.Tool.Plugin, err.Error()
	if failure, own := errors.AsType[*runtime.Failure](err); own {
		message += details(failure)
	} else if !strings.HasPrefix(message, p.Name+":") {
		message = p.Name + ": " + message
	}
	if limit, ok := errors.AsType[*runtime.LimitError](err); ok && limit.Flag != nil {
		message += ".\nTo raise it: " + p.LimitRemedy(limit.Flag...)
	}
	if demand, ok := errors.AsType[*runtime.LoginError](err); ok {
		message += ".\nTo mend that, the user runs: " + term.Clean(p.CommandRemedy(demand.Command(p.Name)...)) + r.Lineup.ConsoleHint()
	}
	return message
}

// details returns the data of a server's error, where many put the cause.
func details(f *runtime.Failure) string {
	const most = 64 << 10 // decoding can take a hundred times the size
	if f.Code == mcp.CodeURLElicitationRequired || len(f.Data) > most || slices.Contains([]string{"", "null", `""`, "{}", "[]"}, f.Data) {
		return ""
	}
	return "\nDetails: " + string(output.Encode(output.Decode(f.Data)))
}

// prefixLinks makes the plugin's references to its own resources readable by
// the client.
func prefixLinks(r *guard.Request, content []mcp.Content) {
	p := r.Tool.Plugin
	for _, block := range content {
		switch b := block.(type) {
		case *mcp.ResourceLink:
			if r.Method == guard.ListResources || p.Offers(b.URI) {
				b.URI = r.Lineup.ClientURI(p, b.URI)
			}
		case *mcp.EmbeddedResource:
			if r.Method == guard.ReadResource || p.Offers(b.Resource.URI) {
				b.Resource.URI = r.Lineup.ClientURI(p, b.Resource.URI)
			}
		}
	}
}
