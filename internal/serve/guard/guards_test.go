package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/runtime"
)

const runs, refused = true, false

func TestAuditLogsWhatTheOtherGuardsDecided(t *testing.T) {
	f := newFixture(t, "")
	f.expect(Audit, f.request("read", "{}"), runs, "done")
	f.returns(nil, errors.New("broken"))
	f.expect(Audit, f.request("read", "{}"), runs, "broken")
	f.plugin = func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) { return confirm(ctx, r, nil) }
	f.expect(Audit, f.request("wipe", "{}"), runs, "Nothing was run")
	var logged []string
	f.must(audit.Open(f.store.Home()).Reader().Read(func(e *audit.Entry) error {
		logged = append(logged, fmt.Sprint(e.Tool, " ", e.Outcome))
		return nil
	}))
	if got := strings.Join(logged, ", "); got != "p_read ok, p_read error, p_wipe denied" {
		t.Errorf("the log holds %s", got)
	}
}

func TestArgumentsAreRepairedAndChecked(t *testing.T) {
	f := newFixture(t, "")
	f.expect(checkArguments, f.request("read", `{"dry_run":"true"}`), runs)
	f.expect(checkArguments, f.request("read", `{"dry_run":true,"dryRun":false}`), refused, "two spellings")
	f.expect(checkArguments, f.request("read", `{"dryRun":"maybe"}`), refused, "Invalid arguments")
	if f.ran[0] != `{"dryRun":true}` {
		t.Errorf("the tool got %s", f.ran[0])
	}
}

func TestOnlyAToolsResultIsPaged(t *testing.T) {
	f, long := newFixture(t, "max_output = 400"), strings.Repeat("x", 401)
	f.returns(output.Text(long), nil)
	r := f.request("read", "{}")
	f.expect(Page, r, runs, "more characters")
	r.Method = ReadResource
	f.expect(Page, r, runs, long)
}

func TestTheRateCountsAnyMinute(t *testing.T) {
	f, limit := newFixture(t, "rate = 2"), new(rateWindows).limitRate
	synctest.Test(t, func(*testing.T) {
		f.expect(limit, f.request("read", "{}"), runs)
		time.Sleep(40 * time.Second)
		f.expect(limit, f.request("write", "{}"), runs)
		f.expect(limit, f.request("read", "{}"), refused, "Retry in 20 seconds")
		listing := f.request("read", "{}")
		listing.Method = ListResources
		f.expect(limit, listing, runs)
		time.Sleep(20 * time.Second)
		f.expect(limit, f.request("read", "{}"), runs)
		f.expect(limit, f.request("read", "{}"), refused, "Retry in 40 seconds")
	})
}

func TestARepeatRunsOnlyAfterAFailureOrFiveMinutes(t *testing.T) {
	f, dedupe := newFixture(t, ""), new(recentCalls).dedupe
	f.request("write", "").Tool.Dedupe = true
	synctest.Test(t, func(*testing.T) {
		f.expect(dedupe, f.request("write", `{"a":1,"b":2}`), runs)
		f.expect(dedupe, f.request("write", `{"b":2, "a":1}`), refused, "done", "identical call")
		f.returns(output.Failure("no"), nil)
		f.expect(dedupe, f.request("write", `{"a":2}`), runs)
		f.expect(dedupe, f.request("write", `{"a":2}`), runs)
		time.Sleep(dedupeTime + time.Second)
		f.expect(dedupe, f.request("write", `{"a":1,"b":2}`), runs)
	})
}

func TestConfirmationHoldsForOneCallOrAlways(t *testing.T) {
	f := newFixture(t, "")
	f.expect(confirm, f.request("write", "{}"), runs)
	f.expect(confirm, f.request("wipe", "{}"), refused, "approve it in a terminal")
	for _, choice := range []string{"once", "deny", "always"} {
		f.choice = choice
		f.expect(confirm, f.request("wipe", `{"what":"all"}`), choice != "deny")
	}
	f.choice = "deny"
	if f.expect(confirm, f.request("wipe", "{}"), runs); len(f.questions) != 3 || !strings.Contains(f.questions[0], `what: \"all\"`) {
		t.Errorf("the user was asked %q", f.questions)
	}
}

