package guard

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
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
