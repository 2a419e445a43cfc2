package wasip2

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/component"
)

// An outgoingBody collects what the guest writes, which the transport may be
// reading meanwhile. It is kept whole, so that the request can be sent again on
// a new connection.
type outgoingBody struct {
	holding
	// declared is the guest's Content-Length, or -1.
	declared int64
	// written is set once the guest has the stream, and finished once it has given up the body.
	written, finished bool
	// onEnd is set while a request waits for the body's end.
	onEnd func()

	mu   sync.Mutex
	grew sync.Cond
	data []byte
	// end is io.EOF once the body is whole, or why it never will be.
	end error
	// users counts the guest's handle and the request. With neither, the data goes.
	users int
}

var (
	errUnfinished = httpError{"HTTP-protocol-error", errors.New("the request's body was dropped before its end")}
	// errUnsent is no fault of the body's. If the request failed, its response says why.
	errUnsent = errors.New("the request has ended")
)

func newBody(headers *fields) *outgoingBody {
	b := &outgoingBody{holding: holding{state: headers.state}, declared: -1, users: 2}
	b.grew.L = &b.mu
	if length, err := strconv.ParseUint(headers.header().Get("Content-Length"), 10, 63); err == nil {
		b.declared = int64(length)
	}
	return b
}

func (b *outgoingBody) write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch size := int64(len(b.data) + len(data)); {
	case errors.Is(b.end, errUnsent):
		return len(data), nil
	case b.end != nil:
		return 0, io.EOF
	case size > hostfuncs.MaxResponse || b.declared >= 0 && size > b.declared:
		b.end = httpError{"HTTP-request-body-size", errors.New("the request's body is longer than its Content-Length, or than 64 MiB")}
		b.grew.Broadcast()
		return 0, b.end
	}
	b.grow(len(data))
	b.data = append(b.data, data...)
	b.grew.Broadcast()
	return len(data), nil
}

// close ends the body for a reason, unless it has ended, and gives up one use of
// it. It returns how the body ended. Any goroutine may call it.
func (b *outgoingBody) close(reason error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if errors.Is(reason, io.EOF) && int64(len(b.data)) < b.declared {
		reason = httpError{"HTTP-request-body-size", errors.New("the request's body is shorter than its Content-Length")}
	}
	if b.end == nil {
		b.end = reason
	}
	if b.users--; b.users == 0 {
		b.holding.Drop()
		b.data = nil
	}
	b.grew.Broadcast()
	return b.end
}

// finish is the guest's last use of the body.
func (b *outgoingBody) finish(reason error) error {
	move(&b.finished)
	err := b.close(reason)
	if b.onEnd != nil {
		b.onEnd()
	}
	return err
}

// Drop spoils the request, as WASI says: a part must not pass for the whole.
// One that was never opened for writing is empty.
func (b *outgoingBody) Drop() {
	switch {
	case b.finished:
	case b.written:
		_ = b.finish(errUnfinished)
	default:
		_ = b.finish(io.EOF)
	}
}

// ended returns nil while the guest may write more.
func (b *outgoingBody) ended() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.end
}

// reader returns the body from its start, and its length, or -1 if that is not yet known.
func (b *outgoingBody) reader() (io.Reader, int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if errors.Is(b.end, io.EOF) && b.users > 0 {
		return bytes.NewReader(b.data), int64(len(b.data))
	}
	return &bodyReader{body: b}, b.declared
}

// A bodyReader follows a body that is still being written.
type bodyReader struct {
	body *outgoingBody
	at   int
}

func (r *bodyReader) Read(p []byte) (int, error) {
	b := r.body
	b.mu.Lock()
	defer b.mu.Unlock()
	for r.at >= len(b.data) && b.end == nil {
		b.grew.Wait()
	}
	if b.users <= 0 {
		return 0, io.ErrClosedPipe
	} else if r.at == len(b.data) {
		return 0, b.end
	}
	n := copy(p, b.data[r.at:])
	r.at += n
	return n, nil
}

func addBodies(types funcs) {
	methods[*outgoingBody]{"write": func(b *outgoingBody, _ []value) value {
		if b.written {
			return component.Err(nil)
		}
		b.written = true
		return ok(b.state.output(direct{to: b.write}, nil))
	}}.addTo(types, "outgoing-body")
	types["[static]outgoing-body.finish"] = func(_ *State, args []value) value {
		if trailers, given := args[1].(variant).Value.(*fields); given {
			trailers.replace(nil) // the gate sends none
		}
		if err := args[0].(*outgoingBody).finish(io.EOF); !errors.Is(err, io.EOF) && !errors.Is(err, errUnsent) {
			return component.Err(httpCode(err))
		}
		return ok(nil)
	}
}
