package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
)

// ErrDeclined is the user's answer of no.
var ErrDeclined = errors.New("declined: nothing was changed")

// Show prints the consent screen, or for an installed plugin what would change.
func (p *Plan) Show() {
	ui, s := p.in.UI, p.Summary
	switch {
	case p.Current == nil || p.firstListing():
		s.Print(ui, false)
	case p.needsAnswer():
		ui.Printf("%s\n", ui.Bold(term.Clean(p.Headline())))
		s.printOrigin(ui, false)
		if len(p.Changes) > 0 {
			ui.Printf("\n%s\n", ui.Bold("Changes (! gives it more power, or alters what the model reads)"))
			printChanges(ui, p.Changes)
		} else if p.NewRelease() {
			ui.Printf("\nIt asks for the same permissions, and describes its tools in the same words.\n")
		}
		ui.Printf("\n")
		s.PrintPowers(ui, "It")
	default:
		return
	}
	ui.Printf("\n")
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
		return p.ask(ctx, "Accept these changes to "+name+"?", refusal)
	case r.Yes || r.AcceptChanges && p.Current != nil:
		return nil
	}
	question := "Install " + name + "?"
	if p.firstListing() {
		question = "Accept these tools of " + name + "?"
	} else if p.Current != nil {
		question = "Update " + name + "?"
	}
	return p.ask(ctx, question, errors.New("there is no terminal to ask on: to accept the permissions above, add --yes"))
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
	err := p.ask(ctx, "Trust this publisher?", errUnknownPublisher(key))
	p.trusted = err == nil
	return err
}

func (p *Plan) ask(ctx context.Context, question string, unasked error) error {
	switch yes, err := p.in.UI.Confirm(ctx, question); {
	case errors.Is(err, term.ErrNoTerminal):
		return unasked
	case err == nil && !yes:
		return ErrDeclined
	default:
		return err
	}
}

// Report says what Commit did, and what the plugin still needs.
func (p *Plan) Report() {
	ui, plugin := p.in.UI, p.Plugin
	name, version := plugin.Name, term.Clean(plugin.Manifest.Version)
	switch {
	case p.Current == nil && Unlisted(plugin):
		ui.Printf("Installed %s, with no tools yet.\n", name)
	case p.Current == nil || p.firstListing():
		ui.Printf("Installed %s %s, with %s.\n", name, version, term.Count(len(lists.Filter(plugin.Catalog.Tools, plugin.Enabled)), "tool"))
	case p.Current.Digest != plugin.Digest && plugin.Manifest.ABI.Traits().Remote:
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
	PrintNeeds(ui, Needs(plugin))
}
