package extensions

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// Tasks of revision 2025-11-25 are tested with the reference server, in e2e/remote and e2e/javascript.

func TestATaskIsSeenThroughToItsResult(t *testing.T) {
	t.Parallel()
	h, site := testkit.NewHome(t), newSite(t, testkit.NewProtocol)
	site.result("tools/list", `"tools": [{"name": "build"}]`)
	site.install(h, "ci")
	var heard, told testkit.Buffer
	site.on("tools/call", func(_ http.ResponseWriter, r request) string {
		fmt.Fprintln(&told, "call", string(r.Params))
		return `"result": {"resultType": "task", "taskId": "t1", "status": "working"}`
	})
	for _, method := range []string{"tasks/update", "tasks/cancel"} {
		site.on(method, func(_ http.ResponseWriter, r request) string {
			fmt.Fprintln(&told, method, "of", r.Get("Mcp-Name"), string(r.Params))
			return `"result": {}`
		})
	}
	goesThrough := func(states ...string) {
		site.on("tasks/get", func(http.ResponseWriter, request) string {
			state := states[0]
			if len(states) > 1 {
				states = states[1:]
			}
			return `"result": {"taskId": "t1", "pollIntervalMs": 1, ` + state + `}`
		})
	}
	const asking = `"status": "input_required", "inputRequests": {"where": {"method": "elicitation/create",
		"params": {"message": "Where?", "requestedSchema": {"type": "object", "properties": {"city": {"type": "string"}}}}}}`
	goesThrough(`"status": "working", "statusMessage": "compiling"`, asking, asking,
		`"status": "completed", "result": {"content": [], "structuredContent": {"id": 9007199254740993}}`)
	s := h.Connect(testkit.ClientOptions{Protocol: testkit.OldProtocol, Handlers: testkit.AnsweringClient(&heard)})
	call := &mcp.CallToolParams{Name: "ci_build"}
	call.SetProgressToken("mine")
	result, err := s.CallTool(t.Context(), call)
	must(t, err)
	testkit.Contains(t, testkit.Text(result), `{"id":9007199254740993}`)
	heard.Await(t, "compiling")
	testkit.Contains(t, told.String(), "io.modelcontextprotocol/tasks", "tasks/update of t1", "Oslo")
	if strings.Count(heard.String(), "Where?") != 1 || strings.Contains(told.String(), "tasks/cancel") {
		t.Errorf("the client heard:\n%s\nand the server:\n%s", heard.String(), told.String())
	}

	goesThrough(`"status": "working"`)
	h.MustRun("limit", "ci", "--timeout", "2s")
	s.MustFail("ci_build", nil, "--timeout", "outcome is unknown")
	told.Await(t, "tasks/cancel of t1")

	goesThrough(`"status": "failed", "error": {"code": -32603, "message": "the disk is full"}`)
	s.MustFail("ci_build", nil, "the disk is full")
}
