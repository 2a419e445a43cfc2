package builtin

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/manifest"
)

var readMore = &Tool{
	Tool: manifest.Tool{
		Name:        output.ReadMoreTool,
		Description: "Returns the next part of a long result. Use it when a result ends with a cursor and you need the rest.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"cursor":{"type":"string","description":"From the end of the last part."}},"required":["cursor"]}`),
		Risk:        manifest.RiskRead,
	},
	listed: func(l *lineup.Lineup) bool { return l.Guards.MaxOutput.Value > 0 && len(l.Tools) > 0 },
	Run: func(_ context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
		var args struct{ Cursor string }
		if err := json.Unmarshal(r.Args, &args); err != nil {
			return nil, err
		}
		return r.Pages.Next(args.Cursor, r.Lineup.Guards.MaxOutput.Value), nil
	},
}
