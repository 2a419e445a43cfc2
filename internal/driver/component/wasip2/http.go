package wasip2

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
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
	ctx     context.Context
	host    string
	body    *outgoingBody
	options requestOptions
	cancel  context.CancelCauseFunc

	// These are let go when ctx ends, however long the guest keeps its handles.
	request  atomic.Pointer[http.Request]
	response atomic.Pointer[http.Response]

	checks int
	sent   *task[struct{}]
	taken  bool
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
	e.ctx, e.cancel = context.WithCancelCause(s.Ctx)
	e.body, e.host = r.body, strings.Clone(request.URL.Host)
	e.request.Store(request.WithContext(e.withTimeouts(e.ctx)))
	context.AfterFunc(e.ctx, func() {
		e.request.Store(nil)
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
	if e.sent != nil {
		return
	}
	r, gate := e.request.Load(), e.state.Sandbox.HTTP
	var spoilt error
	if e.body != nil && r != nil {
		if spoilt = e.body.ended(); errors.Is(spoilt, io.EOF) {
			spoilt = nil
		}
		if body, length := e.body.reader(); length != 0 {
			r.Body, r.ContentLength = io.NopCloser(body), length
			r.GetBody = func() (io.ReadCloser, error) {
				body, _ := e.body.reader()
				return io.NopCloser(body), nil
			}
		}
	}
	e.sent = begin(e.state, func() (none struct{}, err error) {
		var resp *http.Response
		if err = spoilt; err == nil && e.ctx.Err() == nil {
			resp, err = gate.RoundTrip(r)
		}
		if resp == nil {
			err = e.explain(err)
			e.cancel(err)
			return none, err
		}
		e.response.Store(resp)
		context.AfterFunc(e.ctx, func() { _ = e.response.Swap(nil).Body.Close() })
		return none, nil
	})
}

// explain returns the cause of a failure. The guest gets only a code, so the
// call is told, unless the guest itself gave up.
func (e *exchange) explain(err error) error {
	if cause := context.Cause(e.ctx); cause != nil {
		return cause
	}
	if !errors.As(err, new(*hostfuncs.Denial)) {
		hostfuncs.CallFrom(e.ctx).Unreached(e.host, err)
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
	resp := e.response.Load()
	if e.taken = true; resp == nil {
		e.cancel(e.sent.err)
		return component.Some(ok(component.Err(httpCode(context.Cause(e.ctx)))))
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
	if resp := e.response.Load(); resp != nil {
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

type incomingResponse struct {
	status  uint16
	headers *fields
	body    *incomingBody // nil once it is consumed
}

func (r *incomingResponse) Drop() {
	if r.headers.Drop(); r.body != nil {
		r.body.Drop()
	}
}

type incomingBody struct {
	inflow
	// shared is by the body and its stream. The last of them ends the exchange.
	shared            shared
	streamed, dropped bool
}

func (b *incomingBody) Drop() {
	if !b.dropped {
		b.dropped = true
		b.shared.Drop()
	}
}

// futureTrailers has no trailers, since the gate passes on none, but says how the body ended.
type futureTrailers struct {
	err   error
	taken bool
}

func (t *futureTrailers) get(_ []value) value {
	if t.taken {
		return component.Some(component.Err(nil))
	}
	if t.taken = true; t.err != nil && !errors.Is(t.err, io.EOF) {
		return component.Some(ok(component.Err(httpCode(t.err))))
	}
	return component.Some(ok(ok(component.None())))
}

// An httpError is a failure whose error-code is known.
type httpError struct {
	code string
	error
}

func httpCode(err error) variant {
	known, _ := errors.AsType[httpError](err)
	code := known.code
	switch {
	case code != "":
	case errors.As(err, new(*hostfuncs.Denial)):
		code = "HTTP-request-denied"
	case errors.As(err, new(*net.DNSError)):
		code = "DNS-error"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		code = "TLS-certificate-error"
	case errors.As(err, new(tls.RecordHeaderError)):
		code = "TLS-protocol-error"
	case errors.Is(err, io.ErrUnexpectedEOF):
		code = "HTTP-response-incomplete"
	default:
		code = map[string]string{
			"connection-refused": "connection-refused", "connection-reset": "connection-terminated", "connection-aborted": "connection-terminated",
			"timeout": "connection-timeout", "remote-unreachable": "destination-unavailable",
		}[socketCode(err)]
	}
	switch code {
	case "", "internal-error":
		return variant{Case: "internal-error", Value: component.Some(err.Error())}
	case "DNS-error":
		return variant{Case: code, Value: []value{component.None(), component.None()}}
	case "HTTP-request-body-size":
		return variant{Case: code, Value: component.None()}
	}
	return enum(code)
}

func httpInterfaces() map[string]funcs {
	types := funcs{
		"http-error-code": func(_ *State, args []value) value {
			if err := args[0].(ioError).cause; errors.As(err, new(httpError)) {
				return component.Some(httpCode(err))
			}
			return component.None()
		},
		"[static]incoming-body.finish": func(_ *State, args []value) value {
			body := args[0].(*incomingBody)
			defer body.Drop()
			return &futureTrailers{err: body.err}
		},
	}
	addFields(types)
	addRequests(types)
	addBodies(types)
	addServing(types)
	methods[*exchange]{
		"subscribe": func(e *exchange, _ []value) value { return subscription{e} },
		"get":       (*exchange).get,
	}.addTo(types, "future-incoming-response")
	methods[*incomingResponse]{
		"status":  func(r *incomingResponse, _ []value) value { return r.status },
		"headers": func(r *incomingResponse, _ []value) value { return r.headers.view() },
		"consume": func(r *incomingResponse, _ []value) value {
			body := r.body
			if r.body = nil; body == nil {
				return component.Err(nil)
			}
			return ok(body)
		},
	}.addTo(types, "incoming-response")
	methods[*incomingBody]{"stream": func(b *incomingBody, _ []value) value {
		if b.streamed || b.dropped {
			return component.Err(nil)
		}
		b.streamed = true
		b.shared.use()
		return ok(b.state.input(&b.inflow, &b.shared))
	}}.addTo(types, "incoming-body")
	methods[*futureTrailers]{
		"subscribe": func(*futureTrailers, []value) value { return subscription{always{}} },
		"get":       (*futureTrailers).get,
	}.addTo(types, "future-trailers")
	return map[string]funcs{"wasi:http/types@0.2": types, "wasi:http/outgoing-handler@0.2": {"handle": handle}}
}
