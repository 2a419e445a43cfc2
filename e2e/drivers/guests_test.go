package drivers

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

// guests returns, for each ABI, a source to install as "fileops".
var guests = map[manifest.ABI]func(*testing.T) string{
	manifest.ABIMCP:       goGuest("fileopslib", `abi = "mcp"`+common),
	manifest.ABIFunction:  goGuest("fileopsfn", `abi = "function"`+common+declaredTools),
	manifest.ABICommand:   goGuest("fileops", `abi = "command"`+common+declaredTools),
	manifest.ABIStdio:     goGuest("fileops", `abi = "stdio"`+"\nargs = ['serve']"+common),
	manifest.ABIQuickJS:   scriptGuest,
	manifest.ABIRemote:    remoteGuest,
	manifest.ABIProcess:   nativeGuest,
	manifest.ABIComponent: jcoGuest,
}

const common = `
name = "fileops"
version = "1.0.0"
description = "Does as told, with no checks of its own."
assets = "assets"
capabilities = { files = "write", git = true, storage = true, http = ["*", "{api}"] }
limits.timeout = "5m"
config.api = { default = "https://api.example" }
secrets.token = { for = ["{api}"], header = "Authorization: Bearer {}", env = "API_TOKEN", optional = true }
`

const declaredTools = `tools = [
	{ name = "write", risk = "write", input = "{script}", params.script.type = "string" },
	{ name = "read", risk = "read", input = "{script}", params.script.type = "string" },
]`

const exportedTools = `tools = [{ name = "write", risk = "write", export = "perform" }, { name = "read", risk = "read", export = "perform" }]`

func folder(t *testing.T, manifest, name, contents string) string {
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), manifest)
	testkit.WriteFile(t, filepath.Join(dir, "assets", "note.txt"), "readable")
	testkit.WriteFile(t, filepath.Join(dir, name), contents)
	return dir
}

func goGuest(name, manifest string) func(*testing.T) string {
	return func(t *testing.T) string {
		return folder(t, manifest, "plugin.wasm", string(testkit.GuestModule(t, name)))
	}
}

func scriptGuest(t *testing.T) string {
	testkit.Program(t, "npm")
	h := testkit.NewHome(t)
	h.Work = folder(t, `abi = "quickjs"`+common, "index.js", testkit.ReadFile(t, "testdata/index.js"))
	h.Env = append(h.Env, "npm_config_prefer_offline=true")
	h.MustRun("build")
	return h.Work
}

func jcoGuest(t *testing.T) string {
	return folder(t, `abi = "component"`+common+exportedTools, "plugin.wasm", string(testkit.JcoComponent(t)))
}

func pythonGuest(t *testing.T) string {
	built := testkit.PythonGuest(t, "abi = 'component'\nname = 'fileops'\nversion = '1.0.0'\nbuild = { lang = 'python', entry = 'fileops.py' }")
	return folder(t, `abi = "component"`+common, "plugin.wasm", testkit.ReadFile(t, filepath.Join(built, "plugin.wasm")))
}

func nativeGuest(t *testing.T) string {
	testkit.NeedJail(t, false)
	return folder(t, "abi = 'process'\nmodule = 'server'\nargs = ['serve']"+common, "server", string(testkit.NativeGuest(t, "fileops")))
}

// remoteGuest knows only "sleep", and takes any other script for a question
// about the credentials that it was sent.
func remoteGuest(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "fileops", Version: "1"}, nil)
	for _, name := range []string{"read", "write"} {
		tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "read"}}
		mcp.AddTool(server, tool, func(ctx context.Context, r *mcp.CallToolRequest, in struct {
			Script string `json:"script"`
		}) (*mcp.CallToolResult, any, error) {
			if strings.Contains(in.Script, "sleep") {
				select {
				case <-ctx.Done():
				case <-t.Context().Done():
				}
			}
			text := in.Script + " => ok " + r.Extra.Header.Get("Authorization")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	}
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return "remote:" + site.URL
}

// A guest is one ABI's, in a home of its own.
type guest struct {
	*testkit.Session
	t    *testing.T
	abi  manifest.ABI
	home *testkit.Home
	// source, if set, is used in place of the ABI's usual guest.
	source func(*testing.T) string
}

// forEveryDriver runs test once for each ABI.
func forEveryDriver(t *testing.T, test func(*testing.T, *guest)) {
	t.Parallel()
	for abi := range guests {
		t.Run(string(abi), func(t *testing.T) {
			t.Parallel()
			test(t, &guest{t: t, abi: abi, home: testkit.NewHome(t)})
		})
	}
	t.Run("component in Python", func(t *testing.T) {
		t.Parallel()
		test(t, &guest{t: t, abi: manifest.ABIComponent, home: testkit.NewHome(t), source: pythonGuest})
	})
	if os.Geteuid() == 0 {
		t.Run("process as an ordinary user", func(t *testing.T) {
			t.Parallel()
			g := &guest{t: t, abi: manifest.ABIProcess, home: testkit.NewHome(t)}
			g.home.DropRoot()
			test(t, g)
		})
	}
}

// forEveryLocalDriver leaves out the plugins that run on another machine.
func forEveryLocalDriver(t *testing.T, test func(*testing.T, *guest)) {
	forEveryDriver(t, func(t *testing.T, g *guest) {
		if g.abi.Traits().Remote {
			t.Skip("its code does not run here")
		}
		test(t, g)
	})
}

// start installs the guest with flags, and connects to a server.
func (g *guest) start(flags ...string) {
	if g.abi.Traits().Native && slices.Contains(flags, "--write") {
		if g.home.Launcher != nil {
			g.t.Skip("FUSE may be for root alone")
		}
		testkit.NeedJail(g.t, true)
	}
	if !g.abi.Traits().Remote {
		flags = append(flags, "--unsigned")
	}
	g.home.Configure("rate = 0\nflow_guard = false\n")
	if g.source == nil {
		g.source = guests[g.abi]
	}
	g.home.MustRun(append([]string{"install", g.source(g.t), "--as", "fileops", "--yes"}, flags...)...)
	g.Session = g.home.Connect(testkit.ClientOptions{}, "--max-output", "0")
}

// script spells operations, in which $ stands for subject, as a tool's arguments.
func script(subject string, operations ...string) map[string]any {
	return map[string]any{"script": strings.NewReplacer(" ", "\t", "$", subject).Replace(strings.Join(operations, "\n"))}
}

// run returns the guest's line for each operation.
func (g *guest) run(tool, subject string, operations ...string) []string {
	lines := strings.Split(g.MustCall(tool, script(subject, operations...)), "\n")
	if len(lines) < len(operations) {
		g.t.Fatalf("the guest answered only %q", lines)
	}
	return lines[:len(operations)]
}

func succeeded(line string) bool { return strings.Contains(line, " => ok ") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func TestEveryABIHasAGuest(t *testing.T) {
	_, names, _ := strings.Cut(new(manifest.ABI).UnmarshalText([]byte("no such thing")).Error(), "use one of ")
	for name := range strings.SplitSeq(names, ", ") {
		if guests[manifest.ABI(name)] == nil {
			t.Errorf("%q is not among %v", name, slices.Collect(maps.Keys(guests)))
		}
	}
}
