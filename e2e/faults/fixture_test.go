package faults

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// homeOnDisk returns a home that has a small disk to itself, and the shared cache.
func homeOnDisk(t *testing.T) *testkit.Home {
	t.Helper()
	h := testkit.NewHome(t)
	mountDisk(t, h.Dir)
	must(t, os.Symlink(testkit.CompileCache(), filepath.Join(h.Dir, "cache")))
	return h
}

// hello writes the folder of a plugin whose tool hello_say prints its version.
func hello(t *testing.T, version string) string {
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "plugin.wasm"), string(wasmtest.Saying("I am "+version)))
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), fmt.Sprintf(`name = "hello"
version = %q
module = "plugin.wasm"
abi = "command"
capabilities = { files = "read", http = ["GET https://api.example.com"] }
secrets.token = { description = "A token.", for = ["GET https://api.example.com"], header = "X-Token: {}", optional = true }
tools = [{ name = "say", description = "Says which version it is.", risk = "read" }]
`, version))
	return dir
}

// changes returns a command for each kind of file that a home holds. Each needs
// those before it, and the first needs nothing. They run in h.Work.
func changes(t *testing.T, h *testkit.Home) [][]string {
	h.MustRun("keygen", "-o", "ana", "--no-password")
	h.MustRun("keygen", "-o", "ben", "--no-password")
	for _, version := range []string{"1", "2"} {
		h.MustRun("pack", hello(t, version+".0.0"), "--sign-key", "ana.key", "-o", version+".mcprun")
	}
	return [][]string{
		{"trust", "add", "ana.pub"},
		{"install", "1.mcprun", "--yes"},
		{"update", "hello", "--from", "2.mcprun", "--yes"},
		{"rollback", "hello"},
		{"grant", "hello", "--read", h.Work},
		{"revoke", "hello", "--read", h.Work},
		{"secret", "set", "hello", "token", "--env", "TOKEN"},
		{"limit", "time", "--timeout", "1m"},
		{"trust", "add", "ben.pub"},
		{"install", "memory", "--yes"},
	}
}

// contents returns the text of the files under dir, by their paths from it.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !slices.Contains([]string{ballastName, "lock", "stamp"}, name) {
			files[name] = testkit.ReadFile(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// wantUnchanged fails unless dir holds what it did, and nothing more.
func wantUnchanged(t *testing.T, dir string, before map[string]string, after string) {
	t.Helper()
	now := contents(t, dir)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now))) {
		old, had := before[name]
		if text, has := now[name]; had != has || old != text {
			t.Fatalf("after %s, %s has changed from %.200q to %.200q", after, name, old, text)
		}
	}
}

func entities(names ...string) object {
	var list []object
	for _, name := range names {
		list = append(list, object{"name": name, "entityType": "person", "observations": []string{}})
	}
	return object{"entities": list}
}

func graphFile(h *testkit.Home) string {
	return filepath.Join(strings.TrimSpace(h.MustRun("storage", "memory").Stdout), "memory.jsonl")
}
