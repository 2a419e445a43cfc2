package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
)

// openSession starts a session for the pool.
func (p *Plugin) openSession(ctx context.Context) (driver.Session, error) {
	if p.spec.Storage == "" {
		return p.driver.Open(ctx)
	}
	return &storageSession{plugin: p}, nil
}

// A storageSession runs each call of a plugin with storage while no other
// process runs one, on an instance that has seen every write so far.
type storageSession struct {
	plugin *Plugin
	inner  driver.Session
	// seen is the state of the storage that inner knows.
	seen storageStamp
}

// storage is shared by the file gate and a plugin's one storageSession.
type storage struct {
	// lock is that of the call in progress, or of the last one.
	lock  atomic.Pointer[storageLock]
	wrote atomic.Bool
}

func (s *storage) beforeChange(c hostfuncs.Change) error {
	if !c.Storage {
		return nil
	}
	if cause := s.lock.Load().readOnly; cause != nil {
		return fmt.Errorf("the lock of its storage cannot be written (%w), so a change could be lost", cause)
	}
	s.wrote.Store(true)
	return nil
}

func (s *storageSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	lock, err := lockStorage(ctx, s.plugin.spec.Storage)
	if err != nil {
		return nil, err
	}
	wrote := &s.plugin.storage.wrote
	wrote.Store(false)
	s.plugin.storage.lock.Store(lock)
	defer func() { s.seen = lock.release(wrote.Load()) }()
	if lock.found != s.seen {
		s.Close()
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
		s.Close() // under the lock, in case the guest is not yet at rest
		wrote.Store(true)
	}
	return r, err
}

func (s *storageSession) Close() {
	if s.inner != nil {
		s.inner.Close()
		s.inner = nil
	}
}
