package guard

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
)

// checkResult holds a tool to its output schema. A client that knows the schema
// treats a breach as a broken server, not as a failed call.
func checkResult(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	result, err := next(ctx, r)
	if err != nil || r.Tool.OutputSchema == nil {
		return result, err
	}
	promised := r.Schemas.Get(r.Tool.OutputSchema)
	if result.IsError {
		if result.StructuredContent != nil && check(ctx, r, promised, result.StructuredContent) != nil {
			result.StructuredContent = nil
		}
		return result, nil
	}
	if result.StructuredContent == nil {
		if result.StructuredContent = output.ObjectIn(result.Content); result.StructuredContent == nil {
			return breach(r, result, errors.New("it has no structured content")), nil
		}
	}
	if err := check(ctx, r, promised, result.StructuredContent); err != nil {
		return breach(r, result, err), nil
	}
	return result, nil
}

// breach keeps the result's content, as the tool has run and may have had an effect.
func breach(r *Request, result *mcp.CallToolResult, cause error) *mcp.CallToolResult {
	failure := output.Failure("%s ran, but its result does not fit its output schema: %v", r.Tool.ClientName, cause)
	failure.Content = append(failure.Content, result.Content...)
	return failure
}
