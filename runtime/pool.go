package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// maxIdle is how long an unused instance keeps its memory: longer than the
// pauses within a conversation.
const maxIdle = 5 * time.Minute

type idleSession struct {
	driver.Session
	since time.Time
}

// A pool holds a plugin's warm sessions, and queues the calls that find none free.
type pool struct {
	plugin *Plugin
	// turns holds a token for each call that is running.
	turns    chan struct{}
	inFlight sync.WaitGroup

	mu     sync.Mutex
	idle   []idleSession // the longest idle first
	expiry *time.Timer
	closed bool
}

func newPool(p *Plugin) *pool {
	return &pool{plugin: p, turns: make(chan struct{}, max(1, p.spec.Limits.Concurrency))}
}

// enter admits a call, unless the pool is closed. The call must then leave.
func (p *pool) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.inFlight.Add(1)
	}
	return !p.closed
}

func (p *pool) leave() { p.inFlight.Done() }

// run makes a request of a session. One that it leaves in doubt is closed, not reused.
func (p *pool) run(ctx context.Context, before func() error, method string, params json.RawMessage) (r *driver.Reply, err error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return nil, queued(ctx)
	}
	if !p.plugin.spec.Manifest.ABI.Traits().Remote {
		shares := p.plugin.runtime.shares
		if !shares.startCall(ctx, &p.plugin.share) {
			return nil, queued(ctx)
		}
		defer shares.endCall(&p.plugin.share)
	}
	if ctx.Err() != nil {
		return nil, queued(ctx) // and the instance is spared
	}
	if before != nil {
		if err := before(); err != nil {
			return nil, err
		}
	}
	s := p.take()
	defer func() {
		if cause := recover(); cause != nil {
			r, err = nil, fmt.Errorf("the plugin could not run: %v", cause)
		}
		err = p.settle(ctx, s, err)
	}()
	if s == nil {
		if s, err = p.plugin.openSession(ctx); err != nil {
			s = nil
			return nil, err
		}
	}
	return s.Exchange(ctx, method, params)
}

// queued is the error of a call that ended before it had its turn.
func queued(ctx context.Context) error {
	var limit *sandbox.LimitError
	if errors.As(context.Cause(ctx), &limit) {
		waited := *limit
		waited.Queued = true
		return &waited
	}
	return context.Cause(ctx)
}

func (p *pool) take() driver.Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	s := p.idle[len(p.idle)-1]
	p.idle = slices.Delete(p.idle, len(p.idle)-1, len(p.idle))
	return s.Session
}

// settle keeps or closes s after a call that ended in err, and returns the
// error to report.
func (p *pool) settle(ctx context.Context, s driver.Session, err error) error {
	var failure *driver.Failure
	sound := err == nil || errors.As(err, &failure)
	if limit, ok := errors.AsType[*sandbox.LimitError](err); ok && limit.Queued {
		sound = true // the guest never ran
	} else if err != nil && ctx.Err() != nil {
		sound, err = false, context.Cause(ctx)
	}
	switch {
	case s == nil:
	case sound:
		p.keep(s)
	default:
		s.Close()
	}
	return err
}

func (p *pool) keep(s driver.Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idleSession{s, time.Now()})
	p.watchIdle()
}

// canDropIdle reports whether the plugin can do without its idle instances. One
// that came without a manifest may rely on its state.
func (p *pool) canDropIdle() bool { return !p.plugin.spec.Manifest.KeepsState() }

// watchIdle sets the timer for the session that expires next. It needs p.mu.
func (p *pool) watchIdle() {
	if p.expiry != nil || len(p.idle) == 0 || !p.canDropIdle() {
		return
	}
	idleTime := p.plugin.runtime.idleTime
	p.expiry = time.AfterFunc(idleTime-time.Since(p.idle[0].since), func() {
		p.dropIdleSince(time.Now().Add(-idleTime))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.expiry = nil
		p.watchIdle()
	})
}

// dropIdleSince closes the sessions that have been idle since then, or longer.
func (p *pool) dropIdleSince(then time.Time) {
	if !p.enter() {
		return
	}
	defer p.leave()
	p.mu.Lock()
	var expired []idleSession
	p.idle = slices.DeleteFunc(p.idle, func(s idleSession) bool {
		if !s.since.After(then) {
			expired = append(expired, s)
		}
		return !s.since.After(then)
	})
	p.mu.Unlock()
	for _, s := range expired {
		s.Close()
	}
}

// dropIdle closes the sessions that no call is using.
func (p *pool) dropIdle() {
	for s := p.take(); s != nil; s = p.take() {
		s.Close()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.inFlight.Wait()
	p.dropIdle()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.expiry != nil {
		p.expiry.Stop()
	}
}
