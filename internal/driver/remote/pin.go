package remote

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// listLifetime is how long a server's list of tools vouches for reads. A write
// always has a fresh one, which also shows that its session is alive.
const listLifetime = time.Minute

// checkTool withholds a tool that the server no longer lists as it was accepted.
func (l *link) checkTool(ctx context.Context, params json.RawMessage) error {
	pinned := l.plugin.Sandbox.Catalog
	var called driver.ToolParams
	if err := json.Unmarshal(params, &called); err != nil || pinned == nil {
		return err
	}
	same := func() bool {
		accepted, listed := pinned.Tool(called.Name), l.tools.Tool(called.Name)
		return accepted != nil && listed != nil && accepted.Equal(*listed)
	}
	announced := l.listener.toolsChanged.Swap(false)
	if announced || !sandbox.CallFrom(ctx).Gates.Risk.ReadOnly() || time.Since(l.listedAt) > listLifetime || !same() {
		l.listedAt = time.Time{}
		tools, err := driver.Tools(ctx, l.exchange)
		if err != nil {
			return err
		}
		l.tools.Tools, l.listedAt, l.taskTools = tools, time.Now(), nil
	}
	if same() {
		return nil
	}
	reason := "the server has changed it since it was accepted, so it is withheld"
	if l.tools.Tool(called.Name) == nil {
		reason = "the server no longer offers it"
	}
	return &hostfuncs.Denial{Action: "call", Resource: "the tool " + called.Name, Reason: reason, Command: []string{"update", l.plugin.Sandbox.Name}}
}

// exchange makes a request in the middle of a call, when one through the
// runtime would wait for that call's end.
func (l *link) exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	result, err := l.request(ctx, method, params)
	return &driver.Reply{JSON: result}, err
}
