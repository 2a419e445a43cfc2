package console

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

var screenshots = flag.String("screenshots", "", "save a picture of every view in this `folder`: light, dark and narrow")

type args = map[string]any

// A fixture is a user whose browser is a script that notes each address.
type fixture struct {
	*testkit.Home
	t         *testing.T
	addresses string
	taken     int
}

func newFixture(t *testing.T) *fixture {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for the browser is a shell script")
	}
	f := &fixture{Home: testkit.NewHome(t), t: t}
	dir := t.TempDir()
	f.addresses = testkit.WriteFile(t, filepath.Join(dir, "addresses"), "")
	browser := testkit.WriteFile(t, filepath.Join(dir, "browser"), "#!/bin/sh\necho \"$1\" >> '"+f.addresses+"'\n")
	check(t, os.Chmod(browser, 0o700))
	f.Env = append(f.Env, "BROWSER="+browser)
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ui returns a session with a console of its own process.
func (f *fixture) ui() *testkit.Console { return testkit.OpenConsole(f.t, f.StartUI()) }

// browsed returns a session at the next address that the browser is given.
func (f *fixture) browsed() *testkit.Console {
	var lines []string
	testkit.Eventually(f.t, "the browser is opened", func() bool {
		lines = strings.Split(testkit.ReadFile(f.t, f.addresses), "\n")
		return len(lines) > f.taken+1
	})
	f.taken++
	return testkit.OpenConsole(f.t, lines[f.taken-1])
}

// A host is a client that cannot ask its user anything, as Claude Desktop cannot.
type host struct {
	*mcp.ClientSession
	t *testing.T
}

func (f *fixture) host(command ...string) host {
	client := mcp.NewClient(&mcp.Implementation{Name: "some-host", Version: "1"}, nil)
	s, err := client.Connect(f.t.Context(), &mcp.CommandTransport{Command: f.Command(command...)}, nil)
	check(f.t, err)
	f.t.Cleanup(func() { _ = s.Close() })
	return host{s, f.t}
}

// begin starts a call, and returns what waits for its text.
func (h host) begin(tool string, arguments args) func() string {
	text := make(chan string, 1)
	go func() {
		result, err := h.CallTool(h.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			text <- "protocol error: " + err.Error()
		} else {
			text <- testkit.Text(result)
		}
	}()
	return func() string { return <-text }
}

func (h host) call(tool string, arguments args) string { return h.begin(tool, arguments)() }

// web stands in for every site, as a proxy on loopback. Use names in .onion, which Go never looks up.
func (f *fixture) web() {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "a page of ", r.Host) }))
	f.t.Cleanup(proxy.Close)
	f.Configure(fmt.Sprintf("http.proxy = %q", proxy.URL))
}

// inChromium runs a script of testdata as this user, and gives it values.
func (f *fixture) inChromium(script string, values args) {
	f.t.Helper()
	testkit.NodeModule(f.t, "axe-core")
	dir := testkit.NodeDir(f.t)
	check(f.t, os.CopyFS(dir, os.DirFS("testdata")))
	values["chromium"], values["addresses"], values["screenshots"] = testkit.Program(f.t, "chromium"), f.addresses, *screenshots
	encoded, err := json.Marshal(values)
	check(f.t, err)
	cmd := exec.CommandContext(f.t.Context(), testkit.Node(f.t), filepath.Join(dir, script), string(encoded))
	cmd.Dir, cmd.Env = f.Work, f.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%.4000s", part, text)
		}
	}
}
