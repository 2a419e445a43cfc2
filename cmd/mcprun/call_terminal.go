package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A terminalClient stands in for the MCP client during `mcprun call`. It can
// put a question to the person at the terminal, and has no model and no roots.
type terminalClient struct {
	ui     *term.UI
	asking sync.Mutex
}

func (c *terminalClient) Can(capability string) bool {
	return c.ui.Interactive() && (capability == relay.CanElicit || capability == relay.CanElicitURL)
}

func (c *terminalClient) Notify(_ context.Context, params mcp.Params) {
	switch p := params.(type) {
	case *mcp.LoggingMessageParams:
		if p.Level != "debug" {
			text, isText := p.Data.(string)
			if !isText {
				data, _ := json.Marshal(p.Data) // it came from JSON
				text = string(data)
			}
			c.ui.Printf("%s\n", term.Clean(fmt.Sprintf("%s: %s: %s", p.Logger, p.Level, text)))
		}
	case *mcp.ProgressNotificationParams:
		if c.ui.Interactive() && p.Total > 0 {
			c.ui.Printf("%3.0f%% %s\n", 100*p.Progress/p.Total, term.Clean(p.Message))
		}
	}
}

func (c *terminalClient) Ask(ctx context.Context, questions map[string]relay.Question) (map[string]json.RawMessage, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	answers := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(questions)) {
		result, err := c.elicit(ctx, questions[key].Params)
		if err != nil {
			return nil, err
		}
		if answers[key], err = json.Marshal(result); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (c *terminalClient) elicit(ctx context.Context, params json.RawMessage) (*mcp.ElicitResult, error) {
	var question struct {
		Message, URL    string
		RequestedSchema jsonschema.Schema
	}
	if err := json.Unmarshal(params, &question); err != nil {
		return nil, err
	}
	c.ui.Printf("%s\n", term.CleanLines(strings.TrimSpace(question.Message+"\n"+question.URL)))
	form, declined := &question.RequestedSchema, &mcp.ElicitResult{Action: "decline"}
	if len(form.Properties) == 0 {
		if yes, err := c.ui.Confirm(ctx, "Go on?"); !yes {
			return declined, err
		}
	}
	content := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		value, err := c.field(ctx, name, form.Properties[name])
		if err != nil || value == nil && slices.Contains(form.Required, name) {
			return declined, err
		}
		if value != nil {
			content[name] = value
		}
	}
	return &mcp.ElicitResult{Action: "accept", Content: content}, nil
}

// field asks for one value until it is among the choices, if there are any. An
// empty line gives the default, or nil.
func (c *terminalClient) field(ctx context.Context, name string, schema *jsonschema.Schema) (any, error) {
	if schema == nil {
		return nil, nil
	}
	var choices []string
	for _, choice := range schema.Enum {
		choices = append(choices, fmt.Sprint(choice))
	}
	for _, choice := range schema.OneOf {
		if choice != nil && choice.Const != nil {
			choices = append(choices, fmt.Sprint(*choice.Const))
		}
	}
	prompt := name
	if len(choices) > 0 {
		prompt += " (" + strings.Join(choices, ", ") + ")"
	} else if schema.Description != "" {
		prompt += " (" + schema.Description + ")"
	}
	for {
		line, err := c.ui.Line(ctx, term.Clean(prompt)+": ")
		switch {
		case err != nil || line == "" && schema.Default == nil:
			return nil, err
		case line == "":
			return schema.Default, nil
		case allows(schema, "array"):
			return typedValues(schema, strings.Fields(strings.ReplaceAll(line, ",", " ")))
		case len(choices) == 0 || slices.Contains(choices, line):
			return typedValue(schema, line), nil
		}
	}
}

func init() { register(groupRun, approveCommand) }

func approveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "approve ID",
		Short: "Let a call that needed confirmation run once",
		Long: `When a call needs your confirmation and neither the host nor a browser can ask
you, its error gives an ID. approve shows that call and asks y/N. After a yes,
the same call with the same arguments runs once.

It needs a terminal, and no flag answers for it.`,
		Example: "  mcprun approve 3f9c0a7be214",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st := a.store()
			call, err := st.AskedApproval(args[0])
			if err != nil {
				return err
			}
			if !a.ui.Interactive() {
				return errors.New("approve needs a terminal, since only you may answer it: run it in one")
			}
			a.ui.Printf("%s\n%s\n", a.ui.Bold(term.Clean(call.Title)), term.Clean(call.Reason))
			for _, argument := range call.Arguments {
				if argument.Diff {
					a.ui.Printf("  %s:\n    %s\n", term.Clean(argument.Name), strings.ReplaceAll(term.CleanLines(argument.Value), "\n", "\n    "))
					continue
				}
				a.ui.Printf("  %s: %s\n", term.Clean(argument.Name), term.Clean(argument.Value))
			}
			yes, err := a.ui.Confirm(cmd.Context(), "Allow it once?")
			if err != nil {
				return err
			}
			if err := st.AnswerApproval(call, yes); err != nil {
				return err
			}
			if !yes {
				return errors.New("not approved")
			}
			a.ui.Printf("Approved. Have the same call made again within %.0f minutes.\n", store.ApprovalTime.Minutes())
			return nil
		},
	}
}
