package protocol

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A follower is a client that counts the changes it is told of.
type follower struct {
	*testkit.Session
	t                         *testing.T
	tools, prompts, resources atomic.Int32
}

func follow(t *testing.T, h *testkit.Home, protocol string) *follower {
	f := &follower{t: t}
	f.Session = h.Connect(testkit.ClientOptions{Protocol: protocol, Handlers: &mcp.ClientOptions{
		ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) { f.tools.Add(1) },
		PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) { f.prompts.Add(1) },
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) { f.resources.Add(1) },
	}})
	f.ToolNames() // By its reply, the client's subscription has been read.
	return f
}

// hears waits, without sending anything, for the news of a change.
func (f *follower) hears(count *atomic.Int32, change func()) {
	f.t.Helper()
	before := count.Load()
	change()
	testkit.Eventually(f.t, "a list_changed notification", func() bool { return count.Load() > before })
}

func wantListed(t *testing.T, s *testkit.Session, name string, want bool) {
	t.Helper()
	if names := s.ToolNames(); slices.Contains(names, name) != want {
		t.Fatalf("%s listed: want %v, in %v", name, want, names)
	}
}

func TestRunningServerFollowsTheStore(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		h, guest, dir := testkit.NewHome(t), testkit.Guest(t, "everything"), t.TempDir()
		f := follow(t, h, protocol)
		step := func(tool string, listed bool, command ...string) {
			t.Helper()
			f.hears(&f.tools, func() { h.MustRun(command...) })
			wantListed(t, f.Session, "everything_"+tool, listed)
		}
		step("echo", true, "install", guest, "--unsigned", "--yes")
		testkit.Eventually(t, "news of prompts and resources", func() bool { return f.prompts.Load() > 0 && f.resources.Load() > 0 })
		f.MustCall("everything_count", nil)

		step("echo", false, "disable", "everything_echo")
		f.MustFail("everything_echo", object{"text": "x"}, "is disabled", "enable everything_echo")
		step("echo", true, "enable", "everything_echo")
		if got := f.MustCall("everything_count", nil); got != "2" {
			t.Errorf("switching a tool cost the plugin its instance: count = %s", got)
		}
		step("slow_write", true, "grant", "everything", "--write", dir)
		step("slow_write", false, "revoke", "everything", "--write", dir)
		step("echo", false, "disable", "everything")
		f.MustFail("everything_echo", object{"text": "x"}, "is disabled", "enable everything")
		step("echo", true, "enable", "everything")

		rewrite(t, filepath.Join(guest, "plugin.toml"), "1.0.0", "1.1.0")
		rewrite(t, filepath.Join(guest, "plugin.toml"), "[capabilities]", "[capabilities]\nhttp = ['https://example.com']")
		step("echo", true, "update", "everything", "--yes", "--accept-changes")
		step("echo", false, "remove", "everything")
	})
}

func TestRevokedGrantHoldsFromTheNextCallAndStopsOneThatWaits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	note := object{"path": testkit.WriteFile(t, filepath.Join(dir, "note"), "a note")}
	h := home(t, "--read", dir)
	w := connect(t, h, testkit.NewProtocol, object{"elicitation": object{}})
	testkit.Contains(t, w.request("tools/call", tool("read", note)).line, "a note")
	state, key := parked(t, w.request("tools/call", tool("ask", object{"message": "?"})))

	h.MustRun("revoke", "everything", "--read", dir)
	testkit.Contains(t, w.request("tools/call", tool("read", note)).line, `"isError":true`, "everything may not read", "grant everything --read")
	h.MustRun("remove", "everything")
	reply := w.request("tools/call", answering(tool("ask", object{"message": "?"}), state, key, object{"word": "still"}))
	testkit.Contains(t, reply.line, `"isError":true`, "removed or disabled while the call waited")
}

func TestRunningServerFollowsAProjectsFirstInstall(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	f := follow(t, h, testkit.NewProtocol)
	f.hears(&f.tools, func() { h.Install("everything", "--project") })
	f.MustCall("everything_echo", object{"text": "x"})
}

