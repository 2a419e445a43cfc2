package formats

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
)

var freezeTo = flag.String("freeze", "", "write a new archive of this `name` in testdata/formats")

// plainPath is stored with a secret's command.
const plainPath = "PATH=/usr/bin:/bin"

// TestFreeze uses each feature that stores something, checks that the manual
// lists every file that this leaves, and keeps them if asked to.
func TestFreeze(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Env = append(h.Env, plainPath)
	rememberSite(t, h)
	h.Configure(configFile)
	installSigned(t, h)
	answerQuestions(t, h)
	installRemote(t, h, startWiki(t))

	draft := writeNotes(t, filepath.Join(h.Work, "draft"), "0.1.0")
	h.MustRun("install", draft, "--as", "draft", "--unsigned", "--yes", "--read-only", "--no-prefix")
	h.MustRun("enable", "wipe")
	h.MustRun("secret", "set", "draft", "token", "--command", "echo from-a-command")
	h.MustRun("disable", "draft")
	h.MustRun("install", "memory", "--yes")
	h.MustRun("call", "memory_create_entities", "--args", `{"entities": [{"name": "Ana", "entityType": "person", "observations": ["Drinks tea"]}]}`)
	h.MustRun("limit", "time", "--timeout", "7s", "--rate", "70/min")

	testkit.WriteFile(t, filepath.Join(h.User, ".cursor", "mcp.json"), `{"mcpServers": {"web": {"command": "uvx", "args": ["mcp-server-fetch"]}}}`+"\n")
	h.MustRun("import", "cursor", "--yes")

	shop := filepath.Join(h.Work, "shop")
	testkit.WriteFile(t, filepath.Join(shop, "docs", "plan.txt"), "Open on Monday.\n")
	testkit.WriteFile(t, filepath.Join(shop, ".mcprun.toml"), projectFile)
	h.MustRun("sync", "--project", shop, "--yes")

	testkit.WriteFile(t, filepath.Join(h.Work, "policy.toml"), fmt.Sprintf(policyFile, publicKey(t, h, "ana"), h.Work))
	h.MustRun("install", testkit.WriteFile(t, filepath.Join(h.Work, "greeter.wasm"), string(wasmtest.Greeter())), "--unsigned", "--yes")
	replaceKey(t, h)
	changeFiles(t, h)
	registry := searchRegistry(t, h)

	wantAllListed(t, h)
	if *freezeTo != "" {
		installNative(t, h)
		installFromNPM(t, h, registry)
		must(t, atomicfile.Create(filepath.Join(testkit.Root(), "testdata", "formats", *freezeTo), freeze(t, h, shop, "unsigned "+draft), 0o644))
	}
}

func wantAllListed(t *testing.T, h *testkit.Home) {
	page := testkit.ReadFile(t, filepath.Join(testkit.Root(), "docs", "storage.md"))
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\|").FindAllStringSubmatch(page, -1) {
		for _, path := range strings.Split(strings.ReplaceAll(row[1], "`", ""), ", ") {
			pattern := regexp.MustCompile(`[A-Z]+`).ReplaceAllString(regexp.QuoteMeta(path), `[^/]+`)
			if strings.HasSuffix(path, "/") && path != "projects/HASH/" {
				pattern += ".*"
			}
			listed = append(listed, pattern)
		}
	}
	known := regexp.MustCompile(`^(projects/[^/]+/)?(` + strings.Join(listed, "|") + `)$`)
	for _, f := range files(t, h.Dir) {
		if !known.MatchString(f.Name) {
			t.Errorf("the home holds %s, which docs/storage.md does not list", f.Name)
		}
	}
}

// The journal is to keep its entries for as long as there are tests.
const configFile = `format = 1
max_output = 30000
undo = { size = "64MiB", keep = "36500d" }
plugins.notes = { mask = ["email"] }
`

