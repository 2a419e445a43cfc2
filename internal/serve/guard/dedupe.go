package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
)

const (
	// dedupeTime covers a model's retries after a host's timeout.
	dedupeTime = 5 * time.Minute
	// maxDedupeBytes bounds the results that are kept. Past it, a repeated call
	// still does not run, and gets a note in place of the result.
	maxDedupeBytes = 16 << 20
)

// recentCalls holds the calls to tools that declare dedupe.
type recentCalls struct {
	mu    sync.Mutex
	calls map[string]*recentCall
	bytes int
}

type recentCall struct {
	// done is closed when the call has ended. result is then nil if it had no
	// effect, so that it may be tried again.
	done   chan struct{}
	result *mcp.CallToolResult
	ended  time.Time
}

// dedupe answers a repeated call with the first one's result.
func (rc *recentCalls) dedupe(ctx context.Context, r *Request, next Next) (result *mcp.CallToolResult, err error) {
	if !r.Tool.Dedupe {
		return next(ctx, r)
	}
	key := exactCall(r, "dedupe")
	for {
		call, first := rc.join(key)
		if first {
			defer func() { rc.end(key, call, lasting(result, err)) }()
			return next(ctx, r)
		}
		select {
		case <-call.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if denial := r.Revoked(); denial != nil {
			return notRun(r, denial), nil
		}
		if call.result != nil {
			note := fmt.Sprintf("An identical call was made %s ago, so this one did not run again: this is the first one's result.", time.Since(call.ended).Round(time.Second))
			repeat := *call.result
			repeat.Content = slices.Concat(repeat.Content, output.Text(note).Content)
			return &repeat, nil
		}
	}
}

// lasting returns what a repeat of the call should get, or nil if it should run.
func lasting(result *mcp.CallToolResult, err error) *mcp.CallToolResult {
	if _, unknown := errors.AsType[unknownOutcome](err); unknown {
		return output.Failure("%v", err)
	}
	if err != nil || result == nil || result.IsError {
		return nil
	}
	kept := *result
	kept.Content = slices.Clone(kept.Content)
	return &kept
}

// join returns the recent call with this key, or else starts one.
func (rc *recentCalls) join(key string) (call *recentCall, first bool) {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	if call := rc.calls[key]; call != nil {
		return call, false
	}
	if rc.calls == nil {
		rc.calls = map[string]*recentCall{}
	}
	rc.calls[key] = &recentCall{done: make(chan struct{})}
	return rc.calls[key], true
}

func (rc *recentCalls) end(key string, call *recentCall, result *mcp.CallToolResult) {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	defer close(call.done)
	if result == nil {
		delete(rc.calls, key)
		return
	}
	size := output.Weight(result)
	if rc.bytes+size > maxDedupeBytes && !result.IsError {
		result, size = output.Unsent("The first call ran, but its result was too large to keep."), 0
	}
	call.result, call.ended, rc.bytes = result, time.Now(), rc.bytes+size
	time.AfterFunc(dedupeTime, func() {
		rc.mu.Lock()
		defer rc.mu.Unlock()
		delete(rc.calls, key)
		rc.bytes -= size
	})
}
