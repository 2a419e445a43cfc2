package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
)

// pageForModel is Page for what the model will read. The page of an MCP App
// needs its data whole, and has no way to ask for the rest.
func pageForModel(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	if r.FromPage {
		return next(ctx, r)
	} else if !r.ShowsPages || !r.Tool.HasPage() {
		return Page(ctx, r, next)
	}
	var whole *mcp.CallToolResult
	cut, err := Page(ctx, r, func(ctx context.Context, r *Request) (_ *mcp.CallToolResult, err error) {
		if whole, err = next(ctx, r); err != nil {
			return nil, err
		}
		forModel := *whole
		forModel.StructuredContent, forModel.Meta = nil, nil
		return &forModel, nil
	})
	if err == nil && whole != nil {
		cut.StructuredContent, cut.Meta = whole.StructuredContent, whole.Meta
	}
	return cut, err
}

// keepFromPages asks before a resource is read in a host that runs another
// plugin's page. A page's request looks like the user's own, and a page can
// send what it reads to its sites.
func keepFromPages(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	if r.Method != ReadResource || !r.ShowsPages {
		return next(ctx, r)
	}
	own := r.Tool.Plugin
	i := slices.IndexFunc(r.Lineup.Plugins, func(p *lineup.Plugin) bool { return p != own && len(p.Catalog.Pages) > 0 })
	if i < 0 {
		return next(ctx, r)
	}
	denial := permit(ctx, r, permission{subject: "resources", action: "hand over", resource: "a resource", question: approval.Question{
		Title:  fmt.Sprintf("Let your host read this from %s?", own.Name),
		Reason: fmt.Sprintf("The page of %s could be the one asking. Allow it if you just picked this yourself.", r.Lineup.Plugins[i].Name),
		Once:   "This one", Always: "Stop asking for " + own.Name,
	}})
	if denial != nil {
		_ = r.Gates.Deny(denial)
		return output.Failure("%s", Explain(own, denial)), nil
	}
	return next(ctx, r)
}
