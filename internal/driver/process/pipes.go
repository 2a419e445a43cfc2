package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mcprun/mcprun/internal/driver/stream"
)

const (
	// pipeSize is what a pipe holds on Linux.
	pipeSize = 64 << 10
	// farewellTime is how long a program gets to save its state once its stdin has ended.
	farewellTime = 500 * time.Millisecond
	// lastWordsTime bounds the wait for the output of a program that has ended,
	// whose pipes something that it started may still hold.
	lastWordsTime = 200 * time.Millisecond
)

// stdio is the program's ends of its stdin, stdout and stderr.
type stdio [3]*os.File

// An exitStatus is how a program ended by itself. A signal counts as in a shell.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("the program exited with status %d", int(s)) }

// A running program's output is read only while someone waits for it, so one that
// prints without end between calls is held up by its own pipe.
type running struct {
	child
	stdin          *os.File
	stdout, stderr chan []byte
	// ended is closed once exit is set.
	ended  chan struct{}
	exit   error
	closed chan struct{}
	pipes  []*os.File
}

// run starts a program for the call in ctx, which it has entered.
func run(ctx context.Context, s start, begin func(context.Context, start) (child, error)) (_ *running, err error) {
	r := &running{ended: make(chan struct{}), closed: make(chan struct{})}
	for i := range s.stdio {
		ours, theirs, errPipe := os.Pipe()
		if i == 0 {
			ours, theirs = theirs, ours
		}
		defer theirs.Close()
		s.stdio[i], r.pipes, err = theirs, append(r.pipes, ours), errors.Join(err, errPipe)
	}
	if err == nil {
		r.child, err = begin(ctx, s)
	}
	if err != nil {
		r.closePipes()
		return nil, err
	}
	r.stdin, r.stdout, r.stderr = r.pipes[0], r.read(r.pipes[1]), r.read(r.pipes[2])
	go func() {
		r.exit = r.wait()
		close(r.ended)
	}()
	return r, nil
}

func (r *running) read(pipe *os.File) chan []byte {
	pieces := make(chan []byte)
	go func() {
		defer close(pieces)
		// One buffer is filled while the other is with whoever took it.
		for buffers, i := [2][pipeSize]byte{}, 0; ; i ^= 1 {
			n, err := pipe.Read(buffers[i][:])
			if err != nil {
				return
			}
			select {
			case pieces <- buffers[i][:n]:
			case <-r.closed:
				return
			}
		}
	}()
	return pieces
}

// copyUntil passes on the program's output until done is true, or it or the call ends.
func (r *running) copyUntil(ctx context.Context, done func() bool, stdout, stderr io.Writer) error {
	ended := r.ended
	var giveUp <-chan time.Time
	for !done() {
		if ended == nil && r.stdout == nil && r.stderr == nil {
			return r.exit
		}
		select {
		case piece, open := <-r.stdout:
			if _, _ = stdout.Write(piece); !open {
				r.stdout = nil
			}
		case piece, open := <-r.stderr:
			if _, _ = stderr.Write(piece); !open {
				r.stderr = nil
			}
		case <-ended:
			ended, giveUp = nil, time.After(lastWordsTime)
		case <-giveUp:
			return r.exit
		case <-ctx.Done():
			return stream.ErrInterrupted
		}
	}
	return nil
}

// Ended reports whether the program is gone.
func (r *running) Ended() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// close returns once the program and all that it started have ended.
func (r *running) close() {
	r.enter(context.Background()) // which wakes it, and gives it no authority
	_ = r.stdin.Close()
	select {
	case <-r.ended:
	case <-time.After(farewellTime):
	}
	r.kill()
	<-r.ended
	close(r.closed)
	r.closePipes()
}

func (r *running) closePipes() {
	for _, pipe := range r.pipes {
		_ = pipe.Close()
	}
}
