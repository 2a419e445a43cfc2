package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestStorageIsNotWrittenWithoutItsLock(t *testing.T) {
	t.Parallel()
	if os.Geteuid() <= 0 {
		t.Skip("a user whom files' modes bind is missing")
	}
	h := testkit.NewHome(t)
	h.MustRun("install", "memory", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("memory_create_entities", entities("Ana"))
	lock := filepath.Dir(graphFile(h)) + ".lock"

	must(t, os.Chmod(lock, 0o400))
	s.MustFail("memory_create_entities", entities("Ben"), "lock of its storage cannot be written")
	if graph := s.MustCall("memory_read_graph", nil); !strings.Contains(graph, "Ana") || strings.Contains(graph, "Ben") {
		t.Errorf("the graph is %s", graph)
	}
	must(t, os.Chmod(lock, 0))
	s.MustFail("memory_read_graph", nil, "cannot lock the plugin's storage")
	must(t, os.Chmod(lock, 0o600))
	s.MustCall("memory_create_entities", entities("Ben"))
}
