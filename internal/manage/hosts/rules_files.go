package hosts

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A rulePlaces says where a host keeps rules. Each list has slash-separated
// names in one folder, which may have "*" for a whole name or its start. The
// host's lists of servers are read as well.
type rulePlaces struct {
	userDir, systemDir string
	// The first user's and project's file are the ones that go with the config.
	user, system, project []string
	// elsewhere holds full paths.
	elsewhere []string
}

func (f File) rulePlaces() rulePlaces {
	m := f.Machine
	system := func(linux, darwin, windows string) string {
		return cmp.Or(map[string]string{"darwin": "/Library/Application Support/" + darwin, "windows": windows}[m.OS], "/etc/"+linux)
	}
	programData := cmp.Or(m.Getenv("ProgramData"), `C:\ProgramData`)
	beside := filepath.Dir(f.Host.UserFile(m).Path)
	switch f.Host.Name {
	case "claude-code":
		return rulePlaces{
			userDir: m.dir("CLAUDE_CONFIG_DIR", ".claude"), user: []string{"settings.json", "settings.local.json", "remote-settings.json", "agents/*.md", "agents/*/*.md"},
			systemDir: system("claude-code", "ClaudeCode", `C:\Program Files\ClaudeCode`), system: []string{"managed-settings.json", "managed-settings.d/*.json"},
			project: []string{".claude/settings.json", ".claude/settings.local.json", ".claude/agents/*.md", ".claude/agents/*/*.md"},
		}
	case "codex":
		dir := "/etc/codex"
		if m.OS == "windows" {
			dir = programData + `\OpenAI\Codex`
		}
		return rulePlaces{
			userDir: beside, user: []string{"hooks.json", "*.config.toml", "managed_config.toml", "agents/*.toml"},
			systemDir: dir, system: []string{"config.toml", "managed_config.toml"},
			project: []string{".codex/hooks.json", ".codex/agents/*.toml"},
		}
	case "cursor":
		return rulePlaces{
			userDir: m.dir("CURSOR_CONFIG_DIR", ".cursor"), user: []string{"cli-config.json"}, project: []string{".cursor/cli.json"},
			elsewhere: m.files(m.dir("XDG_CONFIG_HOME", ".config"), "cursor/cli-config.json"),
		}
	case "gemini":
		return rulePlaces{
			userDir: beside, user: []string{"settings.json", "mcp-server-enablement.json", "policies/*.toml"},
			systemDir: system("gemini-cli", "GeminiCli", programData+`\gemini-cli`), system: []string{"settings.json", "system-defaults.json", "policies/*.toml"},
			project:   []string{".gemini/settings.json", ".gemini/policies/*.toml"},
			elsewhere: []string{m.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), m.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")},
		}
	case "opencode":
		return rulePlaces{
			userDir: beside, user: []string{"config.json", "agent/*.md", "agents/*.md"},
			systemDir: system("opencode", "opencode", programData+`\opencode`), system: []string{"opencode.json", "opencode.jsonc"},
			project:   []string{".opencode/opencode.json", ".opencode/opencode.jsonc", ".opencode/agent/*.md", ".opencode/agents/*.md"},
			elsewhere: []string{m.Getenv("OPENCODE_CONFIG")},
		}
	case "vscode":
		return rulePlaces{userDir: beside, user: []string{"settings.json"}, project: []string{".vscode/settings.json"}}
	}
	return rulePlaces{}
}

// Settings reads every file that may have rules about c's entries. For a
// user's config, that includes the projects that it lists, and dir's.
func (c *Config) Settings(dir string) (*Settings, error) {
	s := &Settings{host: c.Host.Name, layers: []layer{{c.Path, c.document, true}}}
	if c.Machine.Getenv == nil {
		return s, nil
	}
	places := c.rulePlaces()
	paths := slices.Concat(c.Host.userFiles(c.Machine), find(places.userDir, places.user), find(places.systemDir, places.system), places.elsewhere)
	for _, project := range c.projects(dir) {
		paths = append(paths, find(project, slices.Concat(c.Host.projectFiles(), places.project))...)
	}
	peers := find(places.userDir, places.user[:min(1, len(places.user))])
	if c.Project != "" {
		peers = find(c.Project, places.project[:min(1, len(places.project))])
	}
	seen := map[string]bool{"": true, c.Path: true}
	for i := 0; i < len(paths); i++ {
		if seen[paths[i]] {
			continue
		}
		seen[paths[i]] = true
		document, err := readSettings(paths[i])
		if err != nil {
			return nil, fmt.Errorf("%s may have rules about it, and cannot be read: %w", paths[i], err)
		}
		s.layers = append(s.layers, layer{paths[i], document, slices.Contains(peers, paths[i])})
		paths = append(paths, c.policyFiles(document)...)
		paths = append(paths, c.policyFiles(c.document)...)
	}
	return s, nil
}

// projects returns the folders whose own settings can apply to c's entries.
func (c *Config) projects(dir string) []string {
	var folders []string
	for dir = cmp.Or(c.Project, dir); dir != "" && !slices.Contains(folders, dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	for folder := range sorted(c.document, "projects") {
		folders = append(folders, folder)
	}
	return folders
}

// policyFiles returns the further files and folders that Gemini's settings name.
func (c *Config) policyFiles(settings map[string]any) (files []string) {
	for _, path := range slices.Concat(texts(settings["policyPaths"]), texts(settings["adminPolicyPaths"])) {
		if path = c.Machine.ExpandHome(path); strings.HasSuffix(path, ".toml") {
			files = append(files, path)
		} else {
			files = append(files, find(path, []string{"*.toml"})...)
		}
	}
	return files
}

// find returns the files in dir that match globs. Dir's own name is no glob.
func find(dir string, globs []string) (paths []string) {
	for _, glob := range globs {
		names, _ := fs.Glob(os.DirFS(dir), glob)
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// agentRules matches the keys in an agent's front matter that hold rules, each
// with its indented lines. The rest is often prose that is not valid YAML.
var agentRules = lazy.Regexp(`(?m)^(?:disallowedTools|permission|tools|hooks):.*(?:\n(?:[ \t]|- ).*)*`)

func readSettings(path string) (map[string]any, error) {
	data, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	switch {
	case err != nil:
		return nil, err
	case strings.HasSuffix(path, ".toml"):
		return tomlSyntax{}.decode(text)
	case strings.HasSuffix(path, ".md"):
		var document map[string]any
		front, _, _ := strings.Cut(text, "\n---")
		if !strings.HasPrefix(front, "---") {
			return document, nil
		}
		// A bare "*" stands for every tool, and to YAML is a broken alias.
		err := yaml.Unmarshal([]byte(strings.ReplaceAll(strings.Join(agentRules().FindAllString(front, -1), "\n"), "tools: *", "tools:")), &document)
		return document, err
	}
	return jsonSyntax{}.decode(text)
}
