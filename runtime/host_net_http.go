package runtime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/admit"
)

// maxRequestHead bounds the JSON that describes a request: a URL and headers.
const maxRequestHead = 1 << 20

// An httpHead is a request without its body.
type httpHead struct {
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

// An httpAnswer is an instance's last response.
type httpAnswer struct {
	Status  int         `json:"status"`
	URL     string      `json:"url"`
	Headers http.Header `json:"headers"`
	body    []byte
}

func (a *httpAnswer) takeBody() (body []byte) {
	body, a.body = a.body, nil
	return body
}

func init() {
	provideReply("http_request", 4, func(ctx context.Context, in *instance, args []uint64) ([]byte, error) {
		answer, err := in.request(ctx, in.bytes(args[0], args[1]), in.bytes(args[2], args[3]))
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer)
	})
	provideReply("http_body", 0, func(_ context.Context, in *instance, _ []uint64) ([]byte, error) {
		return local[httpAnswer](in).takeBody(), nil
	})
	provideReply("secret", 2, func(ctx context.Context, in *instance, args []uint64) ([]byte, error) {
		key := in.bytes(args[0], args[1])
		value, err := in.plugin.secrets.Exposed(ctx, string(key[:min(len(key), maxNetName)]))
		return []byte(value), err
	})
	provideExtismHTTP()
}

func provideExtismHTTP() {
	provideExtism(admit.GuardedExtism, "http_request", 2, 1, func(ctx context.Context, in *instance, stack []uint64) {
		answer, err := in.request(ctx, readBlock(ctx, stack[0]), readBlock(ctx, stack[1]))
		if err != nil {
			// Extism's guests have no way to hear of a failure: it ends the call.
			panic(fmt.Errorf("its HTTP request failed: %w", err))
		}
		stack[0] = writeBlock(ctx, answer.takeBody())
	})
	provideExtism(admit.GuardedExtism, "http_headers", 0, 1, func(ctx context.Context, in *instance, stack []uint64) {
		headers := map[string]string{}
		for name, values := range local[httpAnswer](in).Headers {
			headers[strings.ToLower(name)] = strings.Join(values, ",")
		}
		data, _ := json.Marshal(headers)
		stack[0] = writeBlock(ctx, data)
	})
	hostFuncs = append(hostFuncs, hostFunc{
		module: admit.GuardedExtism, name: "http_status_code", results: []api.ValueType{api.ValueTypeI32},
		run: func(_ context.Context, in *instance, stack []uint64) { stack[0] = uint64(local[httpAnswer](in).Status) },
	})
}

// request sends a guest's request through the gate, and keeps the response.
func (in *instance) request(ctx context.Context, rawHead, body []byte) (*httpAnswer, error) {
	answer := local[httpAnswer](in)
	*answer = httpAnswer{}
	if len(rawHead) > maxRequestHead || len(body) > hostfuncs.MaxResponse {
		return nil, fmt.Errorf("the request is over the limit of %d MiB for its head or %d MiB for its body", maxRequestHead>>20, hostfuncs.MaxResponse>>20)
	}
	var head httpHead
	if err := json.Unmarshal(rawHead, &head); err != nil {
		return nil, fmt.Errorf("the request's head is not the expected JSON: %w", err)
	}
	ctx, cancel := withGuestTimeout(ctx, head.Timeout)
	defer cancel()
	// The transport can still be reading the body after the guest has resumed,
	// or after its memory is unmapped, so it gets a copy.
	resp, err := head.send(ctx, in.plugin.http, bytes.Clone(body))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var received bytes.Buffer
	received.Grow(int(max(resp.ContentLength, 0)) + bytes.MinRead)
	if _, err := received.ReadFrom(resp.Body); err != nil {
		return nil, err
	}
	*answer = httpAnswer{resp.StatusCode, resp.Request.URL.String(), resp.Header, received.Bytes()}
	return answer, nil
}

func (h *httpHead) send(ctx context.Context, gate *hostfuncs.HTTP, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, strings.ToUpper(cmp.Or(h.Method, http.MethodGet)), h.URL, bytes.NewReader(body))
	if bad, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%.200q is not a URL: %w", h.URL, bad.Err)
	} else if err != nil {
		return nil, err
	}
	for name, values := range h.Headers {
		name = http.CanonicalHeaderKey(name)
		req.Header[name] = append(req.Header[name], values...)
	}
	switch h.Redirect {
	case "", "follow":
		return gate.Do(req)
	case "manual":
		return gate.RoundTrip(req)
	}
	return nil, fmt.Errorf(`redirect is %.40q: use "follow" or "manual"`, h.Redirect)
}

// withGuestTimeout applies a guest's own timeout in milliseconds; 0 is none.
func withGuestTimeout(ctx context.Context, ms int32) (context.Context, context.CancelFunc) {
	if ms <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(ms)*time.Millisecond)
}
