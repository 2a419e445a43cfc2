package call

import (
	"errors"

	"github.com/mcprun/mcprun/hostfuncs"
)

var (
	errNotRun  = errors.New("nothing was run")
	errStopped = errors.New("the call was stopped part-way")
)

// revoked denies a call whose tool or grant the user has taken away since it
// began, and stops the plugin if it is running. Whatever waits, for the user or
// for another call, asks this before the call goes on.
func (c *Chain) revoked(r *Request) *hostfuncs.Denial {
	l, release := c.live.Use()
	defer release()
	if l == r.Lineup {
		return nil
	}
	was, now := r.Tool.Plugin, l.Plugin(r.Tool.Plugin.Name)
	denial := &hostfuncs.Denial{Action: "run", Resource: r.Tool.ClientName}
	switch {
	case now == nil || whose(now) != whose(was):
		denial.Reason = "the plugin was removed or disabled while the call waited"
	case r.Method == MethodCallTool && (now.Catalog.Tool(r.Tool.Name) == nil || !now.Enabled(*r.Tool.Tool)):
		denial.Reason = "the tool was removed or disabled while the call waited"
	case now.Narrows(was):
		denial.Reason = "its permissions changed while the call waited; call again to run under the new ones"
	default:
		return nil
	}
	_ = r.Gates.Deny(denial) // for the audit log
	if r.stop != nil {
		r.stop(errStopped)
	}
	return denial
}
