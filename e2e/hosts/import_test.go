package hosts

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/testkit"
)

// remoteServer is an MCP server on loopback that wants a token. before sees each request.
func remoteServer(t *testing.T, token string, before func()) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "service", Version: "1.0.0"}, nil)
	tool := &mcp.Tool{Name: "ping", Description: "Answers.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "pong"}}}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if before(); r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "wrong token", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(service.Close)
	return service.URL + "/mcp"
}

// withServers writes a host's file with the two servers that most people have, and more.
func withServers(t *testing.T, h *testkit.Home, host, more string) (file hosts.File, text string) {
	notes := filepath.Dir(testkit.WriteFile(t, filepath.Join(h.User, "notes", "todo.md"), "buy milk"))
	graph := testkit.WriteFile(t, filepath.Join(h.User, "graph.jsonl"), `{"type":"entity","name":"Ana","entityType":"person","observations":["likes tea"]}`)
	text = fmt.Sprintf(`{
  // mine
  "mcpServers": {
    "filesystem": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", %q]},
    "memory": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory"], "env": {"MEMORY_FILE_PATH": %q}},
    %s
    "script": {"command": "python3", "args": ["server.py"]}
  },
  "theme": "dark"
}
`, notes, graph, more)
	file = hostFile(t, h, host)
	testkit.WriteFile(t, file.Path, text)
	return file, text
}

func hasServers(t *testing.T, file hosts.File, want ...string) {
	t.Helper()
	if got := serverNames(t, file); !slices.Equal(got, want) {
		t.Fatalf("the host has %q, want %q", got, want)
	}
}

// restart starts mcprun as the host's file now says, and checks the two usual servers.
func restart(t *testing.T, h *testkit.Home, file hosts.File) client {
	t.Helper()
	entry := mcprunEntry(t, file)
	host := start(t, h, entry.Command, entry.Args)
	testkit.Contains(t, host.call("fs_read_text_file", map[string]any{"path": "todo.md"}), "buy milk")
	testkit.Contains(t, host.call("memory_read_graph", nil), "likes tea")
	return host
}

func hasPlugins(t *testing.T, h *testkit.Home, want ...string) {
	t.Helper()
	got, _ := filepath.Glob(filepath.Join(h.Dir, "plugins", "*.json"))
	for i := range got {
		got[i] = strings.TrimSuffix(filepath.Base(got[i]), ".json")
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("the plugins are %q, want %q", got, want)
	}
}

func TestJobEOneCommandMovesFiveServersAndCanBeUndone(t *testing.T) {
	testkit.Program(t, "npm")
	var gitlabPackage struct{ Name, Version string }
	check(t, json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(testkit.NodeModule(t, "@modelcontextprotocol/server-gitlab"), "package.json"))), &gitlabPackage))
	h, gitlab := testkit.NewHome(t), newAPI(t)
	h.Env = append(h.Env, "npm_config_prefer_offline=true")
	file, before := withServers(t, h, "claude-desktop", fmt.Sprintf(`
    "gitlab": {"command": "npx", "args": ["-y", "%s@%s"], "env": {"GITLAB_PERSONAL_ACCESS_TOKEN": "s3cret-gitlab", "GITLAB_API_URL": %q}},
    "Wiki": {"url": %q, "headers": {"Authorization": "Bearer s3cret-wiki"}},
    "tickets": {"command": "npx", "args": ["mcp-remote", %q, "--header", "Authorization:${AUTH}"], "env": {"AUTH": "Bearer s3cret-tickets"}},`,
		gitlabPackage.Name, gitlabPackage.Version, gitlab.URL, remoteServer(t, "s3cret-wiki", func() {}), remoteServer(t, "s3cret-tickets", func() {})))

	proposal := h.MustRun("import", "claude-desktop", "--dry-run")
	testkit.Contains(t, proposal.Stdout, " fs ", "npm:@modelcontextprotocol/server-gitlab", "remote:http", "stays")
	h.MustFail([]string{"import", "claude-desktop"}, "--yes")
	hasPlugins(t, h)

	moved := h.MustRun("import", "claude-desktop", "--yes", "--unsigned")
	hasServers(t, file, "mcprun", "script")
	if strings.Count(moved.Stdout, " moved ") != 5 || !strings.Contains(moved.Stdout, "unsandboxed") {
		t.Errorf("the closing table:\n%s", moved.Stdout)
	}
	if all := proposal.Output() + moved.Output() + testkit.ReadFile(t, file.Path); strings.Contains(all, "s3cret") {
		t.Errorf("a token is in the output or the host's file:\n%s", all)
	}
	testkit.Contains(t, h.MustRun("doctor").Stdout, moved.Stdout)

	host := restart(t, h, file)
	testkit.Contains(t, host.call("wiki_ping", nil)+host.call("tickets_ping", nil), "pongpong")
	_, err := host.CallTool(t.Context(), &mcp.CallToolParams{Name: "gitlab_search_repositories", Arguments: map[string]any{"search": "x"}})
	if got := gitlab.authorization.Load(); got != "Bearer s3cret-gitlab" {
		t.Errorf("GitLab got %q (%v)", got, err)
	}

	h.MustRun("import", "claude-desktop", "--undo")
	if got := testkit.ReadFile(t, file.Path); got != before {
		t.Errorf("after undo:\n%s", got)
	}
	hasPlugins(t, h)
	if left, _ := os.ReadDir(filepath.Join(h.Dir, "secrets")); len(left) > 0 || strings.Contains(testkit.ReadFile(t, filepath.Join(h.Dir, "imports.json")), "before") {
		t.Error("tokens are left in mcprun's home")
	}
}

