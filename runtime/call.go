package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/manifest"
)

// A Call is the setting of one request to a plugin. A nil Call runs at risk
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

// An activeCall is a Call while it runs.
type activeCall struct {
	Call
	plugin *Plugin
	clock  *clock
}

type callKey struct{}

func callFrom(ctx context.Context) *activeCall {
	c, _ := ctx.Value(callKey{}).(*activeCall)
	return c
}

// exchange runs one request under the plugin's limits.
func (p *Plugin) exchange(ctx context.Context, call *Call, method string, params any) (*reply, error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil, fmt.Errorf("the request is not JSON: %w", err)
	}
	if !p.pool.enter() {
		return nil, ErrClosed
	}
	defer p.pool.leave()
	if err := p.Compile(ctx); err != nil {
		return nil, err
	}
	c := &activeCall{plugin: p}
	if call != nil {
		c.Call = *call
	}
	if c.Gates == nil {
		c.Gates = &hostfuncs.Call{Risk: manifest.RiskRead}
	}
	ctx, c.clock = startClock(ctx, p.spec.Limits.Timeout)
	defer c.clock.stop()
	if ask := c.Gates.BeforeWildcard; ask != nil {
		defer func() { c.Gates.BeforeWildcard = ask }()
		c.Gates.BeforeWildcard = func(ctx context.Context, host string) error {
			defer c.clock.pause()()
			return ask(ctx, host)
		}
	}
	ctx = context.WithValue(hostfuncs.WithCall(ctx, c.Gates), callKey{}, c)
	return p.pool.run(ctx, func(s session) (*reply, error) { return s.exchange(ctx, method, encoded) })
}

// askClient passes a guest's question on, if the plugin was granted that.
func (c *activeCall) askClient(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if err := c.mayAsk(method); err != nil {
		return nil, err
	}
	if c.Client == nil {
		return nil, errors.New("there is no client to ask")
	}
	defer c.clock.pause()()
	return c.Client.Request(ctx, method, c.scrubJSON(params))
}

// notifyClient passes a guest's notification on.
func (c *activeCall) notifyClient(ctx context.Context, method string, params json.RawMessage) {
	if c.Client != nil {
		c.Client.Notify(ctx, method, c.scrubJSON(params))
	}
}

func (c *activeCall) scrubJSON(data json.RawMessage) json.RawMessage {
	return json.RawMessage(c.plugin.Scrub(string(data)))
}
