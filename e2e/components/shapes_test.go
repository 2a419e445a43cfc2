package components

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

type object = map[string]any

func newHome(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	h.Configure("rate = 0\nflow_guard = false\n")
	return h
}

func save(t *testing.T, h *testkit.Home, name string, data []byte) string {
	return testkit.WriteFile(t, filepath.Join(h.Work, name), string(data))
}

// folder writes a plugin whose manifest ends with rest.
func folder(t *testing.T, h *testkit.Home, wasm []byte, rest string) string {
	save(t, h, "plugin/plugin.toml", []byte("name = 'guest'\nversion = '1.0.0'\nabi = 'component'\n"+rest))
	return filepath.Dir(save(t, h, "plugin/plugin.wasm", wasm))
}

// withDocs adds the section in which WIT's tools keep a package's comments.
func withDocs(wasm []byte, docs string) []byte {
	section := "\x0cpackage-docs\x01" + docs
	return append(binary.AppendUvarint(append(bytes.Clone(wasm), 0), uint64(len(section))), section...)
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func TestExportedFunctionsBecomeTools(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	file := save(t, h, "Tea_Shop.wasm", withDocs(testkit.JcoComponent(t), `{"docs": "Sells\ntea.\n\nAnd more.",
		"worlds": {"guest": {"funcs": {"perform": "Does as told."}}},
		"interfaces": {"shop": {"funcs": {"place": {"docs": "Places an order."}},
			"types": {"order": {"docs": "What to make.", "items": {"item": "A drink."}}, "size": {"items": {"large": "Half a litre."}}}}}}`))
	h.MustFail([]string{"install", file, "--yes"}, "unsigned")
	testkit.Contains(t, h.MustRun("install", file, "--unsigned", "--yes").Output(),
		"tea-shop 0.0.0", "Sells tea.", "Does as told.", "no files, no network", "not tools: test:guest/shop#[constructor]till")
	testkit.Contains(t, h.MustRun("list").Stdout+h.MustRun("doctor").Stdout, "wasm", "0 problems")

	client, place := h.Connect(testkit.ClientOptions{}, "--original-schemas"), "tea-shop_test_guest_shop_place"
	listed, err := client.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if names := client.ToolNames(); !slices.Contains(names, place) || strings.Contains(strings.Join(names, " "), "wasi") {
		t.Fatalf("the tools are %q", names)
	}
	tool := listed.Tools[slices.IndexFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == place })]
	testkit.Contains(t, asJSON(tool), "Places an order.", "What to make.", "A drink.", "large: Half a litre.", `"required":["order"]`, `"maximum":255`)

	order := object{"item": "tea", "size": "large", "extras": []string{"sugar"}, "payment": object{"tag": "card", "val": 4111}}
	const placed = `[{"extras":["sugar"],"item":"tea","note":null,"payment":{"tag":"card","val":4111},"size":"large"},6]`
	if result := client.Call(place, object{"order": order, "count": 2}); asJSON(result.StructuredContent) != `{"result":{"ok":`+placed+`}}` {
		t.Errorf("placed %s", asJSON(result))
	}
	order["payment"] = object{"tag": "card", "val": uint64(1<<64 - 1)}
	testkit.Contains(t, client.MustCall(place, object{"order": order}), `"val":18446744073709551615}},3]`)
	client.MustFail(place, object{"order": order, "count": 256}, "count")

	client.MustCall("tea-shop_test_guest_shop_visit", nil)
	order["item"] = "coffee"
	if text := client.MustFail(place, object{"order": order}); text != "there is no coffee" {
		t.Errorf("an err became %q", text)
	}
	if visits := client.MustCall("tea-shop_test_guest_shop_visit", nil); visits != "2" {
		t.Errorf("the instance did not outlive an err: it counts %s", visits)
	}
	client.MustFail("tea-shop_perform", object{"script": "eval console.error('last words'); exit.exit({tag: 'err'})"}, "status 1", "last words")
	if visits := client.MustCall("tea-shop_test_guest_shop_visit", nil); visits != "1" {
		t.Errorf("the instance outlived its exit: it counts %s", visits)
	}
}

func TestACommandStartsAnewForEachCall(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.MustRun("install", folder(t, h, testkit.JcoComponent(t), `tools = [
		{ name = "run", args = ["--word={word}"], input = "eval {code}", params = { code.type = "string", word.type = "string" } },
		{ name = "visit", risk = "read" },
	]`), "--unsigned", "--yes")
	client := h.Connect(testkit.ClientOptions{})
	for range 2 {
		call := object{"word": "é é", "code": "globalThis.runs = (globalThis.runs ?? 0) + 1; return runs + ' ' + environment.getArguments()"}
		if got := client.MustCall("guest_run", call); got != "1 guest,--word=é é" {
			t.Errorf("got %q", got)
		}
	}
	if got := client.MustCall("guest_run", object{"word": "", "code": "writeAll(stdout.getStdout(), bytes('early')); exit.exit({tag: 'ok'})"}); got != "early" {
		t.Errorf("got %q", got)
	}
	client.MustFail("guest_run", object{"word": "", "code": "console.error('no good'); exit.exitWithCode(3)"}, "status 3", "no good")
	client.MustFail("guest_run", object{"word": "", "code": "for (const out = stdout.getStdout(); ; ) out.writeZeroes(1n << 18n)"}, "output limit")
	testkit.Contains(t, client.MustCall("guest_visit", nil), "1")
}

