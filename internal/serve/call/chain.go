package call

import (
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/schema"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/state/audit"
)

// Options are what a command adds to the guards in each request's Lineup.
type Options struct {
	// NoBrowser keeps a confirmation from opening a page when the client cannot ask.
	NoBrowser bool
	// OnDenial, if set, is told of everything that a gate refuses.
	OnDenial func(*lineup.Plugin, *hostfuncs.Denial)
}

// A Chain runs calls for one process. It holds what guards remember between
// calls, and is safe for concurrent use.
type Chain struct {
	options Options
	live    *lineup.Live
	handle  next
	schemas schema.Cache

	logged  audit.Budget
	desk    approval.Desk
	answers answers
	flow    flowState
	rates   rateWindows
	recent  recentCalls
	pages   heldPages
	search  searchIndex
}

// New returns a chain for the plugins of live.
func New(live *lineup.Live, options Options) *Chain {
	c := &Chain{options: options, live: live}
	// A request passes down this list to run, and its result back up.
	c.handle = link(c.run,
		c.audit,
		c.repair,
		c.page,
		c.validate,
		c.limitRate,
		c.dedupe,
		c.confirm,
		c.guardFlow,
		warnUnknownOutcome,
		c.checkResult,
		maskResult,
		scrub,
	)
	return c
}

// Listing returns the tools that a client is shown: the lineup's, then our own.
func (c *Chain) Listing(l *lineup.Lineup) []*lineup.Tool {
	tools := slices.Clone(l.Tools)
	if c.searching(l) {
		tools = slices.DeleteFunc(tools, func(t *lineup.Tool) bool { return !t.Plugin.Guards.AlwaysLoad })
	}
	return append(tools, c.listedBuiltins(l)...)
}

// Schemas returns the forms of the tools' schemas, for listing them.
func (c *Chain) Schemas() *schema.Cache { return &c.schemas }

// Close ends what the guards have started. Call it after the last call.
func (c *Chain) Close() { c.desk.Close() }
