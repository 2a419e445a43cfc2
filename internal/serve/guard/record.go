package guard

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/mask"
	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/manifest"
)

// A History is one process's part of the journal. It opens nothing until it is used.
type History struct {
	// Whole makes the calls of every process count as this one's.
	Whole bool

	once    sync.Once
	journal *journal.Journal
	server  string
	since   time.Time
}

// Journal returns the journal of p's home, under the limits of l.
func (h *History) Journal(l *lineup.Lineup, p *lineup.Plugin) *journal.Journal {
	h.once.Do(func() {
		h.journal, h.server, h.since = journal.Open(p.Store.Home(), journal.Limits{}), rand.Text()[:12], time.Now()
	})
	return h.journal.With(l.Guards.Undo.Value)
}

// Own returns a query for this process's entries, by plugins that l still serves. It follows Journal.
func (h *History) Own(l *lineup.Lineup) journal.Query {
	q := journal.Query{Match: func(e *journal.Entry) bool {
		p := l.Plugin(e.Plugin)
		return p != nil && (h.Whole || e.Server == h.server) && e.Owner == p.Owner() && e.Project == p.Store.ProjectDir()
	}}
	if !h.Whole {
		q.Since = h.since
	}
	return q
}

// Changes reports whether a call to p at that risk level could change a file.
func Changes(p *lineup.Plugin, risk manifest.Risk) bool {
	return p.Access.Storage() || risk >= manifest.RiskWrite && p.Access.CanWrite()
}

// record keeps what a call changes in files, so that it can be undone.
func record(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	p := r.Tool.Plugin
	if r.Lineup.Guards.Undo.Value.Size == 0 || !Changes(p, r.Tool.Risk) {
		return next(ctx, r)
	}
	recorder := r.History.Journal(r.Lineup, p).Record(r.AsRecorded(), p.StorageDir, r.AskUnkept)
	recorder.Snapshot = p.Manifest.ABI.Traits().Native && p.Manifest.Confinement() != "none" && p.Access.Storage() && !r.Tool.Risk.ReadOnly()
	r.Gates.Watcher = recorder
	result, err := next(ctx, r)
	recorder.End() // a plugin can change files as it starts, and never get its turn
	r.Change = cmp.Or(recorder.ID(), r.Change)
	return result, err
}

// AsRecorded returns the call as the journal names it. It follows History.Journal.
func (r *Request) AsRecorded() journal.Call {
	p, tool := r.Tool.Plugin, r.Method
	if r.Method == CallTool {
		tool = r.Tool.ClientName
	}
	return journal.Call{Plugin: p.Name, Owner: p.Owner(), Project: p.Store.ProjectDir(), Tool: tool, Server: r.History.server}
}

// AskUnkept has the user confirm a change that could not be undone.
func (r *Request) AskUnkept(ctx context.Context, path string, cause error) error {
	defer clock.Pause(ctx)()
	denial := permit(ctx, r, permission{
		subject: "unkept",
		action:  "change", resource: path,
		question: approval.Question{
			Title:  fmt.Sprintf("Let %s change %s for good?", r.Tool.ClientName, visible([]byte(r.Filter(path)))),
			Reason: fmt.Sprintf("This cannot be undone. What is there now cannot be kept: %s.", visible([]byte(r.Filter(cause.Error())))),
			Once:   "This call, with all that it changes", Always: "Stop asking for " + r.Tool.Plugin.Name,
		},
	})
	if denial == nil {
		return nil
	} else if denial.Action == "change" {
		denial.Reason = fmt.Sprintf("it could not be undone (%v); %s", cause, denial.Reason)
	}
	return denial
}

// ActAs runs one of mcprun's own tools under every guard of p, as if it were p's.
// arguments are what a confirmation shows, and have been checked.
func (r *Request) ActAs(ctx context.Context, p *lineup.Plugin, arguments []byte, run Next) (*mcp.CallToolResult, error) {
	tool := *r.Tool.Tool
	tool.InputSchema = []byte(`{"type":"object","additionalProperties":true}`)
	as := &Request{
		Shared: r.Shared, Caller: r.Caller, Method: CallTool, Lineup: r.Lineup, Args: arguments,
		Tool: &lineup.Tool{ClientName: r.Tool.ClientName, Tool: &tool, Plugin: p}, Gates: &hostfuncs.Call{Risk: tool.Risk},
	}
	return r.Guards.Run(ctx, as, run)
}

// Gate returns a file gate with p's grant, which no call has entered. The caller closes it.
func Gate(p *lineup.Plugin) (*hostfuncs.Files, error) {
	config := hostfuncs.FilesConfig{Access: p.Access, Hidden: p.Store.Hidden()}
	if p.Access.Storage() {
		config.Storage = p.StorageDir
	}
	return hostfuncs.NewFiles(config)
}

// Hide blanks the secrets of all that l serves, and what is masked in p's results.
func Hide(l *lineup.Lineup, p *lineup.Plugin, text string) string {
	for _, other := range l.Plugins {
		text = other.Runner.Scrub(text)
	}
	if len(p.Guards.Mask) > 0 {
		text = mask.Text(text, p.Guards.Mask)
	}
	return text
}
