package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
)

const (
	savedFormat = 1
	// renewAhead keeps a token from expiring on its way to the server.
	renewAhead = 30 * time.Second
)

// The ways in which a client proves itself to a token endpoint.
const (
	authNone  = "none"
	authPost  = "client_secret_post"
	authBasic = "client_secret_basic"
)

// A saved login is all that a renewal needs. docs/storage.md lists its file.
type saved struct {
	Format int `json:"format"`
	// Server is the address that the tokens may be sent to.
	Server   string `json:"server"`
	Resource string `json:"resource"`

	// Authority is where the metadata was found, and Issuer what it says.
	Authority    string   `json:"authority,omitempty"`
	Choices      Choices  `json:"choices,omitzero"`
	Issuer       string   `json:"issuer"`
	TokenURL     string   `json:"token_url"`
	RevokeURL    string   `json:"revoke_url,omitempty"`
	PrivateHosts []string `json:"private_hosts,omitempty"`
	Client       client   `json:"client"`

	Scopes       []string  `json:"scopes,omitempty"`
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	RenewAt      time.Time `json:"renew_at,omitzero"`
}

// A client is mcprun's identity at one authorization server.
type client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	Auth   string `json:"auth"`
	// Given marks the user's own client, which later logins use again, with Port.
	Given bool `json:"given,omitempty"`
	Port  int  `json:"port,omitempty"`
}

// style is never left for oauth2 to find out, which would send a code twice
// whatever the failure.
func (c client) style() oauth2.AuthStyle {
	if c.Auth == authBasic {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

var errNewer = errors.New("upgrade mcprun")

func isNewer(err error) bool {
	_, newer := errors.AsType[*store.NewerFormatError](err)
	return newer || errors.Is(err, errNewer)
}

// load returns p's login, or nil if it has none for the server that it now names.
func load(ctx context.Context, p *store.Plugin) (*saved, error) {
	text, err := p.Store.Login(p).Read(ctx)
	if err != nil && !isNewer(err) {
		return nil, fmt.Errorf("the login cannot be read: %w. To replace it: %s", err, term.Command("login", p.Name))
	} else if err != nil || text == "" {
		return nil, err
	}
	s := new(saved)
	err = json.Unmarshal([]byte(text), s)
	switch {
	case s.Format > savedFormat:
		return nil, fmt.Errorf("the login has format %d, and this mcprun reads only format %d: %w", s.Format, savedFormat, errNewer)
	case err != nil:
		return nil, fmt.Errorf("the login is damaged. To replace it: %s", term.Command("login", p.Name))
	case s.Server != p.Manifest.URL:
		return nil, nil
	}
	return s, nil
}

// LoggedIn reports whether p has a login that can be read. It asks no server.
func LoggedIn(p *store.Plugin) bool {
	login, _ := load(context.Background(), p) // Check reports one that cannot
	return login != nil
}

// lapsed reports whether the time to renew the access token has come.
func (s *saved) lapsed() bool { return !s.RenewAt.IsZero() && time.Now().After(s.RenewAt) }

// Check reports a login that cannot be read, or is known to have ended. It asks no server.
func Check(ctx context.Context, p *store.Plugin) error {
	login, err := load(ctx, p)
	if login != nil && login.RefreshToken == "" && login.lapsed() {
		return errors.New("the login has expired")
	}
	return err
}

func (s *saved) write(p *store.Plugin) (fallback, err error) {
	s.Format = savedFormat
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return p.Store.Login(p).Write(string(data))
}

// take adopts what a token endpoint issued.
func (s *saved) take(token *oauth2.Token) error {
	// Slack and others put their own words here, such as "user". The registered
	// types that are not bearer tokens need a proof, or are no access token.
	if slices.Contains([]string{"dpop", "mac", "pop", "n_a"}, strings.ToLower(token.TokenType)) {
		return fmt.Errorf("the authorization server issued a token of the type %.40q, and mcprun sends only bearer tokens", token.TokenType)
	}
	if strings.ContainsFunc(token.AccessToken, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("the authorization server issued a token that a header cannot carry")
	}
	s.AccessToken, s.RefreshToken, s.RenewAt = token.AccessToken, token.RefreshToken, time.Time{}
	if !token.Expiry.IsZero() {
		s.RenewAt = token.Expiry.Add(-min(renewAhead, time.Until(token.Expiry)/2)).UTC()
	}
	return nil
}
