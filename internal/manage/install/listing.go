package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A server that lists no tools without its grant takes two answers: the user accepts
// the grant, the server is asked under it, and the user then accepts its tools.

// awaitsGrant reports whether the plan is for such a server, which has yet to be asked.
func (p *Plan) awaitsGrant() bool { return p.Fetched.Server != nil && p.Fetched.Unlisted != nil }

// listUnderGrant gives such a server its catalog. The plan is left with none only
// while the server waits for a secret, or for consent to a project's file.
func (p *Plan) listUnderGrant(ctx context.Context) error {
	if !p.awaitsGrant() {
		return nil
	}
	r, g := p.request, p.Plugin.Grant
	listedBefore := p.old != nil && !p.old.Catalog.Empty()
	sameCode := p.Current != nil && p.Current.BareDigest == p.Plugin.BareDigest
	switch {
	case r.Inspecting || len(g.Paths)+len(g.HTTP)+len(g.TCP)+len(g.Accepted.Env)+len(p.Plugin.Manifest.Secrets) == 0 && !r.FromProject && !p.Plugin.Unconfined():
		return p.Fetched.Unlisted
	case listedBefore && (r.Checking || r.FromProject && sameCode):
		p.Fetched.Notes = append(p.Fetched.Notes, "it lists its tools only under its grant, so they were not compared.")
		return p.pin(ctx, p.old.Catalog)
	case r.Checking || r.FromProject:
		if listedBefore {
			p.Changes = append(p.Changes, manifest.Change{Subject: "tools", Old: "those that you accepted", New: "those that it will list under its grant", Widens: true})
		}
		p.Summary.Notes = append(p.Summary.Notes, "it lists its tools only under its grant. You will see them once you have accepted that.")
		return nil
	}
	if !sameCode || p.regrants() || p.Widens() {
		if err := p.confirmListing(ctx); err != nil {
			return err
		}
	}
	missing, err := p.missingSecrets(ctx)
	if err != nil {
		return err
	}
	listing := p.in.ListGranted(ctx, *p.Plugin, p.request.Secrets)
	server := p.Fetched.Server
	server.Grant = g
	refusal := server.Refuse(listing)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case refusal == nil:
		if err := p.offerQueries(ctx, server.QueriesToStart(listing)); err != nil {
			return err
		}
		return p.pin(ctx, listing.Catalog)
	case listedBefore && p.oldModule == p.Plugin.ModuleDigest && p.Current.Pin == p.Plugin.Pin && refusal.MayWaitFor(missing):
		return p.pin(ctx, p.old.Catalog) // the same code, whose secret must be set again for a new use
	case listedBefore || !refusal.MayWaitFor(missing):
		return refusal
	}
	p.Summary.Notes = append(p.Summary.Notes, fmt.Sprintf("it lists no tools without its secret %s. You will see them once you have set that.", missing[0]))
	return nil
}

// confirmListing gets consent to the grant, before the server has any use of it.
func (p *Plan) confirmListing(ctx context.Context) error {
	ui, name := p.in.UI, p.Plugin.Name
	if p.Widens() {
		p.Show()
		if err := p.Confirm(ctx); err != nil {
			return err
		}
	}
	if p.Plugin.Unconfined() {
		ui.Printf("%s must run once, unconfined, before you can see its tools.\n\n", name)
	} else {
		ui.Printf("%s lists its tools only under its grant. It will run once under that, with no\npower to change files, and you will then see its tools.\n\n", name)
	}
	powers := *p.Summary
	powers.Notes = nil // they come with the tools
	ui.ShowPowers(name, &powers)
	if ui.Printf("\n"); p.request.Yes || p.request.AcceptChanges || p.Widens() {
		return nil
	}
	return consent.Ask(ctx, ui, "Run "+name+" to list its tools?", consent.ErrNeedsYes)
}

// offerQueries deals with the READ-POST rules without which a read-only tool could not even start its server.
func (p *Plan) offerQueries(ctx context.Context, rules []string) (err error) {
	r, ui := &p.request, p.in.UI
	for _, rule := range rules {
		yes := r.GrantMentioned
		if !yes && !r.Yes && !r.Updating && ui.Interactive() {
			if yes, err = ui.Confirm(ctx, fmt.Sprintf("Its read-only tools will need to POST, as it just did. Allow %s?", rule)); err != nil {
				return err
			}
		}
		if yes {
			r.Grant.HTTP = lists.Union(lists.Union(p.Plugin.Grant.HTTP, r.Grant.HTTP), []string{rule})
		} else {
			p.Fetched.Notes = append(p.Fetched.Notes, "its read-only tools will need to POST, which they may not. To allow that: "+term.Command("grant", p.Plugin.Name, "--http", rule))
		}
	}
	return nil
}

// missingSecrets returns the secrets that are neither stored nor given, after
// asking for them on a terminal. The answers are stored with the plugin.
func (p *Plan) missingSecrets(ctx context.Context) ([]string, error) {
	missing, err := p.Plugin.Store.Secrets(p.Plugin).Missing()
	if err != nil {
		return nil, err
	}
	missing = lists.Minus(missing, lists.Keys(p.request.Secrets))
	if p.request.Yes || !p.in.UI.Interactive() {
		return missing, nil
	}
	for _, key := range slices.Clone(missing) {
		value, err := p.in.askSecret(ctx, p.Plugin, key)
		if err != nil {
			return nil, err
		} else if value != "" {
			p.request.Secrets[key], missing = store.SecretValue{Value: value}, lists.Minus(missing, []string{key})
		}
	}
	p.askedSecrets = true
	return missing, nil
}

// pin puts a catalog in the package, and decides anew.
func (p *Plan) pin(ctx context.Context, catalog *manifest.Catalog) error {
	if err := p.Fetched.Package.SetCatalog(catalog); err != nil {
		return err
	}
	p.Fetched.Unlisted, p.Plugin.Record, p.request.Digest = nil, p.offered, "" // which has been checked
	if err := p.readCatalog(ctx); err != nil {
		return err
	}
	return p.decide(ctx)
}

// offerLimit adds to the error of a plugin that met a limit the flag that raises it.
func (p *Plan) offerLimit(err error) error {
	limit, ok := errors.AsType[*runtime.LimitError](err)
	if !ok || len(limit.Flag) == 0 || p.request.Inspecting {
		return err
	}
	return fmt.Errorf("%w\n%s", err, adopt.NextStep(p.request.Installed(), limit.Flag))
}
