package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/relay"
)

// In the stateless revision a server cannot ask the client anything. It ends
// the request with its questions, and the client repeats the request with the
// answers. A plugin is in the middle of a function by then, so the call is
// parked: its goroutine waits, and the repeated request picks it up.

// An attempt is one request for a call: the first, or a repeat with answers.
type attempt struct {
	method, name string
	arguments    json.RawMessage
	state        string
	answers      mcp.InputResponseMap
}

// identity is the same for attempts at the same call, however the client
// orders or spaces the arguments.
func (a attempt) identity() [sha256.Size]byte {
	var arguments any
	decoder := json.NewDecoder(bytes.NewReader(a.arguments))
	decoder.UseNumber()
	if decoder.Decode(&arguments) != nil || arguments == nil {
		arguments = struct{}{}
	}
	canonical, _ := json.Marshal([]any{a.method, a.name, arguments}) // It was JSON a moment ago.
	return sha256.Sum256(canonical)
}

// A job does a call's work and gives its result.
type job func(context.Context, relay.Caller) (body, error)

// perform runs a job, or takes it up where an earlier attempt left it.
func (s *Server) perform(ctx context.Context, x *exchange, a attempt, work job) (body, error) {
	if a.state != "" {
		p, err := s.parked.take(a)
		if err != nil {
			return nil, err
		}
		return s.attend(ctx, x, a, p)
	}
	if !x.stateless() || !x.canBeAsked() {
		return work(ctx, x.caller(x))
	}
	p := &parkedCall{current: x, requestCtx: ctx, asks: make(chan *round), done: make(chan struct{}), early: a.answers}
	defer s.parked.supersede(a)()
	callCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	p.cancel = cancel
	s.workers.run(func() {
		defer close(p.done)
		defer cancel(nil)
		defer s.recoverTo(&p.err)
		p.result, p.err = work(callCtx, x.caller(p))
	})
	return s.attend(ctx, x, a, p)
}

func (x *exchange) canBeAsked() bool {
	for _, can := range x.capabilities {
		if can {
			return true
		}
	}
	return false
}

// attend serves a call from one request, until it ends or has to ask.
func (s *Server) attend(ctx context.Context, x *exchange, a attempt, p *parkedCall) (body, error) {
	p.attach(ctx, x)
	defer context.AfterFunc(ctx, func() { p.cancel(context.Cause(ctx)) })()
	for p.open == nil || p.open.answer(a.answers) {
		a.answers = nil // They belong to the round that was open.
		select {
		case <-p.done:
			return p.result, p.err
		case p.open = <-p.asks:
		}
	}
	p.attach(context.Background(), nil)
	questions := maps.Clone(p.open.questions)
	return body{"resultType": "input_required", "inputRequests": questions, "requestState": s.parked.put(a, p)}, nil
}

// A parkedCall is a call that may outlive the request that began it, and that
// call's relay.Client. At most one request attends to it at a time.
type parkedCall struct {
	cancel context.CancelCauseFunc
	asks   chan *round
	weight int    // of the request, as intake counts it
	open   *round // the questions that the client last got

	done   chan struct{} // closed once result and err are set
	result body
	err    error

	mu         sync.Mutex
	current    *exchange // the latest request
	requestCtx context.Context
	parked     bool
	early      mcp.InputResponseMap // answers that came with the first request
}

// attach directs notifications to a request, or to none.
func (p *parkedCall) attach(ctx context.Context, x *exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.parked = x == nil; x != nil {
		p.current, p.requestCtx = x, ctx
	}
}

// Can implements relay.Client.
func (p *parkedCall) Can(capability string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current.Can(capability)
}

// Notify implements relay.Client.
func (p *parkedCall) Notify(_ context.Context, params mcp.Params) {
	p.mu.Lock()
	ctx, x, parked := p.requestCtx, p.current, p.parked
	p.mu.Unlock()
	if !parked {
		x.Notify(ctx, params)
	}
}

// Ask implements relay.Client.
func (p *parkedCall) Ask(ctx context.Context, questions map[string]relay.Question) (map[string]json.RawMessage, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, relay.ErrNoAnswer)
	defer cancel()
	r := &round{questions: maps.Clone(questions), answers: map[string]json.RawMessage{}, answered: make(chan struct{})}
	if r.answer(p.takeEarly(questions)) {
		return r.answers, nil
	}
	select {
	case p.asks <- r:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case <-r.answered:
		return r.answers, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// takeEarly gives answers that the client sent before it was asked, as the
// protocol allows. Only a plugin's questions take them: one of mcprun's own,
// such as a confirmation, counts only when answered under the state it got.
func (p *parkedCall) takeEarly(questions map[string]relay.Question) mcp.InputResponseMap {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := mcp.InputResponseMap{}
	for key, question := range questions {
		if answer := p.early[key]; answer != nil && question.FromPlugin {
			taken[key] = answer
			delete(p.early, key)
		}
	}
	return taken
}

// A round is the questions of one Ask.
type round struct {
	questions map[string]relay.Question // those still unanswered
	answers   map[string]json.RawMessage
	answered  chan struct{}
}

// answer takes the responses that fit a question, and reports whether all
// questions now have one.
func (r *round) answer(responses mcp.InputResponseMap) bool {
	for key, question := range r.questions {
		if methodAnswered(responses[key]) != question.Method {
			continue
		}
		if answer, err := json.Marshal(responses[key]); err == nil {
			r.answers[key] = answer
			delete(r.questions, key)
		}
	}
	if len(r.questions) > 0 {
		return false
	}
	close(r.answered)
	return true
}

func methodAnswered(response mcp.InputResponse) string {
	switch response.(type) {
	case *mcp.ElicitResult:
		return relay.MethodElicit
	case *mcp.CreateMessageWithToolsResult:
		return relay.MethodSample
	case *mcp.ListRootsResult:
		return relay.MethodListRoots
	}
	return ""
}
