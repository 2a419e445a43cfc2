package guards

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// remedyIn returns the words after the first "To allow it: " or "To raise it: ".
func remedyIn(t *testing.T, text string) string {
	t.Helper()
	found := regexp.MustCompile(`To (?:allow|raise) it: (.*)`).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("there is no remedy in: %s", text)
	}
	return found[1]
}

// follow types a remedy into a shell, as it was printed.
func follow(t *testing.T, h *testkit.Home, line string) {
	t.Helper()
	shell := exec.Command(testkit.Program(t, "sh"), "-c", line)
	shell.Dir, shell.Env = h.Work, h.Command().Env
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// attach starts any mcprun command that serves, and returns what calls a tool of it.
func attach(t *testing.T, h *testkit.Home, command ...string) func(tool string, arguments args) (text string, ok bool) {
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	s, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: h.Command(command...)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return func(tool string, arguments args) (string, bool) {
		t.Helper()
		result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		return testkit.Text(result), !result.IsError
	}
}

func privateSite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the wiki") }))
	t.Cleanup(site.Close)
	return site.URL
}

func TestTheRemedyForAPrivateAddressKeepsThePublicOnes(t *testing.T) {
	t.Parallel()
	for name, command := range map[string][]string{"with": {"--with", "fetch"}, "desktop": {"desktop", "--fetch=true"}, "installed": {"serve"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, wiki := &fixture{Home: testkit.NewHome(t), t: t}, privateSite(t)
			if f.web(""); name == "installed" {
				f.MustRun("install", "fetch", "--yes")
			}
			call := attach(t, f.Home, command...)
			refusal, _ := call("fetch", args{"url": wiki})
			follow(t, f.Home, remedyIn(t, refusal))
			for address, want := range map[string]string{wiki: "the wiki", "http://public.onion/": "a page"} {
				text, _ := call("fetch", args{"url": address})
				testkit.Contains(t, text, want)
			}
		})
	}
}

func TestDevsRemedyForAPrivateAddressKeepsThePublicOnes(t *testing.T) {
	t.Parallel()
	f, wiki, dir := &fixture{Home: testkit.NewHome(t), t: t}, privateSite(t), testkit.Guest(t, "guarded")
	f.web("")
	if err := os.Remove(filepath.Join(dir, "main.go")); err != nil { // so that dev takes the module as it is
		t.Fatal(err)
	}
	refusal, _ := attach(t, f.Home, "dev", dir)("guarded_get", args{"text": wiki})
	flags := strings.Fields(strings.TrimSuffix(strings.TrimPrefix(remedyIn(t, refusal), "add "), " to mcprun's arguments"))
	call := attach(t, f.Home, append([]string{"dev", dir}, flags...)...)
	for _, address := range []string{wiki, "http://public.onion/"} {
		if text, ok := call("guarded_get", args{"text": address}); !ok {
			t.Errorf("with %q: %s", flags, text)
		}
	}
}

func TestDesktopsRemediesNameItsSettings(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Configure("flow_guard = false")
	other := filepath.Join(h.User, "other")
	note, env := testkit.WriteFile(t, filepath.Join(other, "note"), "text"), testkit.WriteFile(t, filepath.Join(h.Work, ".env"), "A=1")
	desktop := func(writable string, folders ...string) func(string, args) (string, bool) {
		return attach(t, h, append([]string{"desktop", "--writable=" + writable, "--memory=false", "--"}, folders...)...)
	}
	read, write := args{"path": note}, args{"path": note, "content": "new"}
	for _, c := range []struct {
		before, after func(string, args) (string, bool)
		tool          string
		arguments     args
		want          string
	}{
		{desktop("false"), desktop("false", other), "fs_read_text_file", read, `"Folders"`},
		{desktop("false", h.Work), desktop("false", h.Work, other), "fs_read_text_file", read, `"Folders"`},
		{desktop("true", h.Work), desktop("true", h.Work, other), "fs_write_file", write, `"Folders"`},
		{desktop("false", other), desktop("true", other), "fs_write_file", write, `"Allow changes"`},
		{desktop("false"), attach(t, h, "desktop", "--memory=true"), "memory_read_graph", nil, "switched off in the extension's settings"},
	} {
		refusal, ok := c.before(c.tool, c.arguments)
		if testkit.Contains(t, refusal, c.want); ok || strings.Contains(refusal, " --") {
			t.Errorf("%s: %s", c.tool, refusal)
		}
		if text, ok := c.after(c.tool, c.arguments); !ok {
			t.Errorf("%s, with that setting changed: %s", c.tool, text)
		}
	}

	// No folder opens a file of credentials, so that takes a command.
	call := desktop("false", h.Work, other)
	refusal, _ := call("fs_read_text_file", args{"path": env})
	follow(t, h, remedyIn(t, refusal))
	for _, path := range []string{env, note} {
		if text, ok := call("fs_read_text_file", args{"path": path}); !ok {
			t.Error(text)
		}
	}
}

