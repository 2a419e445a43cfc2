package stdio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// Read implements mcp.Connection. It answers bad lines itself and returns
// only sound messages.
func (c *Conn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		message, err := c.next()
		if err != nil || !c.takesShortcut(message) {
			return message, err
		}
		// A read that blocks holds its processor, and the call would wait for another to wake.
		if c.lines.in.Buffered() == 0 {
			runtime.Gosched()
		}
	}
}

func (c *Conn) takesShortcut(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() || c.Shortcut == nil {
		return false
	}
	c.mu.Lock()
	ctx := c.calls[request.ID].ctx
	c.mu.Unlock()
	return c.Shortcut(ctx, request, func(result json.RawMessage, err error) {
		c.respond(&jsonrpc.Response{ID: request.ID, Result: result, Error: err})
	})
}

func (c *Conn) next() (jsonrpc.Message, error) {
	for len(c.ready) == 0 {
		c.awaitWorking(maxInFlight - 1)
		c.out.await(maxBacklog)
		line, err := c.lines.next()
		if long, ok := errors.AsType[*longLineError](err); ok {
			c.refuse(&long.Survey, long.Check(nil))
		} else if err != nil {
			// The SDK cancels all calls when Read fails, so that waits.
			c.end()
			c.Drain()
			return nil, err
		} else {
			survey := intake.SurveyOf(line)
			c.refuse(survey, c.acceptLine(line, survey))
		}
	}
	message := c.ready[0]
	c.ready[0], c.ready = nil, c.ready[1:]
	return message, nil
}

func (c *Conn) acceptLine(line []byte, survey *intake.Survey) *jsonrpc.Error {
	if refusal := survey.Check(line); refusal != nil {
		return refusal
	}
	members := []json.RawMessage{line}
	if survey.IsBatch() {
		if members = nil; json.Unmarshal(line, &members) != nil || len(members) == 0 || len(members) > maxInFlight {
			return invalid(fmt.Sprintf("a batch holds 1 to %d messages", maxInFlight))
		}
	}
	leave, refusal := c.quota.Enter(c.ending, survey)
	if refusal != nil {
		return refusal
	}
	b := &batch{array: survey.IsBatch(), waiting: len(members), done: leave}
	for _, member := range members {
		c.accept(member, b)
	}
	return nil
}

// refuse fails the calls in a line, and our questions that it was to answer.
func (c *Conn) refuse(survey *intake.Survey, refusal *jsonrpc.Error) {
	if refusal == nil {
		return
	}
	for _, raw := range survey.Answers {
		id, _ := intake.ID(raw)
		c.ready = append(c.ready, &jsonrpc.Response{ID: id, Error: refusal})
	}
	if survey.Answers == nil || survey.Calls != nil {
		c.out.post(frame{survey.Reply(refusal)})
	}
}

// accept readies one message for Read, or answers it with an error.
func (c *Conn) accept(data []byte, b *batch) {
	message, id, refusal := decode(data)
	request, _ := message.(*jsonrpc.Request)
	c.mu.Lock()
	defer c.mu.Unlock()
	if request != nil && request.IsCall() {
		if refusal = c.admit(request, id, b); refusal == nil {
			c.ready = append(c.ready, message)
			return
		}
		if c.calls[request.ID] != nil {
			id = nil // The reply must not pass for that of the earlier call.
		}
	}
	var reply frame
	if refusal != nil {
		reply = errorFrame(id, refusal)
	} else {
		c.noteCancellation(request)
		c.ready = append(c.ready, message)
	}
	c.out.post(b.add(reply))
}

func (c *Conn) admit(request *jsonrpc.Request, id json.RawMessage, b *batch) *jsonrpc.Error {
	if c.calls[request.ID] != nil {
		return invalid(fmt.Sprintf("id %s belongs to a call that is still running", id))
	}
	if c.ending.Err() != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server is shutting down; the request was not run"}
	}
	call := &pending{id: id, batch: b, endless: request.Method == "subscriptions/listen"}
	call.ctx, call.cancel = context.WithCancel(context.Background())
	c.calls[request.ID] = call
	if !call.endless {
		c.working++
	}
	return nil
}

func (c *Conn) noteCancellation(request *jsonrpc.Request) {
	if request == nil || request.Method != "notifications/cancelled" {
		return
	}
	var params struct {
		RequestID json.RawMessage `json:"requestId"`
	}
	if json.Unmarshal(request.Params, &params) != nil {
		return
	}
	if id, _ := intake.ID(params.RequestID); c.calls[id] != nil {
		c.calls[id].cancel()
	}
}
