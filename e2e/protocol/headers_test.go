package protocol

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestArgumentsInHeadersAreCheckedAndPassedOn(t *testing.T) {
	t.Parallel()
	// The SDK's server refuses a call whose header is missing or wrong.
	server := mcp.NewServer(&mcp.Implementation{Name: "db", Version: "1"}, nil)
	schema := json.RawMessage(`{"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}`)
	server.AddTool(&mcp.Tool{Name: "query", InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran in " + r.Extra.Header.Get("Mcp-Param-Region")}}}, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(site.Close)
	h := testkit.NewHome(t)
	h.MustRun("install", "remote:"+site.URL, "--as", "db", "--yes")
	address, token := listen(t, h)

	params := object{"name": "db_query", "arguments": object{"region": "north"}}
	params["_meta"] = object{mcp.MetaKeyProtocolVersion: testkit.NewProtocol, mcp.MetaKeyClientCapabilities: object{}}
	for header, want := range map[string]string{"north": "ran in north", "=?base64?bm9ydGg=?=": "ran in north", "south": "-32020", "": "-32020"} {
		body := asJSON(object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
		r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address.String(), strings.NewReader(body))
		must(t, err)
		for name, value := range map[string]string{
			"Authorization": "Bearer " + token, "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
			"Mcp-Protocol-Version": testkit.NewProtocol, "Mcp-Method": "tools/call", "Mcp-Name": "db_query", "Mcp-Param-Region": header,
		} {
			r.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(r)
		must(t, err)
		answer, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		testkit.Contains(t, string(answer), want)
	}
}
