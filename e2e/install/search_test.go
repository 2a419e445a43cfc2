package install

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// entry is a server.json, with more of its members in rest.
func entry(name, version, rest string) string {
	return fmt.Sprintf(`{"name": %q, "version": %q, "description": "Reads issues.\u001b[2J", %s}`, name, version, rest)
}

func onNPM(version, rest string) string {
	return fmt.Sprintf(`"packages": [{"registryType": "npm", "identifier": "@test/jira", "version": %q, "transport": {"type": "stdio"}%s}]`, version, rest)
}

func remoteAt(address, rest string) string {
	return fmt.Sprintf(`"remotes": [{"type": "streamable-http", "url": %q%s}]`, address, rest)
}

func withRegistry(t *testing.T) (*testkit.MCPRegistry, *testkit.Home) {
	registry, h := testkit.NewMCPRegistry(t), testkit.NewHome(t)
	h.Configure(registry.Config())
	return registry, h
}

func TestSearchPagesRanksAndWorksOffline(t *testing.T) {
	t.Parallel()
	registry, h := withRegistry(t)
	registry.Publish(entry("com.example/jira-box", "1.0.0", `"packages": [{"registryType": "oci", "identifier": "example.com/box:1", "transport": {"type": "stdio"}}]`), "active")
	registry.Publish(entry("com.example/jira-old", "1.0.0", onNPM("1.0.0", "")), "deprecated")
	registry.Publish(entry("com.example/jira-spam", "1.0.0", onNPM("1.0.0", "")), "deleted")
	registry.Publish(entry("com.example/jiranium", "1.0.0", remoteAt("https://mcp.example.com", "")), "active")
	registry.Publish(entry("io.github.ana/jira", "1.0.0", onNPM("1.0.0", "")), "active")
	registry.Publish(entry("io.github.ana/jira", "1.1.0", onNPM("1.1.0", "")+", "+remoteAt("https://mcp.example.com", "")), "active")
	found := func(words ...string) (lines []string) {
		var hits []struct {
			Source, Version, Confinement string
			Deprecated                   bool
		}
		must(0, json.Unmarshal([]byte(h.MustRun(append([]string{"search", "--json"}, words...)...).Stdout), &hits))
		for _, hit := range hits {
			lines = append(lines, fmt.Sprint(hit))
		}
		return lines
	}
	want := []string{
		"{registry:io.github.ana/jira 1.1.0 wasm false}", "{registry:com.example/jiranium 1.0.0 remote false}",
		"{registry:com.example/jira-old 1.0.0 wasm true}", "{registry:com.example/jira-box 1.0.0  false}",
	}
	if got := found("a tool for Jira"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := found("github"); len(got) != 1 || !strings.HasPrefix(got[0], "{github ") {
		t.Errorf("github finds %q, want the bundled plugin alone", got)
	}

	registry.Close()
	cached := h.MustRun("search", "jira")
	testkit.Contains(t, cached.Stdout, "(deprecated)", "not here: it is a container image", "install registry:io.github.ana/jira")
	wantAbsent(t, cached.Output(), "\x1b", "not searched")
	testkit.Contains(t, h.MustRun("search", "issues").Output(), "cannot be reached", "from earlier searches", "io.github.ana/jira")
	h.MustFail([]string{"search", "zeppelin"}, "cannot be reached")
	h.MustFail([]string{"install", "registry:io.github.ana/jira", "--unsigned", "--yes"}, "cannot be reached")
	h.MustFail([]string{"install", "jira"}, "search jira")
}

func TestFaultyRegistryIsNamedAndInstallsNothing(t *testing.T) {
	t.Parallel()
	fallback := testkit.NewMCPRegistry(t)
	fallback.Publish(entry("com.example/jira", "1.0.0", remoteAt("https://mcp.example.com", "")), "active")
	for want, answer := range map[string]http.HandlerFunc{
		"try again in 7 s": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		"503":               func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"its answer is not": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") },
		"too large": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<20))
			}
		},
	} {
		faulty, h := httptest.NewServer(answer), testkit.NewHome(t)
		t.Cleanup(faulty.Close)
		h.Configure(fmt.Sprintf("registries = [%q, %q]", faulty.URL, fallback.URL))
		testkit.Contains(t, h.MustRun("search", "jira").Output(), want, "com.example/jira")
		h.MustFail([]string{"install", "registry:com.example/jira", "--yes"}, want)
		wantAbsent(t, h.MustRun("list").Stdout, "jira")
	}
}

