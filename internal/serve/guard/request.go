package guard

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/schema"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/internal/state/audit"
)

// MCP's methods that run a plugin.
const (
	CallTool      = "tools/call"
	ListTools     = "tools/list"
	GetPrompt     = "prompts/get"
	ListPrompts   = "prompts/list"
	Complete      = "completion/complete"
	ListResources = "resources/list"
	ReadResource  = "resources/read"
	Subscribe     = "resources/subscribe"
	Unsubscribe   = "resources/unsubscribe"
)

// Shared is what the requests of one process have in common.
type Shared struct {
	Live *lineup.Live
	// Console, unless nil, asks the user when the client cannot.
	Console approval.Console
	Schemas schema.Cache
	Pages   output.Pages
	// Guards are those of whatever acts as a plugin.
	Guards  Chain
	History History

	logged  audit.Budget
	answers answers
}

// A Request is one call on its way through the guards.
type Request struct {
	*Shared
	relay.Caller
	// For any Method but CallTool, Tool is a read-only stand-in named after the
	// method, and the result's blocks are the prompt's messages, the resource's
	// contents or a list's texts: a guard may rewrite or refuse them, but must
	// not add, remove or cut any.
	Method string
	// Lineup is the one that the call began under, with config.toml.
	Lineup *lineup.Lineup
	// Began, if set, is when Lineup was read.
	Began time.Time
	// Tool.Plugin has the record, the manifest and the store.
	Tool *lineup.Tool
	// Args is a JSON object.
	Args json.RawMessage
	// Gates is what the gates see. A guard sets its hooks before next, and reads
	// what was touched and denied after it.
	Gates *hostfuncs.Call
	// Change is the ID of the call's entry in the journal, once it has run.
	Change string

	filters []func(string) string
	// stop interrupts the plugin, once it has begun to run.
	stop context.CancelCauseFunc
	// counted is set while the request has a token of its plugin's Results.
	counted bool
}

// noWait is how long a call may take to reach its plugin and still go by the lineup that
// it began under. A command that ends within that overlaps the call, and either order is right.
const noWait = time.Millisecond

// Begin is the last check before the plugin runs, after any wait for its turn.
// From then on, Revoked calls stop with ErrStopped.
func (r *Request) Begin(ctx context.Context, stop context.CancelCauseFunc) error {
	// A list takes a turn for each page, and must not keep a token in between.
	if !r.counted && r.Method != ListTools && r.Method != ListPrompts && r.Method != ListResources {
		select {
		case r.Tool.Plugin.Results <- struct{}{}:
			r.counted = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if time.Since(r.Began) > noWait && r.Revoked() != nil {
		return errors.New("nothing was run")
	}
	r.stop = stop
	return nil
}

// End follows the last guard. It may be called twice.
func (r *Request) End() {
	if r.counted {
		r.counted = false
		<-r.Tool.Plugin.Results
	}
}

// Filter hides in a plugin's logs, progress and questions what the guards hide
// in its result, and in the same order.
func (r *Request) Filter(text string) string {
	for _, filter := range slices.Backward(r.filters) {
		text = filter(text)
	}
	return text
}
