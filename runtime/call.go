package runtime

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// A Call holds the options of one request to a plugin. A nil Call runs at risk
// level read, with no client.
type Call struct {
	// Gates sets the risk level, and collects what the guest touched.
	Gates *hostfuncs.Call
	// Client, if set, hears the guest's notifications and answers its questions.
	Client Client
	// Meta is the request's _meta, where a guest finds its progress token.
	Meta map[string]any
	// BeforeRun, if set, can stop the call once it has its turn, after any wait
	// for the compiler or for other calls. No guest code has run for it yet.
	BeforeRun func() error
	// Strict makes an error of a tool's result that is not in MCP's form, as its
	// author would want. Otherwise it is read as far as it can be.
	Strict bool
}

// A Client stands for the MCP client during a call. It takes MCP's own method
// names and JSON, which come from the guest and are not to be trusted.
type Client interface {
	// Request asks for elicitation, sampling or roots. The call's clock is
	// stopped meanwhile. The method "mcprun/ask" puts several such questions:
	// its params are {"KEY": {"method": …, "params": …}}, and its result has
	// each one's result under the same key.
	Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
	Notify(ctx context.Context, method string, params json.RawMessage)
}

// exchange returns the way to make requests with the options of call, each under
// the plugin's limits.
func (p *Plugin) exchange(call *Call) driver.Exchange {
	if call == nil {
		call = new(Call)
	}
	return func(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
		if !p.pool.enter() {
			return nil, ErrClosed
		}
		defer p.pool.leave()
		if reply := p.interpret(ctx, call, method, params); reply != nil {
			return reply, nil
		}
		if err := p.Compile(ctx); err != nil {
			return nil, err
		}
		c := &sandbox.Call{Sandbox: p.box, Gates: call.Gates, Client: call.Client, Meta: call.Meta}
		if c.Gates == nil {
			c.Gates = &hostfuncs.Call{Risk: manifest.RiskRead}
		}
		limit := p.spec.Limits.Timeout
		ctx, stop := clock.Start(sandbox.WithCall(ctx, c), time.Duration(limit), func() error { return sandbox.TimeLimit(limit) })
		defer stop()
		reply, err := p.pool.run(ctx, call.BeforeRun, method, params)
		return reply, export(err)
	}
}
