package protocol

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// sloppyTools is what servers in the wild list. %s is the order of a "required".
const sloppyTools = `{"tools": [
	{"name": "draft4", "inputSchema": {"type": "object", "properties": {"n": {"type": "int", "minimum": 0, "exclusiveMinimum": true}}}},
	{"name": "rows", "inputSchema": {"type": "object", "properties": {"ids": {"type": "array"}}}, "outputSchema": {"type": "array"}},
	{"name": "either", "inputSchema": {"type": "object", "oneOf": [
		{"properties": {"id": {"type": "string"}}, "required": ["id"]}, {"properties": {"url": {"type": "string"}}, "required": ["url"]}]}},
	{"name": "ships", "inputSchema": {"type": "object", "properties": {"sailed<": {"type": "string"}}, "required": ["sailed<"]}},
	{"name": "save", "annotations": {"destructiveHint": false}, "inputSchema": {"type": "object", "required": %s,
		"properties": {"name": {"type": "string", "maxLength": 5, "not": {"pattern": "^(?=tmp)"}}, "text": {}}}},
	{"name": "scalar", "inputSchema": {"type": "string"}},
	{"name": "rows", "description": "Again.", "inputSchema": {"type": "object"}}
]}`

// sloppyServer answers a call with its arguments, and fails to list its prompts.
func sloppyServer(t *testing.T, reordered *atomic.Bool) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Arguments json.RawMessage }
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
			w.WriteHeader(map[bool]int{true: http.StatusAccepted, false: http.StatusMethodNotAllowed}[r.Method == http.MethodPost])
			return
		}
		answer := `"error": {"code": -32603, "message": "not today"}`
		switch request.Method {
		case "initialize":
			answer = `"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}, "prompts": {}}, "serverInfo": {"name": "s", "version": "1"}}`
		case "tools/list":
			answer = `"result": ` + fmt.Sprintf(sloppyTools, map[bool]string{false: `["name", "text"]`, true: `["text", "name"]`}[reordered.Load()])
		case "tools/call":
			answer = `"result": ` + asJSON(object{"content": []object{{"type": "text", "text": string(request.Params.Arguments)}}})
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, request.ID, answer)
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func TestASloppyCatalogIsListedSoThatHostsAcceptIt(t *testing.T) {
	t.Parallel()
	h, reordered := testkit.NewHome(t), new(atomic.Bool)
	screen := h.MustRun("install", "remote:"+sloppyServer(t, reordered), "--as", "s", "--yes").Output()
	testkit.Contains(t, screen, `Left out: tool "scalar"`, `a second tool named "rows"`, "Left out: its prompts", "not today")

	list := func(flags ...string) (*testkit.Session, map[string]*mcp.Tool) {
		s, tools := h.Connect(testkit.ClientOptions{}, flags...), map[string]*mcp.Tool{}
		for tool, err := range s.Tools(t.Context(), nil) {
			must(t, err)
			tools[strings.TrimPrefix(tool.Name, "s_")] = tool
		}
		return s, tools
	}
	s, tools := list()
	for name, want := range map[string]string{
		"draft4": `"n":{"minimum":1,"type":"integer"}`,
		"rows":   `"ids":{"items":{},"type":"array"}`,
		"either": `{"description":"Give one of these sets: id; url.","properties":{"id":{"type":"string"},"url":{"type":"string"}},"type":"object"}`,
		"ships":  `"required":["sailed_lt"]`,
	} {
		testkit.Contains(t, asJSON(tools[name].InputSchema), want)
	}
	if tools["scalar"] != nil || tools["rows"].OutputSchema != nil || tools["rows"].Description != "" {
		t.Errorf("listed %s and %s", asJSON(tools["scalar"]), asJSON(tools["rows"]))
	}
	if silent, additive := tools["ships"].Annotations, tools["save"].Annotations; silent.DestructiveHint != nil || silent.ReadOnlyHint || asJSON(additive.DestructiveHint) != "false" {
		t.Errorf("the annotations are %s and %s", asJSON(silent), asJSON(additive))
	}
	if _, original := list("--original-schemas"); !strings.Contains(asJSON(original["either"].InputSchema), "oneOf") {
		t.Errorf("with the flag, it is listed as %s", asJSON(original["either"].InputSchema))
	}

	// Calls are mapped back, and checked against all that the server wrote.
	var got map[string]string
	must(t, json.Unmarshal([]byte(s.MustCall("s_ships", object{"sailed_lt": "1900"})), &got))
	if got["sailed<"] != "1900" || len(got) != 1 {
		t.Errorf("the server got %v", got)
	}
	s.MustCall("s_draft4", object{"n": 1})
	s.MustFail("s_draft4", object{"n": 0}, "Invalid arguments")
	s.MustCall("s_either", object{"id": "1"})
	s.MustFail("s_either", object{"id": "1", "url": "2"}, "Invalid arguments")
	s.MustCall("s_save", object{"name": "hello", "text": ""})
	s.MustFail("s_save", object{"name": "too long", "text": ""}, "Invalid arguments")

	reordered.Store(true)
	s.MustCall("s_save", object{"name": "again", "text": ""})
	if r := h.MustRun("update", "s"); slices.ContainsFunc([]string{"required", "accept-changes"}, func(word string) bool { return strings.Contains(r.Output(), word) }) {
		t.Errorf("another order is a change:\n%s", r.Output())
	}
}
