// Package stream is the MCP client of a server that speaks on its stdin and
// stdout, whatever runs that server.
package stream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

type object = map[string]any

// A Server is a guest that stands still between calls. One that can end meanwhile
// also has a method "Ended() bool", so that the next call starts another.
type Server interface {
	// Enter lends the guest to the call in ctx until Leave, and returns the
	// context to run it with.
	Enter(ctx context.Context) context.Context
	Leave()
	// Run lets the guest work until done is true and it next waits for something.
	Run(ctx context.Context, done func() bool) error
	// Explain turns an error of Run into its cause.
	Explain(error) error
	Close()
}

var (
	// ErrInterrupted is how Run reports that its call ended while the guest was
	// waiting, and so is still able to run.
	ErrInterrupted = errors.New("the call ended")
	// ErrSilent is how Run reports a guest that has nothing left to wait for but
	// the next request. There is no need to wait out its time limit.
	ErrSilent = errors.New("the server went idle without answering")
)

type session struct {
	box    *sandbox.Sandbox
	launch func(context.Context, *Conn) (Server, error)

	// These are set while a server is running.
	server Server
	conn   *Conn
	about  serverInfo
	// taskTools is listed at the first call to a server that has tasks.
	taskTools map[string]bool
}

// A serverInfo is the part of the answer to "initialize" that the host uses.
type serverInfo struct {
	Capabilities map[string]json.RawMessage `json:"capabilities"`
	Instructions string                     `json:"instructions"`
}

// NewSession returns a session that calls launch whenever it needs a server,
// whose stdin and stdout are to be the Conn.
func NewSession(box *sandbox.Sandbox, launch func(context.Context, *Conn) (Server, error)) driver.Session {
	return &session{box: box, launch: launch}
}

func (s *session) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	listing := s.box.Scratch || method == driver.Discover || strings.HasSuffix(method, "/list") || method == driver.ReadResource && s.box.Catalog == nil && s.server != nil
	if mortal, ok := s.server.(interface{ Ended() bool }); ok && mortal.Ended() || s.server != nil && s.conn.ListingOnly && !listing {
		s.Close()
	}
	if s.server == nil {
		s.conn = &Conn{box: s.box, ctx: ctx, Stderr: s.box.NewStderr()}
		s.conn.ListingOnly = listing && len(s.box.Access.Paths()) == 0 && s.box.Files.Storage == ""
		server, err := s.launch(ctx, s.conn)
		if err != nil {
			return nil, err
		}
		s.server = server
	}
	result, err := s.converse(ctx, method, params)
	if s.conn.ended {
		s.Close()
	}
	if err != nil {
		return nil, err
	}
	return &driver.Reply{JSON: result}, nil
}

func (s *session) converse(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	ctx = s.server.Enter(ctx)
	defer s.server.Leave()
	if !s.conn.ready {
		if err := s.initialize(ctx); err != nil {
			return nil, err
		}
	}
	if method == driver.Discover {
		return sandbox.JSON(s.about), nil
	}
	if !s.offers(method) {
		return nil, driver.Unsupported(method)
	}
	if method == driver.CallTool {
		params = s.box.GuestCall(params)
	}
	if method == driver.CallTool && s.about.Capabilities["tasks"] != nil {
		return s.callWithTasks(ctx, driver.WithMeta(ctx, params))
	}
	return s.request(ctx, method, driver.WithMeta(ctx, params))
}

// callWithTasks calls a tool of a server that may run it only as a task. The task
// ends with the server if the call is cancelled.
func (s *session) callWithTasks(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
	if s.taskTools == nil {
		names, err := driver.TaskTools(ctx, func(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
			result, err := s.request(ctx, method, params)
			return &driver.Reply{JSON: result}, err
		})
		if err != nil {
			return nil, err
		}
		s.taskTools = names
	}
	var called struct{ Name string }
	if json.Unmarshal(params, &called) != nil || !s.taskTools[called.Name] {
		return s.request(ctx, driver.CallTool, params)
	}
	result, err := s.request(ctx, driver.CallTool, driver.AsTask(params))
	if task := driver.TaskIn(result); task != nil {
		return s.request(ctx, driver.TaskResult, task)
	}
	return result, err
}

func (s *session) initialize(ctx context.Context) error {
	// The last revision in which a server may ask its client in mid-call.
	params := object{"protocolVersion": "2025-11-25", "capabilities": driver.Capabilities(s.box), "clientInfo": object{"name": "mcprun", "version": "1"}}
	result, err := s.request(ctx, "initialize", sandbox.JSON(params))
	if failure, ok := errors.AsType[*driver.Failure](err); ok {
		return fmt.Errorf("the server refused to initialize: %s", failure.Message)
	} else if err != nil {
		return err
	}
	s.about, s.taskTools = serverInfo{}, nil
	if err := json.Unmarshal(result, &s.about); err != nil {
		return driver.Malformed(err)
	}
	s.conn.ready = true
	s.conn.notify("notifications/initialized", object{})
	if s.about.Capabilities["logging"] != nil {
		// The host filters by its own client's level. Nothing waits for the answer.
		s.conn.ask("logging/setLevel", json.RawMessage(`{"level":"debug"}`))
	}
	return nil
}

// offers reports whether the server claims to answer a method. A simple one
// may not even refuse the others.
func (s *session) offers(method string) bool {
	has := func(capability string) bool { return s.about.Capabilities[capability] != nil }
	switch group, _, _ := strings.Cut(method, "/"); group {
	case "prompts", "resources":
		return has(group)
	case "completion":
		return has("completions") || has("prompts") || has("resources")
	}
	return true
}

// request runs the server until it has answered.
func (s *session) request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	c := s.conn
	if c.ended {
		return nil, errors.New("the server exited before it was asked anything" + c.Stderr.Ending())
	}
	c.ctx = ctx
	c.ask(method, params)
	err := s.server.Run(ctx, c.answered)
	switch {
	case c.answered():
		c.ended = err != nil // its answer stands, and the next call starts another
		return c.outcome()
	case errors.Is(err, ErrInterrupted):
		s.cancel(ctx)
		return nil, context.Cause(ctx)
	case errors.Is(err, ErrSilent):
		return nil, fmt.Errorf("%w%s", err, c.Stderr.Ending())
	}
	return nil, s.server.Explain(err)
}

// cancel tells a waiting server that its client has given up.
func (s *session) cancel(ctx context.Context) {
	if _, timedOut := errors.AsType[*sandbox.LimitError](context.Cause(ctx)); timedOut {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), driver.CancelGrace)
	defer stop()
	s.conn.ctx = s.server.Enter(ctx)
	s.conn.notify("notifications/cancelled", object{"requestId": s.conn.awaited.Raw()})
	_ = s.server.Run(s.conn.ctx, s.conn.answered) // the server is dropped whatever comes of it
}

// Kill ends at once a server that Close would give time to finish.
func (s *session) Kill() {
	if program, ok := s.server.(interface{ Kill() }); ok {
		program.Kill()
	}
}

func (s *session) Close() {
	if s.server != nil {
		s.server.Close()
		s.server = nil
	}
}

// StandIns returns the sandbox's, if the server is started only to list.
func (c *Conn) StandIns() map[string]string {
	if !c.ListingOnly {
		return map[string]string{}
	}
	return c.box.StandIns()
}
