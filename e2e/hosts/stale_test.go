package hosts

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnImportWithAStaleTokenPointsToTheHostsEntry(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	entry := `{"mcpServers": {"wiki": {"url": %q, "headers": {"Authorization": "Bearer expired"}}}}`
	testkit.WriteFile(t, hostFile(t, h, "cursor").Path, fmt.Sprintf(entry, server.URL))
	testkit.Contains(t, h.Run("import", "cursor", "--yes").Stdout, "correct it in the host's entry")
}
