package install

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// The source "text:" is followed by a manifest's capabilities and the like.
func init() {
	Register(Source{Prefix: "text:", Fetch: func(_ context.Context, _ *Installer, r *Request) (*Fetched, error) {
		module := &wasmtest.Module{Pages: 1}
		module.Func("_start", "", "")
		text := "name = 'demo'\nversion = '1.0.0'\nabi = 'command'\n" + strings.TrimPrefix(r.Source, "text:") + "\n[[tools]]\nname = 'same'"
		pkg, err := pack.New(pack.Files{pack.ManifestFile: []byte(text), "plugin.wasm": module.Bytes()})
		return &Fetched{Package: pkg, Origin: "text:"}, err
	}})
}

func newInstaller(t *testing.T) *Installer {
	rt := runtime.New(runtime.Options{})
	t.Cleanup(rt.Close)
	return &Installer{Store: store.Open(t.TempDir()), UI: term.New(nil, io.Discard), Runtime: rt}
}

func accepting(text string) Request {
	return Request{Source: "text:" + text, Unsigned: true, Yes: true, AcceptChanges: true}
}

func TestAnUpdateDoesNotUndoARevoke(t *testing.T) {
	in := newInstaller(t)
	must(in.Install(t.Context(), accepting(`capabilities.http = ["https://a.example", "https://b.example"]`)))
	next := accepting(`capabilities.http = ["https://a.example", "https://b.example", "https://c.example"]`)
	plan := must(in.Plan(t.Context(), next))
	must(Change(in.Store, "demo", func(p *store.Plugin) error { return Revoke(p, manifest.Grant{HTTP: []string{"https://a.example"}}) }))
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
			must(0, in.Store.Update("demo", func(r *store.Record) error { RevokeAll(r); return nil }))
		}
		_, _, err := in.Rollback("demo")
		p := must(in.Store.Plugin("demo"))
		if got := Reach(p); err != nil || revoked && got != nil || !revoked && !slices.Equal(got, []string{"writes files", "any site"}) {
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

func TestCarryingAGrantNeverWidensOrLosesIt(t *testing.T) {
	rules := []string{"https://a.example", "GET https://b.example/v1/*", "https://*.c.example", "*"}
	some := rapid.SliceOfDistinct(rapid.SampledFrom(rules), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		m := &manifest.Manifest{Capabilities: manifest.Capabilities{HTTP: some.Draw(t, "declared"), Storage: rapid.Bool().Draw(t, "declares storage")}}
		g := manifest.Grant{HTTP: some.Draw(t, "typed"), Accepted: manifest.Capabilities{HTTP: some.Draw(t, "accepted"), Storage: rapid.Bool().Draw(t, "storage")}}
		kept, dropped := split(m, g)
		if err := m.Covers(kept); err != nil || !sameJSON(without(kept, g), manifest.Grant{}) || !sameJSON(without(g, merge(kept, dropped)), manifest.Grant{}) {
			t.Fatalf("kept %+v, dropped %+v, %v", kept, dropped, err)
		}
	})
}
