package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// request runs one request and decodes its result into v.
func (p *Plugin) request(ctx context.Context, call *Call, method string, params, v any) (*reply, error) {
	encoded := sandbox.JSON(params)
	if len(encoded) == 0 {
		return nil, errors.New("the request is not JSON")
	}
	r, err := p.exchange(call)(ctx, method, encoded)
	if err != nil {
		return nil, err
	}
	return (*reply)(r), r.Decode(v)
}

// CallTool calls a tool by the plugin's own name for it. It does not check the
// arguments against the tool's schema, and takes the risk level from call, not
// from the catalog. Structured content comes back as a json.RawMessage.
func (p *Plugin) CallTool(ctx context.Context, call *Call, name string, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	params := sandbox.JSON(driver.ToolParams{Name: name, Arguments: arguments})
	if len(params) == 0 {
		return nil, errors.New("the request is not JSON")
	}
	r, err := p.exchange(call)(ctx, driver.CallTool, params)
	if err != nil {
		return nil, err
	}
	if call != nil && call.Strict {
		return strictResult(r)
	}
	result, err := toolResult(r)
	if err != nil && json.Valid(r.JSON) && call != nil && call.Gates != nil && !call.Gates.Risk.ReadOnly() {
		return unreadResult(r.JSON, err), nil
	}
	return result, err
}

// GetPrompt fills in a prompt.
func (p *Plugin) GetPrompt(ctx context.Context, call *Call, name string, arguments map[string]string) (*mcp.GetPromptResult, error) {
	type message struct {
		Role    mcp.Role `json:"role"`
		Content *block   `json:"content"`
	}
	var wire struct {
		Description string    `json:"description"`
		Messages    []message `json:"messages"`
	}
	r, err := p.request(ctx, call, driver.GetPrompt, &mcp.GetPromptParams{Name: name, Arguments: arguments}, &wire)
	if err != nil {
		return nil, err
	}
	messages, err := convert(wire.Messages, func(m message) (*mcp.PromptMessage, error) {
		if m.Role != "user" && m.Role != "assistant" {
			return nil, fmt.Errorf("%.40q is not a role", m.Role)
		}
		content, err := r.content(m.Content)
		return &mcp.PromptMessage{Role: m.Role, Content: content}, err
	})
	if err != nil {
		return nil, err
	}
	return &mcp.GetPromptResult{Description: wire.Description, Messages: messages}, nil
}

// ReadResource reads a resource by the plugin's own URI for it.
func (p *Plugin) ReadResource(ctx context.Context, call *Call, uri string) (*mcp.ReadResourceResult, error) {
	var wire struct {
		Contents []*block `json:"contents"`
	}
	r, err := p.request(ctx, call, driver.ReadResource, object{"uri": uri}, &wire)
	if err != nil {
		return nil, err
	}
	contents, err := convert(wire.Contents, r.contents)
	if err != nil {
		return nil, err
	}
	return &mcp.ReadResourceResult{Contents: contents}, nil
}

// Subscribe tells the plugin that a client starts or stops following a
// resource. A plugin that does not care need not listen.
func (p *Plugin) Subscribe(ctx context.Context, call *Call, uri string, follow bool) error {
	method := driver.Unsubscribe
	if follow {
		method = driver.Subscribe
	}
	if _, err := p.exchange(call)(ctx, method, sandbox.JSON(object{"uri": uri})); !driver.IsUnsupported(err) {
		return err
	}
	return nil
}

// Complete suggests values for an argument of a prompt or resource template.
func (p *Plugin) Complete(ctx context.Context, call *Call, params *mcp.CompleteParams) (*mcp.CompleteResult, error) {
	var wire struct {
		Completion mcp.CompletionResultDetails `json:"completion"`
	}
	if _, err := p.request(ctx, call, driver.Complete, params, &wire); err != nil && !driver.IsUnsupported(err) {
		return nil, err
	}
	// MCP allows no more values than this in one answer.
	const maxValues = 100
	c := wire.Completion
	c.HasMore = c.HasMore || len(c.Values) > maxValues
	c.Values = append([]string{}, c.Values[:min(len(c.Values), maxValues)]...)
	return &mcp.CompleteResult{Completion: c}, nil
}
