package manage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// An entrySync brings one of a project's plugins in line with its entry.
type entrySync struct {
	in      session
	answers Answers
	name    string
	entry   project.Entry
	// old is the entry as it was last accepted, or nil for a new plugin.
	old *project.Entry

	plan *install.Plan
}

func (s *entrySync) run(ctx context.Context) error {
	st := s.in.Store
	grant, err := s.entry.Grant(st.ProjectDir())
	if err != nil {
		return err
	}
	p, err := st.Plugin(s.name)
	if err == nil && s.old != nil && s.entry.Equal(*s.old) {
		s.in.UI.Printf("%s is up to date.\n", s.name)
		return s.finish(ctx, p, false)
	}
	if err := s.makePlan(ctx, grant); err != nil {
		return err
	}
	if err := s.confirm(ctx); err != nil {
		return err
	}
	if s.plan.Replaces {
		if err := st.Remove(s.name); err != nil {
			return err
		}
	}
	if err := s.plan.Commit(ctx); err != nil {
		return err
	}
	if err := project.Accept(st, func(a *project.Accepted) { a.Entries[s.name] = s.entry }); err != nil {
		return err
	}
	s.in.UI.Printf("%s %s is now served in this project.\n", s.name, s.plan.Plugin.Manifest.Version)
	return s.finish(ctx, s.plan.Plugin, s.old == nil)
}

func (s *entrySync) finish(ctx context.Context, p *store.Plugin, isNew bool) error {
	// One that waited only for consent lists now. For any other, the needs say what is left.
	p, err := s.in.list(ctx, p, s.answers.Yes)
	if errors.Is(err, consent.ErrDeclined) {
		return err
	}
	if s.in.UI.Interactive() && !s.answers.Yes {
		if err := s.in.AskSecrets(ctx, p, isNew && !p.Manifest.ABI.Traits().Remote); err != nil {
			return err
		}
		if p.Unlisted() {
			s.in.offerSignIn(ctx, p)
			return nil
		}
	}
	consent.TellNeeds(s.in.UI, consent.Needs(p))
	return nil
}

func (s *entrySync) makePlan(ctx context.Context, grant manifest.Grant) (err error) {
	e, dir := s.entry, s.in.Store.ProjectDir()
	if current, err := s.in.Store.Record(s.name); err == nil {
		// Folders outside the project are the user's own grants, and no business of the file's.
		grant.Paths = append(grant.Paths, lists.Filter(current.Grant.Paths, func(p manifest.PathGrant) bool { return !grants.Within(p.Path, dir) })...)
	}
	r := source.Request{
		Source: e.Source, As: s.name, Options: e.Options, Grant: grant, FreshGrant: true,
		Key: pack.Key(e.Publisher), Digest: e.Digest, Yes: s.answers.Yes, AllowDowngrade: true, FromProject: true,
		Trusts: s.answers.Keys, ReadOnly: e.ReadOnly, DisabledTools: e.DisabledTools,
	}
	if strings.HasPrefix(e.Source, ".") {
		r.Source = filepath.Join(dir, e.Source)
	} else if source.KindOf(e.Source).Prefix == "" && !slices.Contains(store.BundledNames(), e.Source) && !filepath.IsAbs(e.Source) {
		return fmt.Errorf("%w (a file or folder in the project starts with ./)", textfile.Unknown("source", e.Source, store.BundledNames()))
	}
	if r.Unsigned, err = s.acceptsUnsigned(ctx); err != nil {
		return err
	}
	s.plan, err = s.in.Plan(ctx, r)
	return err
}

// acceptsUnsigned asks, before anything is fetched, about code that nobody vouches for.
func (s *entrySync) acceptsUnsigned(ctx context.Context) (bool, error) {
	e := s.entry
	switch {
	case e.Publisher != "" || slices.Contains(store.BundledNames(), e.Source) || source.KindOf(e.Source).NoCode:
		return false, nil
	case s.answers.Unsigned || s.old != nil && s.old.Publisher == "" && s.old.Source == e.Source:
		return true, nil
	case s.answers.Yes || !s.in.UI.Interactive():
		return false, nil // it may yet turn out to be signed; if not, the refusal names the flag
	}
	question := fmt.Sprintf("%s comes from %q, with no publisher to show who made it. Look at it all the same?", s.name, e.Source)
	return true, consent.Ask(ctx, s.in.UI, question, nil)
}

func (s *entrySync) confirm(ctx context.Context) error {
	p, ui := s.plan, s.in.UI
	if s.old == nil && p.Widens() { // it is installed here, though the file never had it
		s.old = &s.entry
	}
	if s.old == nil {
		ui.ShowPlugin(p.Summary)
		if err := p.ConfirmPublisher(ctx); err != nil || s.answers.Yes {
			return err
		}
		return consent.Ask(ctx, ui, "Use "+s.name+" in this project?", consent.ErrNeedsYes)
	}
	more := s.more()
	if len(more) > 0 {
		p.Show()
	}
	if err := p.ConfirmPublisher(ctx); err != nil {
		return err
	}
	return s.in.confirmMore(ctx, s.name, more, s.answers)
}

// more lists what the plan gives beyond what was accepted.
func (s *entrySync) more() []string {
	p, more := s.plan, s.entry.Beyond(*s.old)
	if old, err := s.in.Store.Record(s.name); s.plan.Replaces && err == nil && old.Owner() == p.Plugin.Owner() {
		return append(more, "another plugin from the same place, which gets this one's secrets and storage")
	} else if s.plan.Replaces {
		return append(more, "another plugin under this name, which starts with no secrets or storage")
	}
	if semver.Compare("v"+p.Plugin.Version, "v"+p.Current.Version) < 0 {
		more = append(more, "a lower version, "+p.Plugin.Version)
	}
	regained := grants.Without(p.Plugin.Grant, p.Current.Grant)
	// A folder that was writable may become readable.
	folders := lists.Filter(regained.Paths, func(path manifest.PathGrant) bool {
		path.Write = true
		return !slices.Contains(p.Current.Grant.Paths, path)
	})
	if p.Widens() {
		more = append(more, "a version with the changes marked ! above")
	} else if len(more) == 0 && (len(folders)+len(regained.HTTP)+len(regained.TCP) > 0 || !grants.Same(regained.Accepted, manifest.Capabilities{})) {
		more = append(more, "a permission that you had revoked")
	}
	return more
}
