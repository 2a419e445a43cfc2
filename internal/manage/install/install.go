package install

import (
	"context"
	"net/http"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// An Installer changes one store, talking to the user through UI.
type Installer struct {
	Store *store.Store
	UI    *term.UI
	// Runtime compiles modules and asks them for their catalogs.
	Runtime *runtime.Runtime
	// Transport carries downloads.
	Transport http.RoundTripper
	// Network carries logins.
	Network *hostfuncs.Network
}

// A Request is what the user asked to install, and what they agreed to beforehand.
type Request struct {
	Source string
	// As is the name to install under, if not the manifest's.
	As string
	// Options holds the flags of one kind of source, by their names. They are
	// recorded, and given again at an update, so they must hold no secret.
	Options map[string][]string

	// Grant holds the folders, rules and settings that the user typed. They are
	// added to what an installed plugin has, except that HTTP and TCP rules
	// replace all others.
	Grant manifest.Grant
	// FreshGrant starts from what the manifest declares even if the plugin is
	// installed, so that Grant is all that the user typed.
	FreshGrant bool
	// GrantMentioned adds the sites that an npm: server's code and variables name.
	GrantMentioned bool
	// Secrets are stored once the plugin is.
	Secrets            map[string]store.SecretValue
	ReadOnly, NoPrefix bool

	// Key is the publisher that the package must have, trusted from then on.
	Key pack.Key
	// Digest, if set, is the digest that the package must have.
	Digest string
	// Unsigned accepts a plugin that has no publisher.
	Unsigned bool
	// Yes accepts the permissions shown, and asks no further question.
	Yes bool
	// AcceptChanges accepts a version that can do more or reads differently.
	AcceptChanges bool
	// AllowDowngrade accepts a lower version than the installed one.
	AllowDowngrade bool

	// These say which command is asking, if not install.
	updating, inspecting, fromProject bool
}

// Install takes every step of an install or an update, and says how it went.
func (in *Installer) Install(ctx context.Context, r Request) (*Plan, error) {
	plan, err := in.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := plan.carryOut(ctx); err != nil {
		return nil, err
	}
	if Unlisted(plan.Plugin) && !r.Yes && in.UI.Interactive() {
		in.offerSignIn(ctx, plan.Plugin)
	} else {
		plan.Report()
	}
	return plan, nil
}

func (p *Plan) carryOut(ctx context.Context) error {
	p.Show()
	if err := p.Confirm(ctx); err != nil {
		return err
	}
	return p.Commit(ctx)
}

// Inspect describes what installing r.Source would give, whoever signed it and
// whatever is installed now.
func (in *Installer) Inspect(ctx context.Context, r Request) (*Summary, error) {
	r.inspecting, r.Unsigned, r.Yes, r.FreshGrant = true, true, true, true
	plan, err := in.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return plan.Summary, nil
}
