package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// managedBy returns a laptop under the policy in file.
func managedBy(t *testing.T, file string) *testkit.Home {
	h := testkit.NewHome(t)
	h.Env = append(h.Env, "MCPRUN_POLICY="+file)
	return h
}

func policyFile(t *testing.T, text string) string {
	return testkit.WriteFile(t, filepath.Join(t.TempDir(), "policy.toml"), text)
}

// hello returns a plugin's folder, and a package of it with its new key.
func hello(t *testing.T) (folder, file, key string) {
	h := testkit.NewHome(t)
	folder, file = filepath.Join(h.Work, "hello"), filepath.Join(h.Work, "hello.mcprun")
	testkit.WriteFile(t, filepath.Join(folder, "plugin.wasm"), string(wasmtest.Saying("hello")))
	testkit.WriteFile(t, filepath.Join(folder, "plugin.toml"), `name = "hello"
version = "1.0.0"
abi = "command"
capabilities.http = ["https://api.example.com"]
secrets.token = { for = ["https://api.example.com"], query = "key", optional = true }
tools = [{ name = "say", description = "Greets.", risk = "read" }]
`)
	key = strings.TrimSpace(h.MustRun("keygen", "-o", "k", "--no-password").Stdout)
	h.MustRun("pack", folder, "--sign-key", "k.key", "-o", file)
	return folder, file, key
}

// A security lead sets one policy for many laptops, and can show what ran, who allowed it, and that the log is whole.
func TestOnePolicyForEveryLaptop(t *testing.T) {
	t.Parallel()
	folder, approved, key := hello(t)
	_, other, otherKey := hello(t)
	file, collector := policyFile(t, ""), newCollector(t)
	early, late := managedBy(t, file), managedBy(t, file)
	early.MustRun("install", folder, "--unsigned", "--yes")
	ledger := testkit.WriteFile(t, filepath.Join(early.User, "finance", "ledger.txt"), "owed")
	note := testkit.WriteFile(t, filepath.Join(early.User, "note.txt"), "plain")
	early.Configure("rate = 0\n" + testkit.Impersonate(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a page") })))
	running := early.Connect(testkit.ClientOptions{}, "--write", early.User, "--with", "fetch", "--max-output", "0")
	running.MustCall("hello_say", nil)
	running.MustCall("fetch", args{"url": "http://up.pastes.example/"})
	running.MustCall("fs_read_text_file", args{"path": ledger})

	testkit.WriteFile(t, file, fmt.Sprintf(`unsigned = false
publishers = [%q]
confinement = ["wasm", "remote"]
deny_hosts = ["*.pastes.example"]
deny_paths = ["~/finance"]
confirm = "write"
otel.endpoint = %q
`, key, collector.URL))

	// It binds what is already running, from the next call.
	running.MustFail("hello_say", nil, "nobody signed", file)
	running.MustFail("fetch", args{"url": "http://UP.pastes.example./"}, `deny_hosts "*.pastes.example"`, file)
	running.MustFail("fs_read_text_file", args{"path": ledger}, "deny_paths", file)
	running.MustFail("fs_write_file", args{"path": note, "content": "oops"}, "confirm")
	testkit.Contains(t, running.MustCall("fs_read_text_file", args{"path": note}), "plain")
	early.MustFail([]string{"install", "fs", "--yes", "--read", filepath.Dir(ledger)}, "deny_paths", file)
	testkit.Contains(t, early.MustRun("policy").Output(), "hello does not run", "confirm", file)
	early.MustFail([]string{"doctor"}, "nobody signed")
	testkit.Contains(t, early.MustRun("log", "--all").Stdout, "(refusal)", "call hello_say")
	var inventory []struct {
		Status, Source, Version, Digest, Publisher, Confinement string
		Grant                                                   json.RawMessage
	}
	check(t, json.Unmarshal([]byte(early.MustRun("list", "--json").Stdout), &inventory))
	testkit.Contains(t, fmt.Sprintf("%s", inventory), "{skipped "+folder+" 1.0.0 sha256:", " unsigned wasm ", "api.example.com")

	// And what is installed from now on.
	late.MustFail([]string{"install", folder, "--unsigned", "--yes"}, "unsigned = false in "+file)
	late.MustFail([]string{"install", other, "--key", otherKey, "--yes"}, "publishers in "+file)
	late.MustFail([]string{"install", "exec:cat", "--unsigned", "--unconfined", "--yes"}, "confinement in "+file)
	late.MustFail([]string{"install", "remote:https://mcp.pastes.example", "--yes"}, "deny_hosts")
	late.MustRun("install", approved, "--key", key, "--yes")
	late.RunInput("s3cret-token", "secret", "set", "hello", "token")
	late.MustRun("call", "hello_say")
	late.MustRun("revoke", "hello", "--http", "https://api.example.com")
	allowOnce := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: args{"choice": "once"}}, nil
	}}
	late.Connect(testkit.ClientOptions{Handlers: allowOnce}, "--write", late.Work).MustCall("fs_write_file", args{"path": "a.txt", "content": "x"})
	late.MustRun("undo", "--yes")

	all := late.MustRun("log", "--all", "--json", "--since", "1h").Stdout
	var story []string
	for line := range strings.Lines(all) {
		var e struct{ Event, Tool, User, Machine string }
		if check(t, json.Unmarshal([]byte(line), &e)); e.User == "" || e.Machine == "" {
			t.Errorf("nobody made %s", line)
		}
		story = append(story, e.Event+e.Tool)
	}
	if want := strings.Fields("refusal refusal refusal trust install grant secret-set hello_say revoke approval fs_write_file undo"); !slices.Equal(story, want) || strings.Contains(all, "s3cret") {
		t.Errorf("the log has %q, want %q:\n%s", story, want, all)
	}
	if calls := late.MustRun("log", "--json").Stdout; strings.Count(calls, "\n") != 2 {
		t.Errorf("log --json has more than the calls:\n%s", calls)
	}
	for _, sent := range []string{"mcprun.install", "mcprun.approval", "tools/call hello_say"} {
		collector.heard.Await(t, sent)
	}
	testkit.Contains(t, late.MustRun("log", "--verify").Stdout, "Entries 1 to 12 are whole")
	log := filepath.Join(late.Dir, "audit.jsonl")
	testkit.WriteFile(t, log, strings.Replace(testkit.ReadFile(t, log), "hello_say", "hello_nod", 1))
	late.MustFail([]string{"log", "--verify"}, "number 8, was edited")
}

