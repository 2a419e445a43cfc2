package hosts

import (
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A Host is an application that starts MCP servers.
type Host struct {
	Name  string // as typed on the command line
	Title string // as its makers write it

	// ToolCap is the most tools that the host offers a model, over all of its
	// servers, or 0 if it has no known limit.
	ToolCap int

	layout layout
	// userFiles lists where the user's config may be, best first.
	userFiles func(Machine) []string
	// projectFiles does the same within a project, if the host has that scope.
	projectFiles []string
	// workspace is the variable that the host replaces with the open folder.
	workspace string
}

// A layout is the way that a host spells its list of servers.
type layout struct {
	key   string // the top-level key that holds the list
	toml  bool
	kind  string // the entry's "type", where the host wants one
	joint bool   // "command" is an array that includes the arguments
}

// All returns every known host.
func All() []Host {
	standard := layout{key: "mcpServers"}
	return []Host{{
		Name: "claude-code", Title: "Claude Code",
		layout:       layout{key: "mcpServers", kind: "stdio"},
		userFiles:    func(m Machine) []string { return m.files(m.dir("CLAUDE_CONFIG_DIR"), ".claude.json") },
		projectFiles: []string{".mcp.json"},
	}, {
		Name: "claude-desktop", Title: "Claude Desktop",
		layout:    standard,
		userFiles: claudeDesktopFiles,
	}, {
		// Cursor's cap has been 40 and later 80; the lower one is safe in both.
		Name: "cursor", Title: "Cursor", ToolCap: 40,
		layout:       standard,
		userFiles:    func(m Machine) []string { return m.files(m.Home, ".cursor/mcp.json") },
		projectFiles: []string{".cursor/mcp.json"},
		workspace:    "${workspaceFolder}",
	}, {
		Name: "vscode", Title: "VS Code", ToolCap: 128,
		layout:       layout{key: "servers", kind: "stdio"},
		userFiles:    func(m Machine) []string { return m.files(m.appData(), "Code/User/mcp.json") },
		projectFiles: []string{".vscode/mcp.json"},
		workspace:    "${workspaceFolder}",
	}, {
		Name: "codex", Title: "Codex",
		layout:       layout{key: "mcp_servers", toml: true},
		userFiles:    func(m Machine) []string { return m.files(m.dir("CODEX_HOME", ".codex"), "config.toml") },
		projectFiles: []string{".codex/config.toml"},
	}, {
		Name: "gemini", Title: "Gemini CLI",
		layout:       standard,
		userFiles:    func(m Machine) []string { return m.files(m.dir("GEMINI_CLI_HOME"), ".gemini/settings.json") },
		projectFiles: []string{".gemini/settings.json"},
	}, {
		Name: "windsurf", Title: "Windsurf", ToolCap: 100,
		layout:    standard,
		userFiles: func(m Machine) []string { return m.files(m.Home, ".codeium/windsurf/mcp_config.json") },
	}, {
		Name: "zed", Title: "Zed",
		layout:       layout{key: "context_servers"},
		userFiles:    zedFiles,
		projectFiles: []string{".zed/settings.json"},
	}, {
		Name: "opencode", Title: "OpenCode",
		layout: layout{key: "mcp", kind: "local", joint: true},
		userFiles: func(m Machine) []string {
			return m.files(m.dir("XDG_CONFIG_HOME", ".config"), "opencode/opencode.json", "opencode/opencode.jsonc")
		},
		projectFiles: []string{"opencode.json", "opencode.jsonc"},
	}}
}

// Names returns the name of every known host.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Lookup returns the host of that name, in any letter case.
func Lookup(name string) (Host, error) {
	for _, h := range All() {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return Host{}, textfile.Unknown("host", name, Names())
}

func claudeDesktopFiles(m Machine) []string {
	const file = "Claude/claude_desktop_config.json"
	switch m.OS {
	case "windows":
		// The Microsoft Store build sees a private copy of %APPDATA%, and
		// silently ignores the documented file.
		packaged := m.join(m.dir("LOCALAPPDATA", "AppData/Local"), "Packages/Claude_pzs8sxrjxfjjc")
		if m.Exists(packaged) {
			return m.files(packaged, "LocalCache/Roaming/"+file)
		}
	case "linux":
		return m.files(m.appData(), file, strings.ToLower(file))
	}
	return m.files(m.appData(), file)
}

func zedFiles(m Machine) []string {
	switch m.OS {
	case "windows":
		return m.files(m.appData(), "Zed/settings.json")
	case "darwin":
		return m.files(m.Home, ".config/zed/settings.json")
	}
	return m.files(m.appData(), "zed/settings.json")
}
