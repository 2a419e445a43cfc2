// Package clock gives a call a deadline that stands still while the call waits
// for the user. It imports nothing else of mcprun.
package clock

import (
	"context"
	"sync"
	"time"
)

type clock struct {
	mu      sync.Mutex
	timer   *time.Timer
	left    time.Duration
	resumed time.Time
	pauses  int
}

type key struct{}

// Start returns a context that ends, with the cause that expired returns, when
// its clock has run for limit.
func Start(ctx context.Context, limit time.Duration, expired func() error) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := &clock{left: limit, resumed: time.Now(), timer: time.AfterFunc(limit, func() { cancel(expired()) })}
	return context.WithValue(ctx, key{}, c), func() {
		c.timer.Stop()
		cancel(nil)
	}
}

// Pause stops ctx's clock, if it has one, until resume is called.
func Pause(ctx context.Context) (resume func()) {
	c, ok := ctx.Value(key{}).(*clock)
	if !ok {
		return func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.timer.Stop()
		c.left -= time.Since(c.resumed)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pauses--; c.pauses == 0 {
			c.resumed = time.Now()
			c.timer.Reset(c.left)
		}
	}
}

// Sleep waits for d, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
