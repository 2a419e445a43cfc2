package native

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/testkit"
)

// These servers come from their registries, unchanged.
const (
	gitServer        = "mcp-server-git==2026.10.19"
	fetchServer      = "mcp-server-fetch==2026.10.24"
	excelServer      = "excel-mcp-server==2.2.2"
	atlassianServer  = "mcp-atlassian==0.23.1"
	playwrightServer = "@playwright/mcp@0.0.86"
)

// A site answers every request with one text, and keeps count.
type site struct {
	*httptest.Server
	requests      atomic.Int32
	authorization atomic.Value
}

func newSite(t *testing.T, contentType, text string) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		s.authorization.Store(r.Header.Get("Authorization"))
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, text)
	}))
	t.Cleanup(s.Close)
	return s
}

func TestTheFetchServerReachesOneSiteAndNotAnother(t *testing.T) {
	h := newHome(t)
	granted, other := newSite(t, "text/plain", "the tide is out"), newSite(t, "text/plain", "")
	h.MustRun(install("pypi:"+fetchServer, "--http", granted.URL, "--timeout", "3m", "--", "--allow-private-ips")...)
	s := connect(h)
	testkit.Contains(t, s.MustCall("it_fetch", map[string]any{"url": granted.URL}), "the tide is out")
	if s.MustFail("it_fetch", map[string]any{"url": other.URL}, "may not"); other.requests.Load() > 0 {
		t.Error("the other site was reached")
	}
}

func TestPlaywrightLoadsOnePageInChromiumAndIsRefusedAnother(t *testing.T) {
	h := newHome(t)
	granted, other := newSite(t, "text/html", "<title></title><script>document.title = 6 * 7 + ' tides'</script>"), newSite(t, "text/html", "")
	screen := h.MustRun(install("npm:"+playwrightServer, "--native", "--http", granted.URL, "--timeout", "3m", "--", "--executable-path", testkit.Program(t, "chromium"))...)
	testkit.Contains(t, screen.Stderr, "2GiB")
	s := connect(h)
	testkit.Contains(t, s.MustCall("it_browser_navigate", map[string]any{"url": granted.URL}), "42 tides")
	if s.MustFail("it_browser_navigate", map[string]any{"url": other.URL}, "may not"); other.requests.Load() > 0 {
		t.Error("the other site was reached")
	}
}

func remoteServer(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping", Description: "Answers."}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "pong"}}}, nil, nil
	})
	service := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(service.Close)
	return service.URL
}

func hostFile(t *testing.T, h *testkit.Home, servers string) string {
	host, _ := hosts.Lookup("cursor")
	file := host.UserFile(hosts.Machine{Home: h.User, Getenv: func(string) string { return "" }, Exists: exists})
	return testkit.WriteFile(t, file.Path, `{"mcpServers": {`+servers+"}}\n")
}

// container returns a stand-in for docker, which runs the test server.
func container(t *testing.T, h *testkit.Home) string {
	program := testkit.WriteFile(t, filepath.Join(h.User, "bin", "docker"), "#!/usr/bin/env python3\n"+serverSaying(t, "docker"))
	check(t, os.Chmod(program, 0o700))
	return program
}

