package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newScope(t *testing.T) Scope { return NewScope(store.Open(t.TempDir()), t.TempDir()) }

// install records the bundled plugin source as name.
func install(t *testing.T, st *store.Store, name, source string, change func(*store.Record)) {
	t.Helper()
	p, err := st.Bundled(source)
	must(t, err)
	change(&p.Record)
	must(t, st.Install(name, nil, func(*store.Record) (*store.Record, error) { return &p.Record, nil }))
}

func resolve(t *testing.T, scope Scope, flags Flags) *Policy {
	t.Helper()
	settings, err := scope.Settings()
	must(t, err)
	return Resolve(scope, settings, flags)
}

func (p *Policy) served(name string) *Served {
	if i := slices.IndexFunc(p.Plugins, func(s Served) bool { return s.Name == name }); i >= 0 {
		return &p.Plugins[i]
	}
	return nil
}

func rateOf(p *Policy, plugin string, own *int) int {
	return p.GuardsOf(&store.Record{Name: plugin, Rate: own}).Rate.Value
}

func TestAProjectCanOnlyTightenGuards(t *testing.T) {
	scope, user := newScope(t), store.DefaultConfig()
	user.Rate = 100
	user.Plugins = map[string]store.PluginConfig{"crm": {Rate: new(0), Confirm: "destructive", Mask: []string{"card"}}}
	tighten := func(g project.Guards, crm project.Entry) *Policy {
		return Resolve(scope, Settings{User: user, Project: project.Accepted{Guards: g, Entries: map[string]project.Entry{"crm": crm}}}, Flags{})
	}
	if c := tighten(project.Guards{Rate: 9999, MaxOutput: 1 << 30}, project.Entry{}); rateOf(c, "other", nil) != 100 || c.Guards.MaxOutput.Value != user.MaxOutput || !c.Guards.FlowGuard.Value {
		t.Errorf("loosened: %+v", c)
	}
	c := tighten(project.Guards{Rate: 7, Confirm: "write"}, project.Entry{Mask: []string{"email"}})
	if crm := c.GuardsOf(&store.Record{Name: "crm"}); rateOf(c, "other", nil) != 7 || rateOf(c, "crm", nil) != 7 || !crm.ConfirmWrites.Value || !slices.Equal(crm.Mask, []string{"card", "email"}) {
		t.Errorf("not tightened: %+v, %+v", c, crm)
	}
	if rate := rateOf(c, "other", new(0)); rate != 7 {
		t.Errorf("a plugin's own limit escapes the project's: %d", rate)
	}
	if user.Rate != 100 || len(user.Plugins["crm"].Mask) != 1 {
		t.Error("the user's own configuration was changed")
	}
	user.Plugins["crm"] = store.PluginConfig{}
	if rate := rateOf(tighten(project.Guards{}, project.Entry{}), "crm", new(5000)); rate != 5000 {
		t.Errorf("a project with no rate holds a plugin to %d", rate)
	}
	if rate := rateOf(tighten(project.Guards{Rate: 7}, project.Entry{Rate: 3}), "crm", new(5000)); rate != 3 {
		t.Errorf("an entry's rate of 3 gives %d", rate)
	}
}

