package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// Options are the user's choices for a login.
type Options struct {
	// ClientID and ClientSecret name a client that the user registered. Without
	// them, mcprun registers one.
	ClientID, ClientSecret string
	// Port is the redirect's port on loopback, or 0 for any.
	Port int
	// Scopes are asked for besides those that the server names.
	Scopes []string
	// AllowHosts may be private addresses, as the server's own host may.
	AllowHosts []string
	NoBrowser  bool
	// Paste reads the address that the browser ended on. It gives "" at the end of input.
	Paste func(context.Context) (string, error)
}

// A Flow is one login of the user's to a plugin's server.
type Flow struct {
	Plugin  *store.Plugin
	Network *hostfuncs.Network
	UI      interface {
		Interactive() bool
		Printf(format string, args ...any)
		Warn(format string, args ...any)
	}
	Options
	// Metadata and Wanted are the address and the scopes in the server's challenge.
	Metadata string
	Wanted   []string
}

// Run takes the user through the authorization code grant, and stores the
// tokens. If it fails, an earlier login stays as it was.
func (f *Flow) Run(ctx context.Context) error {
	address, err := url.Parse(f.Plugin.Manifest.URL)
	if err != nil {
		return err
	}
	before, err := load(ctx, f.Plugin)
	if isNewer(err) {
		return err
	}
	before = cmp.Or(before, new(saved)) // a damaged one is about to be replaced
	g := guard{network: f.Network}
	if g.private, err = f.privateHosts(address, before); err != nil {
		return err
	}
	if err := g.check(address); err != nil {
		return err
	}
	p, err := g.discover(ctx, address, f.Metadata)
	if err != nil {
		return err
	}
	c, err := f.givenClient(p, before)
	if err != nil {
		return err
	}
	back, err := listen(c.Port)
	if err != nil {
		return err
	}
	defer back.close()
	login := &saved{
		Server: f.Plugin.Manifest.URL, Resource: p.resource, Issuer: p.Issuer, TokenURL: p.TokenEndpoint, RevokeURL: p.RevocationEndpoint,
		PrivateHosts: g.private, Client: c, Scopes: f.scopes(p, before),
	}
	if !c.Given {
		if login.Client, err = g.register(ctx, p, back.address, login.Scopes); err != nil {
			return err
		}
	}
	if err := f.authorize(ctx, g, p, back, login); err != nil {
		return err
	}
	return f.keep(ctx, login)
}

// privateHosts returns the hosts that the user spelled out, now or before.
func (f *Flow) privateHosts(address *url.URL, before *saved) ([]string, error) {
	hosts := slices.Concat(f.AllowHosts, before.PrivateHosts)
	access, err := f.Plugin.Access()
	if err != nil {
		return nil, err
	}
	if access.HTTP(http.MethodPost, address, manifest.RiskWrite).Private {
		hosts = append(hosts, address.Hostname())
	}
	for i, host := range hosts {
		if hosts[i], err = manifest.NormalHost(host); err != nil {
			return nil, err
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts))), nil
}

// givenClient returns the user's own client, or one with just a port.
func (f *Flow) givenClient(p *provider, before *saved) (client, error) {
	c := client{ID: f.ClientID, Secret: f.ClientSecret, Given: f.ClientID != ""}
	if !c.Given && before.Client.Given {
		// An ID that is the address of a metadata document holds at any server.
		portable := strings.HasPrefix(before.Client.ID, "https://") && before.Client.Secret == ""
		if before.Issuer != p.Issuer && !portable {
			return c, fmt.Errorf("the server now logs in through %.*q, and your client belongs to %q: give --client-id again, or first run: %s",
				maxQuoted, p.Issuer, before.Issuer, term.Command("logout", f.Plugin.Name))
		}
		c = before.Client
	}
	c.Port = cmp.Or(f.Port, c.Port)
	c.Auth = authMethod(c.Secret, p.TokenEndpointAuthMethodsSupported...)
	return c, nil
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

// scopes returns what to ask for: the least that the server names, and all
// that the last login had, so that adding a permission loses none.
func (f *Flow) scopes(p *provider, before *saved) []string {
	scopes := strings.Fields(strings.Join(slices.Concat(f.Wanted, f.Scopes), " "))
	if len(scopes) == 0 || len(f.Wanted) == 0 && before.Issuer != p.Issuer {
		scopes = append(scopes, p.scopes...)
	}
	if before.Issuer == p.Issuer {
		scopes = append(scopes, before.Scopes...)
	}
	// Alone, it would take the place of the server's default scopes.
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, "offline_access") {
		scopes = append(scopes, "offline_access")
	}
	return slices.Compact(slices.Sorted(slices.Values(scopes)))
}

