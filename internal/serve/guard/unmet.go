package guard

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
)

// steering are the arguments with which like tools of other servers are told to
// change less, or something else. Other unknown keys are let through, since some
// hosts add their own to every call.
var steering = strings.Fields(`dryrun preview simulate check checkonly
	append prepend insert mode flag flags overwrite createonly ifnotexists copy amend hard soft
	line lines startline endline offset position file files path paths
	target revision commit change changeid ids since`)

var separators = strings.NewReplacer("_", "", "-", "")

// refuseUnmet keeps one of our own tools from making a change that was not asked
// for, as by deleting under dryRun, or replacing a file under append.
func refuseUnmet(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	if p := r.Tool.Plugin; r.Method != CallTool || r.Tool.Risk.ReadOnly() || p != nil && !p.Bundled {
		return next(ctx, r)
	}
	_, unknown, _ := r.Schemas.Get(r.Tool.InputSchema).Repair(r.Args) // checkArguments has seen it succeed
	for _, key := range unknown {
		if slices.Contains(steering, separators.Replace(strings.ToLower(path.Base(key)))) {
			return output.Failure("Nothing was changed: %s cannot do what %q asks, and without it would do something else.", r.Tool.ClientName, key), nil
		}
	}
	return next(ctx, r)
}
