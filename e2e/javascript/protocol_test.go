package javascript

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheWholeProtocolPassesThrough(t *testing.T) {
	eachProbe(t, func(t *testing.T, f *fixture) {
		var heard testkit.Buffer
		hear := func(text string) { _, _ = heard.Write([]byte(text + "\n")) }
		s := f.install(t).Connect(testkit.ClientOptions{Protocol: testkit.OldProtocol, Handlers: &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
				hear("progress " + r.Params.ProgressToken.(string) + " " + strconv.Itoa(int(r.Params.Total)))
			},
			LoggingMessageHandler: func(_ context.Context, r *mcp.LoggingMessageRequest) {
				data, _ := r.Params.Data.(string)
				hear(string(r.Params.Level) + " " + data)
			},
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: args{"name": "Ana"}}, nil
			},
			CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
				return &mcp.CreateMessageResult{Role: "assistant", Model: "test", Content: &mcp.TextContent{Text: "four"}}, nil
			},
		}})
		testkit.Contains(t, s.InitializeResult().Instructions, "Probe with care.")
		check(t, s.SetLoggingLevel(t.Context(), &mcp.SetLoggingLevelParams{Level: "warning"}))
		_, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "probe_report", Meta: mcp.Meta{"progressToken": "token"}})
		check(t, err)
		testkit.Eventually(t, "the client has heard the progress and the log", func() bool {
			return strings.Contains(heard.String(), "progress token 2") && strings.Contains(heard.String(), "warning halfway")
		})
		same(t, "elicitation", s.MustCall("probe_elicit", nil), "Ana")
		same(t, "sampling", s.MustCall("probe_sample", nil), "four")

		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "probe_ask", Arguments: map[string]string{"topic": "moss"}})
		check(t, err)
		same(t, "prompt", prompt.Messages[0].Content.(*mcp.TextContent).Text, "Tell me about moss")
		templates, err := s.ListResourceTemplates(t.Context(), nil)
		check(t, err)
		note, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: strings.Replace(templates.ResourceTemplates[0].URITemplate, "{id}", "7", 1)})
		check(t, err)
		same(t, "resource", note.Contents[0].Text, "note 7")
	})
}

func TestACancelledServerIsToldAndTheNextCallWorks(t *testing.T) {
	eachProbe(t, func(t *testing.T, f *fixture) {
		s := f.install(t).Connect(testkit.ClientOptions{})
		// The server has a quarter of a second to react, which a loaded machine may not give it.
		testkit.Eventually(t, "the server has been told", func() bool {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			waits := strings.Count(s.Stderr(), "waiting")
			go func() { _, _ = s.CallTool(ctx, &mcp.CallToolParams{Name: "probe_wait"}) }()
			testkit.Eventually(t, "the server waits", func() bool { return strings.Count(s.Stderr(), "waiting") > waits })
			cancel()
			same(t, "the next call", s.MustCall("probe_count", nil), "1")
			return strings.Contains(s.Stderr(), "told of the cancellation")
		})
	})
}

func TestAServerKeepsItsStateAndRunsOnlyDuringACall(t *testing.T) {
	eachProbe(t, func(t *testing.T, f *fixture) {
		s := f.install(t).Connect(testkit.ClientOptions{})
		same(t, "first", s.MustCall("probe_count", nil), "1")
		same(t, "second", s.MustCall("probe_count", nil), "2")
		started := time.Now()
		s.MustCall("probe_tick", nil)
		time.Sleep(time.Second) // a hundred of its ticks
		ticks, err := strconv.Atoi(s.MustCall("probe_tick", nil))
		check(t, err)
		inCalls := time.Since(started) - time.Second
		if most := 5 + int(inCalls/(10*time.Millisecond)); ticks > most {
			t.Fatalf("it ticked %d times, and its calls had time for %d", ticks, most)
		}
	})
}

func TestAMisbehavingServerFailsOnlyItsCall(t *testing.T) {
	eachProbe(t, func(t *testing.T, f *fixture) {
		h := f.install(t)
		s := h.Connect(testkit.ClientOptions{})
		s.MustCall("probe_misbehave", args{"how": "junk"})
		testkit.Eventually(t, "its stray line is logged", func() bool { return strings.Contains(s.Stderr(), "debugging...") })
		for how, want := range map[string][]string{
			"exit":    {"exited with status 3", "last words"},
			"silence": {"went idle without answering"},
		} {
			s.MustFail("probe_misbehave", args{"how": how}, want...)
			same(t, "after "+how, s.MustCall("probe_count", nil), "1")
		}

		h.MustRun("limit", "probe", "--timeout", "2s")
		s = h.Connect(testkit.ClientOptions{})
		// A loaded machine may not start the server in that time.
		answers := func() bool { return !s.Call("probe_count", nil).IsError }
		testkit.Eventually(t, "the server has started", answers)
		s.MustFail("probe_misbehave", args{"how": "spin"}, "time limit of 2s")
		testkit.Eventually(t, "the next call works", answers)
	})
}

func TestFilesPassTheGateAtTheToolsRiskLevel(t *testing.T) {
	eachProbe(t, func(t *testing.T, f *fixture) {
		granted, other := t.TempDir(), t.TempDir()
		s := f.install(t, "--write", granted).Connect(testkit.ClientOptions{})
		for tool, file := range map[string]string{
			"probe_peek": filepath.Join(granted, "a"), "probe_write": filepath.Join(other, "a"),
		} {
			s.MustFail(tool, args{"path": file}, "may not write "+file)
			if _, err := os.Stat(file); err == nil {
				t.Errorf("%s wrote %s", tool, file)
			}
		}
		s.MustFail("probe_write", args{"path": filepath.Join(granted, ".env")}, "may not write")
		s.MustCall("probe_write", args{"path": filepath.Join(granted, "a")})
		same(t, "the allowed write", testkit.ReadFile(t, filepath.Join(granted, "a")), "written")
	})
}
