package guard

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
)

func TestNoAlwaysCountsForAQuestionThatThePolicyRequires(t *testing.T) {
	for name, g := range map[string]Guard{"confirm": confirm, "flow": new(flowState).guardFlow} {
		f := newFixture(t, "")
		f.plugin = func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) {
			if r.Gates.BeforeWildcard == nil {
				return output.Text("done"), nil
			}
			r.Gates.ReadPrivate()
			return output.Text("done"), r.Gates.BeforeWildcard(ctx, string(r.Args))
		}
		f.choice = "always"
		for i, wantAsked := range []int{1, 1, 2, 3} {
			r := f.request("wipe", strings.Repeat("1", i+1))
			if i >= 2 {
				f.choice = "once"
				r.Tool.Plugin.Guards.Required = policy.RequiredBy(managed.Policy{{Confirm: "destructive"}, {FlowGuard: true}})
			}
			if f.expect(g, r, runs, "done"); len(f.questions) != wantAsked {
				t.Fatalf("%s: after call %d the user was asked %q", name, i, f.questions)
			}
		}
		if strings.Contains(f.questions[2], "always") {
			t.Errorf("%s offered what it would not keep: %s", name, f.questions[2])
		}
	}
}
