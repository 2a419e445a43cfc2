//go:build unix

package undo

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnUndoThatWaitsIsRefusedOnlyForItsOwnPlugin(t *testing.T) {
	t.Parallel()
	for meanwhile, want := range map[string]string{"install memory --yes": "Undid ", "disable fs": "while the call waited"} {
		h := newHome(t, "diary", "dear\n")
		h.Configure(`confirm = "write"`)
		h.MustRun("install", "fs", "--write", h.Work, "--yes")
		s := h.Connect(testkit.ClientOptions{Handlers: &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			var err error
			if strings.Contains(r.Params.Message, "mcprun_undo") {
				err = h.Command(strings.Fields(meanwhile)...).Run()
			}
			return &mcp.ElicitResult{Action: "accept", Content: args{"choice": "once"}}, err
		}}, Protocol: testkit.OldProtocol})
		s.MustCall("fs_write_file", args{"path": "diary", "content": "oops"})
		testkit.Contains(t, testkit.Text(s.Call("mcprun_undo", nil)), want)
	}
}
