package author

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

func TestNetHTTPWithoutTheGateIsPointedOut(t *testing.T) {
	const gate = "\n//go:wasmimport mcprun:v1 http_request\nfunc request()\nfunc init() { request() }"
	for more, warns := range map[string]bool{"": true, gate: false} {
		dir, log := t.TempDir(), new(strings.Builder)
		testkit.WriteFile(t, filepath.Join(dir, "go.mod"), "module demo\ngo 1.24")
		testkit.WriteFile(t, filepath.Join(dir, "main.go"), "package main\nimport \"net/http\"\nfunc main() { http.Get(\"\") }"+more)
		m := &manifest.Manifest{ABI: manifest.ABICommand, Capabilities: manifest.Capabilities{HTTP: []string{"*"}}}
		err := compileGo(t.Context(), &Job{Dir: dir, Output: filepath.Join(dir, "out.wasm"), Manifest: m, Log: log})
		if err != nil || strings.Contains(log.String(), "hosthttp") != warns {
			t.Errorf("with %q: %v, and the log has %q", more, err, log)
		}
	}
}
