package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// An Installer installs into the store of its Env.
type Installer struct{ source.Env }

// A Plan is a plugin that has been fetched and checked, and not yet stored.
type Plan struct {
	// Plugin is the plugin as it would be installed, and after Commit as it is.
	Plugin *store.Plugin
	// Summary is what the consent screen says of it.
	Summary *consent.Summary
	// Current is the record that it replaces, or nil.
	Current *store.Record
	// Changes is how it differs from the installed version.
	Changes []manifest.Change
	// Replaces is set when a project's file gives the name to another plugin, which starts afresh.
	Replaces bool
	Fetched  *source.Fetched

	in      *Installer
	request source.Request
	// trusted is set once the user has accepted the publisher, if there is one.
	trusted bool
	// replacedKeys have handed over to the publisher.
	replacedKeys []pack.Key
	// old is the installed version, or nil if there is none or it is damaged.
	old       *manifest.Version
	oldModule string
	// offered is the plugin's record before anything was decided.
	offered      store.Record
	askedSecrets bool
	// readGit asks git once, however often the record is worked out.
	readGit func() (string, error)
}

// Plan fetches and checks what r asks for. It compiles a module only to ask for
// a catalog that the source lacks, and so never one that has a publisher. If a
// server gives that only under its grant, Plan first asks the user for the grant.
func (in *Installer) Plan(ctx context.Context, r source.Request) (*Plan, error) {
	p := &Plan{in: new(*in), request: r}
	p.in.Limits = r.Limits
	for _, step := range []func(context.Context) error{p.fetch, p.checkPolicy, p.checkPublisher, p.findCurrent, p.readCatalog, p.decide, p.listUnderGrant} {
		if err := step(ctx); err != nil {
			p.logRefusal(err)
			return nil, p.offerLimit(err)
		}
	}
	return p, nil
}

func (p *Plan) fetch(ctx context.Context) (err error) {
	r, kind := &p.request, source.KindOf(p.request.Source)
	if kind.Resolve != nil {
		if err := kind.Resolve(ctx, &p.in.Env, r); err != nil {
			return err
		}
		kind = source.KindOf(r.Source)
	}
	if r.As != "" {
		if err := manifest.CheckName(r.As); err != nil {
			return err
		}
	}
	if r.Grant, err = grants.Check(p.in.Store, r.Grant); err != nil {
		return err
	}
	for _, option := range slices.Sorted(maps.Keys(r.Options)) {
		if !slices.ContainsFunc(kind.Options, func(o source.Option) bool { return o.Name == option }) {
			return fmt.Errorf("%s does not take the option %q, which is for another kind of source", credential.Redact(r.Source), option)
		}
	}
	if r.Unconfined && !kind.Server {
		return errors.New("--unconfined is for a native server: the sources pypi:, exec: and npm:, or a script")
	}
	if neverSigned := kind.Server && !kind.Provenance; neverSigned && !r.Unsigned && r.Unconfined {
		return fmt.Errorf("%s is unsigned, so nothing shows who made it or that it is unchanged. To install it all the same, add --unsigned", credential.Redact(r.Source))
	} else if neverSigned && !r.Unsigned {
		return source.Unsigned(r.Source)
	}
	if err := checkPolicyEarly(kind, r); err != nil {
		return err
	}
	if r.Listing {
		kind = source.Stored
	}
	if p.Fetched, err = kind.Fetch(ctx, &p.in.Env, r); err != nil {
		return err
	}

	f := p.Fetched
	f.Source = cmp.Or(f.Source, r.Source)
	if pkg := f.Package; pkg != nil {
		record := store.Record{Name: pkg.Manifest.Name, Publisher: pkg.Publisher}
		if pkg.Publisher == "" {
			record.Origin = cmp.Or(f.Origin, f.Source)
			pkg.Publisher = p.signerAsPublisher(cmp.Or(r.As, record.Name))
			record.Publisher = pkg.Publisher
		}
		p.Plugin = p.in.Store.Unstored(record, pkg, "")
	} else if p.Plugin, err = p.in.Store.Bundled(r.Source); err != nil {
		return err
	}
	if pkg := f.Package; pkg != nil {
		if p.replacedKeys, err = pkg.Replaced(); err != nil {
			return fmt.Errorf("%s is refused: %w", pkg.Manifest.Name, err)
		} else if len(p.replacedKeys) > 0 {
			p.Plugin.FirstPublisher = p.replacedKeys[0]
		}
	}
	p.Plugin.Name = cmp.Or(r.As, p.Plugin.Name)
	p.Plugin.Release = store.Release{Source: f.Source, Pin: f.Pin, Options: r.Options, Entry: r.Entry, Signature: f.Signature, Version: p.Plugin.Manifest.Version}
	p.Plugin.SetProgram(f.Program)
	return nil
}

