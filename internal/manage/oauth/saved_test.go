package oauth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func TestALoginInTheKeyringLeavesNoTokenInAFile(t *testing.T) {
	keyring.MockInit()
	st := store.Open(t.TempDir())
	must(0, os.WriteFile(st.ConfigPath(), []byte(`secrets = "keyring"`), 0o600))
	p := &store.Plugin{Record: store.Record{Name: "wiki"}, Manifest: &manifest.Manifest{URL: "https://wiki.test"}, Store: st}
	source := NewSource(p)
	for _, token := range []string{"s3cret-1", "s3cret-2"} {
		must(0, must((&saved{Server: p.Manifest.URL, AccessToken: token}).write(p)))
		if got := must(source.Token(t.Context(), nil, "")); got != token {
			t.Errorf("got %q, want %q", got, token)
		}
		if file := must(os.ReadFile(must(filepath.Glob(filepath.Join(st.Home(), "secrets", "*")))[0])); strings.Contains(string(file), "s3cret") {
			t.Errorf("the file holds %s", file)
		}
	}
	if must(0, st.ClearSecrets("wiki")); must(source.Token(t.Context(), nil, "")) != "" {
		t.Error("the login outlived the plugin's secrets")
	}
}
