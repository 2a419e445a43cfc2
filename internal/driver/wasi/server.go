package wasi

import (
	"context"
	"errors"
	"iter"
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

// A server's main function is a coroutine, which hands
// control back whenever it waits, and so stands still between calls.
type server struct {
	*engine.Instance
	conn        *stream.Conn
	call        currentCall
	nonblocking bool

	resume func() (wait, bool)
	end    func()
	yield  func(wait) bool
	// waiting is what the server is waiting for, and exit is how it ended.
	waiting wait
	exit    error
}

// A wait lasts until a time, until there is input, or until the first of both.
type wait struct {
	until    time.Time
	forInput bool
}

func (s stdio) launch(ctx context.Context, conn *stream.Conn) (stream.Server, error) {
	g := &server{conn: conn, waiting: wait{until: time.Now()}}
	in, main, err := s.start(ctx, s.box.Args(), func(config wazero.ModuleConfig) wazero.ModuleConfig {
		for name, value := range conn.StandIns() {
			config = config.WithEnv(name, value)
		}
		sleep := func(ns int64) { g.await(wait{until: time.Now().Add(time.Duration(ns))}) }
		return config.WithStdin(g).WithStdout(conn).WithNanosleep(sleep)
	})
	if err != nil {
		return nil, err
	}
	g.Instance, in.StdinNonblocking, conn.Stderr = in, &g.nonblocking, in.Stderr
	g.resume, g.end = iter.Pull(func(yield func(wait) bool) {
		g.yield = yield
		if _, g.exit = main.Call(&g.call); g.exit == nil {
			g.exit = sys.NewExitError(0)
		}
	})
	return g, nil
}

func (g *server) Run(ctx context.Context, done func() bool) error {
	g.call.Store(&ctx)
	for !done() {
		if !g.waiting.forInput || !g.conn.HasInput() {
			if g.waiting.until.IsZero() {
				return stream.ErrSilent
			}
			if !clock.Sleep(ctx, time.Until(g.waiting.until)) {
				return stream.ErrInterrupted
			}
		}
		var running bool
		if g.waiting, running = g.resume(); !running {
			return g.exit
		}
	}
	return nil
}

func (g *server) Close() {
	g.end()
	g.Instance.Close()
}

// await runs on the guest's goroutine.
func (g *server) await(w wait) {
	if g.yield == nil {
		panic(errors.New("it waited before its main function had started"))
	}
	if !g.yield(w) {
		panic(errors.New("the server was closed"))
	}
}

// Read is the server's stdin.
func (g *server) Read(p []byte) (int, error) {
	for !g.conn.HasInput() {
		if g.nonblocking {
			return 0, errno.EAGAIN
		}
		g.await(wait{forInput: true})
	}
	return copy(p, g.conn.Take(len(p))), nil
}

// forever is a timeout from which on wazero means "none".
const forever = 20 * 24 * time.Hour

// Poll waits for the server's stdin.
func (g *server) Poll(_ errno.Pflag, timeoutMillis int32) (bool, errno.Errno) {
	if timeout := time.Duration(timeoutMillis) * time.Millisecond; !g.conn.HasInput() && timeout != 0 {
		w := wait{forInput: true}
		if timeout > 0 && timeout < forever {
			w.until = time.Now().Add(timeout)
		}
		g.await(w)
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
