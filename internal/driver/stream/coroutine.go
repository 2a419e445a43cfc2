package stream

import (
	"context"
	"errors"
	"iter"
	"time"
)

// A Wait lasts until the first of the things that it names.
type Wait struct {
	// Until is zero for no time at all.
	Until time.Time
	// Input is set to wait for stdin, and Task for work that ends a Sleep early.
	Input, Task bool
}

// A Coroutine runs a server's main function, which hands control back whenever
// it waits, and so stands still between calls.
type Coroutine struct {
	Conn *Conn
	// Sleep waits for a time, and reports whether ctx has lasted.
	Sleep func(ctx context.Context, until time.Time) bool

	resume func() (Wait, bool)
	stop   func()
	yield  func(Wait) bool
	// waiting is what main is waiting for, and exit is how it ended.
	waiting Wait
	exit    error
}

// Start makes main the function that Run runs.
func (c *Coroutine) Start(main func() error) {
	c.waiting = Wait{Until: time.Now()}
	c.resume, c.stop = iter.Pull(func(yield func(Wait) bool) {
		c.yield = yield
		c.exit = main()
	})
}

// Run is that of a Server.
func (c *Coroutine) Run(ctx context.Context, done func() bool) error {
	for !done() {
		switch w := c.waiting; {
		case w.Input && c.Conn.HasInput():
		case w.Until.IsZero() && !w.Task:
			return ErrSilent
		case !c.Sleep(ctx, w.Until):
			return ErrInterrupted
		}
		var running bool
		if c.waiting, running = c.resume(); !running {
			return c.exit
		}
	}
	return nil
}

// Await is called on the guest's goroutine. It panics, which traps the guest, before Start or after Stop.
func (c *Coroutine) Await(w Wait) {
	if c.yield == nil {
		panic(errors.New("it waited before its main function had started"))
	}
	if !c.yield(w) {
		panic(errors.New("the server was closed"))
	}
}

// Stop ends main where it waits.
func (c *Coroutine) Stop() { c.stop() }
