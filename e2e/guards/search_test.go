package guards

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestEveryGuardHoldsThroughToolSearch(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		f.Configure("plugins.time.always_load = true\nplugins.guarded = { mask = [\"phone\"], rate = 4 }")
		f.MustRun("disable", "guarded_send")
		s := f.connect(&user{choice: "deny"}, "--tool-search", "--max-output", "1000")
		if names := s.ToolNames(); slices.Contains(names, "guarded_echo") || !slices.Contains(names, "time_convert_time") {
			t.Errorf("listed: %q", names)
		}
		testkit.Contains(t, s.MustCall("mcprun_find_tools", args{"query": "repeat some text"}), "guarded_echo (read; use mcprun_call_read_only)", `"required":["text"]`)
		if found := s.MustCall("mcprun_find_tools", args{"query": "send a letter"}); strings.Contains(found, "guarded_send") {
			t.Errorf("a disabled tool was found: %s", found)
		}

		of := func(name string, arguments args) args { return args{"name": name, "arguments": arguments} }
		s.MustFail("mcprun_call_read_only", of("guarded_note", f.effect("a")), "Use mcprun_call")
		s.MustFail("mcprun_call_read_only", of("mcprun_call", of("guarded_note", f.effect("a"))))
		s.MustFail("mcprun_call", of("guarded_send", f.effect("a")), "disabled")
		s.MustFail("mcprun_call", of("guarded_note", args{}), "Invalid arguments")
		s.MustFail("mcprun_call", of("guarded_wipe", f.effect("a")), "did not allow")
		s.MustCall("mcprun_call", of("guarded_note", f.effect("b")))
		testkit.Contains(t, s.MustCall("mcprun_call_read_only", of("guarded_echo", args{"text": strings.Repeat("15212346666 ", 200)})), "152****6666", "cursor=")
		s.MustCall("mcprun_call", of("guarded_note", f.effect("c")))
		s.MustFail("mcprun_call", of("guarded_note", f.effect("d")), "rate limit")
		f.wantEffects("b c")
	})
}

func TestToolSearchShrinksTheListingOf500ToolsAndFindsThem(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	module := wasmtest.Module{Pages: 1}
	module.Func("_start", "", "")
	manifests := map[string]string{}
	for _, tool := range testkit.SampleTools(t) {
		if manifests[tool.Plugin] == "" {
			manifests[tool.Plugin] = fmt.Sprintf("name = %q\nversion = \"1.0.0\"\ndescription = %q\nabi = \"command\"\n", tool.Plugin, tool.About)
		}
		manifests[tool.Plugin] += fmt.Sprintf("[[tools]]\nname = %q\ndescription = %q\n", tool.Name, tool.Description)
	}
	for name, text := range manifests {
		dir := filepath.Join(home.Work, name)
		testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), text)
		testkit.WriteFile(t, filepath.Join(dir, "plugin.wasm"), string(module.Bytes()))
		home.MustRun("install", dir, "--unsigned", "--yes")
	}
	listing := func(s *testkit.Session) (tools, bytes int) {
		for tool, err := range s.Tools(context.Background(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			encoded, _ := json.Marshal(tool)
			tools, bytes = tools+1, bytes+len(encoded)
		}
		return tools, bytes
	}
	searching := home.Connect(testkit.ClientOptions{}, "--tool-search")
	tools, whole := listing(home.Connect(testkit.ClientOptions{}))
	_, narrow := listing(searching)
	found := 0
	for _, request := range testkit.SampleRequests(t, "requests.txt") {
		if strings.Contains(searching.MustCall("mcprun_find_tools", args{"query": request.Query}), request.Tool+" (") {
			found++
		}
	}
	t.Logf("%d tools in %d bytes, or %d bytes with search; found %d of 40", tools, whole, narrow, found)
	if tools < 500 || whole < 20*narrow || found < 36 {
		t.Fail()
	}
}
