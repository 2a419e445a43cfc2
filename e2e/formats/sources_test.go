package formats

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

func TestFrozenComponentRuns(t *testing.T) {
	t.Parallel()
	testkit.Contains(t, thaw(t, latest).MustRun("call", "greeter_greet", "name=Ana").Stdout, "Hello, Ana")
}

func publicKey(t *testing.T, h *testkit.Home, name string) string {
	words := strings.Fields(testkit.ReadFile(t, filepath.Join(h.Work, name+".pub")))
	return words[len(words)-1]
}

// packHello signs a version of "hello", whose tool prints it.
func packHello(t *testing.T, h *testkit.Home, version, key string) {
	testkit.WriteFile(t, filepath.Join(h.Work, "hello", "plugin.wasm"), string(wasmtest.Saying("This is "+version)))
	testkit.WriteFile(t, filepath.Join(h.Work, "hello", "plugin.toml"), fmt.Sprintf(`name = "hello"
version = %q
abi = "command"
capabilities.storage = true
tools = [{ name = "say", description = "Gives its version.", risk = "read" }]
`, version))
	h.MustRun("pack", "hello", "--sign-key", key+".key", "-o", "hello.mcprun")
}

// replaceKey leaves "hello" under its publisher's second key, with storage from the first.
func replaceKey(t *testing.T, h *testkit.Home) {
	packHello(t, h, "1.0.0", "ana")
	h.MustRun("install", "hello.mcprun", "--yes")
	testkit.WriteFile(t, filepath.Join(strings.TrimSpace(h.MustRun("storage", "hello").Stdout), "kept.txt"), "Kept across keys.\n")
	h.MustRun("keygen", "-o", "next", "--replaces", "ana.key", "--no-password")
	packHello(t, h, "2.0.0", "next")
	h.MustRun("update", "hello", "--key", "next.pub", "--accept-changes", "--yes")
}

func TestFrozenKeysSignAndOnlyTheSuccessorUpdates(t *testing.T) {
	t.Parallel()
	h := thaw(t, latest)
	testkit.Contains(t, h.MustRun("call", "hello_say").Stdout, "This is 2.0.0")
	packHello(t, h, "3.0.0", "ana")
	h.MustFail([]string{"update", "hello", "--yes", "--accept-changes"}, "different publisher")
	packHello(t, h, "3.0.0", "next")
	h.MustRun("update", "hello", "--yes")
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(strings.TrimSpace(h.MustRun("storage", "hello").Stdout), "kept.txt")), "Kept across keys.")
}

// clock is an MCP server that needs only a shell.
const clock = `#!/bin/sh
while read -r line; do
	case $line in *'"id":'*) ;; *) continue ;; esac
	id=${line#*'"id":'}
	printf '{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},' "${id%%[,\}]*}"
	printf '"tools":[{"name":"tell","description":"Tells the time.","annotations":{"readOnlyHint":true}}],'
	printf '"content":[{"type":"text","text":"Noon %s %s."}]}}\n' "$1" "$ZONE"
done
`

// installNative leaves that server in the jail as "clock", and with no sandbox as "loose".
func installNative(t *testing.T, h *testkit.Home) {
	testkit.NeedJail(t, false)
	must(t, os.WriteFile(filepath.Join(h.Work, "clock.sh"), []byte(clock), 0o755))
	h.MustRun("install", "exec:./clock.sh", "--unsigned", "--yes", "--env", "ZONE=Oslo", "--", "in")
	h.MustRun("install", "exec:./clock.sh", "--as", "loose", "--unconfined", "--unsigned", "--yes", "--env", "ZONE=Rome", "--", "near")
	h.MustRun("disable", "clock") // Not every machine has a jail.
}

func TestFrozenNativeServersRun(t *testing.T) {
	t.Parallel()
	h := thaw(t, latest)
	testkit.Contains(t, h.MustRun("call", "loose_tell").Stdout, "Noon near Rome.")
	testkit.Contains(t, h.MustRun("inspect", "clock", "--json").Stdout, `"confinement": "os"`) // This checks its files.
	testkit.NeedJail(t, false)
	if _, err := os.Stat("/usr/bin/dash"); err != nil {
		t.Skip("its record names Debian's shell")
	}
	h.MustRun("enable", "clock")
	testkit.Contains(t, h.MustRun("call", "clock_tell").Stdout, "Noon in Oslo.")
}

