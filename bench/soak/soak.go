package main

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

// callersPerServer is how many calls each server has in flight.
const callersPerServer = 8

// A plan says how much to do. The seed fixes what each call is, and the faults
// come in a fixed order. How they interleave is up to the machine.
type plan struct {
	calls, rounds, faultEvery int
	seed                      uint64
	javascript, native        bool
}

// A soak is one run.
type soak struct {
	plan
	*fixture
	deck  []kind
	tally tally
	// servers[0] is never killed, so that whatever leaks adds up in it.
	servers [3]atomic.Pointer[server]

	// version is the latest of the plugin "hello" whose update has returned.
	version                            atomic.Int64
	installed, granted, strict, redone permission
	faults                             int

	ledger  *ledger
	samples []sample
	took    time.Duration
}

func newSoak(t testkit.T, p plan) *soak {
	s := &soak{plan: p, fixture: newFixture(t, p), deck: deck(p.kinds())}
	s.ledger = newLedger(s.fixture, &s.tally)
	t.Cleanup(func() {
		for i := range s.servers {
			if running := s.servers[i].Load(); running != nil {
				running.kill()
			}
		}
	})
	for i := range s.servers {
		if err := s.start(i); err != nil {
			t.Fatalf("%v", err)
		}
	}
	// A server holds its last 256 long results by design. With that many from
	// the start, they are not taken for a leak.
	for n := range 256 {
		if _, err := s.servers[0].Load().ask(longEcho(n).request); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return s
}

// start fills a server's place with a new process. The second place has a
// client of the revision without a handshake.
func (s *soak) start(place int) error {
	cmd := s.home.Command("serve", "--write", s.files)
	if place == 0 {
		cmd.Env = append(cmd.Env, traceGoroutines)
	}
	started, err := startServer(cmd, place == 1, &s.tally)
	if err == nil {
		if old := s.servers[place].Swap(started); old != nil {
			old.kill()
		}
	}
	return err
}

// run makes the calls in rounds. Between two, nothing runs, and the writes are
// checked and the first server is measured. It stops after a round that fails.
func (s *soak) run(progress func(format string, args ...any)) {
	for round := 0; round < s.rounds && s.tally.err() == nil; round++ {
		s.ledger.open(round)
		start := time.Now()
		s.round(round*s.calls/s.rounds, (round+1)*s.calls/s.rounds)
		s.took += time.Since(start)
		s.ledger.settle(s.servers[0].Load())
		s.measure()
		progress("round %d of %d: %s", round+1, s.rounds, s.samples[round])
	}
	for i := range s.servers {
		s.tally.note(s.servers[i].Load().stop())
	}
	s.tally.note(s.command("log", "--verify"))
	if len(s.samples) == s.rounds {
		s.tally.note(level(s.samples, s.calls))
	}
}

// round makes the calls numbered from first up to end, with faults among them.
func (s *soak) round(first, end int) {
	numbers, due := make(chan int), make(chan struct{})
	var running sync.WaitGroup
	for i := range len(s.servers) * callersPerServer {
		running.Go(func() {
			for n := range numbers {
				s.call(s.servers[i%len(s.servers)].Load(), n)
			}
		})
	}
	running.Go(func() {
		for range due {
			s.nextFault()
		}
	})
	for n := first; n < end; n++ {
		if n%s.faultEvery == 0 {
			due <- struct{}{}
		}
		numbers <- n
	}
	close(numbers)
	close(due)
	running.Wait()
}

// call makes the call numbered n and any that follow from it, and judges their answers.
func (s *soak) call(to *server, n int) {
	random := rand.New(rand.NewPCG(s.seed, uint64(n)))
	kind := s.deck[random.IntN(len(s.deck))]
	s.tally.add("calls: " + kind.name)
	// A change of policy is one of every plugin's permissions.
	policyChanged := s.strict.watch()
	first := kind.make(s, n)
	for c := &first; c != nil; {
		if random.IntN(cancelOneIn) == 0 || c.endless {
			c.cancelAfter = time.Duration(1 + random.Int64N(int64(maxCancelDelay)))
		}
		a, err := to.ask(c.request)
		s.tally.add("outcome: " + string(a.outcome))
		if err == nil && a.outcome == answered {
			if err = c.judge(a); revoked(a) && policyChanged() {
				err = nil
			}
			if c.logged() && a.code == 0 {
				s.ledger.reachedPlugin.Add(1)
			}
		}
		if err != nil {
			s.tally.note(fmt.Errorf("call %d (%s): %w", n, kind.name, err))
		}
		if err != nil || a.outcome != answered || a.failed || c.then == nil {
			return
		}
		c = c.then(a)
	}
}
