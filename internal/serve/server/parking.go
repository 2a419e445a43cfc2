package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/serve/intake"
	"github.com/mcprun/mcprun/internal/serve/relay"
)

const (
	// answerTimeout is how long a call waits for the user. Its plugin's
	// instance is occupied meanwhile.
	answerTimeout = 5 * time.Minute
	// maxParked bounds what a client can leave waiting by never answering.
	// Past it, or past intake.MaxWeight together, the oldest call is given up.
	maxParked = 128
	// supersedeAfter is longer than a client takes to answer by itself.
	supersedeAfter = 3 * time.Second
)

// parking holds calls that wait for answers, each under a requestState that
// cannot be guessed, works once, and fits only the call that it was made for.
type parking struct {
	mu    sync.Mutex
	spots map[string]*spot
}

type spot struct {
	call     *parkedCall
	identity [sha256.Size]byte
	expires  time.Time
	timer    *time.Timer
}

// put parks a call and returns its requestState.
func (k *parking) put(a attempt, p *parkedCall) string {
	state, identity := rand.Text(), a.identity()
	// A parked call's request has been answered, but its memory is still in use.
	held, _ := json.Marshal([]any{p.current.meta, p.early}) // It was JSON a moment ago.
	p.weight = max(p.weight, min(intake.SurveyOf(a.arguments).Weight()+intake.SurveyOf(held).Weight(), intake.MaxWeight))
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.spots == nil {
		k.spots = map[string]*spot{}
	}
	for len(k.spots) >= maxParked || k.weight()+p.weight > intake.MaxWeight {
		k.giveUp(k.oldest(), relay.ErrNoAnswer)
	}
	k.spots[state] = &spot{p, identity, time.Now().Add(answerTimeout), time.AfterFunc(answerTimeout, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.giveUp(state, relay.ErrNoAnswer)
	})}
	return state
}

// take returns the call that an attempt continues.
func (k *parking) take(a attempt) (*parkedCall, error) {
	identity := a.identity()
	k.mu.Lock()
	defer k.mu.Unlock()
	found := k.spots[a.state]
	// Timers stand still while a machine sleeps; the wall clock does not.
	if found != nil && time.Now().After(found.expires.Round(0)) {
		k.giveUp(a.state, relay.ErrNoAnswer)
		found = nil
	}
	if found == nil {
		return nil, rpcError(jsonrpc.CodeInvalidParams,
			"requestState is unknown, already used or expired; send the request again without it")
	}
	if found.identity != identity {
		return nil, rpcError(jsonrpc.CodeInvalidParams,
			"requestState belongs to another request; repeat that one with the same name and arguments")
	}
	found.timer.Stop()
	delete(k.spots, a.state)
	return found.call, nil
}

// supersede gives up a parked call that a new one repeats from the start, if the
// new one is still waiting after a moment. A client cannot say that it dropped a
// question, as when the user interrupts, and the old call may be holding the
// plugin's only instance.
func (k *parking) supersede(a attempt) (stop func() bool) {
	expires := time.Now().Add(answerTimeout)
	return time.AfterFunc(supersedeAfter, func() {
		identity := a.identity()
		k.mu.Lock()
		defer k.mu.Unlock()
		for state, old := range k.spots {
			if old.identity == identity && old.expires.Before(expires) {
				k.giveUp(state, relay.ErrNoAnswer)
			}
		}
	}).Stop
}

func (k *parking) cancelAll() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for state := range k.spots {
		k.giveUp(state, context.Canceled)
	}
}

func (k *parking) giveUp(state string, cause error) {
	if found := k.spots[state]; found != nil {
		found.timer.Stop()
		found.call.cancel(cause)
		delete(k.spots, state)
	}
}

func (k *parking) weight() (sum int) {
	for _, spot := range k.spots {
		sum += spot.call.weight
	}
	return sum
}

func (k *parking) oldest() (oldest string) {
	for state, candidate := range k.spots {
		if oldest == "" || candidate.expires.Before(k.spots[oldest].expires) {
			oldest = state
		}
	}
	return oldest
}
