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
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcprun/mcprun/internal/base/term"
)

// givenClient returns the user's own client, or one with just a port.
func (f *Flow) givenClient(p *provider, before *saved) (client, error) {
	c := client{ID: f.ClientID, Secret: f.ClientSecret, Given: f.ClientID != ""}
	if !c.Given && before.Client.Given {
		// An ID that is the address of a metadata document holds at any server.
		portable := strings.HasPrefix(before.Client.ID, "https://") && before.Client.Secret == ""
		if !before.isAt(p) && !portable {
			return c, fmt.Errorf("the server now logs in through %.*q, and your client belongs to %q: give --client-id again, or first run: %s",
				maxQuoted, p.authority, cmp.Or(before.Authority, before.Issuer), term.Command("logout", f.Plugin.Name))
		}
		c = before.Client
	}
	c.Port = cmp.Or(f.Port, c.Port)
	c.Auth = authMethod(c.Secret, p.TokenEndpointAuthMethodsSupported...)
	return c, nil
}

// isAt reports whether s was made at p. The issuer alone does not say: with
// --accept-issuer, it is only what the metadata claims.
func (s *saved) isAt(p *provider) bool {
	return s.Issuer == p.Issuer && sameIssuer(cmp.Or(s.Authority, s.Issuer), p.authority)
}

// authMethod chooses how a client with that secret proves itself. Basic is the
// default of RFC 7591 and RFC 8414.
func authMethod(secret string, supported ...string) string {
	switch {
	case secret == "":
		return authNone
	case slices.Contains(supported, authPost) && !slices.Contains(supported, authBasic):
		return authPost
	}
	return authBasic
}

// register makes a client for this one login (RFC 7591). A kept one that the
// server had forgotten would fail in the browser, where mcprun cannot see it.
func (g guard) register(ctx context.Context, p *provider, back *callback, scopes []string) (client, error) {
	const advice = "Register an app with the service, and give its ID with --client-id"
	if p.RegistrationEndpoint == "" {
		return client{}, errors.New("the authorization server does not register clients by itself. " + advice)
	}
	method, supported := authNone, p.TokenEndpointAuthMethodsSupported
	if len(supported) > 0 && !slices.Contains(supported, authNone) {
		method = authMethod("to be issued", supported...)
	}
	registrar := g.client()
	registrar.Transport = essentials{registrar.Transport}
	ask := func(redirect string) (*oauthex.ClientRegistrationResponse, error) {
		return oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: "mcprun", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: method,
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Scope: strings.Join(scopes, " "),
		}, registrar)
	}
	made, err := ask(back.url.String())
	// RFC 8252 prefers the number, but some services and their firewalls take only the name.
	named := strings.Replace(back.url.String(), "127.0.0.1", "localhost", 1)
	if p.RedirectURI == "" && (err != nil || slices.Equal(made.RedirectURIs, []string{named})) {
		if again, refused := ask(named); refused == nil {
			made, err = again, back.useLocalhost()
		}
	}
	switch {
	case err != nil && p.guessed:
		return client{}, ErrNotOffered
	case err != nil:
		// The library quotes an answer that it cannot decode, secret and all.
		said, _, _ := strings.Cut(err.Error(), `"client_secret"`)
		return client{}, fmt.Errorf("the authorization server did not register mcprun: %.*s\n%s", maxQuoted, said, advice)
	}
	c := client{ID: made.ClientID, Secret: made.ClientSecret, Auth: authNone}
	if method = cmp.Or(made.TokenEndpointAuthMethod, method); method != authNone {
		c.Auth = authMethod(c.Secret, method)
	}
	return c, nil
}

// essentials cuts a successful registration down to what a login uses. The
// library refuses one for any member of another type, such as a date as text.
type essentials struct{ http.RoundTripper }

func (e essentials) RoundTrip(req *http.Request) (*http.Response, error) {
	const most = 1 << 20
	resp, err := e.RoundTripper.RoundTrip(req)
	if err != nil || resp.StatusCode >= http.StatusMultipleChoices {
		return resp, err
	}
	defer resp.Body.Close()
	var made struct {
		ID     json.RawMessage `json:"client_id,omitempty"`
		Secret json.RawMessage `json:"client_secret,omitempty"`
		Method json.RawMessage `json:"token_endpoint_auth_method,omitempty"`
		URIs   json.RawMessage `json:"redirect_uris,omitempty"`
	}
	if json.NewDecoder(io.LimitReader(resp.Body, most)).Decode(&made) != nil {
		return nil, errors.New("its answer is not a JSON object")
	}
	body, _ := json.Marshal(made) // it came from JSON
	cut := *resp
	cut.Body, cut.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return &cut, nil
}
