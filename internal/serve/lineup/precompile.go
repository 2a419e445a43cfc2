package lineup

import (
	"context"
	"time"
)

// precompileDelay lets the host finish its handshake and listing first.
const precompileDelay = 100 * time.Millisecond

// Precompile fills the cache with the bundled plugins, so that the first call
// after installing or upgrading mcprun need not wait for the compiler. With a
// warm cache it loads nothing.
func (l *Lineup) Precompile(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(precompileDelay):
	}
	for _, p := range l.Plugins {
		if p.Bundled && ctx.Err() == nil {
			_ = p.Runner.Precompile(ctx) // The first call meets any error again.
		}
	}
}
