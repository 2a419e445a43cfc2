package relay

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/schema"
)

// A Caller is whoever made a request.
type Caller struct {
	Client Client
	// Name is what an MCP client calls itself. Nothing vouches for it.
	Name string
	// Meta is the request's _meta, which the plugin gets.
	Meta map[string]any
	// Host is set for an MCP client, as against the user's own command. ShowsPages is set
	// if it runs MCP Apps, and FromPage if the request can only be a page's, so that
	// the model will not see its result.
	Host, ShowsPages, FromPage bool
}

// A Client is the way back to a caller during its request.
type Client interface {
	// Can reports whether the client has a capability, such as CanElicit.
	Can(capability string) bool
	// Ask puts questions to the client and waits for all the answers, which
	// have the same keys. It works any number of times in one call.
	Ask(ctx context.Context, questions map[string]Question) (map[string]json.RawMessage, error)
	// Notify passes on progress, a log message, a resource's update or the end
	// of an elicitation.
	Notify(ctx context.Context, params mcp.Params)
}

// The capabilities of a client.
const (
	CanElicit      = "elicitation"
	CanElicitURL   = "elicitation.url"
	CanSample      = "sampling"
	CanSampleTools = "sampling.tools"
	CanListRoots   = "roots"
)

// The methods of a Question.
const (
	MethodElicit    = "elicitation/create"
	MethodSample    = "sampling/createMessage"
	MethodListRoots = "roots/list"
)

// A Question is a request to the client, in MCP's JSON.
type Question struct {
	Method     string          `json:"method"`
	Params     json.RawMessage `json:"params"`
	FromPlugin bool            `json:"-"`
}

// ErrNoAnswer is the error of a question that the client left unanswered.
var ErrNoAnswer = errors.New("no answer came in time")

// A MissingCapabilityError says that the client cannot be asked a question.
type MissingCapabilityError struct{ Capability string }

func (e *MissingCapabilityError) Error() string {
	return "this client does not support " + strings.NewReplacer(".tools", " with tools", ".", " by ").Replace(e.Capability)
}

// Required returns the capability as a client would declare it.
func (e *MissingCapabilityError) Required() map[string]any {
	if name, mode, ok := strings.Cut(e.Capability, "."); ok {
		return map[string]any{name: map[string]any{mode: struct{}{}}}
	}
	return map[string]any{e.Capability: struct{}{}}
}

// Elicit shows the user a form in mcprun's own name. It fails with a
// *MissingCapabilityError if Client.Can(CanElicit) is false. An accepted answer
// has been checked against the form's schema.
func (from Caller) Elicit(ctx context.Context, message string, form json.RawMessage) (*mcp.ElicitResult, error) {
	if !from.Client.Can(CanElicit) {
		return nil, &MissingCapabilityError{CanElicit}
	}
	params, err := json.Marshal(&mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: form})
	if err != nil {
		return nil, err
	}
	const key = "mcprun"
	answers, err := from.Client.Ask(ctx, map[string]Question{key: {Method: MethodElicit, Params: params}})
	if err != nil {
		return nil, err
	}
	return checkAnswer(ctx, answers[key], form)
}

// checkAnswer decodes an elicitation's result. form is nil for a URL.
func checkAnswer(ctx context.Context, answer, form json.RawMessage) (*mcp.ElicitResult, error) {
	result := new(mcp.ElicitResult)
	if err := json.Unmarshal(answer, result); err != nil {
		return nil, err
	}
	if result.Action != "accept" || form == nil {
		return result, nil
	}
	if result.Content == nil {
		result.Content = map[string]any{}
	}
	if err := schema.Compile(form).Check(ctx, result.Content); err != nil {
		return nil, errors.New("the client's answer does not fit the form: " + err.Error())
	}
	return result, nil
}