// searchRegistry leaves what a registry listed.
func searchRegistry(t *testing.T, h *testkit.Home) *testkit.MCPRegistry {
	registry := testkit.NewMCPRegistry(t)
	registry.Publish(`{"name": "com.example/jira", "version": "1.0.0", "description": "Reads issues.", "packages": [{
		"registryType": "npm", "identifier": "@test/jira", "version": "1.0.0", "transport": {"type": "stdio"},
		"packageArguments": [{"type": "named", "name": "--board", "isRequired": true}]}]}`, "active")
	h.Configure(registry.Config() + configFile)
	h.MustRun("search", "jira")
	return registry
}

func TestFrozenSearchIsAnsweredWhileItsRegistryIsDown(t *testing.T) {
	t.Parallel()
	h, down := thaw(t, latest), httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(down.Close)
	config := testkit.ReadFile(t, find(t, h, "home/config.toml"))
	old := regexp.MustCompile(`http://[^"]+`).FindString(config)
	h.Configure(strings.Replace(config, old, down.URL, 1))
	must(t, os.Rename(find(t, h, "home/search/"+shortHash(old)[:16]), filepath.Join(h.Dir, "search", shortHash(down.URL)[:16])))
	testkit.Contains(t, h.MustRun("search", "jira").Stdout, "registry:com.example/jira", "Reads issues.")
}

const workflow = "https://git.example/ana/jira/ci/release.yml"

// installFromNPM leaves "jira", which a registry named and Sigstore vouched for, without its module.
func installFromNPM(t *testing.T, h *testkit.Home, registry *testkit.MCPRegistry) {
	testkit.Node(t)
	h.Env = slices.DeleteFunc(h.Env, func(variable string) bool { return variable == plainPath })
	authority, npm := testkit.NewAuthority(t), testkit.NewNPMRegistry(t, h)
	npm.Attest = func(sum []byte) any {
		return authority.Attest(testkit.Job{Workflow: workflow + "@refs/tags/v1"}, testkit.Provenance, fmt.Sprintf("sha512:%x", sum))
	}
	npm.Publish("jira", "1.0.0", testkit.ReadFile(t, "../install/testdata/jira/index.js"), nil)
	h.Configure(authority.Config + "\n" + registry.Config() + configFile)
	h.MustRun("trust", "add", workflow, "--issuer", testkit.Issuer, "--name", "Releases")
	h.MustRun("install", "registry:com.example/jira", "--yes", "--config", "board=red")
	h.MustRun("disable", "jira")
	h.Configure(registry.Config() + configFile)
	must(t, os.Remove(filepath.Join(packageOf(t, h, "jira"), "plugin.wasm")))
}

// The module itself is for e2e/javascript, which has the last release build one.
func TestFrozenNPMServerKeepsItsSignerEntryAndCatalog(t *testing.T) {
	t.Parallel()
	h := thaw(t, latest)
	st := store.Open(h.Dir)
	r, err := st.Record("jira")
	must(t, err)
	testkit.Contains(t, fmt.Sprint(r.Source, *r.Signature, *r.Entry), "npm:@test/jira", workflow, "com.example/jira", "board:red")
	trusted, err := st.Trusted()
	if must(t, err); trusted.Find(r.Publisher) == nil {
		t.Errorf("%s is not among %v", r.Publisher, trusted)
	}
	m, err := manifest.Parse([]byte(testkit.ReadFile(t, filepath.Join(packageOf(t, h, "jira"), "plugin.toml"))))
	must(t, err)
	catalog, err := manifest.ParseCatalog([]byte(testkit.ReadFile(t, filepath.Join(packageOf(t, h, "jira"), "catalog.json"))))
	must(t, err)
	testkit.Contains(t, fmt.Sprint(m.ABI, m.Args, catalog.Tools[0].Name), "quickjs", "--board red", "get_issue")
}

func underPolicy(t *testing.T, h *testkit.Home) {
	h.Env = append(h.Env, "MCPRUN_POLICY="+find(t, h, "work/policy.toml"))
}

func TestFrozenPolicyBindsAndRememberedSiteIsKnown(t *testing.T) {
	t.Parallel()
	h := thaw(t, latest)
	underPolicy(t, h)
	h.MustRun("call", "notes_show", "path=/.mcprun/data/kept.txt")
	h.MustFail([]string{"call", "notes_show", "path=/shelf/todo.txt"}, "deny_paths")
	h.MustFail([]string{"call", "greeter_greet", "name=Ana"}, "policy.toml")
	testkit.Contains(t, h.MustRun("policy").Stdout, "registry.example.com", "pastes.example", "10000", "200", "card")
	testkit.Contains(t, fmt.Sprint(store.Open(h.Dir).BundledSites("fetch")), "docs.example.com")
}