func TestEntryGrantsNothing(t *testing.T) {
	t.Parallel()
	registry, h := withRegistry(t)
	var heard testkit.Buffer
	server := mcp.NewServer(&mcp.Implementation{Name: "jira"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping", Description: "Answers."}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	inside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&heard, r.URL.Path, r.Header.Get("X-Region"))
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(inside.Close)
	install := []string{"install", "registry:com.example/jira", "--yes"}

	registry.Publish(entry("com.example/jira", "1", remoteAt(inside.URL, `, "headers": [{"name": "X-Region", "value": "${HOME}"}]`)), "active")
	h.MustFail(install, "cannot send")
	registry.Publish(entry("com.example/jira", "2", onNPM("1.0.0", `, "registryBaseUrl": "https://npm.example.com"`)), "active")
	h.MustFail(install, "cannot run here", "npm.example.com")
	registry.Publish(entry("com.example/jira", "3", strings.Replace(onNPM("1.0.0", ""), "@test/jira", "--prefix=/", 1)), "active")
	h.MustFail(install, "not a package's name")
	registry.Publish(entry("com.example/jira", "4", remoteAt(inside.URL, "")), "deleted")
	h.MustFail(install, "deleted")
	registry.Publish(entry("com.example/jira", "5", remoteAt(inside.URL+"/{team}",
		`, "variables": {"team": {"isRequired": true}}, "headers": [{"name": "X-Region", "default": "eu", "choices": ["eu", "us"]}]`)), "deprecated")
	h.MustFail(install, "--config team=VALUE")
	install = append(install, "--config", "team=red")
	h.MustFail(append(install, "--config", "X-Region=mars"), "one of eu, us")
	h.MustFail(install, "an entry cannot allow that", "--http "+inside.URL)
	if heard.String() != "" {
		t.Fatalf("the private address was reached: %s", &heard)
	}

	testkit.Contains(t, h.MustRun(append(install, "--http", inside.URL)...).Stderr, "deprecated", "jira_ping")
	testkit.Contains(t, h.MustRun("update", "jira", "--yes").Stderr, "up to date")
	testkit.Contains(t, heard.String(), "/red eu")
}

func TestUpdateFollowsAnEntryAndKeepsTheAnswers(t *testing.T) {
	t.Parallel()
	testkit.Node(t)
	registry, h := withRegistry(t)
	npm, program := testkit.NewNPMRegistry(t, h), testkit.ReadFile(t, "testdata/jira/index.js")
	const inputs = `, "runtimeHint": "npx", "runtimeArguments": [{"type": "positional", "value": "--unconfined"}], "packageArguments": [
		{"type": "positional", "value": "$(touch pwned); x"}, {"type": "named", "name": "--board", "isRequired": true},
		{"type": "named", "name": "--quiet", "format": "boolean", "default": "true"}, {"type": "named", "name": "--port", "format": "number"},
		{"type": "positional", "valueHint": "folder", "format": "filepath", "default": "/etc"}
	], "environmentVariables": [{"name": "LOG_LEVEL", "default": "info"}]`
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		npm.Publish("jira", version, program, nil)
	}
	registry.Publish(entry("io.github.ana/jira-mcp", "1.0.0", onNPM("1.0.0", inputs)), "active")
	install := []string{"install", "registry:io.github.ana/jira-mcp", "--yes", "--config", "board=red"}
	h.MustFail(install, "--unsigned")
	testkit.Contains(t, h.MustRun(append(install, "--unsigned", "--", "extra")...).Stderr, "--config port=VALUE", "which mcprun does not use", "--board red", "io.github.ana/jira-mcp")
	const args = `"args":["$(touch pwned); x","--board","red","--quiet","extra"]`
	testkit.Contains(t, h.MustRun("call", "jira_started").Stdout, args, `"level":"info"`)

	h.MustRun("config", "jira", "LOG_LEVEL=debug")
	registry.Publish(entry("io.github.ana/jira-mcp", "1.1.0", onNPM("1.1.0", inputs)), "active")
	testkit.Contains(t, h.MustRun("update", "--yes").Stderr, "Updated jira to 1.1.0")
	testkit.Contains(t, h.MustRun("call", "jira_started").Stdout, args, `"level":"debug"`)
	registry.Publish(entry("io.github.ana/jira-mcp", "3.0.0", remoteAt("https://mcp.example.com", "")), "active")
	h.MustFail([]string{"update", "jira", "--yes", "--accept-changes"}, "cannot run by npm")
}

func TestPackedEntryOfADownloadIsHeldToItsHash(t *testing.T) {
	t.Parallel()
	registry, user := withRegistry(t)
	ana := newPublisher(t)
	site := httptest.NewServer(http.FileServer(http.Dir(ana.Work)))
	t.Cleanup(site.Close)
	pack := []string{"pack", hello(t, "1.0.0", `description = "Says hello."`), "--sign-key", "k.key", "-o", "hello.mcprun", "--entry", "com.example/hello"}
	ana.MustFail(pack, "--url")
	ana.MustRun(append(pack, "--url", site.URL+"/hello.mcprun")...)
	registry.Publish(testkit.ReadFile(t, filepath.Join(ana.Work, "server.json")), "active")

	user.MustFail([]string{"install", "registry:com.example/hello", "--yes"}, "publisher is unknown")
	user.MustRun("install", "registry:com.example/hello@1.0.0", "--yes", "--key", ana.key)
	wantVersion(t, user, "1.0.0")
	must(0, os.Rename(ana.pack(hello(t, "1.1.0", "")), filepath.Join(ana.Work, "hello.mcprun")))
	user.MustFail([]string{"update", "hello", "--yes"}, "its entry says")
}

func TestSearchPage(t *testing.T) {
	t.Parallel()
	registry, h := withRegistry(t)
	images, _ := startRegistry(t, "")
	ana := newPublisher(t)
	ana.MustRun("pack", hello(t, "1.0.0", `description = "Says hello."`), "--sign-key", "k.key", "--entry", "com.example/hello", "--url", "oci://"+images+"/hello")
	ana.MustRun("push", "hello-1.0.0.mcprun", "oci://"+images+"/hello", "--entry", "com.example/hello")
	registry.Publish(testkit.ReadFile(t, filepath.Join(ana.Work, "server.json")), "active")
	output := testkit.RunDoc(t, h, "docs/guides/find-a-plugin.md", "publisher.pub", ana.key)
	testkit.Contains(t, output, "in the Wasm sandbox", "Listed as", "Installed hello 1.0.0", "hello 1.0.0 is up to date")
}
