package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// maxMetadata is far above any real metadata document.
const maxMetadata = 1 << 20

// ErrNotOffered is the error for a server that publishes no way to log in.
var ErrNotOffered = errors.New("the server offers no OAuth login")

// A provider is what discovery finds out about logging in to a server.
type provider struct {
	*oauthex.AuthServerMeta
	// resource is the server's name for itself, to which tokens are bound.
	resource string
	scopes   []string
	// guessed is set if the endpoints are the defaults of MCP 2025-03-26.
	guessed bool
}

// discover finds the authorization server of the MCP server at address. hint is
// where its challenge said that its metadata is, or "".
func (g guard) discover(ctx context.Context, address *url.URL, hint string) (*provider, error) {
	described, err := g.resourceMetadata(ctx, address, hint)
	if err != nil {
		return nil, err
	}
	origin := address.Scheme + "://" + address.Host
	p, issuer := &provider{resource: origin + address.EscapedPath()}, origin
	if described != nil {
		p.resource, p.scopes, issuer = described.Resource, described.ScopesSupported, described.AuthorizationServers[0]
	}
	if p.AuthServerMeta, err = auth.GetAuthServerMetadata(ctx, strings.TrimSuffix(issuer, "/"), g.client()); err != nil {
		return nil, fmt.Errorf("the authorization server %.*q cannot be used: %.*s", maxQuoted, issuer, maxQuoted, err)
	}
	switch {
	case p.AuthServerMeta == nil && described != nil:
		return nil, fmt.Errorf("the authorization server %.*q publishes no metadata", maxQuoted, issuer)
	case p.AuthServerMeta == nil:
		p.guessed, p.AuthServerMeta = true, &oauthex.AuthServerMeta{
			Issuer: origin, AuthorizationEndpoint: origin + "/authorize", TokenEndpoint: origin + "/token", RegistrationEndpoint: origin + "/register",
		}
	case !slices.Contains(p.CodeChallengeMethodsSupported, "S256"):
		return nil, fmt.Errorf("the authorization server %.*q lacks PKCE with S256, which keeps a stolen code useless", maxQuoted, issuer)
	}
	for _, endpoint := range []string{p.AuthorizationEndpoint, p.TokenEndpoint} {
		u, err := url.Parse(endpoint)
		if err == nil {
			err = g.check(u)
		}
		if err != nil {
			return nil, fmt.Errorf("an endpoint of the authorization server cannot be used: %w", err)
		}
	}
	return p, nil
}

// resourceMetadata returns the server's RFC 9728 document, or nil if it has none.
func (g guard) resourceMetadata(ctx context.Context, address *url.URL, hint string) (*oauthex.ProtectedResourceMetadata, error) {
	root := address.Scheme + "://" + address.Host + "/.well-known/oauth-protected-resource"
	places := []string{root + strings.TrimSuffix(address.EscapedPath(), "/"), root}
	for _, place := range slices.Compact(append([]string{cmp.Or(hint, places[0])}, places...)) {
		described := new(oauthex.ProtectedResourceMetadata)
		switch found, err := g.getJSON(ctx, place, described); {
		case err != nil:
			return nil, fmt.Errorf("the server's metadata cannot be read: %.*s", 2*maxQuoted, err)
		case !found:
			continue
		case !describes(described.Resource, address):
			// It would get the user to log in to another service, and then be sent that token.
			return nil, fmt.Errorf("the server's metadata is for %.*q, which is another server", maxQuoted, described.Resource)
		case len(described.AuthorizationServers) == 0:
			return nil, errors.New("the server's metadata names no authorization server")
		}
		return described, nil
	}
	return nil, nil
}

// getJSON reads a document. Sites answer for one that they lack with any 4xx
// status, or with their front page.
func (g guard) getJSON(ctx context.Context, address string, v any) (found bool, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false, err
	}
	resp, err := g.client().Do(req)
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusInternalServerError {
		return false, fmt.Errorf("%s answered %d", address, resp.StatusCode)
	}
	if resp.StatusCode != http.StatusOK || !strings.Contains(resp.Header.Get("Content-Type"), "json") {
		return false, nil
	}
	return true, json.NewDecoder(io.LimitReader(resp.Body, maxMetadata)).Decode(v)
}

// describes reports whether resource names the server at address, or its whole origin.
func describes(resource string, address *url.URL) bool {
	u, err := url.Parse(resource)
	if err != nil || u.Fragment != "" || u.Scheme != address.Scheme || !strings.EqualFold(u.Hostname(), address.Hostname()) {
		return false
	}
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	path := strings.TrimSuffix(u.Path, "/")
	return cmp.Or(u.Port(), usual) == cmp.Or(address.Port(), usual) && (path == "" || path == strings.TrimSuffix(address.Path, "/"))
}
