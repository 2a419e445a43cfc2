package hosts

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func npmSpec(t *testing.T, name string) string {
	var installed struct{ Version string }
	check(t, json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(testkit.NodeModule(t, name), "package.json"))), &installed))
	return name + "@" + installed.Version
}

func TestAnImportedServersVariablesFollowTheEnvironment(t *testing.T) {
	testkit.Program(t, "npm")
	h, gitlab, github := testkit.NewHome(t), newAPI(t), newAPI(t)
	h.Env = append(h.Env, "npm_config_prefer_offline=true", "FORGE_TOKEN=s3cret-old", "SEASON=winter")
	testkit.WriteFile(t, hostFile(t, h, "claude-code").Path, fmt.Sprintf(`{"mcpServers": {
		"all": {"command": "npx", "args": [%q], "env": {"SEASON": "${SEASON}"}},
		"gitlab": {"command": "npx", "args": [%q], "env": {"GITLAB_PERSONAL_ACCESS_TOKEN": "${FORGE_TOKEN}", "GITLAB_API_URL": %q}},
		"gh": {"command": "docker", "args": ["run", "ghcr.io/github/github-mcp-server"], "env": {"GITHUB_TOKEN": "${FORGE_TOKEN}", "GITHUB_HOST": %q}}}}`,
		npmSpec(t, "@modelcontextprotocol/server-everything"), npmSpec(t, "@modelcontextprotocol/server-gitlab"), gitlab.URL, github.URL))
	h.MustRun("import", "claude-code", "--yes", "--unsigned")

	h.Env = append(h.Env, "FORGE_TOKEN=s3cret-new", "SEASON=spring")
	if seen := h.MustRun("call", "all_get-env").Stdout; !strings.Contains(seen, "spring") || strings.Contains(seen, "s3cret") {
		t.Errorf("the server sees %s", seen)
	}
	said := h.Run("call", "gitlab_search_repositories", "search=x").Output() + h.Run("call", "github_read_contents", "repo=acme/app").Output()
	if a, b := gitlab.authorization.Load(), github.authorization.Load(); a != "Bearer s3cret-new" || b != a {
		t.Errorf("GitLab got %q and GitHub %q\n%s", a, b, said)
	}
}

func TestAProjectsDeniedToolAndHeadersAreWrittenForTeammates(t *testing.T) {
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, ".claude/settings.json"), `{"permissions": {"deny": ["mcp__wiki__ping"]}}`)
	testkit.WriteFile(t, filepath.Join(h.Work, ".mcp.json"), fmt.Sprintf(
		`{"mcpServers": {"wiki": {"url": %q, "headers": {"Authorization": "Bearer s3cret", "X-MCP-Readonly": "true"}}}}`, remoteServer(t, "s3cret", func() {})))
	h.MustRun("import", "claude-code", "--scope", "project", "--yes")
	testkit.Contains(t, testkit.ReadFile(t, projectFile(h)), `disabled_tools = ["ping"]`, "X-MCP-Readonly: true")
	h.MustFail([]string{"call", "wiki_ping"}, "disabled")
}
