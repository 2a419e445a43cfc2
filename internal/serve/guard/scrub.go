package guard

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
)

// scrub blanks the plugin's secrets wherever it echoes them.
func scrub(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	return filtered(ctx, r, next, r.Tool.Plugin.Runner.Scrub)
}

// filtered runs next with filter applied to all text that reaches the client:
// the result, an error, and what the plugin sends during the call.
func filtered(ctx context.Context, r *Request, next Next, filter func(string) string) (*mcp.CallToolResult, error) {
	r.filters = append(r.filters, filter)
	result, err := next(ctx, r)
	if err != nil {
		return nil, Reword(err, filter(err.Error()))
	}
	output.FilterResult(result, filter)
	return result, nil
}

// Reword returns an error with a new message, which is otherwise its cause.
func Reword(cause error, message string) error { return &rewordedError{message, cause} }

type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }
func (e *rewordedError) Unwrap() error { return e.cause }