// signerAsPublisher returns who signed with Sigstore, unless --unsigned says that the user
// vouches for nobody. The signer is then pinned all the same, but not trusted.
func (p *Plan) signerAsPublisher(name string) pack.Key {
	r, signature := p.request, p.Fetched.Signature
	if signature == nil {
		return ""
	}
	current, err := p.in.Store.Record(name)
	if !r.Unsigned || r.Inspecting || r.Key != "" && !r.Updating || err == nil && current.Publisher == signature.Signer {
		return signature.Signer
	}
	return ""
}

func (p *Plan) checkPublisher(context.Context) error {
	r, key := p.request, p.Plugin.Publisher
	switch {
	case r.Key != "" && key != r.Key:
		return ErrWrongKey(key, r.Key)
	case key == "":
		p.trusted = true
		// An update of a signed plugin gets a better reason from checkReplaced.
		if !p.Plugin.Bundled && !source.KindOf(r.Source).NoCode && !r.Unsigned && !r.Updating {
			return source.Unsigned(r.Source)
		}
		return nil
	}
	trusted, err := p.in.Store.Trusted()
	p.trusted = key == r.Key && !r.FromProject || slices.Contains(r.Trusts, key) || trusted.Find(key) != nil
	return err
}

// Verify returns an error unless pkg's publisher is key, or with no key, trusted.
func Verify(st *store.Store, pkg *pack.Package, key pack.Key) error {
	if key != "" || pkg.Publisher == "" {
		if pkg.Publisher != key || key == "" {
			return ErrWrongKey(pkg.Publisher, key)
		}
		return nil
	}
	trusted, err := st.Trusted()
	if err == nil && trusted.Find(pkg.Publisher) == nil {
		err = errUnknownPublisher(pkg.Publisher)
	}
	return err
}

func errUnknownPublisher(key pack.Key) error {
	if identity, _ := key.Identity(); identity != "" {
		return fmt.Errorf("the publisher is unknown: it is signed by %s, and anybody can sign. If that is who should have made it, add %s", identity, term.Quote(key.Flags()...))
	}
	return fmt.Errorf("the publisher is unknown: key %s is not trusted. If the author's own page gives this same key, add --key %s", key.ID(), key)
}

// ErrWrongKey is the refusal of a package that another publisher signed.
func ErrWrongKey(got, want pack.Key) error {
	if got == "" {
		return errors.New("the plugin is unsigned: it has no signature to check against a key")
	}
	if !got.IsMinisign() || !want.IsMinisign() {
		return fmt.Errorf("wrong publisher: it is signed by another\n  expected  %s\n  signed by %s", describeKey(want), describeKey(got))
	}
	return fmt.Errorf("wrong key: the package is signed by another publisher\n  expected  %s (%s)\n  signed by %s (%s)", want, want.ID(), got, got.ID())
}