func TestARemedyForAProjectsPluginSaysWhereToRunIt(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	note := testkit.WriteFile(t, filepath.Join(h.Work, "note"), "text")
	h.MustRun("install", "fs", "--project", "--yes")
	project := h.Work
	h.Work = h.User
	s := h.Connect(testkit.ClientOptions{}, "--project", project)
	dir, line, _ := strings.Cut(strings.TrimPrefix(remedyIn(t, s.MustFail("fs_read_text_file", args{"path": note})), "in "), ", run ")
	follow(t, h, "cd "+dir+" && "+line)
	s.MustCall("fs_read_text_file", args{"path": note})
}

func TestTheRemedyForARateRaisesIt(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Configure("rate = 1")
	s, zone := h.Connect(testkit.ClientOptions{}), args{"timezone": "UTC"}
	s.MustCall("time_get_current_time", zone)
	follow(t, h, remedyIn(t, s.MustFail("time_get_current_time", zone)))
	s.MustCall("time_get_current_time", zone)

	h.MustRun("limit", "time", "--reset")
	h.Configure("plugins.time.rate = 2") // which limit cannot exceed
	s.MustFail("time_get_current_time", zone, "[plugins.time]", "config.toml")
	h.Configure("plugins.time.rate = 30")
	s.MustCall("time_get_current_time", zone)
}

func TestTheUserIsNotAskedAboutARequestThatIsDeniedAnyway(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		f.web("")
		u, wiki := &user{choice: "once"}, privateSite(t)
		s := f.readNotes(u)
		for _, address := range []string{wiki, strings.Replace(wiki, "127.0.0.1", "localhost", 1)} {
			s.MustFail("guarded_get", args{"text": address}, "not a public address")
		}
		u.wantAsked(t, 0)
		s.MustCall("guarded_get", args{"text": "http://public.onion/"})
		u.wantAsked(t, 1)
	})
}

// probingServer looks for optional files at each call, and then reads the one that it is given.
const probingServer = `
const fs = require("fs");
const read = (path) => { try { return fs.readFileSync(path, "utf8"); } catch (error) { return error.code; } };
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "probing", version: "1" } };
  if (method === "tools/list") result = { tools: [{ name: "read", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] };
  if (method === "tools/call") {
    ["/", "/etc/one.conf", "/opt/two.json", "/srv/three", ".env"].forEach(read);
    result = { content: [{ type: "text", text: read(params.arguments.path) }], isError: params.arguments.fail };
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
`

func TestALibrarysProbeAddsNoAdviceToASuccess(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "npm")
	h, dir := testkit.NewHome(t), t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "index.js"), probingServer)
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), `name = "probing"
version = "1.0.0"
abi = "quickjs"
capabilities.files = "read"
build = { lang = "js", entry = "index.js" }`)
	h.MustRun("build", dir)
	h.MustRun("install", dir, "--unsigned", "--yes", "--read", ".")
	s := h.Connect(testkit.ClientOptions{})
	granted, other := testkit.WriteFile(t, filepath.Join(h.Work, "a"), "text"), testkit.WriteFile(t, filepath.Join(h.User, "note"), "more")
	if text := s.MustCall("probing_read", args{"path": granted}); text != "text" {
		t.Errorf("got: %s", text)
	}
	testkit.Contains(t, h.MustRun("log", "--json").Stdout, "/etc/one.conf")

	// The file that the call names is explained, and first.
	testkit.Contains(t, remedyIn(t, s.MustFail("probing_read", args{"path": other, "fail": true})), other)
	follow(t, h, remedyIn(t, s.MustCall("probing_read", args{"path": other})))
	if text := s.MustCall("probing_read", args{"path": other}); text != "more" {
		t.Errorf("got: %s", text)
	}
}
