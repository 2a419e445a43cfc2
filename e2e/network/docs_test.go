package network

import (
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheManualsCommandsWork(t *testing.T) {
	t.Parallel()
	t.Run("network and storage", func(t *testing.T) {
		h := testkit.NewHome(t)
		testkit.RunDoc(t, h, "docs/network.md")
		testkit.RunDoc(t, h, "docs/storage.md")
	})
	t.Run("secrets", func(t *testing.T) {
		h := withGuest(t)
		testkit.WriteFile(t, filepath.Join(h.Work, "token.txt"), token)
		output := testkit.RunDoc(t, h, "docs/secrets.md", "github token", "net token", "gh auth token", "echo "+password)
		testkit.Contains(t, output, "command", "https://api.example")
		lacks(t, output, token, password)
	})
	t.Run("audit", func(t *testing.T) {
		testkit.Contains(t, testkit.RunDoc(t, testkit.NewHome(t), "docs/audit.md"), "PER CALL", `"outcome":"ok"`)
	})
	t.Run("fetch", func(t *testing.T) {
		testkit.Contains(t, testkit.RunDoc(t, testkit.NewHome(t), "docs/bundled.md#fetch", "http://localhost:3000", newSite(t).URL), "[|]")
	})
	t.Run("memory", func(t *testing.T) {
		h := testkit.NewHome(t)
		testkit.WriteFile(t, filepath.Join(h.Work, "old-memory.jsonl"), `{"type":"entity","name":"Bo","entityType":"cat","observations":[]}`)
		output := testkit.RunDoc(t, h, "docs/bundled.md#memory")
		testkit.Contains(t, output, "Drinks tea", `"Bo"`)
		lacks(t, output, "damaged")
	})
}
