package guard

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/schema"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// validate refuses arguments that break the tool's schema, before any guard
// spends a question or a quota on them.
func validate(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	if r.Method != CallTool {
		return next(ctx, r)
	}
	input := r.Schemas.Get(r.Tool.InputSchema)
	var args map[string]any
	err := json.Unmarshal(r.Args, &args)
	if args == nil {
		return output.Failure("The arguments of %s must be a JSON object.\n%s", r.Tool.ClientName, input.Usage()), nil
	}
	if err == nil {
		err = check(ctx, r, input, args)
	}
	if err != nil {
		return output.Failure("Invalid arguments for %s: %v\n%s", r.Tool.ClientName, err, input.Usage()), nil
	}
	return next(ctx, r)
}

// check keeps a schema's patterns within the plugin's time limit.
func check(ctx context.Context, r *Request, s *schema.Schema, value any) error {
	if p := r.Tool.Plugin; p != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(policy.LimitsOf(p.Plugin).Timeout))
		defer cancel()
	}
	return s.Check(ctx, value)
}
