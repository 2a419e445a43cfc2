package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// putSigned installs a package of the usual size: five tools and one rule.
func putSigned(s *Store, key *pack.SecretKey, name, version string) *Plugin {
	tools := make([]string, 5)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"tool%d","description":"Looks a thing up. Use it when the user asks about one.","risk":"read",`+
			`"inputSchema":{"type":"object","properties":{"query":{"type":"string","description":"What to look for."}},"required":["query"]}}`, i)
	}
	pkg := sure(pack.New(pack.Files{
		pack.ManifestFile: fmt.Appendf(nil, "name = %q\nversion = %q\ndescription = \"Looks things up.\"\nassets = \"assets\"\n[capabilities]\nhttp = [\"GET https://api.example.com/*\"]\n", name, version),
		pack.CatalogFile:  []byte(`{"tools":[` + strings.Join(tools, ",") + "]}"),
		"plugin.wasm":     []byte("module"), "assets/a.txt": []byte("asset"),
	}))
	pkg.Sign(key)
	sure(0, s.Install(name, pkg, func(current *Record) (*Record, error) {
		r := &Record{Grant: pkg.Manifest.Consent()}
		if current != nil {
			r.Previous = &Previous{Release: current.Release}
		}
		return r, nil
	}))
	return sure(s.Plugin(name))
}

func TestAChangedFileSkipsOnlyItsPlugin(t *testing.T) {
	key := sure(pack.GenerateKey())
	for _, file := range []string{pack.ManifestFile, pack.CatalogFile, pack.SumsFile, pack.SignatureFile, "plugin.wasm"} {
		s := Open(t.TempDir())
		putSigned(s, key, "good", "1.0.0")
		path := filepath.Join(s.packageDir(putSigned(s, key, "bad", "1.0.0").Digest), file)
		sure(0, os.WriteFile(path, append([]byte(" "), sure(os.ReadFile(path))...), 0o600))
		sure(0, os.Chtimes(path, time.Time{}, time.Now().Add(time.Second)))
		plugins, problems := s.Plugins()
		if len(plugins) != 1 || len(problems) != 1 || problems[0].Name != "bad" || !strings.Contains(problems[0].Error(), file) {
			t.Errorf("%s: %d plugins, problems %v", file, len(plugins), problems)
		}
		if putSigned(s, key, "bad", "1.0.0"); s.Verify(sure(s.Record("bad"))) != nil {
			t.Errorf("%s: installing again did not repair it", file)
		}
	}
}

func TestTheModuleAndAssetsAreCheckedWhenUsed(t *testing.T) {
	s := Open(t.TempDir())
	p := putSigned(s, sure(pack.GenerateKey()), "demo", "1.0.0")
	if module, err := p.ReadModule(); string(module) != "module" || err != nil || p.CheckAssets() != nil {
		t.Fatalf("the intact plugin gave %q, %v", module, err)
	}
	module := filepath.Join(s.packageDir(p.Digest), "plugin.wasm")
	sure(0, os.WriteFile(module, []byte("MODULE"), 0o600))
	sure(0, os.Chtimes(module, time.Time{}, time.Unix(0, p.ModuleTime)))
	if data, err := sure(s.Plugin("demo")).ReadModule(); data != nil || err == nil {
		t.Errorf("a changed module with its old time gave %q, %v", data, err)
	}
	for _, change := range [][2]string{{"added.txt", "was added"}, {"a.txt", "was changed"}} {
		sure(0, os.WriteFile(filepath.Join(p.AssetsDir, change[0]), []byte("evil"), 0o600))
		if err := sure(s.Plugin("demo")).CheckAssets(); err == nil || !strings.Contains(err.Error(), change[0]+" "+change[1]) {
			t.Errorf("%s: got %v", change[0], err)
		}
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	s, key := Open(t.TempDir()), sure(pack.GenerateKey())
	dir := s.packageDir(putSigned(s, key, "demo", "1.0.0").Digest)
	const newer = `{"grant": 7, "format": 2}`
	sure(0, os.WriteFile(s.recordPath("demo"), []byte(newer), 0o600))
	_, loading := s.Plugin("demo")
	for i, err := range []error{loading, s.Remove("demo"), s.Update("demo", nil), s.Install("demo", nil, nil)} {
		if _, ok := errors.AsType[*NewerFormatError](err); !ok {
			t.Errorf("operation %d: got %v", i, err)
		}
	}
	putSigned(s, key, "other", "1.0.0")
	if _, err := os.Stat(dir); err != nil || string(sure(os.ReadFile(s.recordPath("demo")))) != newer {
		t.Errorf("its record or its package was touched: %v", err)
	}
}

func TestOnlyPackagesInUseAreKept(t *testing.T) {
	s, key := Open(t.TempDir()), sure(pack.GenerateKey())
	project := s.Project(t.TempDir())
	putSigned(project, key, "demo", "1.0.0")
	sure(0, os.Mkdir(filepath.Join(s.packagesDir(), ".new-killed"), 0o700))
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0", "4.0.0"} {
		putSigned(s, key, "demo", version)
	}
	if kept := sure(os.ReadDir(s.packagesDir())); len(kept) != 3 {
		t.Errorf("kept %d packages, want the project's, the previous and the current", len(kept))
	}
	sure(0, s.Remove("demo"))
	if _, err := project.Plugin("demo"); err != nil || len(sure(os.ReadDir(s.packagesDir()))) != 1 {
		t.Errorf("after the user's is removed: %v", err)
	}
}

func TestReadingCreatesNothingAndWritingChangesTheStamp(t *testing.T) {
	s := Open(filepath.Join(t.TempDir(), "home"))
	stamp := s.Stamp()
	s.Plugins()
	sure(s.Config())
	if _, err := os.Stat(s.Home()); err == nil {
		t.Error("reading created the home")
	}
	key := sure(pack.GenerateKey())
	for i, change := range []func(){
		func() { putSigned(s, key, "demo", "1.0.0") },
		func() { sure(0, s.Update("demo", func(r *Record) error { r.Disabled = true; return nil })) },
		func() { sure(0, s.Distrust(key.Public())) },
		func() { sure(0, s.Remove("demo")) },
	} {
		if change(); s.Stamp() == stamp {
			t.Errorf("change %d left the stamp as it was", i)
		}
		stamp = s.Stamp()
	}
}

func TestANewerBundledManifestGainsNothing(t *testing.T) {
	const template = `name = "api"
version = "1.0.0"
capabilities = { http = ["{url}"%s], storage = %v }
config.url.default = "https://%s"
secrets.token = { %s }`
	consented := sure(manifest.Parse(fmt.Appendf(nil, template, "", false, "old.example", `for = ["{url}"], query = "key"`)))
	newer := sure(manifest.Parse(fmt.Appendf(nil, template, `, "*"`, true, "new.example", "expose = true")))
	holdBack(newer, consented, consented.Consent())
	access := sure(manifest.Intersect(newer, consented.Consent()))
	if got := fmt.Sprint(access.HTTPRules()); got != "[https://old.example]" || access.Storage() || newer.Secrets["token"].Expose {
		t.Errorf("rules %s, storage %v, secret %+v", got, access.Storage(), newer.Secrets["token"])
	}
}

func BenchmarkPlugins(b *testing.B) {
	key := sure(pack.GenerateKey())
	for _, n := range []int{50, 500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := Open(b.TempDir())
			for i := range n {
				putSigned(s, key, fmt.Sprint("p", i), "1.0.0")
			}
			for b.Loop() {
				if plugins, _ := s.Plugins(); len(plugins) != n {
					b.Fatal("plugins were skipped")
				}
			}
		})
	}
}
