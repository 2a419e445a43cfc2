package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// hello writes the folder of a plugin whose tool hello_say prints its version.
// extra is more of its manifest.
func hello(t *testing.T, version, extra string) string {
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "plugin.wasm"), string(wasmtest.Saying("I am "+version)))
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), fmt.Sprintf(`name = "hello"
version = %q
abi = "command"
%s
[[tools]]
name = "say"
description = "Says which version it is."
risk = "read"
`, version, extra))
	return dir
}

// A publisher is an author with a machine and a key of their own.
type publisher struct {
	*testkit.Home
	t *testing.T
	// key is the public key's one line.
	key string
}

func newPublisher(t *testing.T) *publisher {
	h := testkit.NewHome(t)
	return &publisher{h, t, strings.TrimSpace(h.MustRun("keygen", "-o", "k", "--no-password").Stdout)}
}

// pack returns the signed package of a folder.
func (p *publisher) pack(dir string) string {
	file := filepath.Join(p.t.TempDir(), "hello.mcprun")
	p.MustRun("pack", dir, "--sign-key", "k.key", "-o", file)
	return file
}

func wantVersion(t *testing.T, h *testkit.Home, version string) {
	t.Helper()
	if got := strings.TrimSpace(h.MustRun("call", "hello_say").Stdout); got != "I am "+version {
		t.Fatalf("the installed plugin says %q, want version %s", got, version)
	}
}

func wantAbsent(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%s", part, text)
		}
	}
}

// withOwnCache gives h an empty compilation cache, and returns its path.
func withOwnCache(h *testkit.Home) string {
	cache := filepath.Join(h.Dir, "cache")
	_ = os.Remove(cache) // there is no link where links need a privilege
	return cache
}
