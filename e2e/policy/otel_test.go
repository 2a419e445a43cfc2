package policy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A collector reads OTLP with the OpenTelemetry Collector's own decoder, and keeps a line for each span and record.
type collector struct {
	*httptest.Server
	heard, raw testkit.Buffer
}

func newCollector(t *testing.T) *collector {
	c, mux := new(collector), http.NewServeMux()
	read := func(r *http.Request) []byte {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(&c.raw, "%s %s", r.Header.Get("X-Team"), body)
		return body
	}
	mux.HandleFunc("POST /v1/traces", func(_ http.ResponseWriter, r *http.Request) {
		traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(read(r))
		if err != nil {
			t.Error(err)
			return
		}
		of := traces.ResourceSpans().At(0)
		for _, s := range of.ScopeSpans().At(0).Spans().All() {
			fmt.Fprintln(&c.heard, s.Name(), s.Kind(), s.Status().Code(), s.TraceID(), s.ParentSpanID(), s.TraceState().AsRaw(), s.Attributes().AsRaw(), of.Resource().Attributes().AsRaw())
		}
	})
	mux.HandleFunc("POST /v1/logs", func(_ http.ResponseWriter, r *http.Request) {
		logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(read(r))
		if err != nil {
			t.Error(err)
			return
		}
		for _, record := range logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().All() {
			fmt.Fprintln(&c.heard, record.EventName(), record.TraceID(), record.Body().Str())
		}
	})
	c.Server = httptest.NewServer(mux)
	t.Cleanup(c.Close)
	return c
}

func TestCallIsASpanInTheCallersTraceWithNoArgumentOrResult(t *testing.T) {
	t.Parallel()
	const trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	c, h := newCollector(t), testkit.NewHome(t)
	h.Configure(fmt.Sprintf("log_arguments = true\notel = { endpoint = %q, headers = { X-Team = \"blue\" } }", c.URL))
	client := h.Connect(testkit.ClientOptions{})
	_, err := client.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "time_get_current_time", Arguments: args{"timezone": "Asia/Tokyo"},
		Meta: mcp.Meta{"traceparent": "00-" + trace + "-" + parent + "-01", "tracestate": "a=b"},
	})
	check(t, err)
	client.MustFail("time_get_current_time", args{"timezone": "Asia/Atlantis"})

	testkit.Eventually(t, "two spans and two records arrive", func() bool { return strings.Count(c.heard.String(), "\n") == 4 })
	testkit.Contains(t, c.heard.String(), "tools/call time_get_current_time Server Unset "+trace+" "+parent+" a=b", "Server Error", "error.type:tool_error",
		"gen_ai.operation.name:execute_tool gen_ai.tool.name:time_get_current_time", "mcp.method.name:tools/call", "service.name:mcprun", "mcprun.call "+trace, `"seq":1`)
	testkit.Contains(t, h.MustRun("log", "--json").Stdout, "Asia/Tokyo")
	if sent := c.raw.String(); strings.Contains(sent, "Asia") || !strings.HasPrefix(sent, "blue") {
		t.Errorf("it sent %q", sent)
	}
}

func TestCallsGoOnWhileTheCollectorHangs(t *testing.T) {
	t.Parallel()
	var asked testkit.Buffer
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&asked, r.URL.Path)
		<-t.Context().Done()
	}))
	t.Cleanup(stuck.Close)
	h := testkit.NewHome(t)
	h.Configure(fmt.Sprintf("rate = 0\notel.endpoint = %q", stuck.URL))
	client := h.Connect(testkit.ClientOptions{})
	client.MustCall("time_get_current_time", nil)
	asked.Await(t, "/v1/traces")
	for range 5000 { // more than its queue holds
		client.MustCall("time_get_current_time", nil)
	}
	testkit.Contains(t, h.MustRun("call", "time_get_current_time").Stderr, "not reaching the OpenTelemetry collector")
	testkit.Contains(t, h.MustRun("log", "--verify").Stdout, "Entries 1 to 5002 are whole")
}
