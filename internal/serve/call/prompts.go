package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A fetch asks a plugin for something other than a tool's result, and gives the
// answer as content blocks.
type fetch func(context.Context, *runtime.Call) ([]mcp.Content, error)

// passAsTool runs a fetch with every guard that a read-only tool has. Having no
// way to report a failure in their results, these methods get an error.
func (c *Chain) passAsTool(ctx context.Context, from relay.Caller, l *lineup.Lineup, p *lineup.Plugin, method string, params any, f fetch) ([]mcp.Content, error) {
	args, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	result, err := c.pass(ctx, &guard.Request{
		Shared: c.shared, Caller: from, Method: method, Lineup: l, Args: args,
		Tool: &lineup.Tool{ClientName: p.Name + "'s " + method, Tool: &manifest.Tool{Name: method, Risk: manifest.RiskRead}, Plugin: p},
	}, func(ctx context.Context, call *runtime.Call) (*mcp.CallToolResult, error) {
		content, err := f(ctx, call)
		return &mcp.CallToolResult{Content: content}, err
	})
	switch {
	case err != nil:
		return nil, err
	case result.GetError() != nil:
		return nil, result.GetError()
	case result.IsError:
		return nil, errors.New(strings.Join(output.Texts(result.Content), "\n"))
	}
	return result.Content, nil
}

// GetPrompt fills in the prompt that clients know by name.
func (c *Chain) GetPrompt(ctx context.Context, from relay.Caller, name string, arguments map[string]string) (*mcp.GetPromptResult, error) {
	l, release := c.shared.Live.Use()
	defer release()
	prompt, err := findPrompt(l, name)
	if err != nil {
		return nil, err
	}
	for _, argument := range prompt.Arguments {
		if _, given := arguments[argument.Name]; argument.Required && !given {
			return nil, fmt.Errorf("%w: the prompt %s needs %q", ErrArguments, name, argument.Name)
		}
	}
	var result *mcp.GetPromptResult
	params := &mcp.GetPromptParams{Name: prompt.Name, Arguments: arguments}
	content, err := c.passAsTool(ctx, from, l, prompt.Plugin, guard.GetPrompt, params,
		func(ctx context.Context, call *runtime.Call) (content []mcp.Content, err error) {
			if result, err = prompt.Plugin.Runner.GetPrompt(ctx, call, prompt.Name, arguments); err != nil {
				return nil, err
			}
			for _, message := range result.Messages {
				content = append(content, message.Content)
			}
			return append(content, &mcp.TextContent{Text: result.Description}), nil
		})
	if err != nil {
		return nil, err
	}
	for i, message := range result.Messages {
		message.Content = content[i]
	}
	result.Description = output.Texts(content[len(result.Messages):])[0]
	return result, nil
}

func findPrompt(l *lineup.Lineup, name string) (*lineup.Prompt, error) {
	if prompt := l.Prompt(name); prompt != nil {
		return prompt, nil
	}
	var names []string
	for _, prompt := range l.Prompts {
		names = append(names, prompt.ClientName)
	}
	return nil, notFound("prompt", name, names)
}

// Complete suggests values for an argument of a prompt or a resource template.
func (c *Chain) Complete(ctx context.Context, from relay.Caller, asked *mcp.CompleteParams) (*mcp.CompletionResultDetails, error) {
	l, release := c.shared.Live.Use()
	defer release()
	params := &mcp.CompleteParams{Argument: asked.Argument, Context: asked.Context, Ref: &mcp.CompleteReference{Type: asked.Ref.Type}}
	var p *lineup.Plugin
	if asked.Ref.Type == "ref/prompt" {
		prompt, err := findPrompt(l, asked.Ref.Name)
		if err != nil {
			return nil, err
		}
		p, params.Ref.Name = prompt.Plugin, prompt.Name
	} else if p, params.Ref.URI = l.Resource(asked.Ref.URI); p == nil {
		return nil, noResource(asked.Ref.URI)
	}
	var completion mcp.CompletionResultDetails
	content, err := c.passAsTool(ctx, from, l, p, guard.Complete, params,
		func(ctx context.Context, call *runtime.Call) (content []mcp.Content, err error) {
			result, err := p.Runner.Complete(ctx, call, params)
			if err != nil {
				return nil, err
			}
			completion = result.Completion
			for _, value := range completion.Values {
				content = append(content, &mcp.TextContent{Text: value})
			}
			return content, nil
		})
	completion.Values = output.Texts(content)
	return &completion, err
}
