package lineup

import (
	"errors"
	"os"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/runtime"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open serves the plugins a and b, whose tool say prints a word.
func open(t *testing.T) (*Live, *store.Store) {
	st, rt := store.Open(t.TempDir()), runtime.New(runtime.Options{})
	t.Cleanup(rt.Close)
	text := "name = 'hello'\nversion = '1.0.0'\nabi = 'command'\ninstructions = 'Call hello_say, not hello_says.'\ntools = [{ name = 'say', risk = 'read' }]"
	pkg, err := pack.New(pack.Files{pack.ManifestFile: []byte(text), "plugin.wasm": wasmtest.Saying("word")})
	must(t, err)
	catalog, err := pkg.Manifest.Catalog()
	must(t, errors.Join(err, pkg.SetCatalog(catalog)))
	for _, name := range []string{"a", "b"} {
		must(t, st.Install(name, pkg, func(*store.Record) (*store.Record, error) { return &store.Record{}, nil }))
	}
	v, err := Open(Options{Scope: policy.Scope{User: st}, Runtime: rt})
	must(t, err)
	return v, st
}

func answers(t *testing.T, p *Plugin) bool {
	result, err := p.Runner.CallTool(t.Context(), nil, "say", []byte("{}"))
	return err == nil && !result.IsError
}

func limit(t *testing.T, st *store.Store, name string) {
	must(t, st.Update(name, func(r *store.Record) error { r.Limits.Memory = 8 << 20; return nil }))
}

func TestAdviceNamesToolsAsTheyAreServed(t *testing.T) {
	v, _ := open(t)
	if got, want := v.Current().Instructions(), "a: Call a_say, not hello_says.\n\nb: Call b_say, not hello_says."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARunnerIsKeptUntilWhatItIsMadeFromChanges(t *testing.T) {
	v, st := open(t)
	first := v.Current()
	if v.Current() != first {
		t.Fatal("the lineup changed by itself")
	}
	must(t, st.Update("a", func(r *store.Record) error { r.Rate = new(5); return nil }))
	limit(t, st, "b")
	next, release := v.Use()
	defer release()
	if a := next.Plugin("a"); a.Runner != first.Plugin("a").Runner || a.Guards.Rate.Value != 5 {
		t.Error("a new guard replaced the runner, or is not in force")
	}
	if next.Plugin("b").Runner == first.Plugin("b").Runner {
		t.Error("a new limit kept the runner")
	}
}

func TestARunnerOutlivesItsLastCallAndNoMore(t *testing.T) {
	v, st := open(t)
	held, release := v.Use()
	// The second lineup takes b's runner over, and the third drops it.
	limit(t, st, "a")
	v.Current()
	must(t, st.Remove("b"))
	if v.Current().Plugin("b") != nil {
		t.Fatal("the removed plugin is served")
	}
	for range 20 {
		if !answers(t, held.Plugin("a")) || !answers(t, held.Plugin("b")) {
			t.Fatal("a runner was closed under a call")
		}
	}
	release()
	testkit.Eventually(t, "both old runners to close", func() bool { return !answers(t, held.Plugin("a")) && !answers(t, held.Plugin("b")) })
	if !answers(t, v.Current().Plugin("a")) {
		t.Error("the current runner was closed")
	}
}

func TestAViewLastsAsLongAsItsRunner(t *testing.T) {
	v, st := open(t)
	old := v.Current().Plugin("a")
	v.ShowTools(old, []string{"never-accepted"})
	if limit(t, st, "b"); v.Current().Tool("a_say") != nil || v.Current().Tool("b_say") == nil {
		t.Fatal("another plugin's change undid the view")
	}
	limit(t, st, "a")
	v.Current()
	if v.ShowTools(old, nil); v.Current().Tool("a_say") == nil {
		t.Error("a replaced runner still hides a tool")
	}
}

func TestWrongSettingsLeaveTheEarlierOnesAndNotTheEarlierGrants(t *testing.T) {
	v, st := open(t)
	must(t, os.WriteFile(st.ConfigPath(), []byte("max_output = 7"), 0o600))
	v.Current()
	must(t, os.WriteFile(st.ConfigPath(), []byte("max_output = -70"), 0o600))
	must(t, st.Remove("a"))
	if l := v.Current(); l.Guards.MaxOutput.Value != 7 || l.Plugin("a") != nil || len(l.Skipped) != 1 {
		t.Errorf("max_output is %+v, and skipped %+v", l.Guards.MaxOutput, l.Skipped)
	}
	if _, err := Open(v.options); err == nil {
		t.Error("a new server starts with them")
	}
}
