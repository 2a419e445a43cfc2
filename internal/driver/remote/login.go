package remote

import (
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// A LoginError is a remote server's demand for other credentials than it got.
type LoginError struct {
	// Secret is the key of the secret that the request carried, if it had one.
	Secret string
	// Expired is set if the request carried a Login's token that no longer works.
	Expired bool
	// Insufficient is set if the credentials work, but lack one of Scopes.
	Insufficient bool
	// Scopes and Metadata are the scope and resource_metadata of the server's
	// challenge, where it gave them.
	Scopes   []string
	Metadata string
}

func (e *LoginError) Error() string {
	switch {
	case e.Secret != "" && e.Insufficient:
		return "the secret " + e.Secret + " does not permit this"
	case e.Secret != "":
		return "the server refused the secret " + e.Secret
	case e.Insufficient:
		return "the login does not permit this"
	case e.Expired:
		return "the login has expired"
	}
	return "the server needs a login"
}

// Command returns the arguments of the mcprun command that mends it.
func (e *LoginError) Command(plugin string) []string {
	switch {
	case e.Secret != "":
		return []string{"secret", "set", plugin, e.Secret}
	case len(e.Scopes) > 0 && !e.Expired:
		return []string{"login", plugin, "--scope", strings.Join(e.Scopes, " ")}
	}
	return []string{"login", plugin}
}

// challengeOf returns what a response demands, or nil if it is not about credentials.
func challengeOf(resp *http.Response) *LoginError {
	// maxScopes keeps a server from writing a page of its own into our advice.
	const maxScopes = 1024
	e := new(LoginError)
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate")) // the well-known addresses remain
	for _, c := range challenges {
		if c.Scheme == "bearer" {
			e.Metadata, e.Insufficient = c.Params["resource_metadata"], c.Params["error"] == "insufficient_scope"
			if scope := c.Params["scope"]; len(scope) <= maxScopes {
				e.Scopes = strings.Fields(scope)
			}
			break
		}
	}
	if resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden && e.Insufficient {
		return e
	}
	return nil
}
