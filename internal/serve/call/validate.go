package call

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// validate refuses arguments that break the tool's schema, before any guard
// spends a question or a quota on them.
func (c *Chain) validate(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error) {
	if r.Method != MethodCallTool {
		return next(ctx, r)
	}
	input := c.schemas.Get(r.Tool.InputSchema)
	var args map[string]any
	if err := json.Unmarshal(r.Args, &args); err != nil {
		return Failure("The arguments of %s must be a JSON object.\n%s", r.Tool.ClientName, input.Usage()), nil
	}
	if err := input.Check(args); err != nil {
		return Failure("Invalid arguments for %s: %v\n%s", r.Tool.ClientName, err, input.Usage()), nil
	}
	return next(ctx, r)
}
