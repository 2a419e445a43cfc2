package server

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/relay"
)

// A confirmation is a call that asks once in mcprun's own name, then runs.
type confirmation struct {
	server Server
	ran    int
	failed chan error
}

func (c *confirmation) attempt(arguments, state string, answered bool) (body, error) {
	a := attempt{method: "tools/call", name: "t", arguments: json.RawMessage(arguments), state: state}
	if answered {
		a.answers = mcp.InputResponseMap{"mcprun": &mcp.ElicitResult{Action: "accept"}}
	}
	x := &exchange{revision: revisionStateless, capabilities: map[string]bool{relay.CanElicit: true}}
	return c.server.perform(context.Background(), x, a, func(ctx context.Context, from relay.Caller) (body, error) {
		if _, err := from.Elicit(ctx, "Run it?", json.RawMessage(`{"type":"object"}`)); err != nil {
			c.failed <- err
			return nil, err
		}
		c.ran++
		return body{}, nil
	})
}

func (c *confirmation) park(t *testing.T, arguments string, answered bool) string {
	t.Helper()
	result, err := c.attempt(arguments, "", answered)
	state, _ := result["requestState"].(string)
	if err != nil || state == "" {
		t.Fatalf("want a question, got %v, %v", result, err)
	}
	return state
}

func TestOwnQuestionCountsOnlyAnsweredInTimeUnderItsState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &confirmation{failed: make(chan error, 1)}
		state := c.park(t, `{"a":1,"b":2}`, true) // An answer given in advance counts for nothing.
		time.Sleep(answerTimeout - time.Second)
		if _, err := c.attempt(`{"b": 2, "a": 1}`, state, true); err != nil || c.ran != 1 {
			t.Fatalf("answered in time: ran %d times, %v", c.ran, err)
		}

		state = c.park(t, `{}`, false)
		time.Sleep(answerTimeout + time.Second)
		if _, err := c.attempt(`{}`, state, true); err == nil || c.ran != 1 {
			t.Fatalf("answered too late: ran %d times, %v", c.ran, err)
		}
		time.Sleep(2 * workerIdle)
		if err := <-c.failed; !errors.Is(err, relay.ErrNoAnswer) {
			t.Errorf("the call ended with %v", err)
		}
	})
}

func TestUnansweredCallsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &confirmation{failed: make(chan error, maxParked+1)}
		var states []string
		for range maxParked + 1 {
			states = append(states, c.park(t, `{}`, false))
			time.Sleep(time.Millisecond)
		}
		if _, err := c.attempt(`{}`, states[0], true); err == nil {
			t.Error("the oldest call is still parked")
		}
		if _, err := c.attempt(`{}`, states[1], true); err != nil {
			t.Errorf("the second oldest: %v", err)
		}
		c.server.parked.cancelAll()
		time.Sleep(2 * workerIdle)
	})
}
