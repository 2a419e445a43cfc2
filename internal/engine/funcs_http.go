package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A requestHead is a request without its body.
type requestHead struct {
	Method   string                 `json:"method"`
	URL      string                 `json:"url"`
	Headers  map[string]headerValue `json:"headers"`
	Redirect string                 `json:"redirect"`
	Timeout  int32                  `json:"timeout_ms"`
}

// A headerValue is a list of strings, or just one, as Extism's guests send.
type headerValue []string

func (v *headerValue) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(v))
	}
	*v = make(headerValue, 1)
	return json.Unmarshal(data, &(*v)[0])
}

// A Response is an HTTP response, read whole.
type Response struct {
	Status  int         `json:"status"`
	URL     string      `json:"url"`
	Headers http.Header `json:"headers"`
	body    []byte
}

// TakeBody hands over the body, once.
func (r *Response) TakeBody() (body []byte) {
	body, r.body = r.body, nil
	return body
}

var httpFuncs = []Func{
	replyFunc("http_request", 4, func(ctx context.Context, in *Instance, args []uint64) ([]byte, error) {
		if err := in.Request(ctx, in.Bytes(args[0], args[1]), in.Bytes(args[2], args[3])); err != nil {
			return nil, err
		}
		return json.Marshal(in.Response)
	}),
	replyFunc("http_body", 0, func(_ context.Context, in *Instance, _ []uint64) ([]byte, error) {
		return in.Response.TakeBody(), nil
	}),
	replyFunc("secret", 2, func(ctx context.Context, in *Instance, args []uint64) ([]byte, error) {
		value, err := in.Sandbox.Secrets.Exposed(ctx, in.text(args, maxNetName))
		return []byte(value), err
	}),
}

// Request sends a guest's request through the gate, and sets in.Response.
func (in *Instance) Request(ctx context.Context, rawHead, body []byte) error {
	in.Response = Response{}
	if len(rawHead) > sandbox.MaxRequestHead || len(body) > hostfuncs.MaxResponse {
		return fmt.Errorf("the request is over the limit of %d MiB for its head or %d MiB for its body", sandbox.MaxRequestHead>>20, hostfuncs.MaxResponse>>20)
	}
	head, header := requestHead{}, http.Header{}
	if err := json.Unmarshal(rawHead, &head); err != nil {
		return fmt.Errorf("the request's head is not the expected JSON: %w", err)
	}
	if head.Redirect != "" && head.Redirect != "follow" && head.Redirect != "manual" {
		return fmt.Errorf(`redirect is %.40q: use "follow" or "manual"`, head.Redirect)
	}
	for name, values := range head.Headers {
		name = http.CanonicalHeaderKey(name)
		header[name] = append(header[name], values...)
	}
	ctx, cancel := withGuestTimeout(ctx, head.Timeout)
	defer cancel()
	resp, err := in.Sandbox.Send(ctx, head.Method, head.URL, header, bytes.Clone(body), head.Redirect != "manual")
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var received bytes.Buffer
	received.Grow(int(max(resp.ContentLength, 0)) + bytes.MinRead)
	if _, err := received.ReadFrom(resp.Body); err != nil {
		return err
	}
	in.Response = Response{resp.StatusCode, resp.Request.URL.String(), resp.Header, received.Bytes()}
	return nil
}

// withGuestTimeout applies a guest's own timeout in milliseconds; 0 is none.
func withGuestTimeout(ctx context.Context, ms int32) (context.Context, context.CancelFunc) {
	if ms <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(ms)*time.Millisecond)
}
