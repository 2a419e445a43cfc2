package guard

import (
	"errors"

	"github.com/mcprun/mcprun/hostfuncs"
)

// ErrStopped is the error of a call that was revoked while its plugin ran.
var ErrStopped = errors.New("the call was stopped part-way")

// Revoked denies a call whose tool or grant the user has taken away since it
// began, and stops the plugin if it is running. Whatever waits, for the user or
// for another call, asks this before the call goes on.
func (r *Request) Revoked() *hostfuncs.Denial {
	l, release := r.Live.Use()
	defer release()
	if l == r.Lineup {
		return nil
	}
	was, now := r.Tool.Plugin, l.Plugin(r.Tool.Plugin.Name)
	denial := &hostfuncs.Denial{Action: "run", Resource: r.Tool.ClientName}
	switch {
	case now == nil || pluginID(now) != pluginID(was):
		denial.Reason = "the plugin was removed or disabled while the call waited"
	// No catalog has a tool of mcprun's own that acts as the plugin.
	case r.Method == CallTool && (was.Catalog.Tool(r.Tool.Name) != nil && now.Catalog.Tool(r.Tool.Name) == nil || !now.Enabled(*r.Tool.Tool)):
		denial.Reason = "the tool was removed or disabled while the call waited"
	case now.Narrows(was):
		denial.Reason = "its permissions changed while the call waited; call again to run under the new ones"
	default:
		return nil
	}
	_ = r.Gates.Deny(denial) // for the audit log
	if r.stop != nil {
		r.stop(ErrStopped)
	}
	return denial
}
