package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// UpdateRequest completes r, which holds the user's answers and perhaps another
// source, as the request that updates the plugin installed as name.
func (in *Installer) UpdateRequest(name string, r source.Request) (source.Request, error) {
	current, err := in.Store.Record(name)
	if err != nil {
		return r, err
	}
	if r.Source == "" {
		r.Entry = current.Entry
	}
	r.Source, r.As, r.Updating = cmp.Or(r.Source, current.Source), name, true
	r.Unsigned = current.Publisher == ""
	if source.KindOf(r.Source).Prefix == source.KindOf(current.Source).Prefix {
		r.Options = current.Options
	}
	return r, nil
}

// findCurrent is checkReplaced, except that a project's file may give a name to another plugin.
func (p *Plan) findCurrent(context.Context) error {
	err := p.checkReplaced()
	if err != nil && p.request.FromProject && !errors.As(err, new(*store.NewerFormatError)) {
		p.Replaces, p.Current, p.old, err = true, nil, nil, nil
	}
	return err
}

// checkReplaced holds a plugin that takes an installed name to that one's
// publisher and version.
func (p *Plan) checkReplaced() (err error) {
	if p.request.Inspecting {
		return nil
	}
	st, next := p.in.Store, p.Plugin
	if p.Current, err = st.Record(next.Name); errors.Is(err, store.ErrNotInstalled) {
		return nil
	} else if _, newer := errors.AsType[*store.NewerFormatError](err); newer {
		return err
	} else if err != nil {
		return fmt.Errorf("%w. To start afresh: %s", err, term.Command("remove", next.Name))
	}
	current := p.Current
	if current.Signature != nil && next.Signature == nil && next.Publisher == "" {
		return fmt.Errorf("%s is refused: the installed release was signed by %s, and this one has no signature or provenance. A stolen token looks like that. If its author confirms it, first run: %s",
			next.Name, current.Signature.Signer.Short(), term.Command("remove", next.Name))
	}
	otherSigner := current.Signature != nil && next.Signature != nil && current.Signature.Signer != next.Signature.Signer
	if otherSigner || current.Publisher != next.Publisher && !p.replacesKey() || current.Bundled != next.Bundled || next.Bundled && current.Source != next.Source {
		return errOtherPublisher(current, &next.Record)
	}
	if !next.Bundled && semver.Compare("v"+next.Version, "v"+current.Version) < 0 && !p.request.AllowDowngrade {
		return fmt.Errorf("%s %s is a lower version than the installed %s, and may have faults that were since fixed. To downgrade on purpose, add --allow-downgrade; to undo the last update: %s",
			next.Name, next.Version, current.Version, term.Command("rollback", next.Name))
	}
	if old, err := st.Load(current); err == nil {
		p.old, p.oldModule = &manifest.Version{Manifest: old.Consented(), Catalog: old.Catalog}, old.ModuleDigest
		if was, is := old.Manifest.Name, next.Manifest.Name; was != is {
			return fmt.Errorf("the name %s is taken by the plugin %s, and this one is %s. Choose another name with --as, or first run: %s",
				next.Name, was, is, term.Command("remove", next.Name))
		}
	}
	return nil
}

// replacesKey reports whether the installed plugin's key has signed over to another.
func (p *Plan) replacesKey() bool {
	return p.Current != nil && p.Current.Publisher != p.Plugin.Publisher && slices.Contains(p.replacedKeys, p.Current.Publisher)
}

func errOtherPublisher(current, next *store.Record) error {
	install := []string{"install", credential.Redact(next.Source), "--as", next.Name}
	if identity, _ := next.Publisher.Identity(); identity != "" {
		install = append(install, "--identity", "IDENTITY", "--issuer", "URL")
	} else if next.Publisher != "" {
		install = append(install, "--key", "KEY")
	} else if !next.Bundled {
		install = append(install, "--unsigned")
	}
	return fmt.Errorf(`%s is refused: it has a different publisher from the installed one
  installed  %s
  offered    %s
To keep both, install this one with --as OTHER-NAME. To replace the installed
one, whose secrets and storage this one will not get:
  %s
  %s`, next.Name, publisherOf(current), publisherOf(next), term.Command("remove", next.Name), term.Command(install...))
}

func publisherOf(r *store.Record) string {
	switch {
	case r.Bundled:
		return "mcprun's bundled " + r.Source
	case r.Signature != nil:
		return describeKey(r.Signature.Signer)
	case r.Publisher == "":
		return "unsigned, with no key"
	}
	return describeKey(r.Publisher)
}

func describeKey(key pack.Key) string {
	if identity, issuer := key.Identity(); identity != "" {
		return identity + ", vouched for by " + issuer
	}
	return fmt.Sprintf("key %s (%s)", key.ID(), key)
}

