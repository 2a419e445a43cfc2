package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// confirm runs a destructive tool, or any that writes if so configured, only
// after the user has accepted that call.
func confirm(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	tool := r.Tool
	if tool.Risk < manifest.RiskWrite || tool.Risk == manifest.RiskWrite && !tool.Plugin.Guards.ConfirmWrites.Value {
		return next(ctx, r)
	}
	reason := "It can delete or overwrite things, which may not be undone."
	if tool.Risk == manifest.RiskWrite {
		reason = "It can change things."
	}
	denial := permit(ctx, r, permission{
		subject: "run " + tool.Name,
		action:  "run", resource: tool.ClientName,
		question: approval.Question{
			Title: fmt.Sprintf("Run %s?", tool.ClientName), Reason: reason,
			Once: "Just this call", Always: "Every call of " + tool.ClientName,
		},
		required: tool.Plugin.Guards.Required.Confirms(tool.Risk),
		granted:  func(record *store.Record) bool { return slices.Contains(record.Always, tool.Name) },
		grant:    func(record *store.Record) { record.Always = append(record.Always, tool.Name) },
	})
	if denial != nil {
		_ = r.Gates.Deny(denial) // for the audit log
		return notRun(r, denial), ctx.Err()
	}
	return next(ctx, r)
}