func TestAYesDoesNotOutlastARemoval(t *testing.T) {
	f := newFixture(t, `confirm = "write"`)
	f.choice = "once"
	f.expect(confirm, f.request("write", "{}"), runs)
	f.onAsk = func() { f.must(f.store.Remove("p")) }
	f.expect(confirm, f.request("write", "{}"), refused, "removed or disabled")
}

func TestTheFlowGuardAsksOnceForEachHostAfterAPrivateRead(t *testing.T) {
	f, flow := newFixture(t, ""), new(flowState).guardFlow
	f.plugin = func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) {
		if r.Tool.Name == "read" {
			r.Gates.ReadPrivate()
			return output.Text("read"), nil
		}
		return output.Text("sent"), r.Gates.BeforeWildcard(ctx, string(r.Args))
	}
	f.choice = "deny"
	f.expect(flow, f.request("write", "a.example"), runs, "sent")
	f.expect(flow, f.request("read", "{}"), runs)
	f.expect(flow, f.request("write", "a.example"), runs, "p has read private data")
	f.choice = "once"
	f.expect(flow, f.request("write", "a.example"), runs, "sent")
	f.choice = "deny"
	f.expect(flow, f.request("write", "a.example"), runs, "sent")
	f.expect(flow, f.request("write", "b.example"), runs, "did not allow")
}

func TestOnlyAWriteThatBeganHasAnUnknownOutcome(t *testing.T) {
	f := newFixture(t, "")
	for _, c := range []struct {
		tool    string
		err     error
		unknown bool
	}{
		{"write", &runtime.LimitError{}, true},
		{"write", ErrStopped, true},
		{"write", &runtime.LimitError{Queued: true}, false},
		{"write", errors.New("no such row"), false},
		{"read", ErrStopped, false},
	} {
		f.returns(nil, c.err)
		if got := f.expect(warnUnknownOutcome, f.request(c.tool, "{}"), runs); strings.Contains(got, "outcome is unknown") != c.unknown {
			t.Errorf("%s after %#v: %s", c.tool, c.err, got)
		}
	}
}

func TestAResultIsHeldToItsSchema(t *testing.T) {
	f := newFixture(t, "")
	r := f.request("read", "{}")
	r.Tool.OutputSchema = json.RawMessage(`{"type":"object","required":["n"]}`)
	f.returns(output.Text(`{"n":1}`), nil)
	f.expect(checkResult, r, runs, `"structuredContent":{"n":1}`)
	f.returns(output.Text(`{"m":1}`), nil)
	f.expect(checkResult, r, runs, "does not fit its output schema", `"isError":true`)
}

func TestMaskingCoversResultsErrorsAndNotifications(t *testing.T) {
	f := newFixture(t, `plugins.p.mask = ["email"]`)
	r := f.request("read", "{}")
	f.returns(&mcp.CallToolResult{Content: output.Text("ana@example.org").Content, StructuredContent: map[string]any{"bo@example.org": 1}}, nil)
	f.expect(maskResult, r, runs, `"a***@example.org"`, `{"b***@example.org":1}`)
	testkit.Contains(t, r.Filter("cy@example.org"), "c***@")
	f.returns(nil, errors.New("no di@example.org"))
	f.expect(maskResult, r, runs, "no d***@example.org")
}

func TestASecretIsBlankedInAResult(t *testing.T) {
	const secret = "a-secret-of-the-test"
	f := newFixture(t, "")
	p := f.request("read", "").Tool.Plugin
	f.must(errors.Join(f.store.Secrets(p.Plugin).Set("key", store.SecretValue{Value: secret})))
	f.returns(output.Text("the key is "+secret), nil)
	if got := f.expect(scrub, f.request("read", "{}"), runs, "the key is"); strings.Contains(got, secret) {
		t.Error(got)
	}
}