// readCatalog completes the package, and refuses one that would hide text.
func (p *Plan) readCatalog(ctx context.Context) error {
	if p.Current != nil {
		p.in.Limits = p.in.Limits.Or(p.Current.Limits)
	}
	if pkg := p.Fetched.Package; pkg != nil {
		if err := p.in.ListWritten(ctx, *p.Plugin, pkg, &p.request, cmp.Or(p.Current, new(store.Record)).Grant.HTTP); err != nil {
			return err
		}
		if err := p.in.Complete(ctx, pkg); err != nil {
			return err
		}
		p.Plugin.Catalog, p.Plugin.Digest = pkg.Catalog, pkg.Digest()
	}
	if p.awaitsGrant() {
		p.Plugin.BareDigest = p.Plugin.Digest
	}
	p.offered = p.Plugin.Record
	if want := p.request.Digest; want != "" && want != p.Plugin.Digest {
		if p.awaitsGrant() { // its tools may be all that differs
			return fmt.Errorf("%w\nWithout its tools it does not have the pinned digest, %s", p.Fetched.Unlisted, want)
		}
		return fmt.Errorf("%s has changed: its digest is %s, not the pinned %s. Someone who has it must run `mcprun update` in the project and commit the file", credential.Redact(p.Plugin.Source), p.Plugin.Digest, want)
	}
	if p.request.Inspecting {
		return nil
	}
	return consent.RefuseHidden(p.Plugin.Manifest, p.Plugin.Catalog)
}

// decide works out the new record.
func (p *Plan) decide(ctx context.Context) (err error) {
	if p.request.Grant.Settings, err = p.unfold(p.request.Grant.Settings); err != nil {
		return err
	}
	r, next := p.request, p.Plugin
	next.Grant = next.Manifest.Consent()
	if p.Current != nil {
		p.carryOver()
	}
	next.Limits = r.Limits.Or(next.Limits)
	next.ReadOnly, next.NoPrefix = next.ReadOnly || r.ReadOnly, next.NoPrefix || r.NoPrefix
	if r.FromProject {
		next.ReadOnly, next.DisabledTools = r.ReadOnly, r.DisabledTools
	} else if r.ReadOnly {
		next.EnabledTools = nil
	}
	next.Grant = grants.WithoutReplaced(next.Grant, r.Grant)
	if previous := next.Previous; previous != nil { // or a rollback would bring the replaced rules back
		next.Previous = &store.Previous{Release: previous.Release, Dropped: grants.WithoutReplaced(previous.Dropped, r.Grant)}
	}
	p.takeGitSettings(ctx)
	if next.Grant, err = grants.Extend(next.Manifest, next.Grant, r.Grant); err != nil {
		return err
	}
	for key := range r.Secrets {
		if _, declared := next.Manifest.Secrets[key]; !declared {
			return fmt.Errorf("%s declares no secret named %s", next.Name, key)
		}
	}
	if p.Summary, err = consent.Describe(next); err != nil {
		return err
	}
	p.Summary.Notes = slices.Concat(p.Summary.Notes, r.Notes, p.Fetched.Notes)
	p.Summary.Warnings = slices.Concat(r.Warnings, p.Fetched.Warnings, p.Summary.Warnings)
	return nil
}

// Widens reports whether the plan changes an installed plugin so that it can do
// more, or so that the model reads something else.
func (p *Plan) Widens() bool {
	return slices.ContainsFunc(p.Changes, func(c manifest.Change) bool { return c.Widens })
}

// NewRelease reports whether the plan installs other files than are installed.
func (p *Plan) NewRelease() bool {
	return p.Current == nil || p.Current.Digest != p.Plugin.Digest || len(p.Changes) > 0
}

// needsAnswer reports whether the plan changes what the plugin is or may do.
func (p *Plan) needsAnswer() bool { return p.NewRelease() || p.regrants() }

func (p *Plan) regrants() bool {
	return !grants.Same(p.Current.Grant, p.Plugin.Grant) || p.Current.Limits != p.Plugin.Limits
}
