package hosts

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// withWiki gives a host the servers "wiki" and "notes", both at one address.
// A file named "" goes into the host's own: at its top, or in wiki's entry if
// it starts with "+". Names that start with "./" are in the working folder.
func withWiki(t *testing.T, h *testkit.Home, host, address, name, content string) {
	var top, inEntry string
	switch {
	case name == "" && strings.HasPrefix(content, "+"):
		inEntry = content[1:]
	case name == "":
		top = content
	case strings.HasPrefix(name, "./"):
		testkit.WriteFile(t, filepath.Join(h.Work, name), content)
	default:
		testkit.WriteFile(t, filepath.Join(h.User, name), content)
	}
	list := map[string]string{"vscode": "servers", "zed": "context_servers", "opencode": "mcp"}[host]
	if list == "" {
		list = "mcpServers"
	}
	entry := fmt.Sprintf(`"url": %q, "headers": {"Authorization": "Bearer s3cret"}`, address)
	text := fmt.Sprintf(`{%s %q: {"wiki": {%s %s}, "notes": {%[4]s}}}`, top, list, inEntry, entry)
	if host == "codex" {
		text = fmt.Sprintf("%s\n[mcp_servers.notes]\nurl = %q\n[mcp_servers.wiki]\nurl = %[2]q\nhttp_headers.Authorization = 'Bearer s3cret'\n%s\n", top, address, inEntry)
	}
	testkit.WriteFile(t, hostFile(t, h, host).Path, text)
}

func TestAServerStaysIfItsHostHasARuleThatMcprunCannotKeep(t *testing.T) {
	for _, c := range []struct{ host, file, content, setting string }{
		{"claude-code", ".claude/settings.json", `{"permissions": {"ask": ["mcp__wiki__ping"]}}`, "permissions.ask"},
		{"claude-code", ".claude/settings.json", "\ufeff{\"permissions\": {\"deny\": [\"Bash(rm *)\", \"mcp__wiki\"],},}\r\n", "mcp__wiki"},
		{"claude-code", ".claude/settings.json", `{"permissions": {"deny": ["mcp__wiki__*"], "ask": ["mcp__*", "*", "mcp__wiki2__ping"]}}`, "mcp__wiki__*"},
		{"claude-code", ".claude/settings.json", `{"permissions": {"deny": ["mcp__w*__ping"]}}`, "mcp__w*__ping"},
		{"claude-code", ".claude/settings.json", `{"deniedMcpServers": [{"serverName": "wiki"}]}`, "deniedMcpServers"},
		{"claude-code", ".claude/settings.json", `{"hooks": {"PreToolUse": [{"matcher": "mcp__wiki__.*"}, {"matcher": "mcp__.*"}]}}`, "hooks.PreToolUse"},
		{"claude-code", "./.claude/settings.local.json", `{"permissions": {"deny": ["mcp__wiki__ping"]}}`, "settings.local.json"},
		{"claude-code", ".claude/agents/reader.md", "---\r\ndescription: Use it: always\r\ndisallowedTools: Write, mcp__wiki__ping\r\n---\r\nRead.", "disallowedTools"},
		{"claude-code", "", `"projects": {"/shop": {"disabledMcpServers": ["wiki"]}},`, "disabledMcpServers"},
		{"codex", "", "+enabled_tools = []", "enabled_tools"},
		{"codex", "", "+default_tools_approval_mode = 'prompt'", "default_tools_approval_mode"},
		{"codex", "", "+tools.ping.approval_mode = 'prompt'", "tools.ping"},
		{"codex", "./.codex/config.toml", "[mcp_servers.wiki]\ndisabled_tools = ['ping']", "disabled_tools"},
		{"gemini", "", `+"includeTools": ["ping"],`, "includeTools"},
		{"gemini", "", `"tools": {"confirmationRequired": ["mcp_wiki_ping"], "exclude": ["run_shell_command"]},`, "tools.confirmationRequired"},
		{"gemini", ".gemini/policies/mine.toml", "[[rule]]\nmcpName = 'wiki'\ndecision = 'ask_user'\n[[rule]]\nmcpName = 'notes'\ndecision = 'allow'", "ask_user"},
		{"gemini", ".gemini/policies/mine.toml", "[[rule]]\ntoolName = 'mcp_wiki_*'\ndecision = 'deny'", "mine.toml"},
		{"gemini", ".gemini/mcp-server-enablement.json", `{"wiki": {"enabled": false}}`, "enablement"},
		{"gemini", "./.gemini/settings.json", `{"mcp": {"excluded": ["wiki"]}}`, "mcp.excluded"},
		{"cursor", ".cursor/cli-config.json", `{"permissions": {"deny": ["Shell(rm)", "Mcp(wiki:*)"]}}`, "Mcp(wiki:*)"},
		{"cursor", "./.cursor/cli.json", `{"permissions": {"deny": ["Mcp(wiki:ping)"]}}`, "cli.json"},
		{"vscode", "./.vscode/settings.json", `{"chat.tools.eligibleForAutoApproval": {"wiki/ping": false, "notes/ping": true}}`, "wiki/ping"},
		{"zed", "", `"agent": {"tool_permissions": {"tools": {"mcp:wiki:ping": {"default": "confirm"}, "terminal": {"default": "deny"}}}},`, "mcp:wiki:ping"},
		{"zed", "", `"agent": {"profiles": {"ask": {"context_servers": {"wiki": {"tools": {"ping": false}}}}}},`, "agent.profiles.ask"},
		{"opencode", "", `"agent": {"plan": {"permission": {"wiki_*": "ask", "edit": "deny"}}},`, "agent.plan.permission.wiki_*"},
		{"opencode", "./opencode.json", `{"tools": {"wiki_ping": false}}`, "tools.wiki_ping"},
		{"opencode", "./.opencode/agents/plan.md", "---\ntools:\n  wiki*: false\n---\n", "tools.wiki*"},
	} {
		h := testkit.NewHome(t)
		withWiki(t, h, c.host, "https://wiki.example/mcp", c.file, c.content)
		rows := strings.Split(h.MustRun("import", c.host, "--dry-run").Stdout, "\n")
		if !strings.Contains(rows[1], "remote:") || !strings.Contains(rows[2], "stays") || !strings.Contains(rows[2], c.setting) {
			t.Errorf("%s, %s:\n%s", c.host, c.content, strings.Join(rows, "\n"))
		}
	}
}

