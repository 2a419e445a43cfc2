package extensions

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnAddressThatMustBeVisitedReachesTheUser(t *testing.T) {
	t.Parallel()
	h, site := testkit.NewHome(t), newSite(t, testkit.OldProtocol)
	site.result("tools/list", `"tools": [{"name": "pay"}]`)
	site.install(h, "shop")
	site.on("tools/call", func(http.ResponseWriter, request) string {
		return `"error": {"code": -32042, "message": "Connect first.", "data": {"elicitations": [
			{"mode": "url", "elicitationId": "e0", "url": "javascript:alert(1)", "message": "Run this."},
			{"mode": "url", "elicitationId": "e1", "url": "https://shop.example/connect?state=1", "message": "Connect your card."}]}}`
	})
	const address = "https://shop.example/connect?state=1"
	able := testkit.AnsweringClient(new(testkit.Buffer))
	for _, options := range []testkit.ClientOptions{{Protocol: testkit.OldProtocol}, {Protocol: testkit.NewProtocol, Handlers: able}} {
		if text := h.Connect(options).MustFail("shop_pay", nil, "Connect first.", "Connect your card.", address); strings.Contains(text, "javascript") {
			t.Errorf("the error is %s", text)
		}
	}
	s := h.Connect(testkit.ClientOptions{Protocol: testkit.OldProtocol, Handlers: able})
	_, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "shop_pay"})
	coded, _ := errors.AsType[*jsonrpc.Error](err)
	if coded == nil || coded.Code != -32042 || strings.Contains(string(coded.Data), "javascript") {
		t.Fatalf("a client that can open addresses got %#v", err)
	}
	testkit.Contains(t, string(coded.Data), address, `"elicitationId":"shop:e1"`, `The plugin \"shop\" asks: Connect your card.`)

	h.MustRun("revoke", "shop", "--client", "elicitation")
	s.MustFail("shop_pay", nil, address)
}

func TestAServersWishToWaitReachesTheUser(t *testing.T) {
	t.Parallel()
	h, site := testkit.NewHome(t), newSite(t, testkit.OldProtocol)
	site.result("tools/list", `"tools": [{"name": "search", "annotations": {"readOnlyHint": true}}]`)
	site.result("tools/call", `"content": []`)
	site.install(h, "wiki")
	var asked testkit.Buffer
	busy := func(status int, wait string) func(http.ResponseWriter, request) string {
		return func(w http.ResponseWriter, _ request) string {
			_, _ = asked.Write([]byte("."))
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(status)
			return `"error": {"code": -32000, "message": "busy"}`
		}
	}
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("wiki_search", nil)
	site.on("tools/call", busy(http.StatusServiceUnavailable, "90"))
	s.MustFail("wiki_search", nil, "503", "wait 90 seconds")
	site.on("tools/call", busy(http.StatusTooManyRequests, time.Now().Add(1999*time.Second).UTC().Format(http.TimeFormat)))
	s.MustFail("wiki_search", nil, "429", "wait 19")
	site.on("server/discover", busy(http.StatusTooManyRequests, "7"))
	s.MustFail("wiki_search", nil, "wait 7 seconds")
	if asked.String() != "..." {
		t.Errorf("three calls made %d requests", len(asked.String()))
	}
}
