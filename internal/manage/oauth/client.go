package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// requestTimeout is under a call's default time, so that a renewal which
	// hangs is named as the cause.
	requestTimeout = 20 * time.Second
	// maxRedirects is more than a moved metadata document needs.
	maxRedirects = 5
	// maxQuoted bounds the words of a server's that an error repeats.
	maxQuoted = 300
)

// A guard carries the requests of one login.
type guard struct {
	network *hostfuncs.Network
	// private holds the hosts that the user spelled out.
	private []string
}

func (g guard) client() *http.Client {
	return &http.Client{Transport: g, Timeout: requestTimeout, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if via[0].Method != http.MethodGet {
			return errors.New("it redirects a request that carries credentials")
		}
		if len(via) > maxRedirects {
			return errors.New("it redirects in a loop")
		}
		return nil
	}}
}

// context makes package oauth2 send through g.
func (g guard) context(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, g.client())
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.check(req.URL); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", "mcprun")
	req.Header.Set("Accept", "application/json")
	return g.network.RoundTripper(g.spelledOut(req.URL.Hostname())).RoundTrip(req)
}

// check refuses what an address's spelling shows to be unfit. The network
// judges what its name resolves to.
func (g guard) check(u *url.URL) error {
	switch local := isLoopback(u.Hostname()); {
	case u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !local):
		return fmt.Errorf("%.*q is not an https address, which a login needs", maxQuoted, u.Redacted())
	case local && !g.spelledOut(u.Hostname()):
		return fmt.Errorf("%s is not a public address", u.Hostname())
	}
	return nil
}

func (g guard) spelledOut(host string) bool {
	host, err := manifest.NormalHost(host)
	return err == nil && (slices.Contains(g.private, host) || isLoopback(host) && slices.ContainsFunc(g.private, isLoopback))
}

func isLoopback(host string) bool {
	host, _ = manifest.NormalHost(host)
	address, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && address.Unmap().IsLoopback()
}

// tokenError words a token endpoint's failure without its body, which may
// repeat the request, and without any of secrets.
func tokenError(err error, secrets ...string) error {
	text := err.Error()
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		text = strings.TrimSpace(fmt.Sprintf("the authorization server answered %d %s %s", answer.Response.StatusCode, answer.ErrorCode, answer.ErrorDescription))
	}
	for _, secret := range secrets {
		if len(secret) >= hostfuncs.MinSecretLength {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return fmt.Errorf("%.*s", maxQuoted, text)
}
