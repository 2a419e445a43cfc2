package component

import (
	"context"
	"time"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component/wasip2"
	"github.com/mcprun/mcprun/internal/driver/stream"
)

// maxLooks is how often a server may look for input and find none before it is
// made to hand back control. One that never waits would keep its call from ending.
const maxLooks = 64

type server struct {
	*instance
	conn  *stream.Conn
	main  stream.Coroutine
	looks int
}

func (p *plugin) openServer(context.Context) (driver.Session, error) {
	return stream.NewSession(p.box, p.launch), nil
}

func (p *plugin) launch(ctx context.Context, conn *stream.Conn) (_ stream.Server, err error) {
	s := &server{conn: conn}
	s.instance, err = p.instantiate(ctx, wasip2.Options{Args: p.box.Args(), Env: conn.StandIns(), Stdin: s, Stdout: conn, Await: s.await})
	if err != nil {
		return nil, err
	}
	conn.Stderr = s.Stderr
	s.main.Conn, s.main.Sleep = conn, s.wasi.Sleep
	s.main.Start(s.run)
	return s, nil
}

func (s *server) Run(ctx context.Context, done func() bool) error { return s.main.Run(ctx, done) }

func (s *server) Close() {
	s.main.Stop()
	s.instance.Close()
}

func (s *server) await(w wasip2.Wait) { s.main.Await(stream.Wait(w)) }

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
