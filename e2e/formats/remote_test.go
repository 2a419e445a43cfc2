package formats

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
)

// startWiki starts a remote server with a login, and returns its origin. Only
// the client and the refresh token carry over from one such server to the next.
func startWiki(t *testing.T) string {
	const client, refresh = "a-client", "not-a-real-refresh-token"
	access := rand.Text()
	reply := func(w http.ResponseWriter, status int, body map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	wiki := mcp.NewServer(&mcp.Implementation{Name: "wiki", Version: "1.0.0"}, nil)
	wiki.AddTool(&mcp.Tool{
		Name: "search", Description: "Searches the wiki.", InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "One page found."}}}, nil
	})
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return wiki }, &mcp.StreamableHTTPOptions{Stateless: true})

	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+access {
			w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	})
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, map[string]any{"client_id": client, "token_endpoint_auth_method": "none"})
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=a-code&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_id") != client || r.FormValue("code") != "a-code" && r.FormValue("refresh_token") != refresh {
			reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant"})
			return
		}
		reply(w, http.StatusOK, map[string]any{"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": 3600})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// installRemote installs the wiki at origin, and logs in to it as a browser would.
func installRemote(t *testing.T, h *testkit.Home, origin string) {
	h.MustRun("install", "remote:"+origin+"/mcp", "--as", "wiki", "--yes")
	login := h.Command("login", "wiki", "--no-browser", "--yes")
	_, err := login.StdinPipe()
	must(t, err)
	stderr, err := login.StderrPipe()
	must(t, err)
	must(t, login.Start())
	var said strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(stderr, &said)); lines.Scan(); {
		if address := regexp.MustCompile(regexp.QuoteMeta(origin) + `/authorize\S+`).FindString(lines.Text()); address != "" {
			page, err := http.Get(address)
			must(t, err)
			must(t, page.Body.Close())
		}
	}
	if err := login.Wait(); err != nil {
		t.Fatalf("login: %v\n%s", err, &said)
	}
}

// moveWiki points the frozen plugin at a server that runs now. Its address is
// in its files, and in the hashes that name them.
func moveWiki(t *testing.T, h *testkit.Home) {
	record, err := store.Open(h.Dir).Record("wiki")
	must(t, err)
	old, origin := regexp.MustCompile(`http://[^/]+`).FindString(record.Source), startWiki(t)
	move := func(text string) string { return strings.ReplaceAll(text, old, origin) }
	rewrite(t, h, "wiki", "plugin.toml", move)

	login := find(t, h, "home/secrets/wiki."+shortHash("unsigned "+record.Origin)+".login.json")
	moved := filepath.Join(filepath.Dir(login), "wiki."+shortHash("unsigned "+move(record.Origin))+".login.json")
	must(t, os.Rename(login, moved))
	for _, path := range []string{moved, find(t, h, "home/plugins/wiki.json")} {
		testkit.WriteFile(t, path, move(testkit.ReadFile(t, path)))
	}
}

func TestFrozenLoginIsRenewedAndItsPinnedToolRuns(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, h *testkit.Home) {
		moveWiki(t, h)
		testkit.Contains(t, h.MustRun("call", "wiki_search").Stdout, "One page found.")
	})
}
