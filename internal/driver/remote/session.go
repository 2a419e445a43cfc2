// Package remote drives an MCP server on another machine, over Streamable HTTP
// or the transport before it, through the HTTP gate.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// New returns the driver of a server on another machine.
func New(c driver.Config) driver.Driver { return server{c} }

type server struct{ driver.Config }

func (server) Precompile(context.Context) error { return nil }
func (server) Compile(context.Context) error    { return nil }
func (server) Close()                           {}

func (s server) Open(context.Context) (driver.Session, error) {
	address, err := url.Parse(s.Sandbox.Manifest.URL)
	return &session{plugin: s.Config, address: address}, err
}

type object = map[string]any

// A session is the MCP client of a server on another machine. Its link
// is opened by the first request that needs one, and again when it is lost.
type session struct {
	plugin  driver.Config
	address *url.URL
	link    *link
}

func (s *session) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	if pinned := s.plugin.Sandbox.Catalog; pinned != nil && method == driver.ListResources {
		// Hosts ask for this as they start, which a silent server must not hold up.
		return &driver.Reply{JSON: sandbox.JSON(object{"resources": pinned.Resources})}, nil
	}
	call := sandbox.CallFrom(ctx)
	for {
		reused := s.link != nil
		result, delivered, err := s.attempt(ctx, method, params)
		denial, denied := errors.AsType[*hostfuncs.Denial](err)
		_, failed := errors.AsType[*driver.Failure](err)
		_, locked := errors.AsType[*LoginError](err)
		switch {
		case err == nil:
			return &driver.Reply{JSON: result}, nil
		case denied:
			return nil, harmless{call.Gates.Deny(denial)}
		case failed || locked || ctx.Err() != nil:
			return nil, err
		}
		s.Close()
		if delivered && !call.Gates.Risk.ReadOnly() {
			return nil, notRepeated(err)
		}
		if !reused || asksToWait(err) {
			return nil, err
		}
	}
}

// A harmless error is a Failure too, so that the session is kept.
type harmless struct{ error }

func (h harmless) Unwrap() []error { return []error{h.error, &driver.Failure{Message: h.Error()}} }

// notRepeated is the error of a write that failed on its way.
func notRepeated(err error) error {
	if status := statusOf(err); status >= 300 && status < 500 && !errors.As(err, new(*taskError)) {
		return fmt.Errorf("%w. The call did not run", err)
	}
	return fmt.Errorf("%w. The call may have run, so it was not sent again: check what it did before you repeat it", err)
}

// attempt makes a request once. delivered is set if the server may have got it.
func (s *session) attempt(ctx context.Context, method string, params json.RawMessage) (_ json.RawMessage, delivered bool, err error) {
	call := sandbox.CallFrom(ctx)
	call.Gates.TouchHost(s.address.Host)
	if s.link == nil {
		if s.link, err = s.connect(ctx); err != nil {
			return nil, false, err
		}
	}
	l := s.link
	about := l.client.InitializeResult()
	if method == driver.Discover {
		return sandbox.JSON(object{"instructions": about.Instructions}), false, nil
	}
	if !l.offers(method) {
		return nil, false, driver.Unsupported(method)
	}
	call.Gates.ReadPrivate()
	defer l.listener.attend(ctx)()
	if method == driver.CallTool {
		if err := l.checkTool(ctx, params); err != nil {
			return nil, false, err
		}
	}
	result, err := l.perform(ctx, method, driver.WithMeta(ctx, params))
	return result, true, err
}

// connect tries Streamable HTTP, and then the transport that came before it.
func (s *session) connect(ctx context.Context) (*link, error) {
	l, err := dial(ctx, s.plugin, s.address, false)
	if status := statusOf(err); status != http.StatusBadRequest && status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
		return l, err
	}
	l, errLegacy := dial(ctx, s.plugin, s.address, true)
	_, locked := errors.AsType[*LoginError](errLegacy)
	if errLegacy == nil || locked || errors.Is(errLegacy, errElsewhere) {
		return l, errLegacy
	}
	return nil, fmt.Errorf("%w. Check that %s is the address of an MCP server", err, withoutQuery(s.address))
}

// offers reports whether the server claims to answer a method.
func (l *link) offers(method string) bool {
	has := l.client.InitializeResult().Capabilities
	switch group, _, _ := strings.Cut(method, "/"); {
	case group == "tools":
		return true
	case has == nil:
		return false
	case group == "prompts":
		return has.Prompts != nil
	case method == driver.Subscribe || method == driver.Unsubscribe:
		return has.Resources != nil && has.Resources.Subscribe
	case group == "resources":
		return has.Resources != nil
	}
	return has.Completions != nil
}

func (s *session) Close() {
	if s.link != nil {
		s.link.close()
		s.link = nil
	}
}

// withoutQuery spells an address for a message, which the log keeps.
func withoutQuery(u *url.URL) string {
	return fmt.Sprintf("%.200s", &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path})
}
