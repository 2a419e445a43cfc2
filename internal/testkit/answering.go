package testkit

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// AnsweringClient accepts every question, with the city "Oslo" for a form and
// "Because." from the model "a-model". It writes each request and notification to
// heard, one a line.
func AnsweringClient(heard *Buffer) *mcp.ClientOptions {
	asked := func(params any) {
		data, _ := json.Marshal(params)
		fmt.Fprintf(heard, "asked %s\n", data)
	}
	return &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{
			RootsV2:     &mcp.RootCapabilities{},
			Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}},
		},
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if asked(r.Params); r.Params.URL != "" {
				return &mcp.ElicitResult{Action: "accept"}, nil
			}
			if form, _ := json.Marshal(r.Params.RequestedSchema); strings.Contains(string(form), `"interpretation"`) {
				return &mcp.ElicitResult{Action: "decline"}, nil // the reference server's task, which has no use for a city
			}
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"city": "Oslo"}}, nil
		},
		CreateMessageHandler: func(_ context.Context, r *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			asked(r.Params)
			return &mcp.CreateMessageResult{Role: "assistant", Model: "a-model", Content: &mcp.TextContent{Text: "Because."}}, nil
		},
		ElicitationCompleteHandler: func(_ context.Context, r *mcp.ElicitationCompleteNotificationRequest) {
			fmt.Fprintln(heard, "completed", r.Params.ElicitationID)
		},
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			fmt.Fprintf(heard, "progress %v %v/%v %s\n", r.Params.ProgressToken, r.Params.Progress, r.Params.Total, r.Params.Message)
		},
		LoggingMessageHandler: func(_ context.Context, r *mcp.LoggingMessageRequest) {
			fmt.Fprintln(heard, "log", r.Params.Level, r.Params.Data)
		},
		ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
			fmt.Fprintln(heard, "updated", r.Params.URI)
		},
		ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) { fmt.Fprintln(heard, "tools changed") },
		PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) { fmt.Fprintln(heard, "prompts changed") },
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) { fmt.Fprintln(heard, "resources changed") },
	}
}

// Await waits until b holds want, and shows what it does hold if that never happens.
func (b *Buffer) Await(t T, want string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(b.String(), want) && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	Contains(t, b.String(), want)
}
