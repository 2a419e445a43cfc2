package lineup

import (
	"context"
	"sync"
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

// closeTimeout is the most that a silent server may delay this process's exit.
const closeTimeout = time.Second

// EndSessions closes the remote plugins, whose servers would otherwise keep a
// session for a process that has gone. All else ends with the process.
func (v *Live) EndSessions() {
	v.mu.Lock()
	plugins := v.current.Plugins
	v.mu.Unlock()
	var closing sync.WaitGroup
	for _, p := range plugins {
		if p.Manifest.ABI.Traits().Remote {
			closing.Go(p.Runner.Close)
		}
	}
	ctx, closed := context.WithTimeout(context.Background(), closeTimeout)
	go func() {
		closing.Wait()
		closed()
	}()
	<-ctx.Done()
}
