package server

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

const (
	// headerTimeout frees connections that never send a request.
	headerTimeout = 10 * time.Second
	// sessionTimeout ends the session of a client that left without saying so.
	// It is long because a host may sit idle for a working day.
	sessionTimeout = 24 * time.Hour
)

// A Listener is an address that is ready to be served.
type Listener struct {
	net.Listener
	host string // as the user spelled it
}

// Listen binds PORT, :PORT or HOST:PORT. Without a host it binds loopback.
func Listen(address string) (*Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return nil, fmt.Errorf("%w: give a port or HOST:PORT, such as 8931 or 127.0.0.1:8931", ErrAddress)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address, or port 0 for any free one", err)
	}
	return &Listener{listener, host}, nil
}

// ErrAddress is wrapped by Listen's error for an address that is malformed.
var ErrAddress = errors.New("not an address to listen on")

// URL is what a client connects to.
func (l *Listener) URL() string { return "http://" + l.Addr().String() + "/mcp" }

// Loopback reports whether only this machine can connect.
func (l *Listener) Loopback() bool {
	address, ok := l.Addr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}

// ServeListener serves Streamable HTTP to clients that present token, until ctx
// is done.
func (s *Server) ServeListener(ctx context.Context, l *Listener, token string) error {
	defer s.followLineup()()
	defer s.parked.cancelAll()
	httpServer := &http.Server{
		Handler:           l.guard(token, s.httpHandler()),
		ReadHeaderTimeout: headerTimeout,
		ErrorLog:          log.New(s.options.Log, "mcprun: ", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if httpServer.Shutdown(grace) != nil {
		return httpServer.Close() // Streams of notifications never end by themselves.
	}
	return nil
}

// httpHandler serves both generations at one address. One of the SDK's
// handlers either keeps sessions or speaks the stateless revision.
func (s *Server) httpHandler() http.Handler {
	handler := func(sdk func(*http.Request) *mcp.Server, stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(sdk, &mcp.StreamableHTTPOptions{
			Stateless:                    stateless,
			SessionTimeout:               sessionTimeout,
			MaxRequestBodyBytes:          intake.MaxSize,
			PropagateRequestCancellation: true,
			DisableLocalhostProtection:   true, // guard has checked Host
		})
	}
	withSessions, stateless := handler(func(*http.Request) *mcp.Server { return s.sdk }, false), handler(s.sdkFor, true)
	return admitting(func(w http.ResponseWriter, r *http.Request, body []byte) {
		if isStateless(r, body) {
			stateless.ServeHTTP(w, r)
			return
		}
		if len(body) > intake.Small {
			// A session's call goes on when its client hangs up, so it keeps its room.
			r = r.WithContext(context.WithoutCancel(r.Context()))
		}
		withSessions.ServeHTTP(w, r)
	})
}

// isStateless looks in the body too: a stateless request with a wrong header
// must still get that revision's error.
func isStateless(r *http.Request, body []byte) bool {
	return r.Header.Get("Mcp-Session-Id") == "" &&
		(r.Header.Get("Mcp-Protocol-Version") >= revisionStateless || bytes.Contains(body, []byte(mcp.MetaKeyProtocolVersion)))
}

// guard keeps out web pages, which can reach loopback from the user's browser,
// and other users of the machine.
func (l *Listener) guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, presented, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case !l.answersTo((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "the Host header does not name this server; connect to "+l.URL(), http.StatusForbidden)
		case !ownOrigin(r):
			http.Error(w, "requests from another site's pages are refused", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(presented), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", `Bearer realm="mcprun"`)
			http.Error(w, "send the header Authorization: Bearer TOKEN, with MCPRUN_TOKEN or the token that mcprun printed at start", http.StatusUnauthorized)
		case r.URL.Path != "/mcp" && r.URL.Path != "/":
			http.Error(w, "MCP is served at /mcp", http.StatusNotFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo refuses names that someone else could point at this machine.
func (l *Listener) answersTo(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || !l.Loopback()
	}
	if strings.EqualFold(host, "localhost") || strings.EqualFold(host, l.host) {
		return true
	}
	own, err := os.Hostname()
	return err == nil && !l.Loopback() && strings.EqualFold(host, own)
}

// ownOrigin admits programs, which send no Origin, and no page but one of ours.
func ownOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host)
}
