package wasip2

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/component"
)

// maxChecks is how often a guest may ask for a response, without waiting for it,
// before its request is sent with a body that has not ended.
const maxChecks = 100

// An exchange is a request on its way through the gate. It ends with the call
// that began it.
//
// A request is held back until its body has ended, since many servers insist on
// a Content-Length, or until the guest waits for the response.
type exchange struct {
	state   *State
	body    *outgoingBody
	options requestOptions

	// These are let go when it ends. Guests keep handles for long after, which
	// must not keep the request, the response or the call.
	flight   atomic.Pointer[flight]
	response atomic.Pointer[http.Response]
	// cause is why it ended, once flight is nil.
	cause error

	checks int
	sent   *task[struct{}]
	taken  bool
}

type flight struct {
	request *http.Request
	cancel  context.CancelCauseFunc
}

// cancel and ended may be called on any goroutine.
func (e *exchange) cancel(cause error) {
	if f := e.flight.Load(); f != nil {
		f.cancel(cause)
	}
}

func (e *exchange) ended() error {
	if f := e.flight.Load(); f != nil {
		return context.Cause(f.request.Context())
	}
	return e.cause
}

func handle(s *State, args []value) value {
	r, e := args[0].(*outgoingRequest), &exchange{state: s}
	if options, given := args[1].(variant).Value.(*requestOptions); given {
		e.options = *options
	}
	request, err := r.take()
	if err != nil || !s.Descriptors.Take() {
		if r.release(); err != nil {
			return fail("HTTP-request-URI-invalid")
		}
		return fail("connection-limit-reached")
	}
	ctx, cancel := context.WithCancelCause(s.Ctx)
	e.body = r.body
	e.flight.Store(&flight{request.WithContext(e.withTimeouts(ctx)), cancel})
	context.AfterFunc(ctx, func() {
		e.cause = context.Cause(ctx)
		e.flight.Store(nil)
		s.Descriptors.Release()
		r.release()
	})
	if e.body == nil || e.body.ended() != nil {
		e.send()
	} else {
		e.body.onEnd = e.send
	}
	return ok(e)
}

// limit fails the exchange unless stop is called within a timeout, if that is set.
func (e *exchange) limit(timeout value, code string) (stop func() bool) {
	if timeout == nil {
		return func() bool { return true }
	}
	return time.AfterFunc(duration(timeout.(uint64)), func() { e.cancel(httpError{code, errors.New("the plugin's own timeout passed")}) }).Stop
}

// withTimeouts times the connection, and then the wait for the response. Neither
// includes a question to the user.
func (e *exchange) withTimeouts(ctx context.Context) context.Context {
	var running atomic.Pointer[func() bool]
	var answered atomic.Bool
	next := func(timeout value, code string) {
		stop := e.limit(timeout, code)
		if last := running.Swap(&stop); last != nil {
			(*last)()
		}
		if answered.Load() { // before the request had all been written
			stop()
		}
	}
	context.AfterFunc(ctx, func() { answered.Store(true); next(nil, "") })
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:              func(string) { next(e.options.connect, "connection-timeout") },
		GotConn:              func(httptrace.GotConnInfo) { next(nil, "") },
		WroteRequest:         func(httptrace.WroteRequestInfo) { next(e.options.firstByte, "connection-read-timeout") },
		GotFirstResponseByte: func() { answered.Store(true); next(nil, "") },
	})
}

func (e *exchange) send() {
	if e.sent == nil {
		e.sent = begin(e.state, func() (none struct{}, err error) {
			if err = e.roundTrip(); err != nil {
				e.cancel(e.explain(err))
			}
			return none, nil
		})
	}
}

// roundTrip runs beside the guest.
func (e *exchange) roundTrip() error {
	f := e.flight.Load()
	if f == nil || e.ended() != nil {
		return nil
	}
	r := f.request
	if e.body != nil {
		if spoilt := e.body.ended(); spoilt != nil && !errors.Is(spoilt, io.EOF) {
			return spoilt
		}
		if body, length := e.body.reader(); length != 0 {
			r.Body, r.ContentLength = io.NopCloser(body), length
			r.GetBody = func() (io.ReadCloser, error) {
				body, _ := e.body.reader()
				return io.NopCloser(body), nil
			}
		}
	}
	resp, err := e.state.Sandbox.HTTP.RoundTrip(r) //nolint:bodyclose // It is closed when the exchange ends.
	if err == nil {
		e.response.Store(resp)
		context.AfterFunc(r.Context(), func() { _ = e.response.Swap(nil).Body.Close() })
	}
	return err
}

// explain returns the cause of a failure. The guest gets only a code, so the
// call is told, unless the guest itself gave up.
func (e *exchange) explain(err error) error {
	f := e.flight.Load()
	if cause := e.ended(); cause != nil {
		return cause
	} else if !errors.As(err, new(*hostfuncs.Denial)) {
		hostfuncs.CallFrom(f.request.Context()).Unreached(f.request.URL.Host, err)
	}
	return err
}

func (e *exchange) ready() bool {
	if e.checks++; e.checks > maxChecks {
		e.send()
	}
	return e.sent != nil && e.sent.ready()
}

func (e *exchange) await(w *Wait) {
	e.send()
	w.Task = true
}

func (e *exchange) Drop() {
	if !e.taken {
		e.cancel(nil)
	}
}

func (e *exchange) get(_ []value) value {
	if !e.ready() {
		return component.None()
	} else if e.taken {
		return component.Some(component.Err(nil))
	}
	resp := e.response.Load() //nolint:bodyclose // As in roundTrip.
	if e.taken = true; resp == nil {
		e.cancel(e.sent.err)
		return component.Some(ok(component.Err(httpCode(e.ended()))))
	}
	body := &incomingBody{inflow: inflow{holding: holding{state: e.state}}}
	body.shared = shared{1, func() {
		e.cancel(nil)
		body.inflow.Drop()
	}}
	if body.next = e.readBody; resp.Body == http.NoBody {
		body.err = io.EOF
		e.cancel(nil)
	}
	return component.Some(ok(ok(&incomingResponse{uint16(resp.StatusCode), e.state.newFields(received(resp.Header), true), body})))
}

func (e *exchange) readBody(p []byte) (n int, err error) {
	defer e.limit(e.options.betweenBytes, "connection-read-timeout")()
	if resp := e.response.Load(); resp != nil { //nolint:bodyclose // As in roundTrip.
		n, err = resp.Body.Read(p)
	} else {
		err = net.ErrClosed
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = e.explain(err)
		err = httpError{httpCode(err).Case, err}
	}
	if err != nil {
		e.cancel(nil)
	}
	return n, err
}
