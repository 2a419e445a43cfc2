package call

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// repair is the only guard that changes the arguments, so what the others
// check, show and log is what the tool gets. Our own tools ignore a key that
// they do not know, and the model is told so.
func (c *Chain) repair(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error) {
	if r.Method != MethodCallTool {
		return next(ctx, r)
	}
	input := c.schemas.Get(r.Tool.InputSchema)
	args, unknown, err := input.Repair(c.schemas.Listing(r.Tool.InputSchema).Restore(r.Args))
	if err != nil {
		return Failure("Invalid arguments for %s: %v\n%s", r.Tool.ClientName, err, input.Usage()), nil
	}
	r.Args = args
	result, err := next(ctx, r)
	if p := r.Tool.Plugin; err != nil || len(unknown) == 0 || p != nil && !p.Bundled {
		return result, err
	}
	noted := *result
	noted.Content = slices.Concat(noted.Content, Text(fmt.Sprintf("%s ignored these unknown arguments: %q. %s", r.Tool.ClientName, unknown, input.Usage())).Content)
	return &noted, nil
}
