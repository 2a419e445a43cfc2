package wasip2

import (
	"crypto/tls"
	"errors"
	"io"
	"net"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/component"
)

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
