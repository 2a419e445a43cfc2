package guard

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/runtime"
)

// An unknownOutcome is the error of a write that was stopped part-way.
type unknownOutcome struct{ error }

func (e unknownOutcome) Error() string {
	return e.error.Error() + "\nThe outcome is unknown: the change may or may not have been made. Check before trying again."
}

func (e unknownOutcome) Unwrap() error { return e.error }

// warnUnknownOutcome keeps the model from taking a write that timed out for one
// that failed, and repeating it.
func warnUnknownOutcome(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	result, err := next(ctx, r)
	if err == nil || r.Tool.Risk.ReadOnly() {
		return result, err
	}
	if limit, ok := errors.AsType[*runtime.LimitError](err); ok && !limit.Queued || ctx.Err() != nil || errors.Is(err, ErrStopped) {
		err = unknownOutcome{err}
	}
	return nil, err
}
