package oauth

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/oauth2"

	"github.com/mcprun/mcprun/internal/base/term"
)

// Choices adapt a login to one authorization server. Each of the first four
// lifts one rule of the specification. Later logins there use them again.
type Choices struct {
	// AcceptIssuer is an issuer that the metadata may claim in place of its own address.
	AcceptIssuer string `json:"accept_issuer,omitempty"`
	// AcceptResource is a name that the server may claim in place of its own address.
	AcceptResource string `json:"accept_resource,omitempty"`
	// AssumePKCE uses S256 with a server whose metadata does not mention PKCE.
	AssumePKCE bool `json:"assume_pkce,omitempty"`
	// NoResource leaves out the resource indicator of RFC 8707.
	NoResource bool `json:"no_resource,omitempty"`

	// RedirectURI is the loopback address that the browser comes back to.
	RedirectURI string `json:"redirect_uri,omitempty"`
	// Params are NAME=VALUE, for the authorization request. An empty value removes one.
	Params []string `json:"params,omitempty"`
}

// or fills in what c leaves open from an earlier login's choices.
func (c Choices) or(earlier Choices) Choices {
	c.AcceptIssuer, c.AcceptResource = cmp.Or(c.AcceptIssuer, earlier.AcceptIssuer), cmp.Or(c.AcceptResource, earlier.AcceptResource)
	c.AssumePKCE, c.NoResource = c.AssumePKCE || earlier.AssumePKCE, c.NoResource || earlier.NoResource
	if c.RedirectURI = cmp.Or(c.RedirectURI, earlier.RedirectURI); c.Params == nil {
		c.Params = earlier.Params
	}
	return c
}

// ownParams are the ones that a login's safety rests on.
var ownParams = []string{
	"client_id", "code_challenge", "code_challenge_method", "redirect_uri", "resource", "response_mode", "response_type", "scope", "state",
}

// checkParams refuses Params that are malformed, or are mcprun's to set.
func (c Choices) checkParams() error {
	for _, param := range c.Params {
		if name, _, ok := strings.Cut(param, "="); !ok || name == "" {
			return fmt.Errorf("--auth-param takes NAME=VALUE, and not %.80q", param)
		} else if slices.Contains(ownParams, name) {
			return fmt.Errorf("--auth-param cannot set %s, which mcprun sets itself", name)
		}
	}
	return nil
}

// authParams returns the authorization request's parameters beyond OAuth's own.
func (p *provider) authParams() (options []oauth2.AuthCodeOption) {
	params := map[string]string{}
	// Google has no scope for a refresh token. It gives one for these two, and a
	// server must ignore parameters that it does not know (RFC 6749, 3.1).
	if !slices.Contains(p.ScopesSupported, offlineScope) && len(p.CodeChallengeMethodsSupported) > 0 {
		params["access_type"], params["prompt"] = "offline", "consent"
	}
	for _, param := range p.Params {
		name, value, _ := strings.Cut(param, "=")
		params[name] = value
	}
	maps.DeleteFunc(params, func(_, value string) bool { return value == "" })
	for name, value := range params {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	return options
}

// A refusal is a failure that more of login's flags would get past.
type refusal struct {
	reason string
	flags  []string
}

func (r *refusal) Error() string { return r.reason }

// and joins two refusals, so that the user need not find them out one by one.
func (r *refusal) and(reason string, flags ...string) *refusal {
	if r == nil {
		return &refusal{reason, flags}
	}
	return &refusal{r.reason + "; " + reason, append(r.flags, flags...)}
}

// command returns the login that the user asked for, with more flags.
func (f *Flow) command(more ...string) string {
	args := []string{"login", f.Plugin.Name}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" && value != "0" && !slices.Contains(more, flag) {
				args = append(args, flag, value)
			}
		}
	}
	set := func(flag string, on bool) {
		if on {
			args = append(args, flag)
		}
	}
	add("--client-id", f.ClientID)
	set("--client-secret", f.ClientSecret != "")
	add("--port", strconv.Itoa(f.Port))
	add("--redirect-uri", f.RedirectURI)
	add("--scope", f.Scopes...)
	add("--allow-host", f.AllowHosts...)
	add("--auth-param", f.Params...)
	add("--accept-issuer", f.AcceptIssuer)
	add("--accept-resource", f.AcceptResource)
	set("--assume-pkce", f.AssumePKCE)
	set("--no-resource", f.NoResource)
	set("--no-browser", f.NoBrowser)
	return term.Command(append(args, more...)...)
}

// refusesResource reports whether an error is about the resource indicator:
// RFC 8707's code for that, or one of Entra ID's.
func refusesResource(text string) bool {
	return slices.ContainsFunc([]string{"invalid_target", "AADSTS9010010", "AADSTS901002"}, func(code string) bool { return strings.Contains(text, code) })
}

// redirectURL reads the user's --redirect-uri and --port.
func redirectURL(uri string, port int) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(uri, "http://127.0.0.1"+callbackPath))
	if err != nil || u.Scheme != "http" || !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, u.Hostname()) || u.User != nil || u.Fragment != "" {
		return nil, fmt.Errorf("--redirect-uri takes an http address on localhost, 127.0.0.1 or [::1], and not %.80q", uri)
	}
	if u.Port() == "" {
		u.Host = strings.TrimSuffix(u.Host, ":") + ":" + strconv.Itoa(port)
	}
	return u, nil
}