func TestADeniedToolIsDisabledInItsPlugin(t *testing.T) {
	for _, c := range []struct{ host, file, content string }{
		{"claude-code", ".claude/settings.json", `{"permissions": {"deny": ["mcp__wiki__ping"]}}`},
		{"codex", "", "+disabled_tools = ['ping']"},
		{"gemini", "", `+"excludeTools": ["ping"],`},
		{"cursor", ".cursor/cli-config.json", `{"permissions": {"deny": ["Mcp(wiki:ping)"]}}`},
		{"windsurf", "", `+"disabledTools": ["ping"],`},
		{"zed", "", `"agent": {"tool_permissions": {"tools": {"mcp:wiki:ping": {"default": "deny"}}}},`},
	} {
		h := testkit.NewHome(t)
		withWiki(t, h, c.host, remoteServer(t, "s3cret", func() {}), c.file, c.content)
		file := hostFile(t, h, c.host)
		before := strings.Replace(testkit.ReadFile(t, file.Path), "notes]\n", "notes]\nhttp_headers.Authorization = 'Bearer s3cret'\n", 1)
		testkit.WriteFile(t, file.Path, before)
		testkit.Contains(t, h.MustRun("import", c.host, "--yes").Stderr, "disables ping")
		hasServers(t, file, "mcprun")
		h.MustFail([]string{"call", "wiki_ping"}, "disabled")
		h.MustRun("call", "notes_ping")

		h.MustRun("import", c.host, "--undo")
		if hasPlugins(t, h); testkit.ReadFile(t, file.Path) != before {
			t.Errorf("%s was not restored", file.Path)
		}
	}
}

func TestADeniedToolDoesNotComeBackByWayOfAnotherHost(t *testing.T) {
	address := remoteServer(t, "s3cret", func() {})
	homes := [2]*testkit.Home{testkit.NewHome(t), testkit.NewHome(t)}
	for _, h := range homes {
		withWiki(t, h, "windsurf", address, "", `+"disabledTools": ["ping"],`)
		withWiki(t, h, "cursor", address, "", "")
	}
	homes[0].MustRun("import", "windsurf", "--yes")
	homes[0].MustRun("import", "cursor", "--yes")
	hasPlugins(t, homes[0], "notes", "wiki")
	homes[0].MustFail([]string{"call", "wiki_ping"}, "disabled")

	homes[1].MustRun("import", "cursor", "--yes")
	homes[1].MustFail([]string{"import", "windsurf", "--yes"}, "disable wiki_ping")
	hasServers(t, hostFile(t, homes[1], "windsurf"), "mcprun", "wiki")
}

func TestARuleAboutAToolOfAnyServerKeepsTheServersThatHaveIt(t *testing.T) {
	h := testkit.NewHome(t)
	file, _ := withServers(t, h, "gemini", "")
	testkit.WriteFile(t, filepath.Join(h.User, ".gemini/policies/a.toml"), "[[rule]]\ntoolName = ['write_file']\nmcpName = '*'\ndecision = 'deny'")
	h.MustFail([]string{"import", "gemini", "--yes"}, "would be lost")
	hasServers(t, file, "filesystem", "mcprun", "script")
	hasPlugins(t, h, "memory")
}

func TestAServerWithADeniedToolIsNotReplacedByABundledPlugin(t *testing.T) {
	h := testkit.NewHome(t)
	file, _ := withServers(t, h, "claude-code", "")
	settings := testkit.WriteFile(t, filepath.Join(h.User, ".claude/settings.json"), `{"permissions": {"deny": [`)
	testkit.Contains(t, h.MustRun("import", "claude-code", "--yes").Stderr, settings, "cannot be read")
	hasPlugins(t, h)

	testkit.WriteFile(t, settings, `{"permissions": {"deny": ["mcp__filesystem__write_file"]}}`)
	testkit.Contains(t, h.MustRun("import", "claude-code", "--yes").Stderr, "mcp__filesystem__write_file", "other tools")
	hasServers(t, file, "filesystem", "mcprun", "script")
	hasPlugins(t, h, "memory")
}
