package oauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/store"
)

// renewalPause keeps an authorization server that is down from being asked, and
// waited for, before every request whose token may still work.
const renewalPause = time.Minute

// A Source gives a plugin's access token to the runtime, and renews it. Any
// number of processes may do so for one login. It is a runtime.Login.
type Source struct {
	plugin *store.Plugin
	// cached spares the keyring a question for each request.
	cached   atomic.Pointer[cachedLogin]
	failedAt atomic.Int64
}

type cachedLogin struct {
	stamp [sha256.Size]byte
	login *saved
}

// NewSource returns the source of p's token. It touches no file.
func NewSource(p *store.Plugin) *Source { return &Source{plugin: p} }

// Token returns the access token, or "" if the user has not logged in. One that
// cannot be renewed is returned as it is, for the server to judge.
func (s *Source) Token(ctx context.Context, network *hostfuncs.Network, refused string) (string, error) {
	login, err := s.current(ctx)
	if err != nil || login == nil {
		return "", err
	}
	paused := refused == "" && time.Since(time.Unix(s.failedAt.Load(), 0)) < renewalPause
	if paused || !login.due(refused) {
		return login.AccessToken, nil
	}
	token, err := s.renew(ctx, network, refused)
	if err != nil && refused == "" {
		s.failedAt.Store(time.Now().Unix())
		return login.AccessToken, nil
	}
	return token, err
}

func (s *saved) due(refused string) bool {
	return s.RefreshToken != "" && (s.AccessToken == refused || s.lapsed())
}

func (s *Source) current(ctx context.Context) (*saved, error) {
	for {
		kept := s.plugin.Store.Login(s.plugin)
		stamp := kept.Stamp()
		if cached := s.cached.Load(); cached != nil && cached.stamp == stamp {
			return cached.login, nil
		}
		login, err := load(ctx, s.plugin)
		if err == nil {
			s.cached.Store(&cachedLogin{stamp, login})
		}
		// Another process's renewal deletes the keyring entry that the old file named.
		if err == nil || kept.Stamp() == stamp {
			return login, err
		}
	}
}

// renew spends the refresh token, unless another process just has. A server may
// take a second use of one for theft, and end the login.
func (s *Source) renew(ctx context.Context, network *hostfuncs.Network, refused string) (string, error) {
	unlock, err := s.plugin.Store.Login(s.plugin).Lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	login, err := load(ctx, s.plugin)
	if err != nil || login == nil {
		return "", err
	}
	if !login.due(refused) {
		return login.AccessToken, nil
	}
	// This Config sends any grant, and unlike oauth2's own refresh it can name the resource.
	grant := clientcredentials.Config{
		ClientID: login.Client.ID, ClientSecret: login.Client.Secret, AuthStyle: login.Client.style(), TokenURL: login.TokenURL,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {login.RefreshToken}},
	}
	if login.Choices.NoResource {
		grant.Scopes = login.Scopes // they then say which server the token is for
	} else {
		grant.EndpointParams.Set("resource", login.Resource)
	}
	// The answer may hold the only refresh token that works, so a cancelled call still waits for it.
	token, err := grant.Token(guard{network, login.PrivateHosts}.context(context.WithoutCancel(ctx)))
	if err == nil {
		err = login.take(token)
	} else if isFinal(err) {
		login.RefreshToken, login.RenewAt, err = "", time.Now().UTC(), nil
	}
	if err != nil {
		return "", fmt.Errorf("the login could not be renewed: %w", tokenError(err, login.RefreshToken, login.Client.Secret))
	}
	_, err = login.write(s.plugin)
	return login.AccessToken, err
}

// isFinal reports whether a refusal is about the grant, and not the moment.
func isFinal(err error) bool {
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || answer.ErrorCode == "temporarily_unavailable" || answer.ErrorCode == "server_error" {
		return false
	}
	// Slack and GitHub refuse with the status 200, and Atlassian with 403.
	ended := []string{"invalid_grant", "unauthorized_client", "invalid_refresh_token", "bad_refresh_token", "token_revoked", "token_expired"}
	status := answer.Response.StatusCode
	return slices.Contains(ended, answer.ErrorCode) || status == http.StatusBadRequest || status == http.StatusUnauthorized
}
