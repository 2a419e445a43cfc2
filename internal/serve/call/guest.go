package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/mcprun/mcprun/internal/base/term"
)

// methodAsk puts several questions at once, under names of the plugin's choice.
// Its params and result are objects with those names as keys.
const methodAsk = "mcprun/ask"

const (
	// maxQuestions bounds the dialogs and model requests of one call.
	maxQuestions = 100
	// maxQuestionBytes leaves room for an image in a sampling request, within
	// what one message to the client may hold.
	maxQuestionBytes = 6 << 20
)

// A guestClient is the client as one plugin sees it during one call: a
// runtime.Client that puts the plugin's name on everything.
type guestClient struct {
	chain   *Chain
	request *Request

	asked atomic.Int32
	// required is set when the plugin asked, with no fallback, for something
	// that the client lacks.
	required atomic.Pointer[MissingCapabilityError]

	toolsChanged, promptsChanged, resourcesChanged atomic.Bool

	throttleOnce sync.Once
	throttle     *rate.Limiter
}

// Request implements runtime.Client.
func (g *guestClient) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if len(params) > maxQuestionBytes {
		return nil, fmt.Errorf("a request to the client may take at most %d MiB", maxQuestionBytes>>20)
	}
	if method != methodAsk {
		// The number keeps an answer to one question from fitting the next.
		key := fmt.Sprintf("%s-%d", g.request.Tool.Plugin.Name, g.asked.Load()+1)
		answers, err := g.ask(ctx, map[string]Question{key: {Method: method, Params: params}})
		return answers[key], err
	}
	var questions map[string]Question
	if err := json.Unmarshal(params, &questions); err != nil {
		return nil, err
	}
	answers, err := g.ask(ctx, questions)
	if missing, ok := errors.AsType[*MissingCapabilityError](err); ok {
		g.required.Store(missing)
	}
	if err != nil {
		return nil, err
	}
	g.required.Store(nil)
	return json.Marshal(answers)
}

func (g *guestClient) ask(ctx context.Context, questions map[string]Question) (map[string]json.RawMessage, error) {
	if int(g.asked.Add(int32(len(questions)))) > maxQuestions {
		return nil, fmt.Errorf("a call may put at most %d questions to the client", maxQuestions)
	}
	forms := map[string]json.RawMessage{}
	for key, q := range questions {
		params, err := g.vet(q)
		if err != nil {
			return nil, err
		}
		if q.Params, err = json.Marshal(params); err != nil {
			return nil, err
		}
		if elicit, ok := params.(*mcp.ElicitParams); ok {
			forms[key], _ = elicit.RequestedSchema.(json.RawMessage)
		}
		q.FromPlugin = true
		questions[key] = q
	}
	answers, err := g.request.Client.Ask(ctx, questions)
	if denial := g.chain.revoked(g.request); denial != nil {
		return nil, denial
	}
	if err != nil {
		return nil, err
	}
	for key, form := range forms {
		if _, err := checkAnswer(ctx, answers[key], form); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// vet returns the params to send for a question that the client can answer.
// The runtime has checked that the plugin may ask it.
func (g *guestClient) vet(q Question) (params mcp.Params, err error) {
	var capability string
	switch q.Method {
	case MethodElicit:
		params, capability, err = g.elicitation(q.Params)
	case MethodSample:
		params, capability, err = g.sampling(q.Params)
	case MethodListRoots:
		params, capability = &mcp.ListRootsParams{}, CanListRoots
	default:
		err = errors.New("a plugin can ask only for elicitation, sampling and roots")
	}
	if err != nil {
		return nil, fmt.Errorf("%.40s: %w", q.Method, err)
	}
	if !g.request.Client.Can(capability) {
		return nil, &MissingCapabilityError{capability}
	}
	params.SetMeta(map[string]any{"mcprun/plugin": g.request.Tool.Plugin.Name})
	return params, nil
}

func (g *guestClient) elicitation(raw json.RawMessage) (*mcp.ElicitParams, string, error) {
	var asked struct {
		Message, URL, ElicitationID string
		RequestedSchema             json.RawMessage
	}
	if err := json.Unmarshal(raw, &asked); err != nil {
		return nil, "", err
	}
	params := &mcp.ElicitParams{Message: g.attribute(asked.Message)}
	if asked.URL != "" {
		if u, err := url.Parse(asked.URL); err != nil || u.Scheme != "https" && u.Scheme != "http" {
			return nil, "", errors.New("url must be an http or https address")
		}
		params.Mode, params.URL, params.ElicitationID = "url", asked.URL, g.elicitationID(asked.ElicitationID)
		return params, CanElicitURL, nil
	}
	form, _ := g.filter(decodeJSON(string(asked.RequestedSchema))).(map[string]any)
	if form == nil || form["type"] != "object" {
		return nil, "", errors.New(`requestedSchema must have "type": "object"`)
	}
	if form["properties"] == nil {
		form["properties"] = map[string]any{}
	}
	schema, err := json.Marshal(form)
	params.Mode, params.RequestedSchema = "form", json.RawMessage(schema)
	return params, CanElicit, err
}

// attribute opens a question with the name of the plugin that asks, and marks
// each further line as its words, so that none can pass for mcprun's own.
func (g *guestClient) attribute(message string) string {
	message, _ = g.filter(message).(string)
	lines := strings.FieldsFunc(term.CleanLines(message), func(r rune) bool { return r == '\n' || r == '\u2028' || r == '\u2029' })
	return fmt.Sprintf("The plugin %q asks: %s", g.request.Tool.Plugin.Name, strings.Join(lines, "\n> "))
}

func (g *guestClient) elicitationID(own string) string { return g.request.Tool.Plugin.Name + ":" + own }

func (g *guestClient) sampling(raw json.RawMessage) (*mcp.CreateMessageWithToolsParams, string, error) {
	params := new(mcp.CreateMessageWithToolsParams)
	if err := json.Unmarshal(raw, params); err != nil {
		return nil, "", err
	}
	if len(params.Messages) == 0 || slices.Contains(params.Messages, nil) {
		return nil, "", errors.New("messages must hold at least one message")
	}
	// The conversation holds what other plugins and servers have read.
	params.IncludeContext = ""
	params.SystemPrompt, _ = g.filter(params.SystemPrompt).(string)
	for _, message := range params.Messages {
		for _, block := range message.Content {
			if text, ok := block.(*mcp.TextContent); ok {
				text.Text, _ = g.filter(text.Text).(string)
			}
		}
	}
	if len(params.Tools) > 0 || params.ToolChoice != nil {
		return params, CanSampleTools, nil
	}
	return params, CanSample, nil
}

// filter passes a string or a decoded JSON value through the request's filters,
// in the order in which a result meets them.
func (g *guestClient) filter(value any) any {
	for _, filter := range slices.Backward(g.request.Filters) {
		value = filterJSON(value, filter)
	}
	return value
}
