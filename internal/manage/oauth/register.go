package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	ask := func(redirect string) (*oauthex.ClientRegistrationResponse, error) {
		return oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: "mcprun", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: method,
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Scope: strings.Join(scopes, " "),
		}, g.client())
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