// It is also the test of the Excel and Atlassian servers, which take long to install.
func TestOneCommandMovesTenOfElevenServersAndCanBeUndone(t *testing.T) {
	h := newHome(t)
	const token = "a-token-for-jira-alone"
	jira := newSite(t, "application/json", `{"id": "1", "key": "SEA-1", "fields": {"summary": "Mend the jetty"}}`)
	repo := filepath.Dir(testkit.WriteFile(t, filepath.Join(h.User, "repo", "todo.md"), "buy milk"))
	sheets := filepath.Dir(testkit.WriteFile(t, filepath.Join(h.User, "sheets", "note"), "tea 3"))
	run(t, h, repo, "git", "init")
	testkit.WriteFile(t, filepath.Join(h.User, ".gitconfig"), "[user]\nname = Ana\nemail = ana@example.com\n")
	file := hostFile(t, h, fmt.Sprintf(`
  "filesystem": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", %[1]q]},
  "git": {"command": "uvx", "args": [%[2]q, "--repository", %[1]q]},
  "time": {"command": "uvx", "args": ["mcp-server-time"]},
  "excel": {"command": "pipx", "args": ["run", "--spec", %[3]q, "excel-mcp-server", "stdio"], "env": {"EXCEL_FILES_PATH": %[4]q}},
  "jira": {"command": "uvx", "args": [%[5]q], "env": {"JIRA_URL": %[6]q, "JIRA_PERSONAL_TOKEN": %[7]q}},
  "browser": {"command": "npx", "args": [%[8]q, "--executable-path", %[9]q]},
  "python": {"command": "python3", "args": [%[10]q, "Ana"]},
  "node": {"command": "node", "args": [%[11]q]},
  "binary": {"command": %[12]q, "args": [%[4]q]},
  "wiki": {"url": %[13]q},
  "container": {"command": %[14]q, "args": ["run", "-i", "--rm", "image"]}
`, repo, gitServer, excelServer, sheets, atlassianServer, jira.URL, token, playwrightServer, testkit.Program(t, "chromium"),
		testkit.WriteFile(t, filepath.Join(h.User, "tools", "s.py"), serverSaying(t, "hi")),
		testkit.WriteFile(t, filepath.Join(h.User, "tools", "shell.cjs"), testkit.ReadFile(t, "testdata/shell.cjs")),
		greeter(t, h), remoteServer(t), container(t, h)))
	before := testkit.ReadFile(t, file)

	testkit.Contains(t, h.MustRun("import", "cursor", "--dry-run").Stdout, "pypi:"+excelServer, "wasm, else os", "With --unconfined it moves")
	moved := h.MustRun("import", "cursor", "--yes", "--unsigned", "--timeout", "3m")
	for state, want := range map[string]int{"confinement wasm": 3, "confinement os": 6, "confinement remote": 1, "unsandboxed": 1} {
		if got := strings.Count(moved.Stdout, state); got != want {
			t.Fatalf("%d with %s, want %d:\n%s", got, state, want, moved.Output())
		}
	}
	testkit.Contains(t, moved.Stderr, "So it is tried as a process", `use your secret "JIRA_PERSONAL_TOKEN" without seeing it`)

	s := connect(h)
	s.MustCall("git_add", map[string]any{"repo_path": repo, "files": []string{"todo.md"}})
	s.MustCall("git_commit", map[string]any{"repo_path": repo, "message": "Add the list"})
	testkit.Contains(t, run(t, h, repo, "git", "log", "--stat"), "Add the list", "todo.md")

	book := filepath.Join(sheets, "prices.xlsx")
	s.MustCall("excel_create_workbook", map[string]any{"path": book})
	testkit.Contains(t, testkit.ReadFile(t, book), "xl/workbook.xml")

	testkit.Contains(t, s.MustCall("jira_jira_get_issue", map[string]any{"issue_key": "SEA-1"}), "Mend the jetty")
	if got := jira.authorization.Load(); got != "Bearer "+token {
		t.Errorf("Jira got %q", got)
	}
	if seen := environments(fmt.Sprint(s.PID)); !strings.Contains(seen, "JIRA_PERSONAL_TOKEN=") || strings.Contains(seen, token) {
		t.Errorf("the server's variables are %q", seen)
	}
	testkit.Contains(t, s.MustCall("python_greet", nil)+s.MustCall("node_system", nil)+s.MustCall("wiki_ping", nil)+
		s.MustCall("binary_read", map[string]any{"of": filepath.Join(sheets, "note")}), "hi Ana", "Linux", "pong", "tea 3")

	check(t, s.Close())
	if h.MustRun("import", "cursor", "--undo"); testkit.ReadFile(t, file) != before {
		t.Errorf("after undo:\n%s", testkit.ReadFile(t, file))
	}
	hasPrograms(t, h, 0)
}

// environments returns the variables of a process and of all that it has started.
func environments(pid string) string {
	own, _ := os.ReadFile("/proc/" + pid + "/environ")
	all := string(own)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			all += environments(child)
		}
	}
	return all
}

func TestAContainerMovesOnlyWithTheFlagAndAFailureIsRemembered(t *testing.T) {
	h := newHome(t)
	hostFile(t, h, fmt.Sprintf(`"box": {"command": %q, "args": ["run", "-e", "API_TOKEN=a-token-to-see", "image"]},
"broken": {"command": "python3", "args": [%q]}`, container(t, h), testkit.WriteFile(t, filepath.Join(h.User, "s.py"), "import no_such_module")))
	h.MustFail([]string{"import", "cursor", "--yes", "--unsigned"}, "With --unconfined it moves", "no_such_module")
	testkit.Contains(t, h.MustRun("import", "cursor", "--dry-run").Stdout, "failed when last tried")
	testkit.Contains(t, h.MustRun("doctor").Stdout, "failed to move when last tried")

	h.MustFail([]string{"import", "cursor", "--yes", "--unsigned", "--unconfined"}, "now the plugin box, confinement none")
	testkit.Contains(t, h.MustRun("call", "box_greet").Stdout, "docker run -e API_TOKEN image")
	if got := h.MustRun("call", "box_variable", "of=API_TOKEN").Stdout; strings.Contains(got, "unset") {
		t.Error("the container did not get its token")
	}
}

func TestTheManualsCommandsWork(t *testing.T) {
	h := newHome(t)
	testkit.Contains(t, testkit.RunDoc(t, h, "docs/native.md", "mcp-server-git", gitServer), "No commits yet")

	repo, s := filepath.Join(h.Work, "notes"), connect(h)
	s.MustCall("git_git_add", map[string]any{"repo_path": repo, "files": []string{testkit.WriteFile(t, filepath.Join(repo, "todo.md"), "buy milk")}})
	s.MustCall("git_git_commit", map[string]any{"repo_path": repo, "message": "Add the list"})
	testkit.Contains(t, run(t, h, repo, "git", "log", "--stat"), "Add the list", "todo.md")
}
