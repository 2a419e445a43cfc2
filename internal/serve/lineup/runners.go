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

// interprets reports whether p may answer before it is compiled. A new user's first
// call is to fs, and the other bundled plugins are too large to gain, or keep state.
func (v *Live) interprets(p *Plugin) bool {
	return v.options.Lasting && p.Bundled && p.Manifest.Name == "fs"
}

const (
	// closeTimeout is the most that a silent server may delay this process's exit.
	closeTimeout = time.Second
	// compileTimeout is the same for the compiler, and is under the wait of MCP's Go client.
	compileTimeout = 3 * time.Second
)

// EndSessions closes the remote plugins, whose servers would otherwise keep a
// session for a process that has gone. It also lets an interpreted plugin reach
// the cache, as it never would if all sessions were short. All else ends with the process.
func (v *Live) EndSessions() {
	v.mu.Lock()
	plugins := v.current.Plugins
	v.mu.Unlock()
	var closing sync.WaitGroup
	for _, p := range plugins {
		if p.Manifest.ABI.Traits().Remote {
			closing.Go(func() { p.closeWithin(closeTimeout) })
		} else if v.interprets(p) {
			closing.Go(func() { p.closeWithin(compileTimeout) })
		}
	}
	closing.Wait()
}

func (p *Plugin) closeWithin(limit time.Duration) {
	ctx, closed := context.WithTimeout(context.Background(), limit)
	go func() {
		p.Runner.Close()
		closed()
	}()
	<-ctx.Done()
}
