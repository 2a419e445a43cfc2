package policy

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnAlwaysDoesNotWaiveThePolicysQuestion(t *testing.T) {
	t.Parallel()
	file := policyFile(t, "")
	h := managedBy(t, file)
	h.Configure(`confirm = "write"`)
	hidden := filepath.Dir(testkit.WriteFile(t, filepath.Join(t.TempDir(), "ledger"), ""))
	h.MustRun("install", "fs", "--write", h.Work, "--read", hidden, "--yes")
	var form atomic.Value
	always := &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		schema, err := json.Marshal(r.Params.RequestedSchema)
		form.Store(string(schema))
		if strings.Contains(string(schema), "always") {
			return &mcp.ElicitResult{Action: "accept", Content: args{"choice": "always"}}, err
		}
		return &mcp.ElicitResult{Action: "accept", Content: args{"choice": "once"}}, err
	}}
	client := h.Connect(testkit.ClientOptions{Handlers: always})
	for i, step := range []struct {
		policy               string
		asks, offersAnAlways bool
	}{
		{"", true, true},
		{"", false, false},
		{`confirm = "destructive"`, false, false},
		{"confirm = 'write'\ndeny_paths = ['" + hidden + "']", true, false},
	} {
		form.Store("")
		testkit.WriteFile(t, file, step.policy)
		client.MustCall("fs_create_directory", args{"path": strings.Repeat("a", i+1)})
		if got := form.Load().(string); (got != "") != step.asks || strings.Contains(got, "always") != step.offersAnAlways {
			t.Errorf("step %d, under %q, showed the form %q", i, step.policy, got)
		}
	}
	testkit.Contains(t, h.MustRun("inspect", "fs").Stdout, "you are still asked", "a part of its grant has no effect")
}

func TestWhatThePolicyTakesAwayIsShown(t *testing.T) {
	t.Parallel()
	file := policyFile(t, "deny_hosts = ['api.example.com']\nconfirm = 'destructive'\nflow_guard = true")
	h := managedBy(t, file)
	folder, _, _ := hello(t)
	testkit.Contains(t, h.MustRun("install", folder, "--unsigned", "--yes").Output(), "has no effect: the managed policy forbids the host api.example.com")
	testkit.Contains(t, strings.Join(strings.Fields(h.MustRun("policy").Stdout), " "), "confirm destructive "+file, "flow_guard true "+file)
}
