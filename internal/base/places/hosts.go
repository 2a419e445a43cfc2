package places

import "strings"

// A Machine is what decides where programs keep their files. It is a value so
// that the locations for every system can be worked out on any one.
type Machine struct {
	OS     string // as in runtime.GOOS
	Home   string // the user's folder
	Getenv func(name string) string
	Exists func(path string) bool
}

// HostFiles says where an MCP host keeps its list of servers, best place first.
type HostFiles struct {
	User func(Machine) []string
	// Project is relative to a project's folder, and nil if the host has no such scope.
	Project []string
}

// Hosts holds each MCP host's files, by the host's name on the command line.
var Hosts = map[string]HostFiles{
	"claude-code":    {under("CLAUDE_CONFIG_DIR", "", ".claude.json"), []string{".mcp.json"}},
	"claude-desktop": {claudeDesktopFiles, nil},
	"cursor":         {under("", "", ".cursor/mcp.json"), []string{".cursor/mcp.json"}},
	"vscode":         {func(m Machine) []string { return m.Join(m.appData(), "Code/User/mcp.json") }, []string{".vscode/mcp.json"}},
	"codex":          {under("CODEX_HOME", ".codex", "config.toml"), []string{".codex/config.toml"}},
	"gemini":         {under("GEMINI_CLI_HOME", "", ".gemini/settings.json"), []string{".gemini/settings.json"}},
	"windsurf":       {under("", "", ".codeium/windsurf/mcp_config.json"), nil},
	"zed":            {zedFiles, []string{".zed/settings.json"}},
	"opencode": {
		under("XDG_CONFIG_HOME", ".config", "opencode/opencode.json", "opencode/opencode.jsonc"),
		[]string{"opencode.json", "opencode.jsonc"},
	},
}

func under(variable, fallback string, names ...string) func(Machine) []string {
	return func(m Machine) []string { return m.Join(m.Dir(variable, fallback), names...) }
}

func claudeDesktopFiles(m Machine) []string {
	const file = "Claude/claude_desktop_config.json"
	switch m.OS {
	case "windows":
		// The Microsoft Store build silently ignores the documented file.
		if packaged := m.StorePackage(); m.Exists(packaged) {
			return m.Join(packaged, "LocalCache/Roaming/"+file)
		}
	case "linux":
		return m.Join(m.appData(), file, strings.ToLower(file))
	}
	return m.Join(m.appData(), file)
}

// StorePackage returns the folder of Claude Desktop's Microsoft Store build.
// Windows redirects to its LocalCache every file that the application, or a
// server that it started, creates under AppData.
func (m Machine) StorePackage() string {
	return m.Join(m.Dir("LOCALAPPDATA", "AppData/Local"), "Packages/Claude_pzs8sxrjxfjjc")[0]
}

func zedFiles(m Machine) []string {
	switch m.OS {
	case "windows":
		return m.Join(m.appData(), "Zed/settings.json")
	case "darwin":
		return m.Join(m.Home, ".config/zed/settings.json")
	}
	return m.Join(m.appData(), "zed/settings.json")
}

// appData returns the folder in which desktop applications keep settings.
func (m Machine) appData() string {
	switch m.OS {
	case "windows":
		return m.Dir("APPDATA", "AppData/Roaming")
	case "darwin":
		return m.Dir("", "Library/Application Support")
	}
	return m.Dir("XDG_CONFIG_HOME", ".config")
}

// Dir returns the folder that a variable names, or else one in the user's.
func (m Machine) Dir(variable, fallback string) string {
	if variable != "" && m.Getenv(variable) != "" {
		return m.Getenv(variable)
	}
	return m.Join(m.Home, fallback)[0]
}

// Join returns the path of each slash-separated name in dir, with m's separator.
func (m Machine) Join(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = strings.TrimRight(dir, "/"+m.Separator()) + strings.ReplaceAll("/"+name, "/", m.Separator())
	}
	return paths
}

// Separator is what m writes between the names in a path.
func (m Machine) Separator() string {
	if m.OS == "windows" {
		return `\`
	}
	return "/"
}
