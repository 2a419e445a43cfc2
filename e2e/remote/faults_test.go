package remote

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestALostSessionIsOpenedAgain(t *testing.T) {
	wiki := newService(t, false)
	s := installed(t, wiki.address).Connect(testkit.ClientOptions{})
	for _, tool := range []string{"wiki_search", "wiki_search", "wiki_save"} {
		wiki.restart(false)
		s.MustCall(tool, nil)
	}
	if n := wiki.count("tools/callsave"); n != 1 {
		t.Errorf("the write was sent %d times", n)
	}
	opened := wiki.count("initialize")
	if s.MustCall("wiki_save", nil); wiki.count("initialize") != opened {
		t.Error("a sound session was not kept")
	}
}

func TestAReadIsTriedAgainAndAWriteNever(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, wiki *service) {
		s := installed(t, wiki.address).Connect(testkit.ClientOptions{})
		for name, fault := range map[string]func(http.ResponseWriter){
			"cut off":     func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
			"bad gateway": func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) },
			"empty stream": func(w http.ResponseWriter) {
				w.Header().Set("Content-Type", "text/event-stream")
			},
		} {
			var armed atomic.Bool
			wiki.intercept(func(w http.ResponseWriter, _ *http.Request, m message) bool {
				fails := m.Method == "tools/call" && armed.Swap(false)
				if fails {
					fault(w)
				}
				return fails
			})
			s.MustCall("wiki_search", nil)
			armed.Store(true)
			s.MustCall("wiki_search", nil)
			armed.Store(true)
			before := wiki.count("tools/callsave")
			s.MustFail("wiki_save", nil, "may have run", "not sent again")
			if n := wiki.count("tools/callsave") - before; n != 1 {
				t.Errorf("%s: the write was sent %d times", name, n)
			}
		}
	})
}

func TestABadServerGetsAClearErrorAndHarmsNoOther(t *testing.T) {
	wiki, other := newService(t, true), newService(t, true)
	h := installed(t, wiki.address)
	h.MustRun("install", "remote:"+other.address, "--as", "other", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	send := func(kind, format string) func(http.ResponseWriter, *http.Request, message) {
		return func(w http.ResponseWriter, _ *http.Request, m message) {
			w.Header().Set("Content-Type", kind)
			fmt.Fprint(w, strings.ReplaceAll(format, "ID", string(m.ID)))
		}
	}
	redirect := func(to string, status int) func(http.ResponseWriter, *http.Request, message) {
		return func(w http.ResponseWriter, r *http.Request, _ message) { http.Redirect(w, r, to, status) }
	}
	const js, stream, result = "application/json", "text/event-stream", `{"jsonrpc":"2.0","id":ID,"result":`
	for want, answer := range map[string]func(http.ResponseWriter, *http.Request, message){
		`unsupported content type "text/html"`: send("text/html", "<h1>Sign in to the Wi-Fi</h1>"),
		"failed to decode response":            send(js, "\x00\x1b[2Jjunk"),
		"failed to decode event":               send(stream, "data: junk\n\n"),
		"too many parts":                       send(js, result+`{"content":[`+strings.Repeat("{},", 1<<20)+`{}]}}`),
		"over the limit of 64 MiB":             send(js, result+`"`+strings.Repeat("a", 65<<20)+`"}`),
		"no such page":                         send(js, `{"jsonrpc":"2.0","id":ID,"error":{"code":-32602,"message":"no such page"}}`),
		"rounds of questions":                  send(js, result+`{"resultType":"input_required","inputRequests":{},"requestState":"x"}}`),
		"the client's sampling": send(js, result+`{"resultType":"input_required","inputRequests":{"q":{"method":"sampling/createMessage",`+
			`"params":{"maxTokens":1,"messages":[]}}}}}`),
		"terminated without response":       send(stream, `data: {"jsonrpc":"2.0","id":"q","method":"elicitation/create"}`+"\n\n"),
		"on to " + other.address:            redirect(other.address, http.StatusTemporaryRedirect),
		"in a loop":                         redirect("/mcp", http.StatusPermanentRedirect),
		"redirects to " + wiki.URL + "/new": redirect("/new", http.StatusFound),
		`429 Too Many Requests: "slow down"`: func(w http.ResponseWriter, _ *http.Request, _ message) {
			http.Error(w, "slow down", http.StatusTooManyRequests)
		},
	} {
		wiki.intercept(onCall(answer))
		before := other.count("all")
		wantAbsent(t, s.MustFail("wiki_search", nil, want), "\x1b")
		if other.count("all") != before {
			t.Errorf("%s: a request went to another origin", want)
		}
		s.MustCall("other_search", nil)
		wiki.intercept(nil)
		s.MustCall("wiki_search", nil)
	}
}

func TestASlowServerIsToldThatTheCallHasEnded(t *testing.T) {
	wiki, other := newService(t, false), newService(t, true)
	h := installed(t, wiki.address)
	h.MustRun("install", "remote:"+other.address, "--as", "other", "--yes")
	h.MustRun("limit", "wiki", "--timeout", "3s")
	s := h.Connect(testkit.ClientOptions{})
	wiki.intercept(onCall(func(_ http.ResponseWriter, r *http.Request, _ message) { <-r.Context().Done() }))
	testkit.Eventually(t, "a stalled call is cancelled", func() bool {
		s.MustFail("wiki_save", nil, "time limit of 3s", "mcprun limit wiki")
		return wiki.count("notifications/cancelled") > 0
	})
	s.MustCall("other_search", nil)
}

func TestAServerWhoseOwnStreamHangsOrHasMovedStillWorks(t *testing.T) {
	wiki := newService(t, false)
	wiki.mux.Handle("/old", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	wiki.intercept(func(_ http.ResponseWriter, r *http.Request, _ message) bool {
		if r.Method == http.MethodGet {
			<-r.Context().Done()
		}
		return r.Method == http.MethodGet
	})
	installed(t, wiki.URL+"/old").MustRun("call", "wiki_save")
}

func TestWhatIsNoMCPServerIsNotInstalled(t *testing.T) {
	wiki, other, h := newService(t, true), newService(t, true), newHome(t)
	wiki.mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") })
	wiki.mux.HandleFunc("GET /sse", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.address)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	wiki.intercept(func(w http.ResponseWriter, _ *http.Request, m message) bool {
		if m.Method == "tools/list" {
			writeJSON(w, http.StatusOK, object{"jsonrpc": "2.0", "id": m.ID, "result": object{"tools": []any{nil}}})
		}
		return m.Method == "tools/list"
	})
	for address, want := range map[string]string{
		wiki.URL + "/page":    "no valid MCP answer",
		wiki.URL + "/nothing": "404 Not Found",
		wiki.URL + "/sse":     "on to " + other.address,
		wiki.address:          "cannot be used",
		"mcp.example.com":     "whole address",
	} {
		h.MustFail([]string{"install", "remote:" + address, "--as", "wiki", "--yes"}, want)
	}
	h.MustFail([]string{"login", "wiki"}, "not installed")
	if other.count("all") > 0 {
		t.Error("a request went to another origin")
	}
}
