//go:build unix

package install

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// Someone who needs a tool for Jira finds one, sees who made it and what it can reach, and has it working.
func TestFromASearchToAWorkingTool(t *testing.T) {
	t.Parallel()
	testkit.Node(t)
	registry, h := withRegistry(t)
	authority, npm := testkit.NewAuthority(t), testkit.NewNPMRegistry(t, h)
	h.Configure(registry.Config() + authority.Config)
	jira := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer s3cret-token" {
			fmt.Fprint(w, "The printer is on fire.")
		}
	}))
	t.Cleanup(jira.Close)
	npm.Attest = attestNPM(authority, release("v1"))
	npm.Publish("jira", "1.0.0", testkit.ReadFile(t, "testdata/jira/index.js"), nil)
	registry.Publish(entry("io.github.ana/jira", "1.0.0", remoteAt("https://mcp.example.com", "")+", "+onNPM("1.0.0", `, "environmentVariables": [
		{"name": "JIRA_URL", "description": "Your Jira site.", "isRequired": true}, {"name": "JIRA_TOKEN", "isRequired": true, "isSecret": true}]`)), "active")

	testkit.Contains(t, h.MustRun("search", "a tool for Jira").Stdout, "install registry:io.github.ana/jira", "in the Wasm sandbox")
	warmVerifier(t)
	screen := onTerminal(t, h, "install", "registry:io.github.ana/jira").
		answer("Setting JIRA_URL", jira.URL+"\n").answer("May it reach that site?", "y\n").
		answer("Trust this publisher?", "y\n").answer("Install jira?", "y\n").answer("Secret JIRA_TOKEN", "s3cret-token\n").end(0)
	testkit.Contains(t, screen, "Your Jira site.", "Built from", "https://git.example/ana/hello at c0ffee", "ci/release.yml@refs/tags/v1", "not its dependencies")

	client := h.Connect(testkit.ClientOptions{})
	testkit.Contains(t, client.MustCall("jira_get_issue", nil), "The printer is on fire.")
	wantAbsent(t, client.MustCall("jira_started", nil), "s3cret")
}
