package runtime

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// What all plugins have together. Part of each is kept for plugins that are
// using little, so that a busy one cannot starve another.
const (
	// maxCalls bounds the native stacks and host buffers in use at once.
	maxCalls = 32
	// maxBusyCalls is the number of running calls at which a plugin that has
	// one running must wait.
	maxBusyCalls = maxCalls / 2

	// maxSharedMemory is eight instances at the default limit. Its last quarter
	// is for plugins that hold no more than a thirty-second of it.
	maxSharedMemory = 2 << 30
)

// shares divides calls and memory among plugins.
type shares struct {
	memoryLimit uint64

	mu      sync.Mutex
	calls   int
	waiting []*waiter // in order of arrival
	memory  uint64
}

// A share is what one plugin is using. It is guarded by the mutex of shares.
type share struct {
	calls  int
	memory uint64
	// own is the part of its memory that is not counted as shared: by as much as
	// the user has raised its limit above the default.
	own uint64
}

type waiter struct {
	share *share
	turn  chan struct{}
}

func newShares(memoryLimit uint64) *shares { return &shares{memoryLimit: memoryLimit} }

func newShare(limits manifest.Limits) share {
	return share{own: uint64(max(0, limits.Memory-manifest.DefaultLimits().Memory))}
}

// startCall waits for a turn, and reports whether it got one before ctx ended.
func (s *shares) startCall(ctx context.Context, of *share) bool {
	w := &waiter{of, make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, w)
	s.giveTurns()
	s.mu.Unlock()
	select {
	case <-w.turn:
		return true
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.waiting, w)
	if i >= 0 {
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
	return i < 0
}

func (s *shares) endCall(of *share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls--
	of.calls--
	s.giveTurns()
}

// giveTurns starts waiting calls, first those of the plugin that runs fewest.
func (s *shares) giveTurns() {
	for len(s.waiting) > 0 && s.calls < maxCalls {
		w := slices.MinFunc(s.waiting, func(a, b *waiter) int { return a.share.calls - b.share.calls })
		if w.share.calls > 0 && s.calls >= maxBusyCalls {
			return
		}
		s.waiting = slices.DeleteFunc(s.waiting, func(other *waiter) bool { return other == w })
		s.calls++
		w.share.calls++
		close(w.turn)
	}
}

// shared is how much of so much memory would count as shared.
func (sh *share) shared(memory uint64) uint64 { return memory - min(memory, sh.own) }

func (s *shares) takeMemory(of *share, more uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, after := of.shared(of.memory), of.shared(of.memory+more)
	limit := s.memoryLimit
	if after > limit/32 {
		limit -= limit / 4
	}
	if after > before && s.memory+after-before > limit {
		return false
	}
	s.memory += after - before
	of.memory += more
	return true
}

func (s *shares) returnMemory(of *share, less uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory -= of.shared(of.memory) - of.shared(of.memory-less)
	of.memory -= less
}

// A memoryAccount takes a plugin's memory from what all share, dropping idle
// instances if that is what it takes.
type memoryAccount struct {
	runtime *Runtime
	share   *share
}

func (a memoryAccount) Take(n uint64) *sandbox.LimitError {
	shares := a.runtime.shares
	if shares.takeMemory(a.share, n) {
		return nil
	}
	for _, other := range a.runtime.openPlugins() {
		if other.pool.canDropIdle() {
			if other.pool.dropIdleSince(time.Now()); shares.takeMemory(a.share, n) {
				return nil
			}
		}
	}
	return &sandbox.LimitError{Limit: sandbox.LimitShared, Value: manifest.Size(shares.memoryLimit).String()}
}

func (a memoryAccount) Return(n uint64) { a.runtime.shares.returnMemory(a.share, n) }
