package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/dialect"
	"github.com/mcprun/mcprun/internal/serve/output"
)

// checkResult holds a tool to its output schema, since a client that was given
// the schema takes a breach for a broken server. A breach fails a read. A write
// has had its effect, and an error would have the model make it again.
func checkResult(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	result, err := next(ctx, r)
	if err != nil || r.Tool.OutputSchema == nil || r.Schemas.Output(r.Tool.OutputSchema) == nil {
		return result, err
	}
	if result.StructuredContent == nil && !result.IsError {
		result.StructuredContent = output.ObjectIn(result.Content)
	}
	breach := conform(ctx, r, result)
	if breach == nil {
		return result, nil
	}
	note := fmt.Sprintf("%s ran, but its result does not fit its output schema: %v", r.Tool.ClientName, breach)
	switch object, _ := result.StructuredContent.(map[string]any); {
	case result.IsError:
		result.StructuredContent = nil
	case r.Tool.Risk.ReadOnly():
		return &mcp.CallToolResult{IsError: true, Content: slices.Concat(output.Text(note).Content, result.Content)}, nil
	default:
		// What cannot stay in the structured content goes in its notice.
		kept, others := output.WithNotice(object, note, fitsListed(ctx, r))
		if object == nil {
			kept[dialect.Notice] = strings.Join(append([]string{note}, output.Texts(result.Content)...), "\n")
		} else if len(others) > 0 {
			kept[dialect.Notice] = note + "\n" + string(output.Encode(others))
		}
		result.StructuredContent, result.Content = kept, append(result.Content, output.Text(note).Content...)
	}
	return result, nil
}

// conform repairs structured content as arguments are, or says why it does not fit.
func conform(ctx context.Context, r *Request, result *mcp.CallToolResult) error {
	if result.StructuredContent == nil {
		return errors.New("it has no structured content")
	}
	ctx, cancel := withTimeLimit(ctx, r)
	defer cancel()
	promised := r.Schemas.Get(r.Tool.OutputSchema)
	if promised.Fits(ctx, result.StructuredContent) {
		return nil
	}
	converted, err := promised.Convert(ctx, output.Encode(result.StructuredContent))
	if err == nil {
		result.StructuredContent = output.Decode(string(converted))
	}
	return err
}

// fitsListed returns nil for a tool with no output schema.
func fitsListed(ctx context.Context, r *Request) output.Fits {
	if r.Tool.OutputSchema == nil {
		return nil
	}
	return func(object map[string]any) bool {
		ctx, cancel := withTimeLimit(ctx, r)
		defer cancel()
		listed := r.Schemas.Output(r.Tool.OutputSchema)
		return listed == nil || r.Schemas.Get(listed).Fits(ctx, object)
	}
}
