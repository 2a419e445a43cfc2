package call

import (
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/schema"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/builtin"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
)

// Options are what a command adds to the guards in each request's Lineup.
type Options struct {
	// Console, unless nil, asks the user when the client cannot, and is what mcprun_open_console opens.
	Console approval.Console
	// WholeHistory lets mcprun_changes and mcprun_undo reach the calls of other processes.
	WholeHistory bool
	// OnDenial, if set, is told of everything that a gate refuses.
	OnDenial func(*lineup.Plugin, *hostfuncs.Denial)
	// Needs is for mcprun_status, and for a call to a plugin that has no tools yet.
	Needs builtin.Needs
}

// A Chain runs calls for one process. It is safe for concurrent use.
type Chain struct {
	options  Options
	shared   *guard.Shared
	guards   guard.Chain
	builtins builtin.Tools
}

// New returns a chain for the plugins of live.
func New(live *lineup.Live, options Options) *Chain {
	c := &Chain{options: options, shared: &guard.Shared{Live: live, Console: options.Console}, guards: guard.ForPlugins()}
	c.shared.Guards, c.shared.History.Whole = c.guards, options.WholeHistory
	c.builtins = builtin.New(c.dispatch, options.Needs)
	return c
}

// Live returns the lineup that the chain serves.
func (c *Chain) Live() *lineup.Live { return c.shared.Live }

// Listing returns the tools that a client is shown: the lineup's, then our own.
func (c *Chain) Listing(l *lineup.Lineup) []*lineup.Tool {
	tools := slices.Clone(l.Tools)
	if l.Guards.ToolSearch.Value {
		tools = slices.DeleteFunc(tools, func(t *lineup.Tool) bool { return !t.Plugin.Guards.AlwaysLoad })
	}
	return append(tools, c.builtins.Listed(l)...)
}

// Schemas returns the forms of the tools' schemas, for listing them.
func (c *Chain) Schemas() *schema.Cache { return &c.shared.Schemas }
