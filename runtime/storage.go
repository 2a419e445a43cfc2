package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/storagelock"
	"github.com/mcprun/mcprun/internal/driver"
)

// openSession starts a session for the pool.
func (p *Plugin) openSession(ctx context.Context) (driver.Session, error) {
	if p.spec.Storage == "" {
		s, err := p.driver.Open(ctx)
		if err != nil {
			return nil, err
		}
		return watchedSession{s}, nil
	}
	return &storageSession{plugin: p}, nil
}

// A watchedSession tells each call's Watcher when the call has its turn.
type watchedSession struct{ driver.Session }

func (s watchedSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	defer watch(ctx)()
	return s.Session.Exchange(ctx, method, params)
}

func watch(ctx context.Context) (stop func()) {
	if call := hostfuncs.CallFrom(ctx); call != nil && call.Watcher != nil {
		return call.Watcher.Watch(ctx)
	}
	return func() {}
}

// A storageSession runs each call of a plugin with storage while no other
// process runs one, on an instance that has seen every write so far.
type storageSession struct {
	plugin *Plugin
	inner  driver.Session
	// seen is the state of the storage that inner knows.
	seen storagelock.Stamp
}

// storage is shared by the file gate and a plugin's one storageSession.
type storage struct {
	// lock is that of the call in progress, or of the last one.
	lock  atomic.Pointer[storagelock.Lock]
	wrote atomic.Bool
}

func (s *storage) beforeChange(c hostfuncs.Change) error {
	if !c.Storage {
		return nil
	}
	if cause := s.lock.Load().ReadOnly; cause != nil {
		return fmt.Errorf("the lock of its storage cannot be written (%w), so a change could be lost", cause)
	}
	s.wrote.Store(true)
	return nil
}

func (s *storageSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	lock, err := storagelock.Take(ctx, s.plugin.spec.Storage)
	if err != nil && ctx.Err() != nil {
		return nil, queued(ctx)
	} else if err != nil {
		return nil, err
	}
	wrote := &s.plugin.storage.wrote
	wrote.Store(false)
	s.plugin.storage.lock.Store(lock)
	defer func() { s.seen = lock.Release(wrote.Load()) }()
	defer watch(ctx)() // within the turn, so that the next call's changes are not taken for this one's
	if lock.Found != s.seen {
		s.close(true)
	}
	if s.inner == nil {
		inner, err := s.plugin.driver.Open(ctx)
		if err != nil {
			return nil, err
		}
		s.inner = inner
	}
	r, err := s.inner.Exchange(ctx, method, params)
	if _, sound := errors.AsType[*driver.Failure](err); err != nil && !sound {
		s.close(false) // under the lock, in case the guest is not yet at rest
		wrote.Store(true)
	}
	return r, err
}

func (s *storageSession) Close() {
	s.close(s.inner != nil && storagelock.Peek(s.plugin.spec.Storage) != s.seen)
}

// close gives a stale program no chance to save what it remembers over an undo,
// or over another process's write.
func (s *storageSession) close(stale bool) {
	if program, ok := s.inner.(interface{ Kill() }); ok && stale {
		program.Kill()
	}
	if s.inner != nil {
		s.inner.Close()
		s.inner = nil
	}
}
