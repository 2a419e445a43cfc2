package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
)

// repair is the only guard that changes the arguments, so what the others
// check, show and log is what the tool gets. Our own tools ignore a key that
// they do not know, and the model is told so.
func repair(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	if r.Method != CallTool {
		return next(ctx, r)
	}
	input := r.Schemas.Get(r.Tool.InputSchema)
	args, unknown, err := input.Repair(r.Schemas.Listing(r.Tool.InputSchema).Restore(r.Args))
	if err != nil {
		return output.Failure("Invalid arguments for %s: %v\n%s", r.Tool.ClientName, err, input.Usage()), nil
	}
	r.Args = args
	result, err := next(ctx, r)
	if p := r.Tool.Plugin; err != nil || len(unknown) == 0 || p != nil && !p.Bundled {
		return result, err
	}
	noted := *result
	noted.Content = slices.Concat(noted.Content, output.Text(fmt.Sprintf("%s ignored these unknown arguments: %q. %s", r.Tool.ClientName, unknown, input.Usage())).Content)
	return &noted, nil
}
