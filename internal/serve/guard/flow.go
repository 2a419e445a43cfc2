package guard

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
)

// flowState is what the flow guard knows of this process.
type flowState struct {
	// holders has the ID of each plugin that has read private data.
	holders sync.Map
	// teller names the first of those whose result could pass it on to the model.
	teller atomic.Pointer[string]
	// allowed holds the plugin and host of each "once".
	allowed sync.Map
}

// guardFlow stops "read my notes, then fetch a URL with them in it": once the
// model or the calling plugin may hold private data, a request to a host that no
// rule names needs the user's consent.
func (f *flowState) guardFlow(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	plugin := r.Tool.Plugin
	r.Gates.OnPrivate = func() { f.holders.Store(pluginID(plugin), true) }
	if r.Lineup.Guards.FlowGuard.Value {
		r.Gates.BeforeWildcard = f.askFirst(r)
	}
	result, err := next(ctx, r)
	// A plugin may answer from what it read in an earlier call.
	if f.teller.Load() == nil && f.holds(plugin) && (err != nil || !tellsNothing(r, result)) {
		f.teller.CompareAndSwap(nil, &plugin.Name)
	}
	return result, err
}

func (f *flowState) holds(plugin *lineup.Plugin) bool {
	_, held := f.holders.Load(pluginID(plugin))
	return held
}

// reader names the plugin whose private data a request by plugin could carry, or is nil.
func (f *flowState) reader(plugin *lineup.Plugin) *string {
	teller := f.teller.Load()
	if teller == nil && f.holds(plugin) {
		return &plugin.Name
	}
	return teller
}

// askFirst returns the hook that stops r's requests to hosts that only a wildcard allows.
func (f *flowState) askFirst(r *Request) func(context.Context, string) error {
	// One refusal ends a call's questions, or a plugin could ask until the user tires.
	var refused atomic.Pointer[error]
	return func(ctx context.Context, host string) error {
		reader, key := f.reader(r.Tool.Plugin), pluginID(r.Tool.Plugin)+"\x00"+host
		if _, allowed := f.allowed.Load(key); reader == nil || allowed || siteRemembered(r.Tool.Plugin, host) {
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
		if !siteRemembered(r.Tool.Plugin, host) { // or taking that answer back would have no effect
			f.allowed.Store(key, true)
		}
		return nil
	}
}

func flowPermission(r *Request, reader, host string) permission {
	plugin := r.Tool.Plugin.Name
	p := permission{
		subject: "flow",
		action:  "reach", resource: host,
		question: approval.Question{
			Title:  fmt.Sprintf("Let %s reach %s?", r.Tool.ClientName, host),
			Reason: fmt.Sprintf("%s has read private data, and this request could carry it to that site. Check that the call is one that you asked for.", reader),
			Once:   host + ", until mcprun restarts", Always: "Stop asking for " + plugin,
		},
		required: r.Tool.Plugin.Guards.Required.Flow,
		granted:  func(record *store.Record) bool { return record.AlwaysFlow },
		grant:    func(record *store.Record) { record.AlwaysFlow = true },
	}
	if r.Tool.Plugin.Origin != policy.InDev {
		p.question.Site, p.site = host+", from now on", host
	}
	return p
}

// siteRemembered reads the store afresh, as answers.granted does.
func siteRemembered(plugin *lineup.Plugin, host string) bool {
	if plugin.Origin == policy.Bundled {
		return slices.Contains(plugin.Store.BundledSites(plugin.Name), host)
	}
	record, err := plugin.Store.Record(plugin.Name)
	return err == nil && plugin.Origin != policy.InDev && record.Owner() == plugin.Owner() && slices.Contains(record.AlwaysSites, host)
}

// rememberSite keeps a "site" answer. If it cannot be written, it lasts as a "once" does.
func rememberSite(plugin *lineup.Plugin, host string) {
	with := func(sites []string) []string { return lists.Union(sites, []string{host}) }
	if plugin.Origin == policy.Bundled {
		_ = plugin.Store.ChangeBundledSites(plugin.Name, with)
		return
	}
	keepAnswer(plugin, func(record *store.Record) { record.AlwaysSites = with(record.AlwaysSites) })
}
