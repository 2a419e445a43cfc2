package intake

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/sync/semaphore"
)

const (
	// MaxWeight is the weight of the requests that may be unanswered at once.
	MaxWeight = 32 << 20
	// Small is the weight up to which a request is not counted, so that ordinary
	// calls go on while large ones wait.
	Small = 16 << 10
	// valueWeight makes a value count for as much memory as that many bytes of text.
	valueWeight = 64
	// patience ends a wait when nothing moves. On stdio, the answer or the
	// cancellation that would make room may be behind the request that waits.
	patience = 10 * time.Second
)

// Weight stands for the memory that the message takes while it is served.
func (s *Survey) Weight() int { return min(s.Size+valueWeight*s.Values, MaxWeight) }

// A Quota bounds the weight of unanswered requests. It is safe for concurrent use.
type Quota struct {
	space *semaphore.Weighted
	moved atomic.Pointer[time.Time] // when a request last came or went
}

// NewQuota returns an unused quota.
func NewQuota() *Quota {
	q := &Quota{space: semaphore.NewWeighted(MaxWeight)}
	q.moved.Store(new(time.Now()))
	return q
}

// Enter waits until the quota admits a message's calls. Call leave when all are answered.
func (q *Quota) Enter(ctx context.Context, s *Survey) (leave func(), refusal *jsonrpc.Error) {
	weight := int64(s.Weight())
	if weight <= Small || s.Calls == nil && s.Answers != nil {
		return func() {}, nil
	}
	for entered := q.space.TryAcquire(weight); !entered; {
		deadline := q.moved.Load().Add(patience)
		if ctx.Err() != nil || !time.Now().Before(deadline) {
			return nil, &jsonrpc.Error{
				Code:    jsonrpc.CodeInternalError,
				Message: "other large requests are still waiting, so this one was not run; send it again when they have been answered",
			}
		}
		wait, cancel := context.WithDeadline(ctx, deadline)
		entered = q.space.Acquire(wait, weight) == nil
		cancel()
	}
	q.moved.Store(new(time.Now()))
	return func() {
		q.moved.Store(new(time.Now()))
		q.space.Release(weight)
	}, nil
}