const policyFile = `format = 1
unsigned = false
publishers = [%q]
sources = ["oci://registry.example.com/*", %q]
confinement = ["wasm", "remote"]
deny_hosts = ["*.pastes.example"]
deny_paths = ["~/shelf/todo.txt"]
confirm = "write"
flow_guard = true
log_arguments = true
max_output = 10000
rate = 200
mask = ["card"]
`

const projectFile = `format = 1

[guards]
confirm = "write"
rate = 100
max_output = 20000
flow_guard = true

[plugins.fs]
read = ["docs"]
deny = ["*.key"]
disabled_tools = ["directory_tree"]
mask = ["card"]
`

// installSigned leaves "notes" at its second version, with all that a record can hold.
func installSigned(t *testing.T, h *testkit.Home) {
	h.MustRun("keygen", "-o", "ana", "--no-password")
	for _, version := range []string{"1.0.0", "2.0.0"} {
		h.MustRun("pack", writeNotes(t, t.TempDir(), version), "--sign-key", "ana.key", "-o", "notes-"+version+".mcprun")
	}
	shelf := filepath.Join(h.User, "shelf")
	testkit.WriteFile(t, filepath.Join(shelf, "todo.txt"), "Write to ben@example.com.\n")
	testkit.WriteFile(t, filepath.Join(shelf, "door.key"), "1234\n")

	h.MustRun("trust", "add", "ana.pub", "--name", "Ana")
	h.MustRun("install", "notes-1.0.0.mcprun", "--yes", "--write", shelf+"::/shelf", "--deny", "*.key", "--config", "colour=green",
		"--http", "GET https://api.example.com/v1/*", "--tcp", "db.example.com:5432")
	h.MustRun("update", "notes", "--from", "notes-2.0.0.mcprun", "--accept-changes", "--yes")
	if r := h.RunInput("not-a-real-token", "secret", "set", "notes", "token"); r.Code != 0 {
		t.Fatal(r.Output())
	}
	h.MustRun("secret", "set", "notes", "pin", "--env", "NOTES_PIN")
	h.MustRun("limit", "notes", "--timeout", "90s", "--memory", "8MiB", "--rate", "50/min")
	h.MustRun("disable", "notes_spare")
	testkit.WriteFile(t, filepath.Join(strings.TrimSpace(h.MustRun("storage", "notes").Stdout), "kept.txt"), "Kept across updates.\n")
	h.MustRun("call", "notes_show", "path=/shelf/todo.txt")
	h.Run("call", "notes_show", "path=/shelf/door.key")
}

// answerQuestions leaves a call that waits, one that is approved, and an "always".
func answerQuestions(t *testing.T, h *testkit.Home) {
	st := store.Open(h.Dir)
	h.MustFail([]string{"call", "notes_burn", "path=/waits"})
	refusal := h.MustFail([]string{"call", "notes_burn", "path=/approved"}).Output()
	asked, err := st.AskedApproval(regexp.MustCompile(`mcprun approve (\w+)`).FindStringSubmatch(refusal)[1])
	must(t, err)
	must(t, st.AnswerApproval(asked, true))

	h.Connect(choosing("always")).MustCall("notes_wipe", map[string]any{"path": "/shelf/todo.txt"})
}

// choosing is a client whose user gives every guard the same answer.
func choosing(choice string) testkit.ClientOptions {
	return testkit.ClientOptions{Handlers: &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"choice": choice}}, nil
	}}}
}

// rememberSite answers the flow guard for a plugin that is not installed.
func rememberSite(t *testing.T, h *testkit.Home) {
	h.Configure(testkit.Impersonate(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "A page.") })))
	private := testkit.WriteFile(t, filepath.Join(h.User, "diary.txt"), "Dear diary\n")
	s := h.Connect(choosing("site"), "--with", "fetch", "--read", private)
	s.MustCall("fs_read_text_file", show(private))
	s.MustCall("fetch", map[string]any{"url": "https://docs.example.com/"})
	must(t, s.Close())
}
