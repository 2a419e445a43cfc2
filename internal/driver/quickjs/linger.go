package quickjs

import (
	"context"
	"time"
)

const (
	// lingerTime is how long requests that a server did not wait for may go on
	// after it has answered.
	lingerTime = time.Second
	// maxStartWait is how long those that it made as it started may take to be
	// answered. A server seldom survives the loss of one, or makes it again.
	maxStartWait = 10 * time.Second
)

// linger lets requests that are under way finish, for a moment.
func (s *script) linger(ctx context.Context) {
	if s.network.pending > 0 && !s.conn.Ready() {
		s.deliverWhile(ctx, min(maxStartWait, time.Duration(s.Sandbox.Limits.Timeout)/3), s.network.awaitsResponse)
	}
	s.deliverWhile(ctx, lingerTime, func() bool { return s.network.pending > 0 })
}

func (s *script) deliverWhile(ctx context.Context, limit time.Duration, wanted func() bool) {
	if !wanted() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for wanted() && ctx.Err() == nil {
		select {
		case step := <-s.network.steps:
			s.deliver(step)
		case <-ctx.Done():
		}
	}
}

// awaitsResponse leaves out bodies, since one may be a stream that never ends.
func (n *jsNetwork) awaitsResponse() bool {
	for _, request := range n.requests {
		if request.busy && !request.reading {
			return true
		}
	}
	return false
}