func TestImportCarriesGitHubsTokenAndLeavesADatabaseThatDoesNotAnswer(t *testing.T) {
	h, github := testkit.NewHome(t), newAPI(t)
	file, _ := withServers(t, h, "cursor", fmt.Sprintf(`
    "gh": {"command": "npx", "args": ["@modelcontextprotocol/server-github"], "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "s3cret-gh", "GITHUB_API_URL": %q}},
    "db": {"command": "npx", "args": ["@modelcontextprotocol/server-postgres", "postgresql://ana:s3cret-db@%s/shop?sslmode=require"]},`,
		github.URL, hangsUp(t)))
	if output := h.MustFail([]string{"import", "cursor", "--yes"}, "did not answer under mcprun").Output(); strings.Contains(output, "s3cret") {
		t.Errorf("a secret is in:\n%s", output)
	}
	hasServers(t, file, "db", "mcprun", "script")
	hasPlugins(t, h, "fs", "github", "memory")
	called := h.Run("call", "github_read_contents", "repo=acme/app")
	if got := github.authorization.Load(); got != "Bearer s3cret-gh" {
		t.Errorf("GitHub got %q\n%s", got, called.Output())
	}
}

// hangsUp returns an address that closes each connection.
func hangsUp(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAServerThatCannotMoveStaysAndTheOthersMove(t *testing.T) {
	testkit.Program(t, "npm")
	h := testkit.NewHome(t)
	file, _ := withServers(t, h, "cursor", fmt.Sprintf(`
    "unsigned": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-gitlab"]},
    "wiki": {"url": %q, "headers": {"Authorization": "Bearer expired"}},`, remoteServer(t, "current", func() {})))
	h.MustFail([]string{"import", "cursor", "--yes"}, "--unsigned")
	hasServers(t, file, "mcprun", "script", "unsigned", "wiki")
	hasPlugins(t, h, "fs", "memory")
	restart(t, h, file)
}

func TestAKilledImportLeavesTheOldEntriesAndCanBeFinished(t *testing.T) {
	h := testkit.NewHome(t)
	cmd := h.Command("import", "cursor", "--yes")
	started := make(chan struct{})
	var killed atomic.Bool
	address := remoteServer(t, "s3cret", func() {
		if <-started; !killed.Swap(true) {
			_ = cmd.Process.Kill()
		}
	})
	file, before := withServers(t, h, "cursor", fmt.Sprintf(`"wiki": {"url": %q, "headers": {"Authorization": "Bearer s3cret"}},`, address))
	check(t, cmd.Start())
	close(started)
	if cmd.Wait() == nil || testkit.ReadFile(t, file.Path) != before {
		t.Fatal("the import was not killed, or had changed the file")
	}
	hasPlugins(t, h, "fs", "memory")

	h.MustRun("import", "cursor", "--yes")
	hasPlugins(t, h, "fs", "memory", "wiki")
	restart(t, h, file).call("wiki_ping", nil)
	h.MustRun("import", "cursor", "--undo")
	hasPlugins(t, h)
}

func TestUndoKeepsLaterChangesAndWhatAnotherHostUses(t *testing.T) {
	h := testkit.NewHome(t)
	cursor, _ := withServers(t, h, "cursor", "")
	gemini, before := withServers(t, h, "gemini", "")
	h.MustRun("import", "cursor", "--yes")
	h.MustRun("import", "gemini", "--yes")
	hasPlugins(t, h, "fs", "memory")

	testkit.WriteFile(t, cursor.Path, strings.Replace(testkit.ReadFile(t, cursor.Path), "dark", "light", 1))
	h.MustRun("import", "cursor", "--undo")
	hasServers(t, cursor, "filesystem", "memory", "script")
	testkit.Contains(t, testkit.ReadFile(t, cursor.Path), "light", "// mine", "MEMORY_FILE_PATH")
	restart(t, h, gemini)

	h.MustRun("import", "gemini", "--undo")
	hasPlugins(t, h)
	if testkit.ReadFile(t, gemini.Path) != before {
		t.Error("the second file was not restored")
	}
	h.MustFail([]string{"import", "gemini", "--undo"}, "nothing has been imported")
}

func TestImportOverwritesNoPluginOrMemory(t *testing.T) {
	h := testkit.NewHome(t)
	withServers(t, h, "cursor", "")
	h.MustRun("install", "fs", "--read", h.Work, "--yes")
	h.MustRun("call", "--with", "memory", "memory_create_entities", "--args", `{"entities": [{"name": "Bo", "entityType": "cat", "observations": []}]}`)
	h.MustRun("import", "cursor", "--yes")
	hasPlugins(t, h, "fs", "fs-2", "memory-2")
	testkit.Contains(t, h.MustRun("call", "memory-2_read_graph").Stdout, "Ana")
	testkit.Contains(t, h.MustRun("call", "--with", "memory", "memory_read_graph").Stdout, "Bo")
}