func TestAStdioServer(t *testing.T) {
	t.Parallel()
	asked := make(chan bool, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fmt.Fprint(w, "pong"); r.URL.Path == "/hang" {
			asked <- true
			<-r.Context().Done()
		}
	}))
	defer site.Close()
	h := newHome(t)
	h.MustRun("install", save(t, h, "guest.wasm", testkit.JcoComponent(t)), "--unsigned", "--yes", "--http", site.URL, "--", "serve")
	client := h.Connect(testkit.ClientOptions{})
	count := object{"script": "eval return globalThis.calls = (globalThis.calls ?? 0) + 1"}
	if got := client.MustCall("guest_read", count) + client.MustCall("guest_write", count); got != "12" {
		t.Errorf("the server was not kept: %q", got)
	}
	fetch := "eval await new Promise((done) => setTimeout(done, 5)); return (await fetch('" + site.URL + "%s', {method: '%s'})).text()"
	testkit.Contains(t, client.MustCall("guest_read", object{"script": fmt.Sprintf(fetch, "", "GET")}), "pong")
	testkit.Contains(t, client.MustCall("guest_read", object{"script": fmt.Sprintf(fetch, "", "PUT")}), "threw", "this tool is read-only")
	client.MustFail("guest_read", object{"script": "eval stdin.getStdin().subscribe().block(); stdin.getStdin().blockingRead(1n)"}, "went idle")

	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-asked; cancel() }()
	if _, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "guest_read", Arguments: object{"script": fmt.Sprintf(fetch, "/hang", "GET")}}); err == nil {
		t.Error("the call ended by itself")
	}
	// This one answers by itself, and then looks for input without ever waiting.
	spin := `eval writeAll(stdout.getStdout(), bytes('{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"spinning"}]}}\n'));
		for (const input = stdin.getStdin(); ; ) input.read(1n)`
	h.MustRun("limit", "guest", "--timeout", "1h")
	testkit.Contains(t, h.Connect(testkit.ClientOptions{}).MustCall("guest_read", object{"script": spin}), "spinning")
}

func TestAnAuthorsCommandsTakeAComponent(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	const tool = "description = 'Greets.'\n[[tools]]\nname = 'get_greeting'\nrisk = 'public'\ndescription = 'Greets a person by name. Use it when the user asks for a greeting.'\n"
	for rest, want := range map[string]string{
		"":                 `unknown export "get_greeting": use one of greet`,
		"export = 'greed'": `did you mean "greet"`,
		"export = 'greet'\nparams.nam.description = 'x'": `did you mean "name"`,
		"export = 'greet'\nparams.name.type = 'integer'": "give only a description",
		"export = 'greet'\nargs = ['x']":                 "are for a command",
		"args = ['x']":                                   "does not export wasi:cli/run",
	} {
		h.MustFail([]string{"build", folder(t, h, testkit.Greeter(t, "component"), tool+rest)}, want)
	}
	h.Work = folder(t, h, testkit.Greeter(t, "component"), tool+"export = 'greet'\nparams.name.description = 'Whom to greet.'")
	save(t, h, "plugin.test.toml", []byte("[[call]]\ntool = 'get_greeting'\nargs.name = 'Ana'\nstructured.result = 'Hello, Ana'\n"))
	h.MustRun("build")
	testkit.Contains(t, h.MustRun("lint").Output(), "no findings")
	h.MustRun("test")
	dev := h.Command("dev")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: dev}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "guest_get_greeting", Arguments: object{"name": "Bo"}})
	if _ = session.Close(); err != nil || testkit.Text(result) != "Hello, Bo" {
		t.Fatalf("under dev: %s, %v", asJSON(result), err)
	}
	h.MustRun("keygen", "-o", "author", "--no-password")
	h.MustRun("pack", ".", "--sign-key", "author.key")
	user := newHome(t)
	testkit.Contains(t, user.MustRun("install", filepath.Join(h.Work, "guest-1.0.0.mcprun"), "--key", filepath.Join(h.Work, "author.pub"), "--yes").Output(), "(public)")
	testkit.Contains(t, user.MustRun("call", "guest_get_greeting", "name=Cy").Stdout, "Hello, Cy")
}

func TestThePagesCommands(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	save(t, h, "greeter.wasm", testkit.Greeter(t, "component"))
	testkit.Contains(t, testkit.RunDoc(t, h, "docs/foreign.md"), "Hello, Ana")
}
