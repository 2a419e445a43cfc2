package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/audit"
)

const (
	// maxLoggedArguments keeps one large write from taking over the log.
	maxLoggedArguments = 16 << 10
	// maxLoggedFix and maxLoggedClient are longer than a real path, and a real client's name.
	maxLoggedFix, maxLoggedClient = 1024, 64
)

// Audit logs a call before the client hears its result. It comes first in the
// chain, so that it sees what every other guard decided.
func Audit(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	start := time.Now()
	result, err := next(ctx, r)

	p := r.Tool.Plugin
	entry := audit.Entry{
		Time: start.UTC().Truncate(time.Millisecond), DurationMS: float64(time.Since(start).Microseconds()) / 1000,
		Project: p.Store.ProjectDir(), Plugin: p.Name, Digest: cmp.Or(p.Digest, p.ModuleDigest),
		Confinement: p.Manifest.Confinement(), Tool: r.Method, Risk: r.Tool.Risk.String(),
		Client: strings.ToValidUTF8(r.Name[:min(len(r.Name), maxLoggedClient)], ""),
	}
	if r.Method == CallTool {
		entry.Tool = r.Tool.ClientName
	}
	if err != nil {
		entry.ResultBytes = len(err.Error())
	} else {
		entry.ResultBytes = output.Size(result.Content)
	}
	recordAccess(&entry, r)
	entry.Change = r.Change
	switch {
	case err == nil && !result.IsError:
		entry.Outcome = audit.OutcomeOK
	case ctx.Err() != nil:
		entry.Outcome = audit.OutcomeCancelled
	case len(entry.Denials) > 0:
		entry.Outcome = audit.OutcomeDenied
	default:
		entry.Outcome = audit.OutcomeError
	}
	r.logged.Fit(&entry)
	if r.Lineup.Guards.LogArguments.Value {
		entry.Arguments = loggedArguments(r)
	}
	entry.Span = audit.Span{Start: start, Method: r.Method}
	entry.Span.Parent, _ = r.Meta["traceparent"].(string)
	entry.Span.State, _ = r.Meta["tracestate"].(string)
	audit.Open(p.Store.Home()).Record(entry)
	return result, err
}

// recordAccess adds what the gates saw. The guest chose those names, and could
// have put a secret in one.
func recordAccess(entry *audit.Entry, r *Request) {
	scrub := r.Tool.Plugin.Runner.Scrub
	entry.Files, entry.Hosts, entry.Omitted = r.Gates.Files(), r.Gates.Hosts(), r.Gates.Omitted()
	for _, names := range [][]string{entry.Files, entry.Hosts} {
		for i, name := range names {
			names[i] = scrub(name)
		}
	}
	for _, d := range r.Gates.Denials() {
		entry.Denials = append(entry.Denials, audit.Denial{Action: d.Action, Resource: scrub(d.Resource), Reason: scrub(d.Reason), Fix: loggedFix(d, scrub), Exact: d.Exact})
	}
}

// loggedFix returns what would allow d. One that is too long, or holds a secret, is
// left out: once shortened or blanked, it would name something else.
func loggedFix(d *hostfuncs.Denial, scrub func(string) string) []string {
	fix := d.Flag
	if len(fix) == 0 {
		fix = d.Command
	}
	if slices.ContainsFunc(fix, func(word string) bool { return len(word) > maxLoggedFix || scrub(word) != word }) {
		return nil
	}
	return fix
}

func loggedArguments(r *Request) json.RawMessage {
	var logged any = fmt.Sprintf("(%d bytes, not logged)", len(r.Args))
	if len(r.Args) <= maxLoggedArguments {
		logged = output.Filter(output.Decode(string(r.Args)), r.Tool.Plugin.Runner.Scrub)
	}
	data, _ := json.Marshal(logged)
	return data
}
