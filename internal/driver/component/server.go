package component

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component/wasip2"
	"github.com/mcprun/mcprun/internal/driver/stream"
)

// maxLooks is how often a server may look for input and find none before it is
// made to hand back control. One that never waits would keep its call from ending.
const maxLooks = 64

// A server's main function is a coroutine, which hands control back whenever it
// waits, and so stands still between calls.
type server struct {
	*instance
	conn *stream.Conn

	resume  func() (wasip2.Wait, bool)
	stop    func()
	yield   func(wasip2.Wait) bool
	waiting wasip2.Wait
	looks   int
	exit    error
}

func (p *plugin) openServer(context.Context) (driver.Session, error) {
	return stream.NewSession(p.box, p.launch), nil
}

func (p *plugin) launch(ctx context.Context, conn *stream.Conn) (_ stream.Server, err error) {
	s := &server{conn: conn, waiting: wasip2.Wait{Until: time.Now()}}
	s.instance, err = p.instantiate(ctx, wasip2.Options{Args: p.box.Args(), Env: conn.StandIns(), Stdin: s, Stdout: conn, Await: s.await})
	if err != nil {
		return nil, err
	}
	conn.Stderr = s.Stderr
	s.resume, s.stop = iter.Pull(func(yield func(wasip2.Wait) bool) {
		s.yield = yield
		s.exit = s.run()
	})
	return s, nil
}

func (s *server) Run(ctx context.Context, done func() bool) error {
	for !done() {
		switch w := s.waiting; {
		case w.Input && s.conn.HasInput():
		case w.Until.IsZero() && !w.Task:
			return stream.ErrSilent
		case !s.wasi.Sleep(ctx, w.Until):
			return stream.ErrInterrupted
		}
		var running bool
		if s.waiting, running = s.resume(); !running {
			return s.exit
		}
	}
	return nil
}

func (s *server) Close() {
	s.stop()
	s.instance.Close()
}

// await runs on the guest's goroutine.
func (s *server) await(w wasip2.Wait) {
	if s.yield == nil || !s.yield(w) {
		panic(errors.New("it waited while its main function was not running"))
	}
}

// HasInput and Take are the server's stdin.
func (s *server) HasInput() bool {
	if s.conn.HasInput() {
		return true
	}
	if s.looks++; s.looks%maxLooks == 0 {
		s.await(wasip2.Wait{Until: time.Now()})
	}
	return s.conn.HasInput()
}

func (s *server) Take(limit int) []byte { return s.conn.Take(limit) }
