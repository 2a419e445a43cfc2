package authoring

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestInstallingAFolderSaysThatItsModuleIsStale(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	write(t, h, "plugin.toml", "name = 'demo'\nversion = '1.0.0'\nabi = 'command'\ntools = [{ name = 'say', risk = 'read' }]")
	write(t, h, "main.go", "package main")
	write(t, h, "plugin.wasm", string(wasmtest.Saying("hello")))
	for _, edited := range []time.Duration{-time.Hour, time.Hour} {
		must(t, os.Chtimes(filepath.Join(h.Work, "main.go"), time.Time{}, time.Now().Add(edited)))
		for _, command := range []string{"install . --unsigned --yes", "update demo"} {
			if said := h.MustRun(strings.Fields(command)...).Stderr; strings.Contains(said, "main.go has changed") != (edited > 0) {
				t.Errorf("%s, with the source %v after the module:\n%s", command, edited, said)
			}
		}
	}
}
