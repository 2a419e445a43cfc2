package guard

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// rateWindows holds the times of each plugin's calls in the last minute. A
// token bucket would let twice the stated number through in its first minute.
type rateWindows struct {
	mu    sync.Mutex
	calls map[string][]time.Time
}

// take admits a call, or says how long until one can be.
func (w *rateWindows) take(plugin string, limit int) (wait time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now, calls := time.Now(), w.calls[plugin]
	for len(calls) > 0 && now.Sub(calls[0]) >= time.Minute {
		calls = calls[1:]
	}
	if len(calls) >= limit {
		return time.Minute - now.Sub(calls[len(calls)-limit])
	}
	if w.calls == nil {
		w.calls = map[string][]time.Time{}
	}
	w.calls[plugin] = append(calls, now)
	return 0
}

// limitRate stops a model that calls one plugin in a loop. What a host asks for
// by itself, such as lists and completions, is not counted.
func (w *rateWindows) limitRate(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	p := r.Tool.Plugin
	limit, byProject := p.Guards.Rate.Value, p.Guards.Rate.From == policy.Project
	if limit == 0 || r.Method != CallTool && r.Method != GetPrompt && r.Method != ReadResource {
		return next(ctx, r)
	}
	if wait := w.take(p.Name, limit); wait > 0 {
		_ = r.Gates.Deny(&hostfuncs.Denial{Action: "run", Resource: r.Tool.ClientName, Reason: "it is at its rate limit"}) // for the audit log
		remedy := p.LimitRemedy("--rate", fmt.Sprintf("%d/min", 2*limit))
		if byProject {
			remedy = "change rate in the project's .mcprun.toml, then " + term.Command("sync")
		}
		return output.Failure("%s is at its rate limit of %s a minute, so this call did not run. Retry in %s.\nTo raise it: %s",
			p.Name, term.Count(limit, "call"), term.Count(int(math.Ceil(wait.Seconds())), "second"), remedy), nil
	}
	return next(ctx, r)
}
