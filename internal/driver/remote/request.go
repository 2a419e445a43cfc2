package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// request sends one request, and returns its result as the server wrote it. The
// SDK's types would round long numbers, drop members that they do not know, and
// refuse a whole list for one fault.
func (l *link) request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	_, _ = l.wire.answer.take()
	typed, err := l.send(ctx, method, params)
	written, refusal := l.wire.answer.take()
	switch {
	case written == nil && refusal != nil: // no Failure, since the SDK has ended the session over it
		return nil, fmt.Errorf("the server answered with the error %.*q", driver.MaxQuoted, l.plugin.Sandbox.Secrets.Scrub(refusal.Error()))
	case written == nil && err != nil:
		return nil, l.explain(err)
	case written == nil: // the SDK had a copy that was still fresh
		return json.Marshal(typed)
	}
	if list, ok := typed.(*mcp.ListToolsResult); ok && err == nil {
		return onlyTools(written, list.Tools), nil
	}
	return written, nil
}

// send goes through the SDK's method for a request.
func (l *link) send(ctx context.Context, method string, params json.RawMessage) (any, error) {
	switch c := l.client; method {
	case driver.ListTools:
		return viaSDK(ctx, params, c.ListTools)
	case driver.CallTool:
		return viaSDK(ctx, params, func(ctx context.Context, typed *mcp.CallToolParams) (*mcp.CallToolResult, error) {
			var exact struct{ Arguments, Task json.RawMessage } // whose numbers have not been through a float64
			_ = json.Unmarshal(params, &exact)
			typed.Arguments = exact.Arguments
			return c.CallTool(context.WithValue(ctx, asTaskKey{}, exact.Task != nil), typed)
		})
	case driver.ListPrompts:
		return viaSDK(ctx, params, c.ListPrompts)
	case driver.GetPrompt:
		return viaSDK(ctx, params, c.GetPrompt)
	case driver.ListResources:
		return viaSDK(ctx, params, c.ListResources)
	case driver.ListTemplates:
		return viaSDK(ctx, params, c.ListResourceTemplates)
	case driver.ReadResource:
		return viaSDK(ctx, params, c.ReadResource)
	case driver.Complete:
		return viaSDK(ctx, params, c.Complete)
	case driver.Subscribe:
		return viaSDK(ctx, params, func(ctx context.Context, p *mcp.SubscribeParams) (object, error) { return nil, c.Subscribe(ctx, p) })
	case driver.Unsubscribe:
		return viaSDK(ctx, params, func(ctx context.Context, p *mcp.UnsubscribeParams) (object, error) { return nil, c.Unsubscribe(ctx, p) })
	case driver.TaskResult, taskGet, taskUpdate, taskCancel:
		return viaSDK(ctx, params, func(ctx context.Context, p *taskParams) (*mcp.ResultBase, error) {
			return mcp.CallCustomMethod[*taskParams, *mcp.ResultBase](ctx, c, method, p)
		})
	}
	return nil, driver.Unsupported(method)
}

func viaSDK[P, R any](ctx context.Context, params json.RawMessage, send func(context.Context, *P) (R, error)) (_ any, err error) {
	defer func() {
		if recover() != nil { // the SDK follows a null in a list
			err = errors.New("a part of it is null")
		}
	}()
	typed := new(P)
	if err := json.Unmarshal(params, typed); err != nil {
		return nil, err
	}
	return send(ctx, typed)
}

// onlyTools takes from a list the tools that the SDK dropped, as the protocol
// has it, for asking that an argument be sent in a header that cannot carry it.
func onlyTools(list json.RawMessage, kept []*mcp.Tool) json.RawMessage {
	var page struct {
		Tools      []json.RawMessage `json:"tools"`
		NextCursor json.RawMessage   `json:"nextCursor,omitempty"`
	}
	if json.Unmarshal(list, &page) != nil || len(page.Tools) == len(kept) {
		return list
	}
	page.Tools = slices.DeleteFunc(page.Tools, func(data json.RawMessage) bool {
		var t struct{ Name string }
		if json.Unmarshal(data, &t) != nil || len(kept) == 0 || t.Name != kept[0].Name {
			return true
		}
		kept = kept[1:]
		return false
	})
	return sandbox.JSON(page)
}
