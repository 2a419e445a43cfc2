package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// Unlisted reports whether p is a remote plugin whose server has yet to show
// what it offers.
func Unlisted(p *store.Plugin) bool {
	return strings.HasPrefix(p.Source, remotePrefix) && p.Catalog.Empty()
}

// Login logs the user in to the server of the installed plugin p.
func (in *Installer) Login(ctx context.Context, p *store.Plugin, options oauth.Options) error {
	if !p.Manifest.ABI.Traits().Remote {
		return fmt.Errorf("%s is not a remote server, so it has no login. For its secrets: %s", p.Name, term.Command("secret", "list", p.Name))
	}
	if hasToken(p) {
		return fmt.Errorf("%s uses its secret %s, not a login. To change that, first: %s", p.Name, remoteSecret, term.Command("secret", "remove", p.Name, remoteSecret))
	}
	access, err := p.Access()
	if err != nil {
		return err
	}
	spec := sandbox.Spec(p, access)
	flow := oauth.Flow{Plugin: p, Network: in.Network, UI: in.UI, Options: options}
	if flow.Paste == nil {
		flow.Paste = func(ctx context.Context) (string, error) { return in.UI.Line(ctx, "Address:") }
	}
	// A server says how to log in when it turns a stranger away. One that lets
	// strangers look has to say it in its metadata.
	spec.Login = nil
	_, err = in.askWith(ctx, spec)
	if demand, ok := errors.AsType[*runtime.LoginError](err); ok {
		flow.Metadata, flow.Wanted = demand.Metadata, demand.Scopes
	} else if err != nil {
		return explainRemote(p.Name, err)
	}
	if err := flow.Run(ctx); errors.Is(err, oauth.ErrNotOffered) {
		return fmt.Errorf("%w. If it takes a token: %s", err, term.Command("secret", "set", p.Name, remoteSecret))
	} else if err != nil {
		return fmt.Errorf("the login to %s failed: %w", p.Name, err)
	}
	in.UI.Printf("Logged in to %s.\n", p.Name)
	return nil
}

func hasToken(p *store.Plugin) bool {
	secrets, _ := p.Store.Secrets(p).List() // a damaged file is reported when it is used
	return slices.ContainsFunc(secrets, func(s store.SecretInfo) bool { return s.Key == remoteSecret && s.Source != "" })
}

// List pins what the server of an Unlisted plugin offers, now that it has
// credentials, and returns the plugin. It asks only on a terminal, and unless
// yes is set: the user accepted the plugin's powers at install.
func (in *Installer) List(ctx context.Context, p *store.Plugin, yes bool) (*store.Plugin, error) {
	if !Unlisted(p) {
		return p, nil
	}
	r, err := in.UpdateRequest(p.Name, Request{Yes: yes || !in.UI.Interactive()})
	if err != nil {
		return p, err
	}
	plan, err := in.Plan(ctx, r)
	if err != nil {
		return p, err
	}
	if Unlisted(plan.Plugin) {
		return p, explainRemote(p.Name, plan.fetched.unlisted)
	}
	if err := plan.carryOut(ctx); err != nil {
		return p, err
	}
	plan.Report()
	return plan.Plugin, nil
}

// SignIn takes a user at a terminal from an Unlisted plugin to one that works:
// by a login if the server has one, and otherwise by a token.
func (in *Installer) SignIn(ctx context.Context, p *store.Plugin, yes bool) (_ *store.Plugin, err error) {
	if !hasToken(p) && p.Manifest.Secrets[remoteSecret].Optional {
		if err = in.Login(ctx, p, oauth.Options{}); err == nil {
			return in.List(ctx, p, yes)
		} else if !errors.Is(err, oauth.ErrNotOffered) {
			return p, err
		}
		if err = in.askSecrets(ctx, p, true); err != nil {
			return p, err
		}
	}
	if !hasToken(p) {
		return p, nil
	}
	return in.List(ctx, p, yes)
}

// offerSignIn is SignIn after an install, which stands whatever comes of it.
func (in *Installer) offerSignIn(ctx context.Context, p *store.Plugin) {
	signed, err := in.SignIn(ctx, p, false)
	if ctx.Err() != nil {
		in.UI.Printf("\n")
	} else if err != nil {
		in.UI.Printf("%s\n", term.CleanLines(err.Error()))
	}
	if Unlisted(signed) {
		in.UI.Printf("%s is installed, with no tools yet.\n", p.Name)
		PrintNeeds(in.UI, Needs(p))
	}
}

// remoteNeeds returns the next step for an Unlisted plugin, if Needs would
// otherwise name none.
func remoteNeeds(p *store.Plugin) []Need {
	switch {
	case !Unlisted(p):
		return nil
	case hasToken(p) || oauth.LoggedIn(p):
		return []Need{{"its list of tools", term.Command("update", p.Name)}}
	case !p.Manifest.Secrets[remoteSecret].Optional:
		return nil
	}
	return []Need{{"a login", term.Command("login", p.Name)}, {"a token instead, if the service gave you one", term.Command("secret", "set", p.Name, remoteSecret)}}
}

// firstListing reports whether the plan only gives an Unlisted plugin its catalog.
func (p *Plan) firstListing() bool {
	return p.old != nil && p.Plugin.Manifest.ABI.Traits().Remote && p.old.Catalog.Empty() && !p.Plugin.Catalog.Empty() && sameJSON(p.old.Manifest, p.Plugin.Manifest)
}
