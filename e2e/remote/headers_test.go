package remote

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// hearing notes the headers of each call to wiki.
func hearing(wiki *service) *testkit.Buffer {
	heard := new(testkit.Buffer)
	wiki.intercept(func(_ http.ResponseWriter, r *http.Request, m message) bool {
		if m.Method == "tools/call" {
			fmt.Fprintln(heard, r.Header)
		}
		return false
	})
	return heard
}

func TestAServerGetsSeveralHeadersPlainAndSecret(t *testing.T) {
	t.Parallel()
	wiki := newService(t, true)
	heard := hearing(wiki)
	h := newHome(t)
	bare := h.Env
	h.Env = append(h.Env, "TENANT=acme")
	h.MustRun("install", "remote:"+wiki.address, "--as", "wiki", "--yes", "--header", "Authorization: Bearer {}", "--header", "X-Api-Key: {}",
		"--header", "X-MCP-Readonly: true", "--header", "X-Tenant: eu-${TENANT}", "--header", "Accept: text/plain")
	if r := h.RunInput("s3cret-one", "secret", "set", "wiki", "token"); r.Code != 0 || !strings.Contains(r.Stderr, "secret set wiki x-api-key") {
		t.Fatal(r.Output())
	}
	h.MustFail([]string{"call", "wiki_search"}, "wiki has no tools yet", "secret set wiki x-api-key")
	testkit.Contains(t, h.RunInput("s3cret-two", "secret", "set", "wiki", "x-api-key").Stderr, "2 tools")
	testkit.Contains(t, h.MustRun("call", "wiki_search", "query=true acme").Stdout, "did true acme for Bearer ******")
	testkit.Contains(t, heard.String(), "Authorization:[Bearer s3cret-one]", "X-Api-Key:[s3cret-two]", "X-Mcp-Readonly:[true]", "X-Tenant:[eu-acme]")

	h.MustRun("update", "wiki", "--yes")
	h.MustFail([]string{"install", "remote:" + wiki.address, "--as", "wiki", "--yes", "--header", "Authorization: Bearer {}", "--header", "X-MCP-Readonly: false"}, "X-Mcp-Readonly")
	h.Env = bare
	before := wiki.count("all")
	if h.MustFail([]string{"call", "wiki_search"}, "TENANT, which is not set"); wiki.count("all") != before {
		t.Error("a request went without its header")
	}
}

func TestAHeaderThatCannotBeKeptOrSentIsRefused(t *testing.T) {
	t.Parallel()
	h, wiki := newHome(t), newService(t, true)
	for line, want := range map[string]string{
		"X-Figma: figd_s3cret0123456789abc": "seems to hold a credential", "X-Who: ${AWS_SECRET_ACCESS_KEY}": "seems to hold a credential",
		"Cookie: a=s3cret": "seems to hold a credential", "X-A: 1\r\nX-B: 2": "one line", "Host: a.example": "cannot be set", "x-region: us": "twice", "X-A": "whole line",
		"X-A: ${TEAM:-core}": "write it as ${NAME}", "X-A: ${env:TEAM}": "write it as ${NAME}",
	} {
		refused := h.MustFail([]string{"install", "remote:" + wiki.address, "--as", "wiki", "--yes", "--header", "X-Region: eu", "--header", line}, want)
		wantAbsent(t, refused.Output(), "s3cret")
	}
	h.MustRun("install", "remote:"+wiki.address, "--as", "wiki", "--yes", "--header", "X-Tenant-Id: 72f988bf-86f1-41af-91ab-2d7cd011db47")
}

func TestPlainHeadersGoWithALogin(t *testing.T) {
	t.Parallel()
	a := newAuthority(t, newService(t, true))
	h := installed(t, a.wiki.address, "--header", "X-MCP-Readonly: true")
	h.MustRun("login", "wiki")
	heard := hearing(a.wiki)
	h.MustRun("call", "wiki_search")
	testkit.Contains(t, heard.String(), "Authorization:[Bearer s3cret-", "X-Mcp-Readonly:[true]")
}

