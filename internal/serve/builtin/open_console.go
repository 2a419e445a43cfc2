package builtin

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/manifest"
)

// openConsole takes no argument, so that the model chooses nothing of what the user sees.
var openConsole = &Tool{
	Tool: manifest.Tool{
		Name: "mcprun_open_console",
		Description: "Opens mcprun's console in the user's browser, where they can see what tools did, undo a change, allow a folder or a site, and set a token. " +
			"Use it when the user asks for one of those, or wants to allow what was denied. Only the user can act there.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{}}`),
		Risk:        manifest.RiskRead,
	},
	Run: func(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
		if r.Console == nil {
			return output.Failure("Only a running server opens the console. To open it from here: %s", term.Command("ui")), nil
		}
		if err := r.Console.Open(ctx); err != nil {
			return output.Failure("The console was not opened: %v. The user can open it with: %s", err, term.Command("ui")), ctx.Err()
		}
		return output.Text("The console is open in the user's browser. Wait until they say that they are done before you try again."), nil
	},
}
