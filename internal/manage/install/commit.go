package install

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Run takes the steps that follow Plan.
func (p *Plan) Run(ctx context.Context) error {
	p.Show()
	if err := p.Confirm(ctx); err != nil {
		return err
	}
	return p.Commit(ctx)
}

// Commit compiles the module and installs the plugin. It takes consent as given,
// for the publisher too.
func (p *Plan) Commit(ctx context.Context) (err error) {
	in, name := p.in, p.Plugin.Name
	if err := in.Check(ctx, p.Plugin, p.Fetched.Package); err != nil {
		return p.offerLimit(err)
	}
	// A project's folders and settings are its file's to give.
	ask := !p.request.Yes && !p.request.FromProject && in.UI.Interactive()
	if ask {
		if err := p.askForGrant(ctx); err != nil {
			return err
		}
	}
	err = in.Store.Install(name, p.Fetched.Package, func(current *store.Record) (*store.Record, error) {
		record := p.Plugin.Record
		// Consent was for a change to one record. Installing the same again is a no-op.
		if !sameInstall(current, record) && !reflect.DeepEqual(current, p.Current) {
			return nil, store.ErrChangedMeanwhile(name)
		}
		return &record, ctx.Err()
	})
	if err != nil {
		return err
	}
	if p.Plugin, err = in.Store.Plugin(name); err != nil {
		return err
	}
	if err := p.storeSecrets(ctx, ask); err != nil {
		return fmt.Errorf("%s is installed, but without its secrets: %w", name, err)
	}
	return nil
}

// sameInstall reports whether current has next's package and all of its decisions.
func sameInstall(current *store.Record, next store.Record) bool {
	if current == nil || current.Digest != next.Digest || current.Unconfined() != next.Unconfined() {
		return false
	}
	next.Format, next.Release, next.Previous = current.Format, current.Release, current.Previous
	return grants.Same(current, next)
}

// Report says what Commit did, and what the plugin still needs.
func (p *Plan) Report() {
	ui, plugin := p.in.UI, p.Plugin
	name, version := plugin.Name, term.Clean(plugin.Manifest.Version)
	switch {
	case p.Current == nil && plugin.Unlisted():
		ui.Printf("Installed %s, with no tools yet.\n", name)
	case p.Current == nil || p.firstListing():
		ui.Printf("Installed %s %s, with %s.\n", name, version, term.Count(len(lists.Filter(plugin.Catalog.Tools, plugin.Enabled)), "tool"))
	case p.Current.Digest != plugin.Digest && (plugin.Manifest.ABI.Traits().Remote || plugin.Previous == nil):
		ui.Printf("Updated %s.\n", name)
	case p.Current.Digest != plugin.Digest:
		ui.Printf("Updated %s to %s. To undo it: %s\n", name, version, term.Command("rollback", name))
	case p.needsAnswer():
		ui.Printf("Updated what %s %s may do.\n", name, version)
	default:
		ui.Printf("%s %s is installed and up to date.\n", name, version)
	}
	if plugin.Disabled {
		ui.Printf("It is still disabled. To enable it: %s\n", term.Command("enable", name))
	}
	consent.TellNeeds(ui, consent.Needs(plugin))
}

// unfold returns typed settings with each URL split into its parts, and keeps
// the secrets among those for storeSecrets.
func (p *Plan) unfold(typed map[string]string) (map[string]string, error) {
	settings, secrets, err := p.Plugin.Manifest.Unfold(typed)
	all := map[string]store.SecretValue{}
	maps.Copy(all, p.request.Secrets)
	for key, value := range secrets {
		all[key] = store.SecretValue{Value: value}
	}
	p.request.Secrets = all
	return settings, err
}

// storeSecrets sets the request's secrets, and with ask, asks for those still unset.
func (p *Plan) storeSecrets(ctx context.Context, ask bool) error {
	for _, key := range lists.Keys(p.request.Secrets) {
		if err := SetSecret(p.in.UI, p.Plugin, key, p.request.Secrets[key]); err != nil {
			return err
		}
	}
	if !ask || !p.NewRelease() || p.askedSecrets {
		return nil
	}
	return p.in.AskSecrets(ctx, p.Plugin, p.Current == nil && !p.Plugin.Manifest.ABI.Traits().Remote) // most servers never use their token
}

// Show gives the user the consent screen, or for an installed plugin what would change.
func (p *Plan) Show() {
	if p.Current == nil || p.firstListing() {
		p.in.UI.ShowPlugin(p.Summary)
	} else if p.needsAnswer() {
		p.in.UI.ShowUpdate(p.Headline(), p.Summary, p.Changes, p.NewRelease())
	}
}

// Headline says in one line what the plan does to an installed plugin.
func (p *Plan) Headline() string {
	name, from, to := p.Plugin.Name, p.Current.Version, p.Plugin.Version
	switch {
	case !p.NewRelease():
		return name + " " + to
	case from == to && p.Plugin.Manifest.ABI.Traits().Remote:
		return name + " as its server now lists it"
	case from == to:
		return fmt.Sprintf("%s %s (the same version, with different contents)", name, to)
	}
	return fmt.Sprintf("%s %s -> %s", name, from, to)
}

// Confirm gets the consent that the plan needs, from the request or the user.
func (p *Plan) Confirm(ctx context.Context) error {
	r, name := p.request, p.Plugin.Name
	if err := p.ConfirmPublisher(ctx); err != nil {
		return err
	}
	switch {
	case !p.needsAnswer():
		return nil
	case p.Widens():
		if r.AcceptChanges {
			return nil
		}
		refusal := fmt.Errorf("this version of %s asks for more, or changes what the model reads, so it was not installed. Read the changes marked !, and to accept them add --accept-changes", name)
		if r.Yes {
			return refusal
		}
		return consent.Ask(ctx, p.in.UI, "Accept these changes to "+name+"?", refusal)
	case r.Yes || r.AcceptChanges && p.Current != nil:
		return nil
	}
	question := "Install " + name + "?"
	if p.firstListing() {
		question = "Accept these tools of " + name + "?"
	} else if p.Current != nil {
		question = "Update " + name + "?"
	}
	return consent.Ask(ctx, p.in.UI, question, consent.ErrNeedsYes)
}

// ConfirmPublisher is the part of Confirm that asks about an unknown key.
func (p *Plan) ConfirmPublisher(ctx context.Context) error {
	if p.trusted {
		return nil
	}
	key := p.Plugin.Publisher
	if identity, _ := key.Identity(); identity != "" && p.in.UI.Interactive() {
		p.in.UI.Printf("This publisher is unknown, and anybody can sign. Check that this is who should have made it:\n  %s\n", term.Clean(describeKey(key)))
	} else if p.in.UI.Interactive() {
		p.in.UI.Printf("This publisher is unknown. Check that the author's own page gives this key:\n  %s\n", key)
	}
	err := consent.Ask(ctx, p.in.UI, "Trust this publisher?", errUnknownPublisher(key))
	p.trusted = err == nil
	return err
}
