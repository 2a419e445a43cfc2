package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// offlineScope asks for a refresh token.
const offlineScope = "offline_access"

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
	Choices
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
	err := f.run(ctx)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return fmt.Errorf("%w.\nIf you trust the service, to go on: %s", err, f.command(refused.flags...))
	}
	return err
}

func (f *Flow) run(ctx context.Context) error {
	if err := f.checkParams(); err != nil {
		return err
	}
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
	p, err := g.discover(ctx, address, f.Metadata, f.Choices, before)
	if err != nil {
		return err
	}
	c, err := f.givenClient(p, before)
	if err != nil {
		return err
	}
	redirect, err := redirectURL(p.RedirectURI, c.Port)
	if err != nil {
		return err
	}
	if f.Port != 0 { // it wins over the port of a remembered address
		redirect.Host = net.JoinHostPort(redirect.Hostname(), strconv.Itoa(f.Port))
	}
	back, err := listen(redirect)
	if err != nil {
		return err
	}
	defer back.close()
	login := &saved{
		Server: f.Plugin.Manifest.URL, Resource: p.resource, Issuer: p.Issuer, TokenURL: p.TokenEndpoint, RevokeURL: p.RevocationEndpoint,
		Authority: p.authority, Choices: p.Choices, PrivateHosts: g.private, Client: c, Scopes: f.scopes(p, before),
	}
	if !c.Given {
		if login.Client, err = g.register(ctx, p, back, login.Scopes); err != nil {
			return err
		}
	}
	if err := f.authorize(ctx, g, p, back, login); err != nil {
		return err
	}
	if login.RefreshToken == "" && !login.RenewAt.IsZero() {
		f.UI.Printf("The service gave no refresh token, so this login ends at %s.\n", login.RenewAt.Local().Format("15:04 on 2 January"))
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

// scopes returns what to ask for: the least that the server names, and all
// that the last login had, so that adding a permission loses none.
func (f *Flow) scopes(p *provider, before *saved) []string {
	scopes := strings.Fields(strings.Join(slices.Concat(f.Wanted, f.Scopes), " "))
	if len(scopes) == 0 || len(f.Wanted) == 0 && !before.isAt(p) {
		scopes = append(scopes, p.scopes...)
	}
	if before.isAt(p) {
		scopes = append(scopes, before.Scopes...)
	}
	// Alone, it would take the place of the server's default scopes.
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, offlineScope) {
		scopes = append(scopes, offlineScope)
	}
	return slices.Compact(slices.Sorted(slices.Values(scopes)))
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
