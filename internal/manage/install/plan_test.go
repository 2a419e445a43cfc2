package install

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// The source "text:" is followed by a manifest's capabilities and the like.
func init() {
	source.Register(source.Kind{Prefix: "text:", Fetch: func(_ context.Context, _ *source.Env, r *source.Request) (*source.Fetched, error) {
		module := &wasmtest.Module{Pages: 1}
		module.Func("_start", "", "")
		text := "name = 'demo'\nversion = '1.0.0'\nabi = 'command'\n" + strings.TrimPrefix(r.Source, "text:") + "\n[[tools]]\nname = 'same'"
		pkg, err := pack.New(pack.Files{pack.ManifestFile: []byte(text), "plugin.wasm": module.Bytes()})
		return &source.Fetched{Package: pkg, Origin: "text"}, err
	}})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// absent is a user who sees nothing, and cannot be asked.
type absent struct{ consent.User }

func (absent) Interactive() bool                                            { return false }
func (absent) Working(string) func()                                        { return func() {} }
func (absent) ShowPlugin(*consent.Summary)                                  {}
func (absent) ShowUpdate(string, *consent.Summary, []manifest.Change, bool) {}

func newInstaller(t *testing.T) *Installer {
	rt := runtime.New(runtime.Options{})
	t.Cleanup(rt.Close)
	return &Installer{source.Env{Probe: sandbox.Probe{Store: store.Open(t.TempDir()), UI: absent{}, Runtime: rt}}}
}

func (in *Installer) Install(ctx context.Context, r source.Request) (*Plan, error) {
	plan, err := in.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return plan, plan.Run(ctx)
}

func accepting(text string) source.Request {
	return source.Request{Source: "text:" + text, Unsigned: true, Yes: true, AcceptChanges: true}
}

func TestAnUpdateDoesNotUndoARevoke(t *testing.T) {
	in := newInstaller(t)
	must(in.Install(t.Context(), accepting(`capabilities.http = ["https://a.example", "https://b.example"]`)))
	next := accepting(`capabilities.http = ["https://a.example", "https://b.example", "https://c.example"]`)
	plan := must(in.Plan(t.Context(), next))
	must(in.Store.Change("demo", func(p *store.Plugin) error {
		return grants.Revoke(p, manifest.Grant{HTTP: []string{"https://a.example"}})
	}))
	if err := plan.Commit(t.Context()); err == nil || !strings.Contains(err.Error(), "meanwhile") {
		t.Errorf("a plan made before the revoke: %v", err)
	}
	if got := must(in.Install(t.Context(), next)).Plugin.Grant.Accepted.HTTP; !slices.Equal(got, []string{"https://b.example", "https://c.example"}) {
		t.Errorf("granted %q", got)
	}
}

func TestRollbackRestoresWhatTheUpdateDroppedButNotWhatWasRevoked(t *testing.T) {
	for _, revoked := range []bool{false, true} {
		in, first := newInstaller(t), accepting(`capabilities = { files = "write", http = ["*"] }`)
		first.Grant.Paths = []manifest.PathGrant{{Path: t.TempDir(), Write: true}}
		must(in.Install(t.Context(), first))
		if g := must(in.Install(t.Context(), accepting(`capabilities.files = "read"`))).Plugin.Grant; g.Paths[0].Write || g.Accepted.HTTP != nil {
			t.Fatalf("the narrower version has %+v", g)
		}
		if revoked {
			must(0, in.Store.Update("demo", func(r *store.Record) error { grants.RevokeAll(r); return nil }))
		}
		_, _, _, err := Rollback(in.Store, "demo")
		p := must(in.Store.Plugin("demo"))
		if got := consent.Reach(p); err != nil || revoked && got != nil || !revoked && !slices.Equal(got, []string{"writes files", "any site"}) {
			t.Errorf("revoked = %v: it reaches %q, %v", revoked, got, err)
		}
	}
}

func TestAnAlwaysAnswerLastsWhileItsToolIsTheSame(t *testing.T) {
	in := newInstaller(t)
	must(in.Install(t.Context(), accepting("[[tools]]\nname = 'wipe'\ndescription = 'Deletes one.'")))
	must(0, in.Store.Update("demo", func(r *store.Record) error { r.Always, r.AlwaysFlow = []string{"wipe", "same"}, true; return nil }))
	p := must(in.Install(t.Context(), accepting("[[tools]]\nname = 'wipe'\ndescription = 'Deletes all.'"))).Plugin
	if !slices.Equal(p.Always, []string{"same"}) || !p.AlwaysFlow {
		t.Errorf("after a rewording: %q, flow %v", p.Always, p.AlwaysFlow)
	}
	if must(in.Install(t.Context(), accepting("capabilities.storage = true"))).Plugin.AlwaysFlow {
		t.Error("the flow answer outlived a new capability")
	}
}

func TestAPinnedDigestMustMatch(t *testing.T) {
	in, r := newInstaller(t), accepting("")
	r.Digest = must(in.Plan(t.Context(), r)).Plugin.Digest
	must(in.Plan(t.Context(), r))
	r.Source += "description = 'Other.'"
	if _, err := in.Plan(t.Context(), r); err == nil || !strings.Contains(err.Error(), "not the pinned") {
		t.Errorf("got %v", err)
	}
}
