package wasip2

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcprun/mcprun/internal/engine/component"
)

// These are longer than any server takes an address to be, and than any host's name.
const maxTarget, maxAuthority = 256 << 10, 1 << 10

// A message is what a request and a response of the guest's have in common.
type message struct {
	headers *fields
	body    *outgoingBody // nil until the guest asks for it
	// sent is set once an exchange has the message, and will release it.
	sent bool
}

func (m *message) Drop() {
	if !m.sent {
		m.release()
	}
}

// release may be called on any goroutine.
func (m *message) release() {
	if m.headers.Drop(); m.body != nil {
		_ = m.body.close(errUnsent)
	}
}

func (m *message) takeBody() value {
	if m.body != nil || m.sent {
		return component.Err(nil)
	}
	m.body = newBody(m.headers)
	return ok(m.body)
}

// An outgoingRequest keeps its parts as the guest gave them.
type outgoingRequest struct {
	message
	method variant
	// These are nil if they are not set.
	scheme, authority, path value
}

// nameOf returns the text of a method or a scheme.
func nameOf(v value) string {
	named := v.(variant)
	if named.Value != nil {
		return named.Value.(string)
	}
	return named.Case
}

// set changes a part of the request to text, if that is valid.
func (r *outgoingRequest) set(text string, valid bool, change func()) value {
	if !valid || len(text) > maxTarget || r.sent {
		return component.Err(nil)
	}
	r.headers.grow(len(text))
	change()
	return ok(nil)
}

// setOption is set for a part that the guest gives as an option.
func (r *outgoingRequest) setOption(part *value, arg value, valid func(string) bool) value {
	given := arg.(variant).Value
	text, isText := given.(string)
	if given != nil && !isText {
		text = nameOf(given)
	}
	return r.set(text, given == nil || valid(text), func() { *part = given })
}

func validAuthority(text string) bool {
	_, err := url.Parse("//" + text)
	return err == nil && text != "" && len(text) <= maxAuthority && !strings.ContainsAny(text, "/?#")
}

func validPath(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f })
}

// address joins the parts so that none can pass for another.
func (r *outgoingRequest) address() (*url.URL, error) {
	scheme, path := "https", ""
	if r.authority == nil {
		return nil, errors.New("the request names no host")
	}
	if r.scheme != nil {
		scheme = nameOf(r.scheme)
	}
	if r.path != nil {
		path = strings.TrimPrefix(r.path.(string), "/")
	}
	return url.Parse(scheme + "://" + r.authority.(string) + "/" + path)
}

// take returns the request to send, and leaves nothing of it with the guest.
func (r *outgoingRequest) take() (*http.Request, error) {
	move(&r.sent)
	address, err := r.address()
	request := &http.Request{Method: strings.ToUpper(nameOf(r.method)), URL: address, Header: r.headers.header()}
	r.headers.list, r.method, r.scheme, r.authority, r.path = nil, enum("get"), nil, nil, nil
	return request, err
}

// requestOptions holds timeouts in nanoseconds, each nil if it is not set.
type requestOptions struct{ connect, firstByte, betweenBytes value }

func addRequests(types funcs) {
	types["[constructor]outgoing-request"] = func(_ *State, args []value) value {
		return &outgoingRequest{message: message{headers: args[0].(*fields).take()}, method: enum("get")}
	}
	methods[*outgoingRequest]{
		"body":            func(r *outgoingRequest, _ []value) value { return r.takeBody() },
		"headers":         func(r *outgoingRequest, _ []value) value { return r.headers.view() },
		"method":          func(r *outgoingRequest, _ []value) value { return r.method },
		"scheme":          func(r *outgoingRequest, _ []value) value { return optional(r.scheme) },
		"authority":       func(r *outgoingRequest, _ []value) value { return optional(r.authority) },
		"path-with-query": func(r *outgoingRequest, _ []value) value { return optional(r.path) },
		"set-method": func(r *outgoingRequest, args []value) value {
			name := nameOf(args[0])
			return r.set(name, httpguts.ValidHeaderFieldName(name), func() { r.method = args[0].(variant) })
		},
		"set-scheme": func(r *outgoingRequest, args []value) value {
			return r.setOption(&r.scheme, args[0], httpguts.ValidHeaderFieldName)
		},
		"set-authority": func(r *outgoingRequest, args []value) value {
			return r.setOption(&r.authority, args[0], validAuthority)
		},
		"set-path-with-query": func(r *outgoingRequest, args []value) value { return r.setOption(&r.path, args[0], validPath) },
	}.addTo(types, "outgoing-request")

	types["[constructor]request-options"] = func(*State, []value) value { return new(requestOptions) }
	options := methods[*requestOptions]{}
	for name, part := range map[string]func(*requestOptions) *value{
		"connect-timeout":       func(o *requestOptions) *value { return &o.connect },
		"first-byte-timeout":    func(o *requestOptions) *value { return &o.firstByte },
		"between-bytes-timeout": func(o *requestOptions) *value { return &o.betweenBytes },
	} {
		options[name] = func(o *requestOptions, _ []value) value { return optional(*part(o)) }
		options["set-"+name] = func(o *requestOptions, args []value) value {
			if *part(o) = nil; args[0].(variant).Value != nil {
				*part(o) = args[0].(variant).Value.(uint64)
			}
			return ok(nil)
		}
	}
	options.addTo(types, "request-options")
}

// An outgoingResponse can be made, but there is nobody to send it to.
type outgoingResponse struct {
	message
	status uint16
}

// addServing adds what a guest would answer requests with. Toolchains import it
// whether or not they use it.
func addServing(types funcs) {
	types["[constructor]outgoing-response"] = func(_ *State, args []value) value {
		return &outgoingResponse{message{headers: args[0].(*fields).take()}, 200}
	}
	methods[*outgoingResponse]{
		"body":        func(r *outgoingResponse, _ []value) value { return r.takeBody() },
		"headers":     func(r *outgoingResponse, _ []value) value { return r.headers.view() },
		"status-code": func(r *outgoingResponse, _ []value) value { return r.status },
		"set-status-code": func(r *outgoingResponse, args []value) value {
			if status := args[0].(uint16); status >= 100 && status <= 999 {
				r.status = status
				return ok(nil)
			}
			return component.Err(nil)
		},
	}.addTo(types, "outgoing-response")
	addUnreachable(types, "incoming-request", "method", "path-with-query", "scheme", "authority", "headers", "consume")
	addUnreachable(types, "response-outparam", "send-informational")
	types["[static]response-outparam.set"] = types["[method]response-outparam.send-informational"]
}
