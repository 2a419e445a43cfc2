package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
)

const (
	// loginTimeout leaves time to find a password and a second factor.
	loginTimeout = 10 * time.Minute
	// pageTimeout is how long the browser's one request and its page may take.
	pageTimeout  = 2 * time.Second
	callbackPath = "/callback"
)

// A callback is the loopback address that the browser is sent back to (RFC 8252).
type callback struct {
	url       *url.URL
	listeners []net.Listener
	server    http.Server
}

// listen opens the port of u, or any port in place of 0.
func listen(u *url.URL) (*callback, error) {
	listener, err := net.Listen("tcp", strings.Replace(u.Host, "localhost", "127.0.0.1", 1))
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser: %w", err)
	}
	c, named := &callback{url: u, listeners: []net.Listener{listener}}, u.Hostname() == "localhost"
	if u.Host = listener.Addr().String(); named {
		if err := c.useLocalhost(); err != nil {
			c.close()
			return nil, err
		}
	}
	return c, nil
}

// useLocalhost puts the name in place of 127.0.0.1. A browser may take it for
// ::1, where no other program must get the code (RFC 8252, 8.3).
func (c *callback) useLocalhost() error {
	listener, err := net.Listen("tcp", "[::1]:"+c.url.Port())
	if err == nil {
		c.listeners = append(c.listeners, listener)
	} else if probe, noIPv6 := net.Listen("tcp", "[::1]:0"); noIPv6 == nil {
		probe.Close()
		return fmt.Errorf("cannot wait for the browser: %w", err)
	}
	c.url.Host = "localhost:" + c.url.Port()
	return nil
}

// serve passes on the first answer that has state. Any program or page on this
// machine can send another, which must not end the login.
func (c *callback) serve(state string) <-chan url.Values {
	answers := make(chan url.Values, 1)
	c.server.ReadHeaderTimeout = pageTimeout
	c.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		if r.URL.Path != cmp.Or(c.url.Path, "/") || !hasState(r.URL.Query(), state) {
			http.Error(w, "This is not the login that mcprun is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "mcprun has the answer. Close this tab, and go back to the terminal.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})
	for _, listener := range c.listeners {
		go func() { _ = c.server.Serve(listener) }() // it ends at close
	}
	return answers
}

func hasState(answer url.Values, state string) bool {
	return subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) == 1
}

func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), pageTimeout)
	defer cancel()
	_ = c.server.Shutdown(ctx) // only the page is at stake
	for _, listener := range c.listeners {
		_ = listener.Close()
	}
}

// await shows the user the page at address, and returns the answer that their
// browser brings back or that they paste.
func (f *Flow) await(ctx context.Context, back *callback, address, state string) (url.Values, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("no answer came within %s", loginTimeout))
	defer cancel()
	answers, noBrowser := back.serve(state), make(chan struct{})
	f.UI.Printf("Open this address in a browser:\n\n  %s\n\n", term.Clean(address))
	go func(failed chan<- struct{}) {
		if f.NoBrowser || term.OpenBrowser(address) != nil {
			close(failed)
		}
	}(noBrowser)
	var pasted chan string
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-noBrowser:
			f.UI.Printf("A browser on another machine ends on a page that does not load. Paste that page's address here.\n")
			noBrowser, pasted = nil, f.readPaste(ctx)
		case answer := <-answers:
			if pasted != nil && f.UI.Interactive() {
				// The pending read would take the answer to the next question.
				f.UI.Printf("\nThe browser has answered. Press Enter to go on. ")
				<-pasted
			}
			return answer, nil
		case text := <-pasted:
			if text != "" {
				return parsePasted(text, state)
			}
			if pasted = nil; f.UI.Interactive() && ctx.Err() == nil {
				return nil, errors.New("no address was pasted")
			}
		}
	}
}

func (f *Flow) readPaste(ctx context.Context) chan string {
	pasted := make(chan string, 1)
	go func() {
		text, _ := f.Paste(ctx) // the browser may still answer
		pasted <- text
	}()
	return pasted
}

// parsePasted reads a redirect's address, as a browser's bar or a shell gives it.
func parsePasted(text, state string) (url.Values, error) {
	_, query, _ := strings.Cut(strings.Trim(text, " \t\r\n\"'<>"), "?")
	query, _, _ = strings.Cut(query, "#")
	answer, _ := url.ParseQuery(query) // a damaged part is a missing one
	if !hasState(answer, state) {
		return nil, errors.New("that is not the address that this login ended on: its state is another, or missing")
	}
	return answer, nil
}