func TestDamagedPolicyStopsEverything(t *testing.T) {
	t.Parallel()
	file := policyFile(t, "\ufeff# ours\r\nConfinement = [\"WASM\"]\r\n")
	h := managedBy(t, file)
	running, now := h.Connect(testkit.ClientOptions{}), args{"timezone": "UTC"}
	for text, want := range map[string]string{
		"\nunsigned = fals":  "line 2",
		"\n\ndeny_host = []": "line 3",
		"format = 2":         "newer",
		"sources = [\n\"npm:a\",\n\"example.com\"]":   "line 3",
		"\ndeny_hosts = [\"https://pastes.example\"]": "line 2",
	} {
		running.MustCall("time_get_current_time", now)
		testkit.WriteFile(t, file, text)
		running.MustFail("time_get_current_time", now, file, want)
		for _, command := range []string{"serve", "list", "install memory --yes", "policy"} {
			h.MustFail(strings.Fields(command), file, want)
		}
		testkit.WriteFile(t, file, "")
	}
	check(t, os.Remove(file))
	h.MustFail([]string{"list"}, file)
}

func TestPluginCannotChangeThePolicy(t *testing.T) {
	t.Parallel()
	file := policyFile(t, "unsigned = false")
	client := managedBy(t, file).Connect(testkit.ClientOptions{}, "--write", filepath.Dir(file))
	client.MustFail("fs_write_file", args{"path": file, "content": ""}, "belongs to mcprun")
	client.MustCall("fs_write_file", args{"path": file + ".txt", "content": ""})
}

func TestPolicyPage(t *testing.T) {
	t.Parallel()
	page := testkit.ReadFile(t, filepath.Join(testkit.Root(), "docs", "guides", "set-a-policy.md"))
	_, _, key := hello(t)
	example := strings.NewReplacer("RWSEs9J3…", key).Replace(regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(page)[1])
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "policy.toml"), example)
	testkit.Contains(t, testkit.RunDoc(t, h, "docs/guides/set-a-policy.md"), "deny_hosts", "*.pastes.example", "(install)", "whole")
}
