package wasi

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	errno "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/stream"
	"github.com/mcprun/mcprun/internal/engine"
)

// Stdio returns the driver of an MCP server that is built for WASI.
func Stdio(c driver.Config) driver.Driver {
	return stdio{program{c.Engine.Module(c.Source, linker), c.Sandbox}}
}

type stdio struct{ program }

func (s stdio) Open(ctx context.Context) (driver.Session, error) {
	return stream.NewSession(s.box, s.launch), s.checkMain(ctx)
}

type server struct {
	*engine.Instance
	conn        *stream.Conn
	main        stream.Coroutine
	call        currentCall
	nonblocking bool
}

func sleepUntil(ctx context.Context, until time.Time) bool {
	return clock.Sleep(ctx, time.Until(until))
}

func (s stdio) launch(ctx context.Context, conn *stream.Conn) (stream.Server, error) {
	g := &server{conn: conn, main: stream.Coroutine{Conn: conn, Sleep: sleepUntil}}
	in, main, err := s.start(ctx, s.box.Args(), func(config wazero.ModuleConfig) wazero.ModuleConfig {
		for name, value := range conn.StandIns() {
			config = config.WithEnv(name, value)
		}
		sleep := func(ns int64) { g.main.Await(stream.Wait{Until: time.Now().Add(time.Duration(ns))}) }
		return config.WithStdin(g).WithStdout(conn).WithNanosleep(sleep)
	})
	if err != nil {
		return nil, err
	}
	g.Instance, in.StdinNonblocking, conn.Stderr = in, &g.nonblocking, in.Stderr
	g.main.Start(func() error {
		_, err := main.Call(&g.call)
		return cmp.Or[error](err, sys.NewExitError(0))
	})
	return g, nil
}

func (g *server) Run(ctx context.Context, done func() bool) error {
	g.call.Store(&ctx)
	return g.main.Run(ctx, done)
}

func (g *server) Close() {
	g.main.Stop()
	g.Instance.Close()
}

// Read is the server's stdin.
func (g *server) Read(p []byte) (int, error) {
	for !g.conn.HasInput() {
		if g.nonblocking {
			return 0, errno.EAGAIN
		}
		g.main.Await(stream.Wait{Input: true})
	}
	return copy(p, g.conn.Take(len(p))), nil
}

// forever is a timeout from which on wazero means "none".
const forever = 20 * 24 * time.Hour

// Poll waits for the server's stdin.
func (g *server) Poll(_ errno.Pflag, timeoutMillis int32) (bool, errno.Errno) {
	if timeout := time.Duration(timeoutMillis) * time.Millisecond; !g.conn.HasInput() && timeout != 0 {
		w := stream.Wait{Input: true}
		if timeout > 0 && timeout < forever {
			w.Until = time.Now().Add(timeout)
		}
		g.main.Await(w)
	}
	return g.conn.HasInput(), 0
}

// A currentCall is the context of a main function that outlives calls. It
// stands for the context of whichever call is in progress.
type currentCall struct {
	atomic.Pointer[context.Context]
}

func (c *currentCall) Deadline() (time.Time, bool) { return (*c.Load()).Deadline() }
func (c *currentCall) Done() <-chan struct{}       { return (*c.Load()).Done() }
func (c *currentCall) Err() error                  { return (*c.Load()).Err() }
func (c *currentCall) Value(key any) any           { return (*c.Load()).Value(key) }