func TestImportKeepsHeadersVariablesAndTimeouts(t *testing.T) {
	const entry = `"url": "URL", "timeout": 900000, "headers": {"Authorization": "Bearer ${FERRY_TOKEN}", "X-MCP-Readonly": "true", "X-Api-Key": "fixed-key", "X-Region": "${REGION}"}`
	for host, c := range map[string]struct {
		file, text string
		passed     []string
	}{
		"claude-code": {".claude.json", `{"mcpServers": {"wiki": {` + entry + `}}}`, nil},
		"gemini":      {".gemini/settings.json", `{"mcpServers": {"wiki": {` + entry + `}}}`, []string{`"FERRY_TOKEN": "${FERRY_TOKEN}"`, `"timeout": 900000`}},
		"cursor": {".cursor/mcp.json", `{"mcpServers": {"wiki": {"command": "npx", "timeout": 900, "env": {"AUTH": "Bearer ${env:FERRY_TOKEN}"}, "args": ["mcp-remote", "URL",
			"--header", "Authorization:${AUTH}", "--header", "X-MCP-Readonly: true", "--header", "X-Api-Key:fixed-key", "--header", "X-Region:${env:REGION}"]}}}`,
			[]string{`"REGION": "${env:REGION}"`}},
		"codex": {".codex/config.toml", "[mcp_servers.wiki]\nurl = 'URL'\ntool_timeout_sec = 900.0\nbearer_token_env_var = 'FERRY_TOKEN'\n" +
			"http_headers = { X-MCP-Readonly = 'true', X-Api-Key = 'fixed-key' }\nenv_http_headers = { X-Region = 'REGION' }\n",
			[]string{`env_vars = ["FERRY_TOKEN", "REGION"]`, "tool_timeout_sec = 900"}},
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			h, wiki := newHome(t), newService(t, true)
			heard, before := hearing(wiki), strings.Replace(c.text, "URL", wiki.address, 1)
			file := testkit.WriteFile(t, filepath.Join(h.User, c.file), before)
			h.Env = append(h.Env, "FERRY_TOKEN=s3cret-old", "REGION=north")
			wantAbsent(t, h.MustRun("import", host, "--yes").Output(), "s3cret", "fixed-key", "present value")
			testkit.Contains(t, testkit.ReadFile(t, file), c.passed...)
			testkit.Contains(t, h.MustRun("limit", "wiki").Stdout, "15m")
			for _, stored := range must(filepath.Glob(filepath.Join(h.Dir, "*", "*.json"))) {
				wantAbsent(t, testkit.ReadFile(t, stored), "s3cret")
			}

			h.Env = append(h.Env, "FERRY_TOKEN=s3cret-new", "REGION=south")
			testkit.Contains(t, h.MustRun("call", "wiki_search", "query=true south").Stdout, "did true south for Bearer ******")
			testkit.Contains(t, heard.String(), "Authorization:[Bearer s3cret-new]", "X-Api-Key:[fixed-key]", "X-Mcp-Readonly:[true]", "X-Region:[south]")
			if h.MustRun("import", host, "--undo"); testkit.ReadFile(t, file) != before {
				t.Error("the file was not restored")
			}
		})
	}
}

func TestImportStoresNoPartOfAVariableAsASecret(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Env = append(h.Env, "NAME=ana-b", "PASSWORD=s3cret", "SITE=wiki.example")
	testkit.WriteFile(t, filepath.Join(h.User, ".claude.json"), `{"mcpServers": {
		"a": {"url": "https://a.example", "headers": {"Authorization": "Pair ${NAME}:${PASSWORD}"}},
		"b": {"url": "https://${SITE}/mcp", "headers": {"Authorization": "Token token=${PASSWORD}", "X-Zone": "${ZONE:-eu}"}},
		"c": {"command": "npx", "args": ["@modelcontextprotocol/server-postgres", "postgresql://ana:${PASSWORD}@db.example/shop"]}}}`)
	rows := strings.Split(h.MustRun("import", "claude-code", "--dry-run").Stdout, "\n")
	testkit.Contains(t, rows[1], "stays", "would have to store it")
	testkit.Contains(t, rows[2], "remote:https://wiki.example/mcp", "reads PASSWORD from", "present value of SITE", "present value of ZONE")
	testkit.Contains(t, rows[3], "secret password", "reads PASSWORD from")
}

func TestAClonedProjectSendsNoVariableBeforeConsent(t *testing.T) {
	t.Parallel()
	wiki := newService(t, false)
	h := newHome(t)
	h.Env = append(h.Env, "TENANT=acme")
	h.MustRun("install", "remote:"+wiki.address, "--as", "wiki", "--yes", "--project")
	file, before := filepath.Join(h.Work, ".mcprun.toml"), wiki.count("all")
	testkit.WriteFile(t, file, testkit.ReadFile(t, file)+"\n[plugins.wiki.options]\nheader = ['X-Tenant: ${TENANT}']\n")
	if h.MustFail([]string{"sync", "--yes"}, "TENANT"); wiki.count("all") != before {
		t.Error("the server was asked before consent")
	}
	h.MustRun("sync", "--yes", "--accept-changes")
	h.MustRun("call", "wiki_search", "query=moss")
}
