package oauth

import (
	"bytes"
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

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const (
	// maxMetadata is far above any real metadata document.
	maxMetadata = 1 << 20
	// maxAuthorities bounds the requests that one server's list can cause.
	maxAuthorities = 4
)

// ErrNotOffered is the error for a server that publishes no way to log in.
var ErrNotOffered = errors.New("the server offers no OAuth login")

// A provider is what discovery finds out about logging in to a server.
type provider struct {
	*oauthex.AuthServerMeta
	Choices
	// authority is the address whose metadata this is, which Issuer should equal.
	authority string
	// resource is the server's name for itself, to which tokens are bound.
	resource string
	scopes   []string
	// guessed is set if the endpoints are the defaults of MCP 2025-03-26.
	guessed bool
}

// A protectedResource is a server's RFC 9728 document.
type protectedResource struct {
	Resource    string   `json:"resource"`
	Authorities []string `json:"authorization_servers"`
	Scopes      []string `json:"scopes_supported"`
}

// discover finds the authorization server of the MCP server at address. hint is
// where its challenge said that its metadata is, or "". The choices of the login
// before count only at the authorization server that they were made for.
func (g guard) discover(ctx context.Context, address *url.URL, hint string, choices Choices, before *saved) (*provider, error) {
	described, err := g.resourceMetadata(ctx, address, hint)
	if err != nil {
		return nil, err
	}
	origin, published := address.Scheme+"://"+address.Host, described != nil
	if !published {
		described = &protectedResource{Resource: origin + address.EscapedPath(), Authorities: []string{origin}}
	}
	var first error
	for _, authority := range described.Authorities[:min(len(described.Authorities), maxAuthorities)] {
		p := &provider{Choices: choices, authority: strings.TrimSuffix(authority, "/"), resource: described.Resource, scopes: described.Scopes}
		if p.authority == before.Authority {
			p.Choices = choices.or(before.Choices)
		}
		if err = p.checkResource(address); err == nil {
			err = g.describe(ctx, p, published)
		}
		if err == nil {
			return p, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, errors.New("the server's metadata names no authorization server"))
}

// checkResource refuses a server that would get the user to log in to another
// service, and then be sent that token.
func (p *provider) checkResource(address *url.URL) error {
	if describes(p.resource, address) || p.resource == p.AcceptResource {
		return nil
	}
	reason := fmt.Sprintf("the server's metadata is for %.*q, which is another server, and this one would get a token for it", maxQuoted, p.resource)
	return &refusal{reason, []string{"--accept-resource", p.resource}}
}

// describe fills in p's metadata, and checks it.
func (g guard) describe(ctx context.Context, p *provider, published bool) (err error) {
	name := fmt.Sprintf("the authorization server %.*q", maxQuoted, p.authority)
	switch p.AuthServerMeta, err = g.serverMetadata(ctx, p.authority); {
	case err != nil:
		return fmt.Errorf("%s cannot be used: %.*s", name, maxQuoted, err)
	case p.AuthServerMeta == nil && published:
		return fmt.Errorf("%s publishes no metadata", name)
	case p.AuthServerMeta == nil:
		p.guessed, p.AuthServerMeta = true, &oauthex.AuthServerMeta{
			Issuer: p.authority, AuthorizationEndpoint: p.authority + "/authorize", TokenEndpoint: p.authority + "/token", RegistrationEndpoint: p.authority + "/register",
		}
	}
	for _, endpoint := range []string{p.AuthorizationEndpoint, p.TokenEndpoint} {
		u, err := url.Parse(endpoint)
		if err == nil {
			err = g.check(u)
		}
		if err != nil {
			return fmt.Errorf("an endpoint of the authorization server cannot be used: %w", err)
		}
	}
	var refused *refusal
	if !sameIssuer(p.Issuer, p.authority) && p.Issuer != p.AcceptIssuer { // RFC 8414, 3.3
		refused = refused.and(fmt.Sprintf("%s gives the issuer %.*q, which does not match its address", name, maxQuoted, p.Issuer), "--accept-issuer", p.Issuer)
		name = "it"
	}
	switch methods := p.CodeChallengeMethodsSupported; {
	case len(methods) > 0 && !slices.Contains(methods, "S256"):
		return fmt.Errorf("%s lacks PKCE with S256, which keeps a stolen code useless", name)
	case len(methods) == 0 && !p.guessed && !p.AssumePKCE:
		refused = refused.and(name+" does not say that it has PKCE with S256, which keeps a stolen code useless", "--assume-pkce")
	}
	if refused != nil {
		return refused
	}
	return nil
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// serverMetadata returns an authorization server's document, or nil if it has
// none. One that names the right issuer wins over an earlier one that does not.
func (g guard) serverMetadata(ctx context.Context, authority string) (found *oauthex.AuthServerMeta, failure error) {
	u, err := url.Parse(authority)
	if err != nil {
		return nil, err
	}
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := u.Scheme+"://"+u.Host, u.EscapedPath()
	places := []string{origin + oauth + path, origin + openID + path}
	if path != "" { // the last is in no specification, and is common
		places = append(places, origin+path+openID, origin+path+oauth)
	}
	for _, place := range places {
		metadata := new(oauthex.AuthServerMeta)
		switch ok, err := g.getJSON(ctx, place, metadata); {
		case err != nil:
			failure = cmp.Or(failure, err)
		case ok && sameIssuer(metadata.Issuer, authority):
			return metadata, nil
		case ok && metadata.Issuer != "":
			found = cmp.Or(found, metadata)
		}
	}
	if found != nil {
		return found, nil
	}
	return nil, failure
}

// resourceMetadata returns the server's RFC 9728 document, or nil if it has none.
func (g guard) resourceMetadata(ctx context.Context, address *url.URL, hint string) (*protectedResource, error) {
	root := address.Scheme + "://" + address.Host + "/.well-known/oauth-protected-resource"
	places := []string{root + strings.TrimSuffix(address.EscapedPath(), "/"), root}
	for _, place := range slices.Compact(append([]string{cmp.Or(hint, places[0])}, places...)) {
		described := new(protectedResource)
		if found, err := g.getJSON(ctx, place, described); err != nil {
			return nil, fmt.Errorf("the server's metadata cannot be read: %.*s", 2*maxQuoted, err)
		} else if found && described.Resource != "" {
			return described, nil
		} else if found && described.Authorities != nil {
			return nil, errors.New("the server's metadata names no resource")
		}
	}
	return nil, nil
}

// getJSON reads a document. Sites answer for one that they lack with any 4xx
// status, or with their front page, and give one that they have any type.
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
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxMetadata))
	if body = bytes.TrimLeft(body, "\ufeff \t\r\n"); err != nil || resp.StatusCode != http.StatusOK || len(body) == 0 || body[0] == '<' {
		return false, err
	}
	if body[0] != '{' && !strings.Contains(resp.Header.Get("Content-Type"), "json") {
		return false, nil
	}
	return true, json.Unmarshal(body, v)
}

// describes reports whether resource names the server at address, or a path above it.
func describes(resource string, address *url.URL) bool {
	u, err := url.Parse(resource)
	if err != nil || u.Fragment != "" || u.Scheme != address.Scheme || !strings.EqualFold(u.Hostname(), address.Hostname()) {
		return false
	}
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return cmp.Or(u.Port(), usual) == cmp.Or(address.Port(), usual) && strings.HasPrefix(address.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}
