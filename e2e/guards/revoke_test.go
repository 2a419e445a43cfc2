package guards

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// connectHesitant starts a server whose user runs a command before saying yes.
func (f *fixture) connectHesitant(command []string) *testkit.Session {
	return f.Connect(testkit.ClientOptions{Protocol: f.protocol, Handlers: &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if r := f.Run(command...); r.Code != 0 {
				f.t.Errorf("%q: %s", command, r.Output())
			}
			return &mcp.ElicitResult{Action: "accept", Content: args{"choice": "once"}}, nil
		},
	}})
}

func TestARevokeDuringAConfirmationStopsTheCall(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		for _, c := range []struct{ command, undo []string }{
			{[]string{"revoke", "guarded", "--write", f.Work}, []string{"grant", "guarded", "--write", f.Work}},
			{[]string{"grant", "guarded", "--deny", "effects"}, []string{"revoke", "guarded", "--deny", "effects"}},
			{[]string{"disable", "guarded_wipe"}, []string{"enable", "guarded_wipe"}},
			{[]string{"disable", "guarded"}, []string{"enable", "guarded"}},
		} {
			f.connectHesitant(c.command).MustFail("guarded_wipe", f.effect(c.command[0]), "while the call waited", "Nothing was run")
			f.MustRun(c.undo...)
		}
		f.connectHesitant([]string{"grant", "guarded", "--read", t.TempDir()}).MustCall("guarded_wipe", f.effect("wider"))
		f.connectHesitant([]string{"disable", "guarded_note"}).MustCall("guarded_wipe", f.effect("other"))
		f.connectHesitant([]string{"remove", "guarded"}).MustFail("guarded_wipe", f.effect("remove"), "removed or disabled")
		f.wantEffects("wider other")
		testkit.Contains(t, f.MustRun("log", "--denied").Stdout, "while the call waited")
	})
}

func TestARevokeStopsACallThatWaitsForItsTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, testkit.OldProtocol)
	other := t.TempDir()
	f.Install("bare", "--write", f.Work)
	for _, command := range []string{"grant", "revoke"} {
		// The second call's confirmation shows that it has begun, and the answer
		// to a later call that the server has read the user's word.
		u := &user{choice: "once"}
		s, held := f.connect(u), filepath.Join(f.Work, "held")
		results := make(chan string)
		start := func(tool string, arguments args) {
			go func() {
				result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
				if err != nil {
					result = &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
				}
				results <- testkit.Text(result)
			}()
		}
		start("bare_hold", args{"paths": []string{held}})
		testkit.Eventually(t, "the first call runs", func() bool { _, err := os.Stat(held); return err == nil })
		start("bare_raw", args{"queued": true})
		testkit.Eventually(t, "the second is confirmed", func() bool {
			u.mu.Lock()
			defer u.mu.Unlock()
			return len(u.questions) == 1
		})
		s.MustCall("time_get_current_time", args{"timezone": "UTC"})
		f.MustRun(command, "bare", "--read", other)
		if err := os.Remove(held); err != nil {
			t.Fatal(err)
		}
		got := <-results + <-results
		testkit.Contains(t, got, " bytes") // The call that was running finishes.
		if ran := strings.Contains(got, `{"queued":true}`); ran != (command == "grant") || ran == strings.Contains(got, "while the call waited") {
			t.Errorf("after %s: %s", command, got)
		}
	}
}

func TestARevokeDuringTheFlowGuardsQuestionStopsTheCall(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		hosts := f.web("")
		notes := testkit.WriteFile(t, filepath.Join(f.Work, "notes.md"), "private")
		for _, command := range []string{"enable", "disable"} {
			s := f.connectHesitant([]string{command, "guarded"})
			s.MustCall("guarded_read", args{"text": notes})
			if result := s.Call("guarded_get", args{"text": "http://" + command + ".onion/"}); result.IsError != (command == "disable") {
				t.Errorf("after %s: %s", command, testkit.Text(result))
			}
		}
		if got := hosts.String(); got != "enable " {
			t.Errorf("requests went to %q", got)
		}
	})
}
