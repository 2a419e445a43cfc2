package process

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/mcprun/mcprun/internal/driver/stream"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A server is a running program that speaks MCP.
type server struct {
	*running
	conn *stream.Conn
	// written is closed once the last line for its stdin has gone.
	written chan struct{}
}

func newServer(ctx context.Context, s start, conn *stream.Conn) (stream.Server, error) {
	begin := startConfined
	if s.box.Manifest.Process.Unconfined {
		begin = startUnconfined
	}
	r, err := run(ctx, s, begin)
	if err != nil {
		return nil, err
	}
	written := make(chan struct{})
	close(written)
	return &server{r, conn, written}, nil
}

func (s *server) Enter(ctx context.Context) context.Context {
	s.enter(ctx)
	return ctx
}

func (s *server) Leave() {
	s.leave()
	select {
	case piece := <-s.stderr: // what it logged just before its answer
		_, _ = s.conn.Stderr.Write(piece)
	default:
	}
	s.conn.Stderr.Flush()
}

func (s *server) Run(ctx context.Context, done func() bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); !errors.As(err, new(*sandbox.LimitError)) {
				panic(cause)
			}
		}
	}()
	unread := 0
	return s.copyUntil(ctx, func() bool {
		for s.conn.HasInput() {
			line := s.conn.Take(math.MaxInt)
			select {
			case <-s.written:
				unread = 0
			default:
			}
			if unread += len(line) + pipeSize; unread > 4*sandbox.MaxOutput {
				panic(sandbox.OutputLimit()) // it asks without reading the answers
			}
			s.send(line)
		}
		return done()
	}, s.conn, s.conn.Stderr)
}

// send does not wait, since a program may write before it reads.
func (s *server) send(line []byte) {
	before, written := s.written, make(chan struct{})
	s.written = written
	go func() {
		defer close(written)
		<-before
		_, _ = s.stdin.Write(line) // one that has stopped reading will end, or pass its time limit
	}()
}

func (s *server) Explain(err error) error {
	if errors.As(err, new(exitStatus)) {
		return fmt.Errorf("%w%s", err, s.conn.Stderr.Ending())
	}
	return err
}

// Kill waits, since Close would wake a program that has not yet died.
func (s *server) Kill() {
	s.kill()
	<-s.ended
}

func (s *server) Close() { s.close() }