// register makes a client for this one login (RFC 7591). A kept one that the
// server had forgotten would fail in the browser, where mcprun cannot see it.
func (g guard) register(ctx context.Context, p *provider, redirect string, scopes []string) (client, error) {
	const advice = "Register an app with the service, and give its ID with --client-id"
	if p.RegistrationEndpoint == "" {
		return client{}, errors.New("the authorization server does not register clients by itself. " + advice)
	}
	method, supported := authNone, p.TokenEndpointAuthMethodsSupported
	if len(supported) > 0 && !slices.Contains(supported, authNone) {
		method = authMethod("to be issued", supported...)
	}
	made, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "mcprun", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: method,
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Scope: strings.Join(scopes, " "),
	}, g.client())
	switch {
	case err != nil && p.guessed:
		return client{}, ErrNotOffered
	case err != nil:
		return client{}, fmt.Errorf("the authorization server did not register mcprun: %.*s\n%s", maxQuoted, err.Error(), advice)
	}
	if method = cmp.Or(made.TokenEndpointAuthMethod, method); method == authNone {
		return client{ID: made.ClientID, Auth: authNone}, nil
	}
	return client{ID: made.ClientID, Secret: made.ClientSecret, Auth: authMethod(made.ClientSecret, method)}, nil
}

// authorize sends the user to the authorization server, and redeems the code
// that comes back.
func (f *Flow) authorize(ctx context.Context, g guard, p *provider, back *callback, login *saved) error {
	config := oauth2.Config{
		ClientID: login.Client.ID, ClientSecret: login.Client.Secret, RedirectURL: back.address, Scopes: login.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint, TokenURL: p.TokenEndpoint, AuthStyle: login.Client.style()},
	}
	state, verifier, resource := rand.Text(), oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", p.resource)
	f.UI.Printf("Logging in to %s through %s.\n", f.Plugin.Name, term.Shorten(p.Issuer, maxQuoted))
	if len(login.Scopes) > 0 {
		f.UI.Printf("It asks for: %s\n", term.Shorten(strings.Join(login.Scopes, ", "), 4*maxQuoted))
	}
	answer, err := f.await(ctx, back, config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), resource), state)
	if err != nil {
		return err
	}
	code, err := p.code(answer)
	if err != nil {
		return err
	}
	token, err := config.Exchange(g.context(ctx), code, oauth2.VerifierOption(verifier), resource)
	if err != nil {
		return tokenError(err, code, verifier, login.Client.Secret)
	}
	return login.take(token)
}

// code returns the code in an authorization response. One from another issuer
// is a mix-up attack (RFC 9207), so not even its error is shown.
func (p *provider) code(answer url.Values) (string, error) {
	switch {
	case answer.Has("iss") && answer.Get("iss") != p.Issuer:
		return "", fmt.Errorf("the answer came from %.*q, and not from %.*q", maxQuoted, answer.Get("iss"), maxQuoted, p.Issuer)
	case !answer.Has("iss") && p.AuthorizationResponseIssParameterSupported:
		return "", errors.New("the answer does not name its issuer, as this authorization server promises to")
	case answer.Has("error"):
		return "", fmt.Errorf("the authorization server said %.*q", maxQuoted, strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
	case answer.Get("code") == "":
		return "", errors.New("the answer holds no code")
	}
	return answer.Get("code"), nil
}

// keep stores a login, under the lock so that no renewal of the old one follows it.
func (f *Flow) keep(ctx context.Context, login *saved) error {
	unlock, err := f.Plugin.Store.Login(f.Plugin).Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	fallback, err := login.write(f.Plugin)
	if fallback != nil {
		f.UI.Warn("%v; the login is in a file that only you can read", fallback)
	}
	return err
}
