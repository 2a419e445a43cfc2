package component

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// account is a plugin's share of all memory, without a limit.
type account struct{ held uint64 }

func (a *account) Take(n uint64) *sandbox.LimitError { a.held += n; return nil }
func (a *account) Return(n uint64)                   { a.held -= n }

func newSandbox(t testing.TB) *sandbox.Sandbox {
	t.Helper()
	m := &manifest.Manifest{Name: "test"}
	access, err := manifest.Intersect(m, manifest.Grant{})
	if err != nil {
		t.Fatal(err)
	}
	return &sandbox.Sandbox{
		Name: m.Name, Manifest: m, Access: access, Limits: manifest.DefaultLimits(), Memory: &account{},
		Files: hostfuncs.FilesConfig{Access: access}, Secrets: hostfuncs.NewSecrets(m.Name, access, nil),
	}
}

func newModule(t testing.TB, compiler compile.Compiler, digest string, wasm []byte) Module {
	m := NewModule(&engine.Engine{Compiler: compiler}, compile.Source{Digest: digest, Read: func() ([]byte, error) { return wasm, nil }})
	t.Cleanup(m.Close)
	return m
}

// enter makes an instance that is in a call until the test ends.
func enter(ctx context.Context, t testing.TB, m Module, box *sandbox.Sandbox, host Host) (*Instance, error) {
	in, err := m.Instantiate(ctx, box, host, nil)
	if err == nil {
		t.Cleanup(in.Close)
		in.Enter(ctx)
	}
	return in, err
}

func mustStart(t testing.TB, b *builder, host Host) *Instance {
	t.Helper()
	in, err := enter(t.Context(), t, newModule(t, compile.Compiler{}, "", b.bytes()), newSandbox(t), host)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "compile" {
		log.Fatal(compile.Child(os.Args[2:]))
	}
	flag.Parse()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	os.Exit(m.Run())
}
