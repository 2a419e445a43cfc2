package install

import (
	"context"
	"fmt"

	"github.com/mcprun/mcprun/internal/manage/consent"
)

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
	if p.in.UI.Interactive() {
		p.in.UI.Printf("This publisher is unknown. Check that the author's own page gives this key:\n  %s\n", key)
	}
	err := consent.Ask(ctx, p.in.UI, "Trust this publisher?", errUnknownPublisher(key))
	p.trusted = err == nil
	return err
}
