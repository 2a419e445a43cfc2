package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/manifest"
)

// maxHops allows for a server that adds a slash or moves a path.
const maxHops = 3

var errElsewhere = errors.New("a remote plugin talks only to the site that it was installed for")

// A wire is the way from the SDK's client to the HTTP gate. It keeps a
// link's requests on the server's own origin, adds the login's token, and turns
// a status that is no MCP answer into an error.
type wire struct {
	life    context.Context
	plugin  driver.Config
	address *url.URL
	legacy  bool

	// greeting is set during the handshake, when the SDK answers any failure by
	// trying an older revision. hopeless is one that no revision would mend.
	greeting atomic.Bool
	hopeless atomic.Pointer[error]
	// lastStatus is that of the latest POST.
	lastStatus atomic.Int32
	lastToken  atomic.Pointer[string]
	answer     answer
}

func newWire(life context.Context, p driver.Config, address *url.URL, legacy bool) *wire {
	w := &wire{life: life, plugin: p, address: address, legacy: legacy}
	w.greeting.Store(true)
	w.lastToken.Store(new(string))
	return w
}

// A sending is what the wire knows of the request that a call came to make.
type sending struct {
	// once forbids sending it again.
	once bool
	call context.Context
	// cancelled is called after a request that follows the call's end, which can
	// only be the SDK's notice of that.
	cancelled func()
}

type sendingKey struct{}

func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close() // each hop has its own, from GetBody
	}
	if err := w.hopeless.Load(); err != nil {
		return nil, *err
	}
	if w.isListening(req) {
		return w.listen(req), nil
	}
	s, _ := req.Context().Value(sendingKey{}).(*sending)
	if s != nil && s.call.Err() != nil {
		defer s.cancelled()
	}
	w.answer.expect(req)
	resp, err := w.authorized(req, s != nil && s.once && req.Method == http.MethodPost)
	if err == nil && req.Method == http.MethodPost {
		w.lastStatus.Store(int32(resp.StatusCode))
	}
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		resp, err = w.refusal(req, resp)
	}
	if err != nil {
		_, locked := errors.AsType[*LoginError](err)
		op, _ := errors.AsType[*net.OpError](err)
		if w.greeting.Load() && (locked || asksToWait(err) || op != nil && op.Op == "dial") {
			w.hopeless.Store(&err)
		}
		return nil, err
	}
	return resp, nil
}

// isListening reports whether req is for the stream on which a server speaks unasked.
func (w *wire) isListening(req *http.Request) bool {
	return req.Method == http.MethodGet && !w.legacy && req.Header.Get("Last-Event-ID") == ""
}

// authorized sends a request with the login's token, and renews one that is refused.
func (w *wire) authorized(req *http.Request, once bool) (*http.Response, error) {
	// Nothing waits for the server's own stream or for a farewell, so the process
	// could exit in the middle of a renewal, and lose the login.
	background := req.Method == http.MethodDelete || w.isListening(req)
	token, err := *w.lastToken.Load(), error(nil)
	if !background {
		token, err = w.token(req.Context(), "")
	}
	for renewed := false; err == nil; renewed = true {
		var withSecret bool
		// Every MCP message is a POST, so a tool's risk level cannot be enforced here.
		gates := &hostfuncs.Call{Risk: manifest.RiskWrite, OnPrivate: func() { withSecret = true }}
		resp, errSend := w.follow(req, gates, token)
		if errSend != nil {
			return nil, errSend
		}
		demand := challengeOf(resp)
		if demand == nil {
			return resp, nil
		}
		resp.Body.Close()
		if withSecret {
			demand.Secret = slices.Min(slices.Collect(maps.Keys(w.plugin.Sandbox.Manifest.Secrets)))
		}
		if demand.Expired = token != "" && !demand.Insufficient; !demand.Expired || withSecret || renewed || background {
			return nil, demand
		}
		refused := token
		if token, err = w.token(req.Context(), refused); err == nil && (token == "" || token == refused) {
			return nil, demand
		} else if err == nil && once {
			return nil, &driver.Failure{Message: "the call did not run, because the login had expired. It is renewed now: make the call again"}
		}
	}
	return nil, err
}

func (w *wire) token(ctx context.Context, refused string) (string, error) {
	p := w.plugin
	if p.Login == nil {
		return "", nil
	}
	token, err := p.Login.Token(ctx, p.Sandbox.Network, refused)
	if err == nil && token != "" {
		err = p.Sandbox.Secrets.Hide(ctx, token)
	}
	if err != nil {
		return "", err
	}
	w.lastToken.Store(&token)
	return token, nil
}

// follow sends a request, and again to where the same origin says it has moved.
func (w *wire) follow(req *http.Request, gates *hostfuncs.Call, token string) (*http.Response, error) {
	target := req.URL
	for range maxHops {
		if !sameOrigin(target, w.address) {
			return nil, fmt.Errorf("the server sends its requests on to %s, and %w", withoutQuery(target), errElsewhere)
		}
		resp, err := w.send(req, target, gates, token)
		if err != nil {
			return nil, err
		}
		next, err := resp.Location()
		if err != nil || resp.StatusCode/100 != 3 {
			return resp, nil
		}
		resp.Body.Close()
		keepsBody := resp.StatusCode == http.StatusTemporaryRedirect || resp.StatusCode == http.StatusPermanentRedirect
		if target = next; req.Method == http.MethodPost && !keepsBody && sameOrigin(target, w.address) {
			return nil, fmt.Errorf("the server redirects to %s, which may be the address to install", withoutQuery(target))
		}
	}
	return nil, errors.New("the server redirects in a loop")
}

// send makes one hop, which ends with its request or with the link.
func (w *wire) send(req *http.Request, target *url.URL, gates *hostfuncs.Call, token string) (_ *http.Response, err error) {
	ctx, cancel := context.WithCancel(hostfuncs.WithCall(req.Context(), gates))
	unhook := context.AfterFunc(w.life, cancel)
	release := func() { unhook(); cancel() }
	out := req.Clone(ctx)
	if out.URL = target; req.GetBody != nil {
		out.Body, _ = req.GetBody() // the SDK's bodies are in memory
	}
	if id, ok := ctx.Value(taskKey{}).(string); ok && out.Header.Get("Mcp-Method") != "" {
		out.Header.Set("Mcp-Name", id)
	}
	if token != "" {
		out.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := w.plugin.Sandbox.HTTP.RoundTrip(out)
	if err != nil {
		release()
		if _, denied := errors.AsType[*hostfuncs.Denial](err); denied {
			return nil, err
		}
		return nil, fmt.Errorf("%s did not answer: %w", w.address.Host, err)
	}
	resp.Body = &countedBody{ReadCloser: resp.Body, release: release, events: isEventStream(resp), hear: w.answer.hear}
	return resp, nil
}

func sameOrigin(a, b *url.URL) bool {
	origin, err := manifest.ParseHTTPRule(b.Scheme + "://" + b.Host)
	return err == nil && origin.Matches(http.MethodPost, a)
}
