package migrate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/manage/hosts"
)

func plan(t testing.TB, home, servers string) []Move {
	t.Helper()
	host, _ := hosts.Lookup("cursor")
	file := host.UserFile(hosts.Machine{
		Home:   home,
		Getenv: func(name string) string { return map[string]string{"TOKEN": "s3cret"}[name] },
		Exists: func(path string) bool { _, err := os.Stat(path); return err == nil },
	})
	config, err := file.Parse([]byte(`{"mcpServers": {` + servers + `}}`))
	if err != nil {
		return nil
	}
	return Plan(config)
}

func TestEachKindOfEntryGetsItsProposal(t *testing.T) {
	home := t.TempDir()
	graph := filepath.Join(home, ".npm/_npx/1a/node_modules/@modelcontextprotocol/server-memory/dist/memory.jsonl")
	if err := os.MkdirAll(graph, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"w/s.sh": "cat 'cities.json'", "w/cities.json": ""} {
		if err := errors.Join(os.MkdirAll(filepath.Join(home, "w"), 0o700), os.WriteFile(filepath.Join(home, name), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	const official = `"command": "npx", "args": ["-y", "@modelcontextprotocol/server-`
	for entry, want := range map[string]string{
		official + `filesystem@latest", "~"]`: "fs: reads and changes " + home,
		official + `memory"]`:                 "memory: a copy of " + graph,
		official + `postgres", "postgresql://ana:s3cret@db:5433/shop?sslmode=require"]`: "postgres: database=shop; host=db; port=5433; sslmode=require; user=ana; secret password",
		official + `github"], "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "${env:TOKEN}"}`:  "github: secret token",

		`"command": "docker", "args": ["run", "-e", "GITHUB_TOKEN=s3cret", "-e", "GITHUB_HOST=git.example", "ghcr.io/github/github-mcp-server"]`: "github: base_url=https://git.example/api/v3; secret token",
		`"command": "cmd", "args": ["/c", "npx.cmd", "-y", "weather@2"], "env": {"UNITS": "si", "WEATHER_API_KEY": "s3cret", "PATH": "/x"}`:      "npm:weather@2: variable UNITS; secret WEATHER_API_KEY",
		`"command": "npx", "args": ["mcp-remote", "https://a.example/sse", "--header", "Authorization:${A}"], "env": {"A": "Bearer s3cret"}`:     "remote:https://a.example/sse: secret token",
		`"url": "https://a.example/mcp", "headers": {"X-Key": "s3cret"}`:                                                                         "remote:https://a.example/mcp: secret token",
		`"command": "uvx", "args": ["mcp-server-time"]`:                                                                                          "time:",

		official + `filesystem", "~/gone", "~/w"]`:                                                  "fs: reads and changes " + filepath.Join(home, "w") + "; leaves out",
		official + `filesystem", "~/gone"]`:                                                         "does not exist",
		official + `slack"], "env": {"LIST": "~/w/new.txt", "ROUTE": "/mcp"}`:                       "slack: reads and changes " + filepath.Join(home, "w") + "; variable LIST; variable ROUTE",
		official + `slack", "--out=~/new.txt"]`:                                                     "slack: cannot save changes to",
		`"command": "python3", "args": ["-m", "mcp_server_time", "--local-timezone", "Asia/Tokyo"]`: "time: timezone=Asia/Tokyo",
		`"command": "/opt/bin/mcp-server-fetch"`:                                                    "fetch: reaches",
		`"command": "uvx", "args": ["mcp-server-fetch", "--proxy-url=http://ana:s3cret@proxy"]`:     "would be lost",
		`"command": "/usr/bin/env", "args": ["API_KEY=s3cret", "npx", "weather"]`:                   "npm:weather: secret API_KEY",
		`"command": "env", "args": ["-i", "npx", "weather"]`:                                        "only builds or starts",
		`"command": "sh", "args": ["-c", "cd /srv && UNITS=si npx -y weather"]`:                     "npm:weather: variable UNITS",
		`"command": "sh", "args": ["-c", "npx weather | tee log"]`:                                  "save that as a script",
		`"command": "sh", "args": ["s.sh"], "cwd": "~/w"`:                                           "it names cities.json",

		official + `filesystem", "notes"]`:                                                 "depends on where the host starts it",
		official + `memory"], "disabled": true`:                                            "switched off",
		official + `memory"], "disabledTools": ["a"]`:                                      `"disabledTools" setting would be lost`,
		official + `slack"], "env": {"T": "${input:t}"}`:                                   "${input:t} has no value",
		official + `slack", "--api-key=s3cret"]`:                                           "credential on its command line",
		`"url": "https://a.example/mcp?token=s3cret"`:                                      "holds a credential",
		`"command": "/usr/bin/python3", "args": ["s.py", "s3cret"]`:                        "does not exist",
		`"command": "npx", "args": ["github:ana/tool"]`:                                    "not a name in the npm registry",
		official + `slack", "--header", "Authorization: Bearer s3cret"]`:                   "credential on its command line",
		official + `slack", "--config", "{\"apiKey\": \"s3cret\"}"]`:                       "credential on its command line",
		official + `slack", "API_KEY=s3cret"]`:                                             "credential on its command line",
		official + `slack", "--mode=a:b", "http://auth:80"]`:                               "npm:@modelcontextprotocol/server-slack:",
		official + `github"], "env": {"GITHUB_TOKEN": "s3cret", "GITHUB_TOOLS": "get_me"}`: "choose among its tools",
		`"command": "docker", "args": ["run", "--env=GITHUB_READ_ONLY=1", "-e", "GITHUB_TOKEN=s3cret", "ghcr.io/github/github-mcp-server"]`: "choose among its tools",
		`"command": "uvx", "args": ["mcp-server-fetch==1.0"]`:                                                                               "fetch: reaches",
		`"url": "https://b.example/mcp", "oauth": false`:                                                                                    "remote:https://b.example/mcp:",
		`"command": "npx"`: "names no package",
	} {
		m := plan(t, home, `"s": {`+entry+`}`)[0]
		got := fmt.Sprintf("%s: %s%s", m.Source, m.Carries(), m.Reason)
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s\n got %s\nwant %s", entry, got, want)
		}
		for key, value := range m.Secrets {
			if value.Value != "s3cret" && value.Env != "TOKEN" {
				t.Errorf("%s: the secret %s is %q", entry, key, value)
			}
		}
	}
}

func TestServersNamesBecomeDistinctPluginNames(t *testing.T) {
	var entries, names []string
	for _, name := range []string{"My_Notes", "my-notes", "笔记", "mcprun", "@acme/mcp-server-a-very-long-name", "Sequential Thinking"} {
		entries = append(entries, fmt.Sprintf(`%q: {"url": "https://a.example"}`, name))
	}
	for _, m := range plan(t, "", strings.Join(entries, ",")) {
		names = append(names, m.Name)
	}
	if got := strings.Join(names, " "); got != "acme-a-very-long my-notes sequential-thinking my-notes-2 server" {
		t.Error(got)
	}
}

func TestAServerKeptForOneFolderIsListedAndStays(t *testing.T) {
	moves := plan(t, "", `}, "projects": {"/shop": {"mcpServers": {"db": {"command": "npx", "args": ["db"]}}}`)
	if len(moves) != 1 || moves[0].Server != "db in /shop" || moves[0].Reason == "" {
		t.Errorf("%+v", moves)
	}
}

func TestWhatTheRestOfTheFileSaysOfAServerIsKept(t *testing.T) {
	const servers = `{"a": {"url": "https://a.example"}, "b": {"url": "https://b.example"}}`
	for _, c := range []struct{ host, text, reason, refusal string }{
		{"gemini", `"mcp": {"excluded": ["B"]}, "mcpServers"`, "switched off", ""},
		{"gemini", `"mcp": {"allowed": ["a"]}, "mcpServers"`, "switched off", "mcp.allowed"},
		{"gemini", `"mcp": {"allowed": ["a", "mcprun"]}, "mcpServers"`, "switched off", ""},
		{"opencode", `"tools": {"b*": false, "a_x": true}, "mcp"`, "tools.b*", ""},
		{"opencode", `"permission": {"*": "ask", "b_delete": "deny"}, "mcp"`, "permission.b_delete", ""},
	} {
		host, _ := hosts.Lookup(c.host)
		config, err := hosts.File{Host: host}.Parse([]byte("{" + c.text + ": " + servers + "}"))
		if err != nil {
			t.Fatal(err)
		}
		moves := Plan(config)
		if moves[0].Reason != "" || !strings.Contains(moves[1].Reason, c.reason) {
			t.Errorf("%s: %+v", c.text, moves)
		}
		err = (&Importer{Config: config, Command: "mcprun"}).rehearse(moves)
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: %v", c.text, err)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(`"a": {"command": "npx", "args": ["mcp-remote", "http://a", "--header", "A: b"], "env": {"K": 1}}`)
	f.Add(`"b": {"command": ["docker", "-e", "A=b", "ghcr.io/github/github-mcp-server"]}`)
	f.Fuzz(func(t *testing.T, servers string) {
		for _, m := range plan(t, "", servers) {
			if (m.Source == "") == (m.Reason == "") {
				t.Fatalf("neither moved nor left: %+v", m)
			}
		}
	})
}
