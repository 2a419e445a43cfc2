package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/manifest"
)

var changes = &Tool{
	Tool: manifest.Tool{
		Name: "mcprun_changes",
		Description: "Lists the calls through this server that changed files or a plugin's stored data, newest first, or shows the diffs of one. " +
			"Use it when you need to review your changes, or the ID of one for mcprun_undo.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string","description":"A change whose diffs to show."},` +
			`"limit":{"type":"integer","minimum":1,"maximum":200,"default":20,"description":"The most changes to list."}}}`),
		Risk:       manifest.RiskRead,
		Idempotent: true,
	},
	listed: keepsChanges,
	Run: func(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
		args := struct {
			ID    string
			Limit float64
		}{Limit: 20}
		if err := json.Unmarshal(r.Args, &args); err != nil {
			return nil, err
		}
		h := openHistory(r)
		defer h.close()
		if args.ID == "" {
			return guard.Page(ctx, r, func(context.Context, *guard.Request) (*mcp.CallToolResult, error) { return h.list(int(args.Limit)) })
		}
		e, err := h.find(args.ID)
		if err != nil {
			return nil, err
		}
		return r.ActAs(ctx, r.Lineup.Plugin(e.Plugin), r.Args, func(_ context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
			r.Gates.ReadPrivate()
			return h.show(e)
		})
	},
}

// keepsChanges reports whether any tool that writes has its changes in the journal.
func keepsChanges(l *lineup.Lineup) bool {
	return l.Guards.Undo.Value.Size > 0 && slices.ContainsFunc(l.Tools, func(t *lineup.Tool) bool {
		return !t.Risk.ReadOnly() && t.Plugin.Manifest.Confinement() != "none" && guard.Changes(t.Plugin, t.Risk)
	})
}

// A history is the journal as the model may see it during one request.
type history struct {
	lineup  *lineup.Lineup
	journal *journal.Journal
	own     journal.Query
	gates   map[string]*hostfuncs.Files
}

func openHistory(r *guard.Request) *history {
	j := r.History.Journal(r.Lineup, r.Lineup.Plugins[0])
	return &history{r.Lineup, j, r.History.Own(r.Lineup), map[string]*hostfuncs.Files{}}
}

func (h *history) close() {
	for _, gate := range h.gates {
		_ = gate.Close() // nothing was written through it
	}
}

// gate returns that of the plugin that made e.
func (h *history) gate(e *journal.Entry) (_ *hostfuncs.Files, err error) {
	if h.gates[e.Plugin] == nil {
		gate, err := guard.Gate(h.lineup.Plugin(e.Plugin))
		if err != nil {
			return nil, err
		}
		h.gates[e.Plugin] = gate
	}
	return h.gates[e.Plugin], nil
}

// shows reports whether the model may see a file now. What a plugin stores is
// for that plugin to show.
func (h *history) shows(e *journal.Entry, f journal.File) bool {
	gate, err := h.gate(e)
	return err == nil && !f.Storage && gate.Judge(string(f.Path), false) == nil && gate.Judge(string(cmp.Or(f.From, f.Path)), false) == nil
}

// find returns the entry with an ID, or with "" the newest call that has not been undone.
func (h *history) find(id string) (*journal.Entry, error) {
	if id == "" {
		q := h.own
		q.Pending, q.Limit = true, 1
		entries, err := h.journal.List(q)
		if len(entries) == 0 {
			return nil, cmp.Or(err, errors.New("this server has made no change that is left to undo"))
		}
		id = entries[0].ID
	}
	e, err := h.journal.Entry(id)
	if errors.Is(err, journal.ErrNoEntry) || err == nil && !h.own.Match(e) {
		return nil, fmt.Errorf("this server has no change %.40q: mcprun_changes lists those that it has. The user can see all with: %s", id, term.Command("changes"))
	}
	return e, err
}

// describe returns a line for each file that may be shown, and for the rest.
func (h *history) describe(e *journal.Entry, most int) (lines []string) {
	stored, others := false, e.Omitted
	for _, f := range e.Files {
		if f.Storage {
			stored = true
		} else if h.shows(e, f) && len(lines) < most {
			lines = append(lines, term.Clean(h.hide(e, f.String())))
		} else {
			others++
		}
	}
	if stored {
		lines = append(lines, "changed the data that "+e.Plugin+" stores")
	}
	if others > 0 {
		lines = append(lines, term.Count(others, "path")+" not shown")
	}
	return lines
}

func (h *history) hide(e *journal.Entry, text string) string {
	return guard.Hide(h.lineup, h.lineup.Plugin(e.Plugin), text)
}

func heading(e *journal.Entry) string {
	return strings.Join(append([]string{e.ID + " " + e.Tool, "at " + e.Time.Format(time.RFC3339)}, e.Notes()...), ", ")
}

func (h *history) list(limit int) (*mcp.CallToolResult, error) {
	const filesShown = 8
	q := h.own
	q.Limit, q.Match = limit+1, func(e *journal.Entry) bool {
		return h.own.Match(e) && slices.ContainsFunc(e.Files, func(f journal.File) bool { return f.Storage || h.shows(e, f) })
	}
	entries, err := h.journal.List(q)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, e := range entries[:min(len(entries), limit)] {
		lines = append(lines, strings.Join(append([]string{heading(e)}, h.describe(e, filesShown)...), "\n  "))
	}
	if len(entries) > limit {
		lines = append(lines, "There are earlier changes: raise limit to see them.")
	}
	return output.Text(cmp.Or(strings.Join(lines, "\n"), "This server has no changes to show.")), nil
}

func (h *history) show(e *journal.Entry) (*mcp.CallToolResult, error) {
	diffs, err := h.journal.Diffs(e.ID, &journal.Screen{
		Shows:  func(f journal.File) bool { return h.shows(e, f) },
		Filter: func(text string) string { return h.hide(e, text) },
	})
	if err != nil {
		return nil, err
	}
	var b strings.Builder
	b.WriteString(heading(e) + "\n")
	for _, d := range diffs {
		b.WriteString(term.Clean(d.Heading()) + "\n" + d.Text)
	}
	rest := *e
	rest.Files = slices.DeleteFunc(slices.Clone(e.Files), func(f journal.File) bool { return h.shows(e, f) })
	b.WriteString(strings.Join(h.describe(&rest, 0), "\n"))
	return output.Text(h.hide(e, b.String())), nil
}
