package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/mcprun/mcprun/internal/base/term"
)

// authorize sends the user to the authorization server, and redeems the code
// that comes back.
func (f *Flow) authorize(ctx context.Context, g guard, p *provider, back *callback, login *saved) error {
	config := oauth2.Config{
		ClientID: login.Client.ID, RedirectURL: back.url.String(), Scopes: login.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint, TokenURL: p.TokenEndpoint},
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	asking, redeeming := append(p.authParams(), oauth2.S256ChallengeOption(verifier)), []oauth2.AuthCodeOption{oauth2.VerifierOption(verifier)}
	if resource := oauth2.SetAuthURLParam("resource", p.resource); !p.NoResource {
		asking, redeeming = append(asking, resource), append(redeeming, resource)
	}
	f.announce(p, back, login)
	answer, err := f.await(ctx, back, config.AuthCodeURL(state, asking...), state)
	if err != nil {
		return err
	}
	code, err := p.code(answer)
	if err != nil {
		return p.advise(err, back)
	}
	var first error
	for _, c := range login.Client.attempts() {
		config.ClientSecret, config.Endpoint.AuthStyle = c.Secret, c.style()
		token, err := config.Exchange(g.context(ctx), code, redeeming...)
		if err == nil {
			login.Client = c
			return login.take(token)
		}
		if first == nil {
			first = tokenError(err, code, verifier, login.Client.Secret)
		}
		if !refusesClient(err) {
			break
		}
	}
	return p.advise(first, back)
}

// announce says what the login is for. It also names the ways past the refusals
// that a service shows in the browser, where mcprun cannot see them.
func (f *Flow) announce(p *provider, back *callback, login *saved) {
	f.UI.Printf("Logging in to %s through %s.\n", f.Plugin.Name, term.Shorten(p.authority, maxQuoted))
	if len(login.Scopes) > 0 {
		f.UI.Printf("It asks for: %s\n", term.Shorten(strings.Join(login.Scopes, ", "), 4*maxQuoted))
	}
	if back.url.Hostname() == "127.0.0.1" {
		f.UI.Printf("If the page refuses the redirect address, add: --redirect-uri http://localhost%s\n", callbackPath)
	}
	if p.AssumePKCE && !p.NoResource {
		f.UI.Printf("If the page refuses the resource parameter, add: --no-resource\n")
	}
}

// advise adds the flag that gets past a failure, if there is one.
func (p *provider) advise(err error, back *callback) error {
	switch {
	case refusesResource(err.Error()) && !p.NoResource:
		return &refusal{err.Error() + ". It refuses to be told which server a token is for", []string{"--no-resource"}}
	case strings.Contains(err.Error(), "redirect") && p.RedirectURI == "" && back.url.Hostname() == "127.0.0.1":
		return &refusal{err.Error(), []string{"--redirect-uri", "http://localhost" + callbackPath}}
	}
	return err
}

// attempts lists the ways for c to prove itself, best first. Servers misstate
// which they take, and some issue a secret to a client that they call public.
func (c client) attempts() []client {
	if c.Secret == "" {
		return []client{c}
	}
	methods := []string{c.Auth, authPost, authBasic}
	if c.Auth == authNone {
		methods = []string{authPost, authNone, authBasic}
	}
	var list []client
	for _, method := range methods {
		next := c
		if next.Auth = method; method == authNone {
			next.Secret = ""
		}
		if !slices.Contains(list, next) {
			list = append(list, next)
		}
	}
	return list
}

// refusesClient reports whether a token endpoint turned the client away. It has
// then not looked at the code, which can be sent again.
func refusesClient(err error) bool {
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	return ok && answer.ErrorCode != "invalid_grant" && answer.Response.StatusCode < http.StatusInternalServerError &&
		(answer.Response.StatusCode == http.StatusUnauthorized || strings.Contains(strings.ToLower(string(answer.Body)), "client"))
}

// code returns the code in an authorization response. One from another issuer
// is a mix-up attack (RFC 9207), so not even its error is shown.
func (p *provider) code(answer url.Values) (string, error) {
	switch {
	case answer.Has("iss") && (len(answer["iss"]) > 1 || !p.issued(answer.Get("iss"))):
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

// issued reports whether iss is p's issuer. Entra ID's shared endpoints have a
// template for one, in which each user's tenant takes the place of {tenantid}.
func (p *provider) issued(iss string) bool {
	pattern := strings.Replace(regexp.QuoteMeta(p.Issuer), `\{tenantid\}`, `[\w-]+`, 1)
	matches, _ := regexp.MatchString("^"+pattern+"$", iss)
	return iss == p.Issuer || matches && p.Issuer == p.AcceptIssuer
}
