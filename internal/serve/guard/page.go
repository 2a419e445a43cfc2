package guard

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
)

// Page cuts a result at the output budget, and holds the rest.
func Page(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	result, err := next(ctx, r)
	budget := r.Lineup.Guards.MaxOutput.Value
	if budget == 0 || r.Method != CallTool {
		return result, err
	}
	if err != nil {
		if len(err.Error()) <= budget || ctx.Err() != nil {
			return nil, err
		}
		result = output.Failure("%v", err)
	}
	return r.Pages.First(result, budget, fitsListed(ctx, r)), nil
}
