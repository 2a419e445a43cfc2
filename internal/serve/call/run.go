package call

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/runtime"
)

// run ends the chain: it calls the plugin, and explains what the gates refused.
func (c *Chain) run(ctx context.Context, r *Request) (*mcp.CallToolResult, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	guest := &guestClient{chain: c, request: r}
	r.guest = guest
	result, err := r.invoke(ctx, &runtime.Call{Gates: r.Gates, Client: guest, Meta: r.Meta, BeforeRun: func() error {
		if c.revoked(r) != nil {
			return errNotRun
		}
		r.stop = stop
		return nil
	}})
	if errors.Is(context.Cause(ctx), errStopped) {
		err = errStopped
	}
	if err == nil {
		err = tidy(result)
	}
	denials := c.explainDenials(r, err != nil || result.IsError)
	if err != nil {
		return nil, &rewordedError{joinExplanation(denials, describeFailure(r.Tool.Plugin, err)), err}
	}
	prefixLinks(r, result.Content)
	if missing := guest.required.Load(); missing != nil && result.IsError {
		result.SetError(missing)
	}
	if denials != "" && r.Method == MethodCallTool {
		addExplanation(result, denials)
	}
	return result, nil
}

// describeFailure names the plugin, and the way to raise a limit that it met.
func describeFailure(p *lineup.Plugin, err error) string {
	message := err.Error()
	if _, own := errors.AsType[*runtime.Failure](err); !own && !strings.HasPrefix(message, p.Name+":") {
		message = p.Name + ": " + message
	}
	if limit, ok := errors.AsType[*runtime.LimitError](err); ok && limit.Flag != nil {
		message += ".\nTo raise it: " + p.LimitRemedy(limit.Flag...)
	}
	if demand, ok := errors.AsType[*runtime.LoginError](err); ok {
		message += ".\nTo mend that, the user runs: " + term.Clean(p.CommandRemedy(demand.Command(p.Name)...))
	}
	return message
}

// prefixLinks makes the plugin's references to its own resources readable by
// the client.
func prefixLinks(r *Request, content []mcp.Content) {
	p := r.Tool.Plugin
	for _, block := range content {
		switch b := block.(type) {
		case *mcp.ResourceLink:
			if r.Method == methodListResources || p.Offers(b.URI) {
				b.URI = r.Lineup.ClientURI(p, b.URI)
			}
		case *mcp.EmbeddedResource:
			if r.Method == methodReadResource || p.Offers(b.Resource.URI) {
				b.Resource.URI = r.Lineup.ClientURI(p, b.Resource.URI)
			}
		}
	}
}
