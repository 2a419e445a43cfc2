package install

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestADesktopSwitchThatIsOffBindsInstalledPlugins(t *testing.T) {
	t.Parallel()
	user := testkit.NewHome(t)
	for _, install := range []string{"fs --write .", "fs --as files --write .", "fetch", "fetch --as web", "memory"} {
		user.MustRun(append([]string{"install", "--yes"}, strings.Fields(install)...)...)
	}
	for _, on := range []bool{true, false} {
		value := map[bool]string{true: "=true", false: "=false"}[on]
		desktop := user.Command("desktop", "--writable"+value, "--fetch"+value, "--memory"+value, "--", user.Work)
		s := must(mcp.NewClient(&mcp.Implementation{Name: "desktop"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: desktop}, nil))
		defer s.Close()
		tools := must(s.ListTools(t.Context(), nil)).Tools
		for name, want := range map[string]bool{
			"fs_read_text_file": true, "files_read_text_file": true,
			"fs_write_file": on, "files_write_file": on, "fetch": on, "web_fetch": on, "memory_read_graph": on,
		} {
			if got := slices.ContainsFunc(tools, func(t *mcp.Tool) bool { return t.Name == name }); got != want {
				t.Errorf("with the switches%s, %s is listed: %v", value, name, got)
			}
		}
		result := must(s.CallTool(t.Context(), &mcp.CallToolParams{Name: "files_write_file", Arguments: map[string]any{"path": "note", "content": "text"}}))
		if result.IsError == on || !on && !strings.Contains(testkit.Text(result), "Allow changes") {
			t.Errorf("with the switches%s: %s", value, testkit.Text(result))
		}
	}
}

func TestMaxOutputCannotLoosenAProjectsBudget(t *testing.T) {
	t.Parallel()
	user := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(user.Work, "long"), strings.Repeat("0123456789\n", 1000))
	length := func(flag string) int {
		return len(user.Connect(testkit.ClientOptions{}, "--read", ".", "--max-output", flag).MustCall("fs_read_text_file", map[string]any{"path": "long"}))
	}
	user.Configure("max_output = 1000")
	if n := length("50000"); n < 10_000 {
		t.Errorf("the flag did not replace config.toml's value: %d characters", n)
	}
	testkit.WriteFile(t, filepath.Join(user.Work, ".mcprun.toml"), "[guards]\nmax_output = 4000\n")
	user.MustRun("sync")
	for flag, most := range map[string]int{"0": 4000, "50000": 4000, "2000": 2000} {
		if n := length(flag); n > most || n < most-500 {
			t.Errorf("--max-output %s gave %d characters, want nearly %d", flag, n, most)
		}
	}
	testkit.Contains(t, user.MustRun("call", "time_get_current_time", "timezone=UTC", "--max-output", "9").Stderr, "no effect")
}

func TestDenyHidesFromEveryPlugin(t *testing.T) {
	t.Parallel()
	user := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(user.Work, "a.key"), "private")
	testkit.Contains(t, user.MustRun("call", "time_get_current_time", "timezone=UTC", "--deny", "*.key").Stderr, "--deny hides nothing")
	user.MustRun("install", "fs", "--as", "files", "--read", ".", "--yes")
	user.MustRun("call", "files_read_text_file", "path=a.key")
	wantAbsent(t, user.MustFail([]string{"call", "files_read_text_file", "path=a.key", "--deny", "*.key"}).Output(), "private")
}

func TestOnlyOneToolServesNoResources(t *testing.T) {
	t.Parallel()
	user := testkit.NewHome(t)
	user.MustRun("install", testkit.Guest(t, "everything"), "--unsigned", "--yes")
	whole := user.Connect(testkit.ClientOptions{}, "--only", "everything")
	resource := &mcp.ReadResourceParams{URI: must(whole.ListResources(t.Context(), nil)).Resources[0].URI}
	must(whole.ReadResource(t.Context(), resource))
	if _, err := user.Connect(testkit.ClientOptions{}, "--only", "everything_echo").ReadResource(t.Context(), resource); err == nil {
		t.Errorf("%s was read", resource.URI)
	}
}
