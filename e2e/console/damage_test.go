package console

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestDamageIsNamedAndLeavesTheRestWorking(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	testkit.WriteFile(t, filepath.Join(f.Dir, "plugins", "broken.json"), "{")
	testkit.WriteFile(t, filepath.Join(f.User, ".cursor", "mcp.json"), "{")
	testkit.WriteFile(t, filepath.Join(f.Dir, "audit.jsonl"), "torn\n"+
		`{"format":1,"plugin":"../gone","tool":"<b>","outcome":"denied","denials":[{"action":"read","fix":["--read"]},{"fix":["--http","?"]}]}`+"\n")
	c := f.ui()
	testkit.Contains(t, c.Get("/"), "1 call", "&lt;b&gt;")
	testkit.Contains(t, c.Get("/denials/1/1"), "not installed")
	testkit.Contains(t, c.Get("/hosts"), "Unreadable")
	testkit.Contains(t, c.Get("/plugins"), "Not working", "time zones")
	testkit.Contains(t, c.Get("/plugins/broken"), "broken.json", "Remove…")
	testkit.Contains(t, c.Get("/folders?path="+filepath.Join(f.Work, "absent")), "cannot be opened as a folder")
	for _, path := range []string{"/denials/1/0", "/denials/1/9", "/denials/2/0", "/calls/-1", "/changes/0123456789ab", "/tasks/x", "/hosts/x", "/plugins/..%2Fx", "/allow"} {
		if reply, page := c.Do(http.MethodGet, path, nil); reply.Status != http.StatusNotFound {
			t.Errorf("%s: %d\n%s", path, reply.Status, page)
		}
	}
	f.Configure("rate = ")
	_, page := c.Do(http.MethodGet, "/plugins/time", nil)
	testkit.Contains(t, page, "cannot be shown", "config.toml")
}
