package runtime

import (
	"context"
	"encoding/json"

	"github.com/mcprun/mcprun/internal/driver"
)

// A standIn is a copy of a plugin that runs on the interpreter while the plugin
// is compiled. The interpreter is ready in a quarter of the time, and then some
// thirty times slower.
type standIn struct {
	*Plugin
	// compiled is done when the compiler is, whether or not it succeeded.
	compiled context.Context
}

// startStandIn returns nil unless the plugin may have a stand-in, and is not in the cache.
func (p *Plugin) startStandIn() *standIn {
	if !p.spec.Interpret || p.invalid != nil || p.runtime.engine.Compiler.Has(p.spec.Module.source()) || !p.pool.enter() {
		return nil
	}
	spec := p.spec
	spec.Interpret = false
	compiled, done := context.WithCancel(context.Background())
	s := &standIn{p.runtime.plugin(spec, p.runtime.interpreter), compiled}
	p.compiling.Store(&compiled)
	go func() {
		defer p.pool.leave()
		defer s.Close()
		defer done()
		// In turn, since the compiler takes every core. A call meets any error again.
		_ = s.Compile(context.Background())
		_ = p.Compile(context.Background())
	}()
	return s
}

// interpret has the stand-in answer a request that changes nothing. It returns nil if
// that fails, or if the compiler is done first. The request can then be made again.
func (p *Plugin) interpret(ctx context.Context, call *Call, method string, params json.RawMessage) *driver.Reply {
	if call.Gates != nil && !call.Gates.Risk.ReadOnly() {
		return nil
	}
	s := p.standIn()
	if s == nil || s.compiled.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.compiled, cancel)()
	reply, err := s.exchange(call)(ctx, method, params)
	if err != nil {
		return nil
	}
	return reply
}
