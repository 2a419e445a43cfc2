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
		layout: layout{key: "mcpServers", kind: "stdio"},
	}, {
		Name: "claude-desktop", Title: "Claude Desktop",
		layout: standard,
	}, {
		// Cursor's cap has been 40 and later 80; the lower one is safe in both.
		Name: "cursor", Title: "Cursor", ToolCap: 40,
		layout:    standard,
		workspace: "${workspaceFolder}",
	}, {
		Name: "vscode", Title: "VS Code", ToolCap: 128,
		layout:    layout{key: "servers", kind: "stdio"},
		workspace: "${workspaceFolder}",
	}, {
		Name: "codex", Title: "Codex",
		layout: layout{key: "mcp_servers", toml: true},
	}, {
		Name: "gemini", Title: "Gemini CLI",
		layout: standard,
	}, {
		Name: "windsurf", Title: "Windsurf", ToolCap: 100,
		layout: standard,
	}, {
		Name: "zed", Title: "Zed",
		layout: layout{key: "context_servers"},
	}, {
		Name: "opencode", Title: "OpenCode",
		layout: layout{key: "mcp", kind: "local", joint: true},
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
