package hosts

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	var stderr testkit.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, output, stderr.String())
	}
	return string(output)
}

// addBundle unpacks and validates a bundle with the format's own tool.
func addBundle(t *testing.T, bundle string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "Claude Extensions")
	mcpb := filepath.Join(testkit.NodeModule(t, "@anthropic-ai/mcpb"), "dist", "cli", "cli.js")
	run(t, "", testkit.Node(t), mcpb, "unpack", bundle, dir)
	run(t, "", testkit.Node(t), mcpb, "validate", filepath.Join(dir, "manifest.json"))
	return dir
}

// resolveLine turns the user's choices into a command line, with the library
// that the format's makers publish for hosts.
const resolveLine = `
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const [extensionPath, choices] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync(extensionPath + "/manifest.json", "utf8"));
const options = { manifest, extensionPath, systemDirs: {}, pathSeparator: "/", userConfig: JSON.parse(choices) };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
`

func startBundle(t *testing.T, h *testkit.Home, dir string, choices map[string]any) client {
	t.Helper()
	script := testkit.WriteFile(t, filepath.Join(testkit.NodeDir(t), "line.mjs"), resolveLine)
	encoded, _ := json.Marshal(choices)
	var line struct {
		Command string
		Args    []string
	}
	check(t, json.Unmarshal([]byte(run(t, "", testkit.Node(t), script, dir, string(encoded))), &line))
	return start(t, h, line.Command, slices.Insert(line.Args, slices.Index(line.Args, "desktop"), "--home", h.Dir))
}

// The bundle for macOS starts through sh, so any Unix can try it with a binary of its own.
func TestTheMacBundleStartsWithoutItsRunBit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no run bit")
	}
	h := testkit.NewHome(t)
	bundle := filepath.Join(t.TempDir(), "mcprun.mcpb")
	run(t, testkit.Root(), "go", "run", "./packaging", "mcpb", "1.2.3", "darwin", bundle, testkit.Binary(t), "LICENSE")
	dir, notes := addBundle(t, bundle), filepath.Join(h.User, `Ana's "notes"; $HOME *`)
	testkit.WriteFile(t, filepath.Join(notes, "todo.md"), "buy milk")
	for _, mode := range []os.FileMode{0o600, 0o755} {
		check(t, os.Chmod(filepath.Join(dir, "server", "mcprun"), mode))
		desktop := startBundle(t, h, dir, map[string]any{"folders": []string{notes}})
		testkit.Contains(t, desktop.call("fs_read_text_file", map[string]any{"path": "todo.md"}), "buy milk")
	}
}

func TestJobATheBundleGivesNotesMemoryAndTheWeb(t *testing.T) {
	h := testkit.NewHome(t)
	bundle := filepath.Join(t.TempDir(), "mcprun.mcpb")
	run(t, testkit.Root(), "go", "run", "./packaging", "mcpb", "1.2.3", runtime.GOOS, bundle, testkit.Binary(t), "LICENSE")
	dir := addBundle(t, bundle)
	notes, recipes := filepath.Join(h.User, "My Notes, 2026"), filepath.Join(h.User, "Recipes")
	testkit.WriteFile(t, filepath.Join(notes, "todo.md"), "buy milk")
	soup := testkit.WriteFile(t, filepath.Join(recipes, "soup.md"), "two leeks")

	// A server on loopback stands in for the web. The bundle alone reaches only
	// public addresses, so this one needs a rule that names it.
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "the page at %s", r.URL.Path) }))
	defer web.Close()
	page := map[string]any{"url": web.URL + "/news"}
	desktop := startBundle(t, h, dir, map[string]any{})
	refused, err := desktop.CallTool(t.Context(), &mcp.CallToolParams{Name: "fetch", Arguments: page})
	check(t, err)
	testkit.Contains(t, testkit.Text(refused), "fetch may not reach")
	h.MustRun("install", "fetch", "--http", web.URL, "--yes")

	desktop = startBundle(t, h, dir, map[string]any{"folders": []string{notes, recipes}})
	testkit.Contains(t, desktop.call("fetch", page), "the page at /news")
	testkit.Contains(t, desktop.call("fs_read_text_file", map[string]any{"path": "todo.md"}), "buy milk")
	testkit.Contains(t, desktop.call("fs_read_text_file", map[string]any{"path": soup}), "two leeks")
	desktop.call("memory_create_entities", map[string]any{"entities": []any{map[string]any{"name": "Ana", "entityType": "person", "observations": []string{"likes tea"}}}})
	if desktop.has("fs_write_file") {
		t.Error("writing is on before its switch is")
	}
	check(t, desktop.Close())
	h.MustRun("remove", "fetch")

	desktop = startBundle(t, h, dir, map[string]any{"folders": []string{notes}, "write": true, "fetch": false})
	testkit.Contains(t, desktop.call("memory_read_graph", nil), "likes tea")
	desktop.call("fs_write_file", map[string]any{"path": "new.md", "content": "hello"})
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(notes, "new.md")), "hello")
	if desktop.has("fetch") {
		t.Error("fetch is on after its switch is off")
	}

	desktop = startBundle(t, h, dir, map[string]any{"memory": false})
	if desktop.has("fs_read_text_file") || desktop.has("memory_read_graph") || !desktop.has("fetch") {
		t.Error("with no folder and no memory, only the web should be left")
	}
}
