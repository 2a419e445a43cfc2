package wasip2

import (
	"errors"
	"fmt"
	"io"

	"github.com/mcprun/mcprun/internal/engine/component"
)

const (
	// maxPiece is the most that one read returns, and that a guest is told it may write at once.
	maxPiece = 256 << 10
	// networkPiece is what the host reads ahead of the guest, on each connection.
	networkPiece = 32 << 10
)

// A source is behind an input stream. It is ready when read would return data or an error.
type source interface {
	pollable
	// read never waits. It returns at most limit bytes, which hold until its next call, or io.EOF.
	read(limit int) ([]byte, error)
}

// A sink is behind an output stream. It is ready when all that it took has been passed on.
type sink interface {
	pollable
	// failure returns what went wrong with an earlier write, once the sink is ready.
	failure() error
	// write is called only when the sink is ready, and does not keep data.
	write(data []byte) error
}

// A stream is what both directions have.
type stream struct {
	state *State
	// behind is the source or the sink, or nil once the stream has ended.
	behind pollable
	// owner, if set, is dropped with the stream.
	owner component.Dropper
}

func (s *stream) ready() bool { return s.behind == nil || s.behind.ready() }

func (s *stream) await(w *Wait) {
	if s.behind != nil {
		s.behind.await(w)
	}
}

func (s *stream) Drop() {
	if s.owner != nil {
		s.owner.Drop()
	}
	s.behind, s.owner = nil, nil // a subscription may outlive it
}

// An ioError is why an operation on a stream failed.
type ioError struct{ cause error }

// outcome returns an operation's result. Any error ends the stream.
func (s *stream) outcome(result value, err error) value {
	if err == nil {
		return ok(result)
	}
	if s.behind = nil; errors.Is(err, io.EOF) {
		return fail("closed")
	}
	return component.Err(variant{Case: "last-operation-failed", Value: ioError{err}})
}

type inputStream struct{ stream }

func (s *State) input(from source, owner component.Dropper) *inputStream {
	return &inputStream{stream{s, from, owner}}
}

func (in *inputStream) read(limit value, block bool) ([]byte, error) {
	size := int(min(limit.(uint64), maxPiece))
	for in.behind != nil {
		if data, err := in.behind.(source).read(size); len(data) > 0 || err != nil || !block || size == 0 {
			return data, err
		}
		in.state.poll(in)
	}
	return nil, io.EOF
}

type outputStream struct{ stream }

func (s *State) output(to sink, owner component.Dropper) *outputStream {
	return &outputStream{stream{s, to, owner}}
}

// room returns how much may be written now, after waiting for some if block is set.
func (out *outputStream) room(block bool) (uint64, error) {
	if block {
		out.state.poll(out)
	}
	if out.behind == nil {
		return 0, io.EOF
	} else if !out.ready() {
		return 0, nil
	}
	return maxPiece, out.behind.(sink).failure()
}

// write waits if the guest writes more than it was told that it may, where WASI would trap it.
func (out *outputStream) write(data []byte, flush bool) value {
	for len(data) > 0 {
		room, err := out.room(true)
		piece := data[:min(len(data), int(room))]
		if data = data[len(piece):]; err == nil {
			err = out.behind.(sink).write(piece)
		}
		if err != nil {
			return out.outcome(nil, err)
		}
	}
	_, err := out.room(flush)
	return out.outcome(nil, err)
}

func (out *outputStream) splice(from *inputStream, limit uint64, block bool) value {
	room, err := out.room(block)
	if err != nil {
		return out.outcome(nil, err)
	}
	data, err := from.read(min(limit, room), block)
	if err != nil {
		return from.outcome(nil, err)
	} else if len(data) > 0 {
		err = out.behind.(sink).write(data)
	}
	return out.outcome(uint64(len(data)), err)
}

func zeroes(count value) []byte {
	if count.(uint64) > maxPiece {
		panic(fmt.Errorf("it wrote more than %d zeroes at once", maxPiece))
	}
	return make([]byte, count.(uint64))
}

// buffer returns room for what one read returns.
func (s *State) buffer(size int) []byte {
	if len(s.scratch) < size {
		s.scratch = make([]byte, size)
	}
	return s.scratch[:size]
}

// An inflow is a source that reads from the network, one piece ahead of the guest.
type inflow struct {
	holding
	// next waits for data, and taken, if set, is told when the guest gets data.
	next  func(p []byte) (int, error)
	taken func()

	reading *task[int]
	buffer  []byte
	unread  []byte
	err     error
}

func (f *inflow) ready() bool {
	if f.reading != nil && f.reading.ready() {
		f.unread, f.err, f.reading = f.buffer[:f.reading.result], f.reading.err, nil
	}
	if len(f.unread) > 0 || f.err != nil {
		return true
	}
	if f.reading == nil {
		if f.buffer == nil {
			f.grow(networkPiece)
			f.buffer = make([]byte, networkPiece)
		}
		next, buffer := f.next, f.buffer
		f.reading = begin(f.state, func() (int, error) { return next(buffer) })
	}
	return false
}

func (*inflow) await(w *Wait) { w.Task = true }

func (f *inflow) read(limit int) (data []byte, err error) {
	if !f.ready() {
		return nil, nil
	} else if len(f.unread) == 0 {
		f.Drop()
		return nil, f.err
	}
	if f.taken != nil {
		f.taken()
	}
	limit = min(limit, len(f.unread))
	data, f.unread = f.unread[:limit], f.unread[limit:]
	return data, nil
}

// Drop ends the inflow. Its owner must end any read that is under way.
func (f *inflow) Drop() {
	if f.holding.Drop(); f.err == nil {
		f.err = io.EOF
	}
	f.reading, f.buffer, f.unread = nil, nil, nil
}

func ioInterfaces() map[string]funcs {
	streams := funcs{}
	reads, writes := methods[*inputStream]{}, methods[*outputStream]{}
	for prefix, block := range map[string]bool{"": false, "blocking-": true} {
		reads[prefix+"read"] = func(in *inputStream, args []value) value { return in.outcome(in.read(args[0], block)) }
		reads[prefix+"skip"] = func(in *inputStream, args []value) value {
			data, err := in.read(args[0], block)
			return in.outcome(uint64(len(data)), err)
		}
		writes[prefix+"flush"] = func(out *outputStream, _ []value) value { return out.write(nil, block) }
		writes[prefix+"splice"] = func(out *outputStream, args []value) value {
			return out.splice(args[0].(*inputStream), args[1].(uint64), block)
		}
		suffix := ""
		if block {
			suffix = "-and-flush"
		}
		writes[prefix+"write"+suffix] = func(out *outputStream, args []value) value { return out.write(args[0].([]byte), block) }
		writes[prefix+"write-zeroes"+suffix] = func(out *outputStream, args []value) value { return out.write(zeroes(args[0]), block) }
	}
	reads["subscribe"] = func(in *inputStream, _ []value) value { return subscription{in} }
	writes["subscribe"] = func(out *outputStream, _ []value) value { return subscription{out} }
	writes["check-write"] = func(out *outputStream, _ []value) value { return out.outcome(out.room(false)) }
	reads.addTo(streams, "input-stream")
	writes.addTo(streams, "output-stream")
	return map[string]funcs{
		"wasi:io/streams@0.2": streams,
		"wasi:io/poll@0.2":    pollFuncs(),
		"wasi:io/error@0.2": {"[method]error.to-debug-string": func(s *State, args []value) value {
			return s.Sandbox.Secrets.Scrub(args[0].(ioError).cause.Error())
		}},
	}
}
