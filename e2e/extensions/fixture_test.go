package extensions

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// A request is one that a site got.
type request struct {
	http.Header `json:"-"`
	Method      string
	Params      json.RawMessage
}

// A site is a remote server whose answers a test writes out, as the members of a response.
type site struct {
	url     string
	mu      sync.Mutex
	answers map[string]func(http.ResponseWriter, request) string
}

func newSite(t *testing.T, revision string) *site {
	s := &site{answers: map[string]func(http.ResponseWriter, request) string{}}
	about := `"capabilities": {"tools": {}, "prompts": {}, "resources": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}}`
	if revision == testkit.NewProtocol {
		s.result("server/discover", `"supportedVersions": ["2026-07-28"], `+about)
	} else {
		s.result("initialize", `"protocolVersion": "2025-11-25", "serverInfo": {"name": "s", "version": "1"}, `+about)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var got struct {
			ID json.RawMessage
			request
		}
		if json.NewDecoder(r.Body).Decode(&got) != nil || got.ID == nil {
			w.WriteHeader(map[bool]int{true: http.StatusAccepted, false: http.StatusMethodNotAllowed}[r.Method == http.MethodPost])
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		members := `"error": {"code": -32601, "message": "no such method"}`
		if got.Header = r.Header; s.answers[got.Method] != nil {
			members = s.answers[got.Method](w, got.request)
		}
		_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, got.ID, members)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) on(method string, answer func(http.ResponseWriter, request) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[method] = answer
}

func (s *site) result(method, members string) {
	s.on(method, func(http.ResponseWriter, request) string { return `"result": {` + members + `}` })
}

func (s *site) install(h *testkit.Home, name string) (screen string) {
	return h.MustRun("install", "remote:"+s.url, "--as", name, "--yes").Output()
}

// withApps is a client that shows pages.
func withApps(protocol string) testkit.ClientOptions {
	declared := new(mcp.ClientCapabilities)
	declared.AddExtension("io.modelcontextprotocol/ui", object{"mimeTypes": []string{"text/html;profile=mcp-app"}})
	return testkit.ClientOptions{Protocol: protocol, Handlers: &mcp.ClientOptions{Capabilities: declared}}
}

// listed returns each tool's JSON by its name.
func listed(t *testing.T, s *testkit.Session) map[string]string {
	tools := map[string]string{}
	for tool, err := range s.Tools(t.Context(), nil) {
		must(t, err)
		tools[tool.Name] = asJSON(tool)
	}
	return tools
}
