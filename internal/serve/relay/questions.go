package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/output"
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

// Request implements runtime.Client.
func (r *Relay) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if len(params) > maxQuestionBytes {
		return nil, fmt.Errorf("a request to the client may take at most %d MiB", maxQuestionBytes>>20)
	}
	if method != methodAsk {
		// The number keeps an answer to one question from fitting the next.
		key := fmt.Sprintf("%s-%d", r.Plugin.Name, r.asked.Load()+1)
		answers, err := r.ask(ctx, map[string]Question{key: {Method: method, Params: params}})
		return answers[key], err
	}
	var questions map[string]Question
	if err := json.Unmarshal(params, &questions); err != nil {
		return nil, err
	}
	answers, err := r.ask(ctx, questions)
	if missing, ok := errors.AsType[*MissingCapabilityError](err); ok {
		r.Required.Store(missing)
	}
	if err != nil {
		return nil, err
	}
	r.Required.Store(nil)
	return json.Marshal(answers)
}

func (r *Relay) ask(ctx context.Context, questions map[string]Question) (map[string]json.RawMessage, error) {
	if int(r.asked.Add(int32(len(questions)))) > maxQuestions {
		return nil, fmt.Errorf("a call may put at most %d questions to the client", maxQuestions)
	}
	forms := map[string]json.RawMessage{}
	for key, q := range questions {
		params, err := r.vet(q)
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
	answers, err := r.Client.Ask(ctx, questions)
	if err := cmp.Or(r.AfterWait(), err); err != nil {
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
func (r *Relay) vet(q Question) (params mcp.Params, err error) {
	var capability string
	switch q.Method {
	case MethodElicit:
		params, capability, err = r.elicitation(q.Params)
	case MethodSample:
		params, capability, err = r.sampling(q.Params)
	case MethodListRoots:
		params, capability = &mcp.ListRootsParams{}, CanListRoots
	default:
		err = errors.New("a plugin can ask only for elicitation, sampling and roots")
	}
	if err != nil {
		return nil, fmt.Errorf("%.40s: %w", q.Method, err)
	}
	if visit, ok := params.(*mcp.ElicitParams); ok && visit.URL != "" && !r.Client.Can(capability) {
		return nil, fmt.Errorf("%w. %s", &MissingCapabilityError{capability}, describeVisit(visit))
	} else if !r.Client.Can(capability) {
		return nil, &MissingCapabilityError{capability}
	}
	params.SetMeta(map[string]any{"mcprun/plugin": r.Plugin.Name})
	return params, nil
}

func (r *Relay) elicitation(raw json.RawMessage) (*mcp.ElicitParams, string, error) {
	var asked struct {
		Message, URL, ElicitationID string
		RequestedSchema             json.RawMessage
	}
	if err := json.Unmarshal(raw, &asked); err != nil {
		return nil, "", err
	}
	params := &mcp.ElicitParams{Message: r.attribute(asked.Message)}
	if asked.URL != "" {
		if u, err := url.Parse(asked.URL); err != nil || u.Scheme != "https" && u.Scheme != "http" {
			return nil, "", errors.New("url must be an http or https address")
		}
		params.Mode, params.URL, params.ElicitationID = "url", asked.URL, r.elicitationID(asked.ElicitationID)
		return params, CanElicitURL, nil
	}
	form, _ := output.Filter(output.Decode(string(asked.RequestedSchema)), r.Filter).(map[string]any)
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
func (r *Relay) attribute(message string) string {
	lines := strings.FieldsFunc(term.CleanLines(r.Filter(message)), func(c rune) bool { return c == '\n' || c == '\u2028' || c == '\u2029' })
	return fmt.Sprintf("The plugin %q asks: %s", r.Plugin.Name, strings.Join(lines, "\n> "))
}

func (r *Relay) elicitationID(own string) string { return r.Plugin.Name + ":" + own }

func (r *Relay) sampling(raw json.RawMessage) (*mcp.CreateMessageWithToolsParams, string, error) {
	params := new(mcp.CreateMessageWithToolsParams)
	if err := json.Unmarshal(raw, params); err != nil {
		return nil, "", err
	}
	if len(params.Messages) == 0 || slices.Contains(params.Messages, nil) {
		return nil, "", errors.New("messages must hold at least one message")
	}
	// The conversation holds what other plugins and servers have read.
	params.IncludeContext = ""
	params.SystemPrompt = r.Filter(params.SystemPrompt)
	for _, message := range params.Messages {
		for _, block := range message.Content {
			if text, ok := block.(*mcp.TextContent); ok {
				text.Text = r.Filter(text.Text)
			}
		}
	}
	if len(params.Tools) > 0 || params.ToolChoice != nil {
		return params, CanSampleTools, nil
	}
	return params, CanSample, nil
}