// carryOver gives the new release all that the user decided about the old one.
func (p *Plan) carryOver() {
	current, next := p.Current, p.Plugin
	offered, newKey := next.Record, p.replacesKey()
	next.Record = *current
	next.Release, next.BundledManifest = offered.Release, offered.BundledManifest

	is := manifest.Version{Manifest: next.Manifest, Catalog: next.Catalog}
	was := is
	if p.old != nil {
		was = *p.old
	} else if current.Digest != next.Digest {
		// With nothing to compare it to, all of the new release is new.
		was = manifest.Version{Manifest: &manifest.Manifest{}, Catalog: &manifest.Catalog{}}
	}
	if p.awaitsGrant() {
		is.Catalog = was.Catalog // they are compared once it has listed them
	}
	if p.firstListing() {
		was = is // it is shown whole, as at an install
	}
	p.Changes = manifest.Diff(was, is)
	if next.Bundled {
		// Its wording is trusted as the binary is, and already in use.
		p.Changes = lists.Filter(p.Changes, store.GivesPower)
	}
	// For an unsigned plugin, its source is all that stands for a publisher.
	if offered.Origin != "" && !p.Fetched.Continues(current.Source) {
		next.Always, next.AlwaysFlow, next.AlwaysSites = nil, false, nil // they were answers about other code
		p.Changes = append(p.Changes, manifest.Change{Subject: "source", Old: credential.Redact(current.Source), New: credential.Redact(next.Source), Widens: true})
	}

	kept, dropped := grants.Split(next.Manifest, current.Grant)
	next.Grant = grants.Merge(kept, grants.NewlyDeclared(was.Manifest, next.Manifest, current.Grant))
	if p.request.FreshGrant {
		next.Grant, dropped = next.Manifest.Consent(), manifest.Grant{}
	}
	if current.Digest != next.Digest && !p.firstListing() {
		next.Previous = &store.Previous{Release: current.Release, Dropped: dropped}
	}
	if newKey {
		// A key is often replaced because it has leaked, so no rollback leads back to it.
		next.Publisher, next.FirstPublisher, next.Previous = offered.Publisher, cmp.Or(current.FirstPublisher, current.Publisher), nil
		p.Changes = append(p.Changes, manifest.Change{Subject: "publisher's key, by a statement that the old key signed", Old: string(current.Publisher), New: string(next.Publisher), Widens: true})
	}
	forgetAnswers(&next.Record, was, is, p.Changes)
}

// forgetAnswers takes back each "always" that was an answer about something else.
func forgetAnswers(r *store.Record, was, is manifest.Version, changes []manifest.Change) {
	r.Always = slices.DeleteFunc(slices.Clone(r.Always), func(name string) bool {
		return !grants.Same(was.Catalog.Tool(name), is.Catalog.Tool(name))
	})
	if slices.ContainsFunc(changes, store.GivesPower) {
		r.AlwaysFlow, r.AlwaysSites = false, nil
	}
}

// Rollback returns a plugin to the release before its last update, which the
// user accepted then. The one it leaves becomes the previous one.
func Rollback(st *store.Store, name string) (from, to string, changes []manifest.Change, err error) {
	err = st.Update(name, func(r *store.Record) error {
		if r.Bundled {
			return fmt.Errorf("%s is bundled, so its version is this mcprun's own and cannot be rolled back", name)
		}
		if r.Previous == nil {
			return fmt.Errorf("%s has no previous version: it has not been updated since it was installed, or its publisher's key was replaced", name)
		}
		if r.Previous.Unconfined() && !r.Unconfined() {
			return fmt.Errorf("the previous version of %s was unconfined, which only that flag gives: install it again with --unconfined", name)
		}
		current, previous := *r, *r.Previous
		r.Release = previous.Release
		back, err := st.Load(r)
		if err != nil || st.Verify(r) != nil {
			return fmt.Errorf("the files of %s %s are damaged. Install that version again, with --allow-downgrade", name, previous.Version)
		}
		kept, dropped := grants.Split(back.Manifest, current.Grant)
		r.Grant = grants.Merge(kept, previous.Dropped)
		r.Previous = &store.Previous{Release: current.Release, Dropped: dropped}

		is := manifest.Version{Manifest: back.Manifest, Catalog: back.Catalog}
		was := manifest.Version{Manifest: back.Manifest, Catalog: &manifest.Catalog{}}
		if left, err := st.Load(&current); err == nil {
			was = manifest.Version{Manifest: left.Manifest, Catalog: left.Catalog}
			changes = manifest.Diff(was, is)
		}
		forgetAnswers(r, was, is, changes)
		from, to = current.Version, previous.Version
		return nil
	})
	return from, to, changes, err
}

// firstListing reports whether the plan only gives an Unlisted plugin its catalog.
func (p *Plan) firstListing() bool {
	sameCode := p.Current != nil && p.Current.BareDigest != "" && p.Current.BareDigest == p.Plugin.BareDigest
	return p.old != nil && (p.Plugin.Manifest.ABI.Traits().Remote || sameCode) && p.old.Catalog.Empty() && !p.Plugin.Catalog.Empty() && grants.Same(p.old.Manifest, p.Plugin.Manifest)
}
