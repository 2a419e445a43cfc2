package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/manifest"
)

// maxPathsShown is as many as a confirmation or a result can list and still be read.
const maxPathsShown = 20

var undo = &Tool{
	Tool: manifest.Tool{
		Name: "mcprun_undo",
		Description: "Takes back all that one call through this server changed in files or stored data, unless they have been changed since. " +
			"Use it when a write, an edit, a move or a deletion was a mistake. It cannot take back what was sent over the network.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string",` +
			`"description":"From mcprun_changes. The default is the newest change that has not been undone."}}}`),
		Risk: manifest.RiskWrite,
	},
	listed: keepsChanges,
	Run: func(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
		var args struct{ ID string }
		var all map[string]any
		if err := errors.Join(json.Unmarshal(r.Args, &args), json.Unmarshal(r.Args, &all)); err != nil {
			return nil, err
		} else if args.ID == "" && len(all) > 0 && all["id"] == nil {
			return nil, errors.New("nothing was undone: give the change's ID as id, or no argument for the newest change")
		}
		h := openHistory(r)
		defer h.close()
		e, err := h.find(args.ID)
		if err != nil {
			return nil, err
		}
		// An approval then holds for this change alone, whichever is the newest later.
		shown := output.Encode(map[string]any{"id": e.ID, "call": e.Tool, "changes": h.describe(e, maxPathsShown)})
		return r.ActAs(ctx, r.Lineup.Plugin(e.Plugin), shown, func(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
			return h.undo(ctx, r, e)
		})
	},
}

// undo holds every change to the grant of the plugin that made e.
func (h *history) undo(ctx context.Context, r *guard.Request, e *journal.Entry) (*mcp.CallToolResult, error) {
	gate, err := h.gate(e)
	if err != nil {
		return nil, err
	} else if denial := r.Revoked(); denial != nil {
		return nil, errors.New(guard.Explain(r.Tool.Plugin, denial))
	}
	plan, err := h.journal.Undo(ctx, []string{e.ID}, journal.Options{Gate: gate, By: r.AsRecorded(), Unkept: r.AskUnkept})
	if err == nil {
		r.Tool.Plugin.Store.Log("undo", "", e.ID)
	}
	if plan != nil {
		r.Change = plan.ID
	}
	byUser := "The user can undo it with: " + term.Command("undo", e.ID)
	denial, denied := errors.AsType[*hostfuncs.Denial](err)
	switch {
	case denied:
		if _ = r.Gates.Deny(denial); denial.Action != "change" && gate.Judge(denial.Resource, false) != nil {
			return output.Failure("Nothing was undone: %s changed a path that %s may no longer reach.\n%s", e.ID, e.Plugin, byUser), nil
		}
		return output.Failure("%s\n%s", guard.Explain(r.Tool.Plugin, denial), byUser), nil
	case errors.Is(err, journal.ErrConflict):
		return output.Failure("Nothing was undone, because of these conflicts:\n%s\nUndo any later changes to them first. Only the user can overwrite them, with: %s",
			h.conflicts(e, plan), term.Command("undo", e.ID, "--force")), nil
	case err != nil:
		return nil, err
	}
	return output.Text(fmt.Sprintf("Undid %s %s, which had:\n  %s\nTo bring that back, undo %s.",
		e.ID, e.Tool, strings.Join(h.describe(e, maxPathsShown), "\n  "), plan.ID)), nil
}

func (h *history) conflicts(e *journal.Entry, plan *journal.Plan) string {
	var lines []string
	for _, c := range plan.Conflicts[:min(len(plan.Conflicts), maxPathsShown)] {
		name := "a path that is not shown"
		if h.shows(e, journal.File{Path: c.Path}) {
			name = string(c.Path)
		}
		if c.Storage {
			name = "the data that " + e.Plugin + " stores"
		}
		lines = append(lines, "  "+term.Clean(name+" "+c.Reason))
	}
	return strings.Join(lines, "\n")
}
