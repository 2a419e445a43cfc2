package hostfuncs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
)

// maxBodySearched is where the search for a placeholder ends. Credentials come early in a body.
const maxBodySearched = 64 << 10

// A bodyStart keeps the start of a request's body as it is sent.
type bodyStart struct {
	io.ReadCloser
	mu   sync.Mutex
	sent []byte
}

func (b *bodyStart) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sent = append(b.sent, p[:min(n, maxBodySearched-len(b.sent))]...)
	return n, err
}

func (b *bodyStart) holds(mark string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return bytes.Contains(b.sent, []byte(mark))
}

// watch looks for placeholders that req, which has been authorized, still holds.
// Calling report, once req is sent, records a denial for each: the service got a
// key that is none, and its own complaint would send the user the wrong way.
// A request that succeeded has not missed a secret that is not set.
func (s *Secrets) watch(req *http.Request) (report func(status int)) {
	if s == nil || !slices.ContainsFunc(s.keys, s.hasPlaceholder) {
		return func(int) {}
	}
	body := &bodyStart{ReadCloser: req.Body}
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = body
	}
	return func(status int) {
		for _, key := range s.keys {
			for _, mark := range s.issued.of(key) {
				if place, how := findMark(req, body, mark); place != "" && s.hasPlaceholder(key) {
					if _, err := s.load(req.Context(), key); status >= http.StatusBadRequest || !errors.Is(err, ErrNoSecret) {
						_ = CallFrom(req.Context()).Deny(s.unswapped(req, key, place, how))
					}
					break
				}
			}
		}
	}
}

func (s *Secrets) hasPlaceholder(key string) bool {
	return s.declared[key].Env != "" && !s.declared[key].Expose
}

// findMark says where in a request a placeholder is, and how a secret must be
// given in order to get there.
func findMark(req *http.Request, body *bodyStart, mark string) (place, how string) {
	for name := range req.Header {
		if sent := req.Header.Get(name); swap(sent, mark, "") != sent {
			return fmt.Sprintf("the header %.40s", name), "header=" + name
		}
	}
	for name, values := range req.URL.Query() {
		if values[0] == mark {
			return fmt.Sprintf("the parameter %.40s", name), "query=" + name
		}
	}
	if address := req.URL.Path + "?" + req.URL.RawQuery; swap(address, mark, "") != address {
		return "the address", "expose"
	} else if body.holds(mark) {
		return "the body", "expose"
	}
	return "", ""
}

// unswapped explains why a placeholder went out as it was.
func (s *Secrets) unswapped(req *http.Request, key, place, how string) *Denial {
	origin := httpDestination(req.Method, req.URL).grant
	d := &Denial{Action: "send", Resource: fmt.Sprintf("the secret %s in %s of a request to %s", key, place, origin)}
	switch {
	case how == "expose":
		d.Reason = "mcprun fills in a secret only in a header or a parameter, so the service got a placeholder"
		d.Secret, d.Declare = key+":expose", fmt.Sprintf("[secrets.%s] expose = true", key)
	case len(s.originsFor(key, req)) == 0:
		d.Reason = "the secret is not for that address, so the service got a placeholder"
		d.Secret, d.Declare = key+":"+origin, fmt.Sprintf("[secrets.%s] for = [%.300q]", key, origin)
	default:
		d.Reason = "that is not the secret's place, so the service got a placeholder"
		d.Secret, d.Declare = key+":"+how, fmt.Sprintf("the header or query of [secrets.%s]", key)
	}
	return d
}
