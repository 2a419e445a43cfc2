package guard

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// checkArguments repairs what has one reading, and refuses what then breaks the
// tool's schema. No other guard changes the arguments, so what they check, show
// and log is what the tool gets. Our own tools ignore a key that they do not
// know, and the model is told so, unless that would change what a write does.
func checkArguments(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	if r.Method != CallTool {
		return next(ctx, r)
	}
	input := r.Schemas.Get(r.Tool.InputSchema)
	checking, cancel := withTimeLimit(ctx, r)
	args, unknown, err := input.Arguments(checking, r.Args, r.Schemas.Listing(r.Tool.InputSchema).Restore)
	if cancel(); err != nil {
		return output.Failure("Invalid arguments for %s: %v\n%s", r.Tool.ClientName, err, input.Usage()), nil
	}
	if p := r.Tool.Plugin; p != nil && !p.Bundled {
		unknown = nil // another's tool may know more than its schema says
	}
	r.Args = args
	if i := slices.IndexFunc(unknown, changesMeaning); i >= 0 && !r.Tool.Risk.ReadOnly() {
		return output.Failure("Nothing was changed: %s cannot do what %q asks, and without it would do something else.\n%s", r.Tool.ClientName, unknown[i], input.Usage()), nil
	}
	result, err := next(ctx, r)
	if err != nil || len(unknown) == 0 {
		return result, err
	}
	noted := *result
	noted.Content = slices.Concat(noted.Content, output.Text(fmt.Sprintf("%s ignored these unknown arguments: %q. %s", r.Tool.ClientName, unknown, input.Usage())).Content)
	return &noted, nil
}

// withTimeLimit keeps a schema's patterns within the plugin's time limit.
func withTimeLimit(ctx context.Context, r *Request) (context.Context, context.CancelFunc) {
	if r.Tool.Plugin == nil {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(policy.LimitsOf(r.Tool.Plugin.Plugin).Timeout))
}
