package guard

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/state/store"
)

// flowState is what the flow guard knows of this process.
type flowState struct {
	// reader names the first plugin that read private data, once one has.
	reader atomic.Pointer[string]
	// allowed holds the plugin and host of each "once".
	allowed sync.Map
}

// guardFlow stops "read my notes, then fetch a URL with them in it": once any
// plugin has read private data, the model may hold it, so a request to a host
// that no rule names needs the user's consent.
func (f *flowState) guardFlow(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	plugin := r.Tool.Plugin
	r.Gates.OnPrivate = func() { f.reader.CompareAndSwap(nil, &plugin.Name) }
	if !r.Lineup.Guards.FlowGuard.Value {
		return next(ctx, r)
	}
	// One refusal ends a call's questions, or a plugin could ask until the user tires.
	var refused atomic.Pointer[error]
	r.Gates.BeforeWildcard = func(ctx context.Context, host string) error {
		reader, key := f.reader.Load(), pluginID(plugin)+"\x00"+host
		if _, allowed := f.allowed.Load(key); reader == nil || allowed {
			return nil
		}
		if err := refused.Load(); err != nil {
			return *err
		}
		if denial := permit(ctx, r, flowPermission(r, *reader, host)); denial != nil {
			if denial.Action == "reach" {
				denial.Reason = *reader + " has read private data, which the request could carry away; " + denial.Reason
			}
			err := r.Gates.Deny(denial)
			refused.Store(&err)
			return err
		}
		f.allowed.Store(key, true)
		return nil
	}
	return next(ctx, r)
}

func flowPermission(r *Request, reader, host string) permission {
	plugin := r.Tool.Plugin.Name
	return permission{
		subject: "flow",
		action:  "reach", resource: host,
		question: approval.Question{
			Title:  fmt.Sprintf("Let %s reach %s?", r.Tool.ClientName, host),
			Reason: fmt.Sprintf("%s has read private data, and this request could carry it to that site. Check that the call is one that you asked for.", reader),
			Once:   host + ", until mcprun restarts", Always: "Stop asking for " + plugin,
		},
		granted: func(record *store.Record) bool { return record.AlwaysFlow },
		grant:   func(record *store.Record) { record.AlwaysFlow = true },
	}
}