func TestPluginCanHideAndShowButNotAddOrReword(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		f := follow(t, home(t), protocol)
		change := func(what string) func() { return func() { f.MustCall("everything_change", object{"what": what}) } }
		f.hears(&f.tools, change("hide"))
		wantListed(t, f.Session, "everything_extra", false)
		f.MustFail("everything_extra", nil, "not offered")
		f.hears(&f.tools, change("show"))
		f.MustCall("everything_extra", nil)

		change("add")()
		change("reword")()
		list, err := f.ListTools(t.Context(), nil)
		must(t, err)
		if text := asJSON(list); strings.Contains(text, "novel") || strings.Contains(text, "Reworded") || !strings.Contains(text, "A fixture: extra.") {
			t.Errorf("the list is not the accepted one: %s", text)
		}
		if _, err := f.CallTool(t.Context(), &mcp.CallToolParams{Name: "everything_novel"}); err == nil {
			t.Error("a tool that was never accepted can be called")
		}

		f.hears(&f.prompts, func() { f.MustCall("everything_test_trigger_prompt_change", nil) })
		f.hears(&f.resources, change("resources"))
		resources, err := f.ListResources(t.Context(), nil)
		must(t, err)
		testkit.Contains(t, asJSON(resources), "everything+test://late")
	})
}

func TestBrokenPluginIsSkippedWithItsReason(t *testing.T) {
	t.Parallel()
	h := home(t)
	modules, err := filepath.Glob(filepath.Join(h.Dir, "packages", "*", "plugin.wasm"))
	if err != nil || len(modules) != 1 {
		t.Fatalf("installed modules: %v, %v", modules, err)
	}
	must(t, os.Remove(modules[0]))
	testkit.WriteFile(t, modules[0], "\x00asm")
	s := h.Connect(testkit.ClientOptions{})
	wantListed(t, s, "everything_echo", false)
	s.MustCall("time_get_current_time", object{"timezone": "UTC"})
	s.MustFail("everything_echo", nil, "everything is not served", "damaged")
	testkit.Eventually(t, "a warning", func() bool { return strings.Contains(s.Stderr(), "skipped everything") })
}

func TestBrokenConfigStopsAStartButNotARunningServer(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	s := h.Connect(testkit.ClientOptions{})
	h.Configure("confirm = ")
	s.MustCall("time_get_current_time", object{"timezone": "UTC"})
	testkit.Eventually(t, "a warning", func() bool { return strings.Contains(s.Stderr(), "earlier settings stay in force") })
	h.MustFail([]string{"serve"}, "config.toml")
}

func TestFlagsChooseWhatIsServed(t *testing.T) {
	t.Parallel()
	h, dir := home(t), t.TempDir()
	for flags, want := range map[string]string{
		"":                                  "everything time",
		"--read " + dir + " --with memory":  "everything fs memory time",
		"--read " + dir + " --only fs,time": "fs time",
		"--only everything_echo,since-gone": "everything",
	} {
		var plugins []string
		for _, name := range h.Connect(testkit.ClientOptions{}, strings.Fields(flags)...).ToolNames() {
			if plugin, _, _ := strings.Cut(name, "_"); plugin != "mcprun" {
				plugins = append(plugins, plugin)
			}
		}
		if got := strings.Join(slices.Compact(plugins), " "); got != want {
			t.Errorf("serve %s offers %q, want %q", flags, got, want)
		}
	}
	s := h.Connect(testkit.ClientOptions{}, "--only", "everything_echo,fs", "--read", dir)
	s.MustCall("everything_echo", object{"text": "x"})
	s.MustFail("everything_count", nil, "--only")
	s.MustFail("time_get_current_time", object{"timezone": "UTC"}, "--only")
	s.MustFail("fs_write_file", object{"path": "a", "content": ""}, "read-only", "--write "+dir)
}

func TestRevokedClientFeatureNamesItsGrant(t *testing.T) {
	t.Parallel()
	h := home(t)
	h.MustRun("revoke", "everything", "--client", "elicitation")
	w := connect(t, h, testkit.NewProtocol, object{"elicitation": object{}})
	testkit.Contains(t, w.request("tools/call", tool("ask", object{"message": "?"})).line, "grant everything --client elicitation")
}
