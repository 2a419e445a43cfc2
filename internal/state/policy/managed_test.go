package policy

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// readable asks the real file gate.
func readable(t *testing.T, s Served, file string) bool {
	gate, err := hostfuncs.NewFiles(hostfuncs.FilesConfig{Access: s.Access, Descriptors: new(hostfuncs.Descriptors)})
	must(t, err)
	defer gate.Close()
	gate.Enter(&hostfuncs.Call{Risk: manifest.RiskRead})
	_, err = gate.ReadFile(filepath.ToSlash(file), nil)
	return err == nil
}

func TestNoMixOfSettingsProjectAndFlagsAllowsWhatThePolicyForbids(t *testing.T) {
	random, scope := rand.New(rand.NewPCG(2, 5)), newScope(t)
	root := scope.Project.ProjectDir()
	finance, link := filepath.Join(root, "finance"), filepath.Join(root, "link")
	ledger, note := filepath.Join(finance, "ledger.txt"), filepath.Join(root, "note.txt")
	must(t, os.Mkdir(finance, 0o700))
	must(t, os.WriteFile(ledger, nil, 0o600))
	must(t, os.WriteFile(note, nil, 0o600))
	_ = os.Symlink(finance, link) // where links need a privilege, it leads nowhere
	paths := func() []manifest.PathGrant {
		return []manifest.PathGrant{{Path: pick(random, root, root, finance, ledger, link), Write: pick(random, true, false)}}
	}
	number := func() int { return pick(random, 0, 5, 50, 500_000) }
	confirm := func() string { return pick(random, "", "destructive", "write") }
	unsigned, err := pack.New(pack.Files{"plugin.wasm": {}, pack.ManifestFile: []byte("name = 'own'\nversion = '1.0.0'\nabi = 'mcp'")})
	must(t, err)
	must(t, unsigned.SetCatalog(new(manifest.Catalog)))
	rules := &managed.Rules{File: "policy.toml", Unsigned: new(false), DenyPaths: []string{finance}, Confirm: "write", FlowGuard: true, MaxOutput: 50, Rate: 50, Mask: []string{"card"}}

	var notesRead, ledgersReadWithout int
	for range 100 {
		install(t, pick(random, scope.Stores()...), pick(random, "fs", "files"), "fs", func(r *store.Record) { r.Grant.Paths, r.Rate = paths(), pick(random, nil, new(number())) })
		must(t, pick(random, scope.Stores()...).Install("own", unsigned, func(*store.Record) (*store.Record, error) { return new(store.Record), nil }))
		user := &store.Config{MaxOutput: number(), Rate: number(), Confirm: confirm(), FlowGuard: pick(random, true, false)}
		user.Plugins = map[string]store.PluginConfig{"fs": {Rate: pick(random, nil, new(number())), Confirm: confirm()}}
		settings := Settings{User: user, Project: project.Accepted{
			Guards: project.Guards{Rate: number(), MaxOutput: number(), Confirm: confirm()}, Entries: map[string]project.Entry{"files": {Rate: number(), Confirm: confirm()}},
		}}
		flags := Flags{
			Paths: pick(random, nil, paths()), MaxOutput: pick(random, nil, new(number())), Desktop: pick(random, true, false), Only: pick(random, nil, nil, []string{"own", "fs"}),
			Dev: pick(random, nil, scope.User.Unstored(store.Record{Name: pick(random, "own", "time")}, unsigned, "")),
		}
		for _, s := range Resolve(scope, settings, flags).Plugins {
			if readable(t, s, ledger) {
				ledgersReadWithout++
			}
		}

		settings.Managed = pick(random, managed.Policy{rules}, managed.Policy{rules, {Unsigned: new(true), Rate: 900, Confirm: "destructive"}})
		p := Resolve(scope, settings, flags)
		if limit := p.Guards.MaxOutput.Value; limit == 0 || limit > 50 || !p.Guards.FlowGuard.Value {
			t.Fatalf("%+v", p.Guards)
		}
		for _, s := range p.Plugins {
			if g := s.Guards; !s.Bundled || g.Rate.Value == 0 || g.Rate.Value > 50 || !g.ConfirmWrites.Value || !slices.Contains(g.Mask, "card") {
				t.Fatalf("%s is served with %+v", s.Name, g)
			} else if readable(t, s, ledger) || readable(t, s, filepath.Join(link, "ledger.txt")) {
				t.Fatalf("%s reads the ledger with %+v", s.Name, s.Grant)
			} else if readable(t, s, note) {
				notesRead++
			}
		}
	}
	if notesRead == 0 || ledgersReadWithout == 0 {
		t.Errorf("the note was read %d times, and with no policy the ledger %d times", notesRead, ledgersReadWithout)
	}
}
