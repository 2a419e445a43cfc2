package manage

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// withPlugin runs op on the installed plugin name.
func (m *Manager) withPlugin(name string, op func(session, *store.Plugin) error) error {
	p, err := m.StoreOf(name).Plugin(name)
	if err != nil {
		return err
	}
	return m.open(p.Store, func(in session) error { return op(in, p) })
}

// Login logs the user in to a remote plugin's server, and pins its tools if it has
// none yet; yes accepts them. appSecret, if set, reads options.ClientSecret.
func (m *Manager) Login(ctx context.Context, name string, options oauth.Options, appSecret func(context.Context) (string, error), yes bool) error {
	return m.withPlugin(name, func(in session, p *store.Plugin) error {
		if appSecret != nil {
			typed, err := appSecret(ctx)
			if err == nil {
				options.ClientSecret, err = store.ParseSecret([]byte(typed))
			}
			if err != nil {
				return fmt.Errorf("the app's secret: %w", err)
			}
		}
		err := in.login(ctx, p, options)
		if err == nil {
			_, err = in.list(ctx, p, yes)
		}
		return err
	})
}

// Logout forgets the login to a remote plugin's server, and revokes it.
func (m *Manager) Logout(ctx context.Context, name string) error {
	return m.withPlugin(name, func(in session, p *store.Plugin) error {
		unrevoked, err := oauth.Logout(ctx, p, in.network)
		if errors.Is(err, oauth.ErrNoLogin) {
			m.UI.Printf("You are not logged in to %s.\n", p.Name)
			return nil
		} else if err == nil {
			m.UI.Printf("Logged out of %s.\n", p.Name)
		}
		if unrevoked != nil {
			m.UI.Warn("the service was not told (%v), so its own settings may still list mcprun", unrevoked)
		}
		return err
	})
}

// login logs the user in to the server of the installed plugin p.
func (in session) login(ctx context.Context, p *store.Plugin, options oauth.Options) error {
	if !p.Manifest.ABI.Traits().Remote {
		return fmt.Errorf("%s is not a remote server, so it has no login. For its secrets: %s", p.Name, term.Command("secret", "list", p.Name))
	}
	if consent.HasToken(p) {
		return fmt.Errorf("%s uses its secret %s, not a login. To change that, first: %s", p.Name, consent.RemoteToken, term.Command("secret", "remove", p.Name, consent.RemoteToken))
	}
	if err := managed.Allows(p); err != nil {
		return err
	}
	flow := oauth.Flow{Plugin: p, Network: in.network, UI: in.UI, Options: options}
	if flow.Paste == nil {
		flow.Paste = func(ctx context.Context) (string, error) { return in.UI.Line(ctx, "Address:") }
	}
	// A server says how to log in when it turns a stranger away. One that lets
	// strangers look has to say it in its metadata.
	_, err := in.AskServer(ctx, p, func(spec *runtime.Spec) { spec.Login = nil })
	if demand, ok := errors.AsType[*runtime.LoginError](err); ok {
		flow.Metadata, flow.Wanted = demand.Metadata, demand.Scopes
	} else if err != nil {
		return source.ExplainRemote(p.Name, err)
	}
	if err := flow.Run(ctx); errors.Is(err, oauth.ErrNotOffered) {
		return fmt.Errorf("%w. If it takes a token: %s", err, term.Command("secret", "set", p.Name, consent.RemoteToken))
	} else if err != nil {
		return fmt.Errorf("the login to %s failed: %w", p.Name, err)
	}
	p.Store.Log("login", p.Name, p.Manifest.URL)
	in.UI.Printf("Logged in to %s.\n", p.Name)
	return nil
}

// list pins what the server of an Unlisted plugin offers, now that it has
// credentials, and returns the plugin. It asks only on a terminal, and unless
// yes is set: the user accepted the plugin's powers at install.
func (in session) list(ctx context.Context, p *store.Plugin, yes bool) (*store.Plugin, error) {
	if !p.Unlisted() {
		return p, nil
	}
	if missing, _ := p.Store.Secrets(p).Missing(); len(missing) > 0 { // a damaged file is reported below
		in.UI.Printf("It also needs the secret %s: %s\n", missing[0], term.Command("secret", "set", p.Name, missing[0]))
		return p, nil
	}
	r, err := in.UpdateRequest(p.Name, source.Request{Yes: yes || !in.UI.Interactive(), Listing: !p.Manifest.ABI.Traits().Remote})
	if err != nil {
		return p, err
	}
	plan, err := in.Plan(ctx, r)
	if err != nil {
		return p, err
	}
	if plan.Plugin.Unlisted() {
		return p, source.ExplainRemote(p.Name, plan.Fetched.Unlisted)
	}
	if err := plan.Run(ctx); err != nil {
		return p, err
	}
	plan.Report()
	return plan.Plugin, nil
}

// signIn takes a user at a terminal from an Unlisted plugin to one that works:
// by a login if the server has one, and otherwise by a token.
func (in session) signIn(ctx context.Context, p *store.Plugin, yes bool) (_ *store.Plugin, err error) {
	if !p.Manifest.ABI.Traits().Remote {
		return in.list(ctx, p, yes)
	}
	if !consent.HasToken(p) && p.Manifest.Secrets[consent.RemoteToken].Optional {
		if err = in.login(ctx, p, oauth.Options{}); err == nil {
			return in.list(ctx, p, yes)
		} else if !errors.Is(err, oauth.ErrNotOffered) {
			return p, err
		}
		if err = in.AskSecrets(ctx, p, true); err != nil {
			return p, err
		}
	}
	if !consent.HasToken(p) {
		return p, nil
	}
	return in.list(ctx, p, yes)
}

// offerSignIn is signIn after an install, which stands whatever comes of it.
func (in session) offerSignIn(ctx context.Context, p *store.Plugin) {
	signed, err := in.signIn(ctx, p, false)
	if ctx.Err() != nil {
		in.UI.Printf("\n")
	} else if err != nil {
		in.UI.Printf("%s\n", term.CleanLines(err.Error()))
	}
	if signed.Unlisted() {
		in.UI.Printf("%s is installed, with no tools yet.\n", p.Name)
		consent.TellNeeds(in.UI, consent.Needs(p))
	}
}
