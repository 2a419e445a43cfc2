package remote

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// maxServerRequests ends a link whose server floods it between two of our
// calls: each request costs a goroutine and an HTTP request for its answer.
const maxServerRequests = 1000

// A listener takes what a server sends of its own accord to the client of
// the call in progress. Between calls there is nobody to take it to.
type listener struct {
	end          context.CancelFunc
	requests     atomic.Int32
	toolsChanged atomic.Bool

	// mu is held for reading while call is in use.
	mu   sync.RWMutex
	call context.Context
}

// attend makes ctx's call the one in progress, until leave is called.
func (l *listener) attend(ctx context.Context) (leave func()) {
	ctx, cancel := context.WithCancel(ctx)
	set := func(call context.Context) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.call = call
	}
	l.requests.Store(0)
	set(ctx)
	return func() {
		cancel()
		set(nil)
	}
}

func (l *listener) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if recover() != nil { // no pool recovers on the SDK's goroutines
				result, err = nil, errors.New("the request is malformed")
			}
		}()
		if !strings.HasPrefix(method, "notifications/") && l.requests.Add(1) > maxServerRequests {
			l.end()
		}
		switch method {
		case "notifications/tools/list_changed":
			defer l.toolsChanged.Store(true) // after the SDK has dropped its copy
		case "notifications/progress", "notifications/message", "notifications/resources/updated", "notifications/elicitation/complete":
			return nil, l.pass(method, req, nil)
		case "elicitation/create":
			result = new(mcp.ElicitResult)
		case "sampling/createMessage":
			result = new(mcp.CreateMessageWithToolsResult)
		case "roots/list":
			result = new(mcp.ListRootsResult)
		}
		if result == nil {
			return next(ctx, method, req)
		}
		if err := l.pass(method, req, result); err != nil {
			return nil, err
		}
		return result, nil
	}
}

// pass hands on a notification, or a request whose answer goes into result.
func (l *listener) pass(method string, req mcp.Request, result mcp.Result) error {
	params, err := json.Marshal(req.GetParams())
	if err != nil {
		return err
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	switch {
	case l.call == nil:
		return errors.New("mcprun takes requests only during a call")
	case result == nil:
		sandbox.Notify(l.call, method, params)
		return nil
	}
	answer, err := sandbox.Ask(l.call, method, params)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, result)
}
