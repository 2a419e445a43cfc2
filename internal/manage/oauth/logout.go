package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/store"
)

// ErrNoLogin is the error of a logout with nothing to forget.
var ErrNoLogin = errors.New("not logged in")

// Logout forgets p's login, and then asks the authorization server to revoke
// it. unrevoked says why that did not happen.
func Logout(ctx context.Context, p *store.Plugin, network *hostfuncs.Network) (unrevoked, err error) {
	kept := p.Store.Login(p)
	unlock, err := kept.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if text, err := kept.Read(ctx); err == nil && text == "" {
		return nil, ErrNoLogin
	}
	login, unreadable := load(ctx, p)
	if isNewer(unreadable) {
		return nil, unreadable
	}
	if err := kept.Remove(); err != nil {
		return nil, err
	}
	if login == nil || login.RevokeURL == "" {
		return cmp.Or(unreadable, errors.New("it has no way to revoke a token")), nil
	}
	return login.revoke(ctx, guard{network, login.PrivateHosts}), nil
}

// revoke follows RFC 7009, where a refresh token takes its access tokens with it.
func (s *saved) revoke(ctx context.Context, g guard) error {
	form := url.Values{"token": {cmp.Or(s.RefreshToken, s.AccessToken)}}
	if s.Client.Auth != authBasic {
		form.Set("client_id", s.Client.ID)
	}
	if s.Client.Auth == authPost {
		form.Set("client_secret", s.Client.Secret)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if s.Client.Auth == authBasic {
		req.SetBasicAuth(url.QueryEscape(s.Client.ID), url.QueryEscape(s.Client.Secret))
	}
	resp, err := g.client().Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %d", resp.StatusCode)
	}
	return nil
}
