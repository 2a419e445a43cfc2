package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/clock"
)

// MaxQuestion bounds what a guest asks at once: no client takes a larger message.
const MaxQuestion = 8 << 20

// A Call is one request to a plugin, while it runs.
type Call struct {
	Sandbox *Sandbox
	Gates   *hostfuncs.Call
	// Client is nil if there is none.
	Client interface {
		Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
		Notify(ctx context.Context, method string, params json.RawMessage)
	}
	// Meta is the request's _meta.
	Meta map[string]any
}

type callKey struct{}

// WithCall returns a context that carries c to drivers and gates.
func WithCall(ctx context.Context, c *Call) context.Context {
	return context.WithValue(hostfuncs.WithCall(ctx, c.Gates), callKey{}, c)
}

// CallFrom returns the call in ctx.
func CallFrom(ctx context.Context) *Call { return ctx.Value(callKey{}).(*Call) }

// Notify passes a guest's notification on to the client of the call in ctx.
func Notify(ctx context.Context, method string, params json.RawMessage) {
	if c := CallFrom(ctx); c.Client != nil {
		c.Client.Notify(ctx, method, c.scrub(params))
	}
}

// Ask passes a guest's question on, if the plugin was granted that.
func Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	c := CallFrom(ctx)
	if err := c.mayAsk(method); err != nil {
		return nil, err
	}
	return c.request(ctx, method, params)
}

// AskAll sends the client {"NAME": {"method", "params"}, …} as one request, of
// the method "mcprun/ask", if the plugin may ask each of those.
func AskAll(ctx context.Context, data []byte) (json.RawMessage, error) {
	if len(data) > MaxQuestion {
		return nil, fmt.Errorf("the questions are over the limit of %d MiB", MaxQuestion>>20)
	}
	var questions map[string]struct {
		Method string          `json:"method"`
		Params json.RawMessage `json:"params,omitempty"`
	}
	if err := json.Unmarshal(data, &questions); err != nil {
		return nil, fmt.Errorf(`the questions are not of the form {"NAME": {"method": …, "params": …}}: %w`, err)
	}
	if len(questions) == 0 {
		return json.RawMessage("{}"), nil
	}
	c := CallFrom(ctx)
	for _, question := range questions {
		if err := c.mayAsk(question.Method); err != nil {
			return nil, err
		}
	}
	// Encoded anew, so that the client reads exactly the methods that were checked.
	return c.request(ctx, "mcprun/ask", JSON(questions))
}

func (c *Call) request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if c.Client == nil {
		return nil, errors.New("there is no client to ask")
	}
	defer clock.Pause(ctx)()
	return c.Client.Request(ctx, method, c.scrub(params))
}

func (c *Call) scrub(data json.RawMessage) json.RawMessage {
	return json.RawMessage(c.Sandbox.Secrets.Scrub(string(data)))
}

// mayAsk reports whether the plugin was granted a kind of question.
func (c *Call) mayAsk(method string) error {
	capability, ok := map[string]string{
		"elicitation/create": "elicitation", "sampling/createMessage": "sampling", "roots/list": "roots",
	}[method]
	if !ok {
		return fmt.Errorf("a plugin cannot send %.80q to the client", method)
	}
	if c.Sandbox.Access.Client(capability) {
		return nil
	}
	denial := &hostfuncs.Denial{Action: "use", Resource: "the client's " + capability}
	if slices.Contains(c.Sandbox.Manifest.Capabilities.Client, capability) {
		denial.Reason, denial.Flag = "it is not granted", []string{"--client", capability}
	} else {
		denial.Reason, denial.Declare = "its manifest does not declare that", fmt.Sprintf("client = [%q]", capability)
	}
	return c.Gates.Deny(denial)
}
