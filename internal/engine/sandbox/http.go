package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// MaxRequestHead bounds the JSON that describes a request: a URL and headers.
const MaxRequestHead = 1 << 20

// Send makes a guest's request through the HTTP gate. The transport can still
// be reading body after Send returns, so it must not be the guest's memory.
func (s *Sandbox) Send(ctx context.Context, method, address string, header http.Header, body []byte, follow bool) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, strings.ToUpper(cmp.Or(method, http.MethodGet)), address, bytes.NewReader(body))
	if bad, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%.200q is not a URL: %w", address, bad.Err)
	} else if err != nil {
		return nil, err
	}
	if req.Header = header; follow {
		return s.HTTP.Do(req)
	}
	return s.HTTP.RoundTrip(req)
}
