//go:build unix

package install

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnEntryIsSeenAndSetUpWithoutATerminal(t *testing.T) {
	t.Parallel()
	testkit.Node(t)
	registry, h := withRegistry(t)
	testkit.NewNPMRegistry(t, h).Publish("jira", "1.0.0", testkit.ReadFile(t, "testdata/jira/index.js")+"\nvoid process.env.JIRA_API_KEY;", nil)
	registry.Publish(entry("io.github.ana/jira", "1.0.0", onNPM("1.0.0", `, "environmentVariables": [
		{"name": "JIRA_URL", "description": "Your Jira site.", "isRequired": true}, {"name": "JIRA_TOKEN", "isRequired": true, "isSecret": true}]`)), "active")
	const source, site = "registry:io.github.ana/jira", "https://jira.example.com"

	testkit.Contains(t, h.MustRun("inspect", source).Output(), "jira_get_issue", "the secret JIRA_TOKEN", "--config JIRA_URL=VALUE")
	testkit.Contains(t, h.MustRun("inspect", source, "--config", "JIRA_URL="+site).Stdout, "adds it to requests to "+site)
	h.MustFail([]string{"install", source}, "JIRA_URL: Your Jira site.", "--unsigned")

	const grant = "mcprun grant jira --http " + site
	testkit.Contains(t, h.MustRun("install", source, "--config", "JIRA_URL="+site, "--unsigned", "--yes").Output(), grant)
	wantAbsent(t, h.MustRun(strings.Fields(grant)[1:]...).Output(), grant)

	// The entry names the secret that it needs, so the user is asked about no other.
	onTerminal(t, h, "install", source, "--as", "other", "--unsigned", "--config", "JIRA_URL="+site).
		answer("May it reach that site?", "y\n").answer("Install other?", "y\n").answer("Secret JIRA_TOKEN", "\n").end(0)
}

func TestThePolicysRefusalOfAnEntryIsLogged(t *testing.T) {
	t.Parallel()
	registry, h := withRegistry(t)
	registry.Publish(entry("io.github.ana/jira", "1.0.0", onNPM("1.0.0", "")), "active")
	h.Env = append(h.Env, "MCPRUN_POLICY="+testkit.WriteFile(t, filepath.Join(t.TempDir(), "policy.toml"), "sources = []"))
	h.MustFail([]string{"install", "registry:io.github.ana/jira"}, "jira is refused: the managed policy forbids the source npm:")
	testkit.Contains(t, h.MustRun("log", "--all").Stdout, "(refusal)", "install registry:io.github.ana/jira")
}

func TestANameWithoutItsPrefixGetsTheCommand(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	for name, command := range map[string]string{"io.github.ana/jira@1.0.0": "install registry:", "@ana/jira": "install npm:", "jira": "search "} {
		h.MustFail([]string{"install", name}, "mcprun "+command+name)
	}
}

func TestAPrivateAddressInAManifestIsANeedUntilItIsGranted(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	dir := hello(t, "1.0.0", `capabilities = { http = ["GET http://localhost:8/v1/*", "https://example.com"], tcp = ["127.0.0.1:9"] }`)
	said := h.MustRun("install", dir, "--unsigned", "--yes").Output()
	testkit.Contains(t, said, "grant hello --http http://localhost:8\n", "grant hello --tcp 127.0.0.1:9\n")
	wantAbsent(t, said, "--http https://example.com")
	wantAbsent(t, h.MustRun("grant", "hello", "--http", "http://localhost:8", "--tcp", "127.0.0.1:9").Output(), "It needs")
}

func TestAnEntrysPrivateAddressIsANeedBesideItsToken(t *testing.T) {
	t.Parallel()
	registry, h := withRegistry(t)
	const address = "http://127.0.0.1:9"
	registry.Publish(entry("com.example/jira", "1", remoteAt(address+"/mcp", `, "headers": [{"name": "X-Key", "isRequired": true, "isSecret": true}]`)), "active")
	testkit.Contains(t, h.MustRun("install", "registry:com.example/jira", "--yes").Stderr, "grant jira --http "+address+"\nIt needs the secret")
	wantAbsent(t, h.MustRun("grant", "jira", "--http", address).Output(), "private address")
}

func TestConcurrencyIsAPowerOnlyOfOtherPeoplesPlugins(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	testkit.Contains(t, h.MustRun("inspect", hello(t, "1.0.0", "limits = { concurrency = 4 }")).Stdout, "4 calls at once")
	wantAbsent(t, h.MustRun("inspect", "fs").Stdout, "calls at once, each")
}