func TestAValueNamesTheLayerThatDecidedIt(t *testing.T) {
	usual := store.DefaultConfig().MaxOutput
	for _, c := range []struct {
		user, project int
		flags         Flags
		want          Setting[int]
	}{
		{usual, 0, Flags{}, Setting[int]{usual, Default}},
		{100, 0, Flags{}, Setting[int]{100, User}},
		{100, 0, Flags{MaxOutput: new(0)}, Setting[int]{0, Flag}},
		{100, 500, Flags{}, Setting[int]{100, User}},
		{0, 500, Flags{}, Setting[int]{500, Project}},
		{100, 500, Flags{MaxOutput: new(0)}, Setting[int]{500, Project}},
		{900, 500, Flags{MaxOutput: new(200)}, Setting[int]{200, Flag}},
		{100, 500, Flags{Unpaged: true}, Setting[int]{0, Flag}},
	} {
		settings := Settings{User: &store.Config{MaxOutput: c.user}, Project: project.Accepted{Guards: project.Guards{MaxOutput: c.project}}}
		if got := Resolve(newScope(t), settings, c.flags).Guards.MaxOutput; got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestLimitsComeFromTheUserThenTheManifest(t *testing.T) {
	p := &store.Plugin{Manifest: &manifest.Manifest{}}
	if got := LimitsOf(p); got != (Limits{manifest.DefaultLimits(), Default, Default}) {
		t.Errorf("with none set: %+v", got)
	}
	p.Manifest.Limits, p.Limits = manifest.Limits{Timeout: 5, Memory: 6}, manifest.Limits{Memory: 7}
	if got := LimitsOf(p); got.Timeout != 5 || got.TimeoutFrom != Manifest || got.Memory != 7 || got.MemoryFrom != User {
		t.Errorf("with both: %+v", got)
	}
}

func TestAProjectsPluginHidesTheUsersEvenWhileItIsOff(t *testing.T) {
	scope, keep := newScope(t), func(*store.Record) {}
	install(t, scope.User, "notes", "memory", keep)
	if p := resolve(t, scope, Flags{}).served("notes"); p == nil || p.Origin != Installed {
		t.Fatalf("the user's is not served: %+v", p)
	}
	install(t, scope.Project, "notes", "memory", keep)
	if p := resolve(t, scope, Flags{}).served("notes"); p == nil || p.Origin != InProject {
		t.Fatalf("the project's is not served: %+v", p)
	}
	install(t, scope.Project, "notes", "memory", func(r *store.Record) { r.Disabled = true })
	if resolve(t, scope, Flags{}).served("notes") != nil {
		t.Error("it is served while disabled")
	}
	must(t, os.WriteFile(filepath.Join(scope.Project.Dir(), "plugins", "notes.json"), []byte("{"), 0o600))
	if p := resolve(t, scope, Flags{}); p.served("notes") != nil || len(p.Skipped) != 1 || !strings.Contains(p.Skipped[0].Reason, "damaged") {
		t.Errorf("while damaged: %+v", p.Skipped)
	}
}

func TestFlagsGrantOnlyBundledFsAndRestrictEveryPlugin(t *testing.T) {
	scope, mine, flagged := newScope(t), manifest.PathGrant{Path: t.TempDir(), Write: true}, manifest.PathGrant{Path: t.TempDir()}
	install(t, scope.User, "files", "fs", func(r *store.Record) { r.Grant.Paths = []manifest.PathGrant{mine} })
	install(t, scope.User, "fs", "memory", func(*store.Record) {})
	p := resolve(t, scope, Flags{Paths: []manifest.PathGrant{flagged}})
	if fs := p.served("fs"); fs.Source != "fs" || !slices.Equal(fs.Access.Paths(), []manifest.PathGrant{flagged}) || !slices.Equal(p.served("files").Access.Paths(), []manifest.PathGrant{mine}) {
		t.Errorf("fs is %s, with %v", fs.Source, fs.Access.Paths())
	}
	dev := p.served("files").Plugin
	for _, flags := range []Flags{{}, {Dev: dev}} {
		flags.ReadOnly, flags.Deny, flags.Without = true, []string{"*.key"}, []string{"memory"}
		narrowed := resolve(t, scope, flags)
		if a := narrowed.served("files").Access; a.CanWrite() || len(a.Deny()) != 1 || narrowed.served("fs") != nil {
			t.Errorf("%+v left %v, hiding %q", flags, a.Paths(), a.Deny())
		}
	}
	if !dev.Grant.Paths[0].Write || len(dev.Grant.Deny) > 0 {
		t.Error("resolving changed an earlier policy")
	}
}
