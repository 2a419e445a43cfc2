package hosts

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hostFile returns a host's file for h's user.
func hostFile(t *testing.T, h *testkit.Home, name string) hosts.File {
	t.Helper()
	host, err := hosts.Lookup(name)
	check(t, err)
	return host.UserFile(hosts.Machine{
		OS: runtime.GOOS, Home: h.User,
		Getenv: func(string) string { return "" },
		Exists: func(path string) bool { _, err := os.Stat(path); return err == nil },
	})
}

func serverNames(t *testing.T, file hosts.File) []string {
	t.Helper()
	config, err := file.Open()
	check(t, err)
	var names []string
	for _, server := range config.Servers() {
		names = append(names, server.Name)
	}
	return names
}

func mcprunEntry(t *testing.T, file hosts.File) hosts.Server {
	t.Helper()
	config, err := file.Open()
	check(t, err)
	entry, ok := config.Server("mcprun")
	if !ok {
		t.Fatalf("no entry in %s:\n%s", file.Path, config.Bytes())
	}
	return entry
}

// A client is a host that has started a command line of its own.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

// start runs a command as the harshest host does: in the root folder, with no
// variable but the user's folder.
func start(t *testing.T, h *testkit.Home, command string, args []string) client {
	t.Helper()
	cmd := exec.Command(command, args...)
	cmd.Dir, cmd.Stderr = string(filepath.Separator), t.Output()
	cmd.Env = []string{"HOME=" + h.User, "USERPROFILE=" + h.User, "PATH="}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host", Version: "1"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return client{session, t}
}

func (c client) call(tool string, arguments map[string]any) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	check(c.t, err)
	if result.IsError {
		c.t.Fatalf("%s failed: %s", tool, testkit.Text(result))
	}
	return testkit.Text(result)
}

func (c client) has(name string) bool {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	check(c.t, err)
	return slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == name })
}

func TestEveryHostsEntryStartsFromAnywhereWithNoEnvironment(t *testing.T) {
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "my notes", "a.txt"), "buy milk")
	for _, name := range hosts.Names() {
		h.MustRun("connect", name, "--", "--read", "my notes")
		entry := mcprunEntry(t, hostFile(t, h, name))
		testkit.Contains(t, strings.Join(entry.Args, " "), "--home "+h.Dir)
		host := start(t, h, entry.Command, entry.Args)
		testkit.Contains(t, host.call("fs_read_text_file", map[string]any{"path": "a.txt"}), "buy milk")
		check(t, host.Close())
	}
	if list := h.MustRun("connect").Stdout; strings.Count(list, " connected") != 9 || strings.Contains(list, "not connected") {
		t.Errorf("listed:\n%s", list)
	}
}

func utf16File(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	return string(data)
}

// savedAs returns text as editors and shells save it.
func savedAs(text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{"clean": text, "CRLF": windows, "BOM": "\ufeff" + text, "UTF-16": utf16File(windows)}
}

func TestConnectKeepsTheRestOfAFileHoweverItWasSaved(t *testing.T) {
	h := testkit.NewHome(t)
	for host, text := range map[string]string{
		"zed":   "// mine\n{\n  \"context_servers\": {\n    \"db\": {\"command\": \"x\"}, // é\n  },\n}\n",
		"codex": "# mine\n[mcp_servers.db]\ncommand = 'x' # é\n",
	} {
		for form, saved := range savedAs(text) {
			file := hostFile(t, h, host)
			testkit.WriteFile(t, file.Path, saved)
			_, backup, _ := strings.Cut(h.MustRun("connect", host).Stderr, "backup: ")
			if backup, _, _ = strings.Cut(backup, "\n"); testkit.ReadFile(t, backup) != saved {
				t.Errorf("%s, %s: the backup differs from the original", host, form)
			}
			once := testkit.ReadFile(t, file.Path)
			h.MustRun("connect", host)
			if testkit.ReadFile(t, file.Path) != once || !slices.Equal(serverNames(t, file), []string{"db", "mcprun"}) {
				t.Errorf("%s, %s: after connecting twice:\n%s", host, form, testkit.ReadFile(t, file.Path))
			}
			h.MustRun("disconnect", host)
			if form == "UTF-16" {
				saved = savedAs(text)["CRLF"]
			}
			if got := testkit.ReadFile(t, file.Path); got != saved {
				t.Errorf("%s, %s: after disconnecting: %q", host, form, got)
			}
		}
	}
}

func TestConnectChangesNothingWhenItRefusesOrPrints(t *testing.T) {
	h := testkit.NewHome(t)
	const broken = "{\n  \"a\": 1\n  \"b\": 2\n}"
	path := testkit.WriteFile(t, hostFile(t, h, "cursor").Path, broken)
	h.MustFail([]string{"connect", "cursor"}, path, "line 3")
	testkit.Contains(t, h.MustRun("connect", "cursor", "--print", "--", "--with", "memory").Stdout, `"mcpServers"`, `"--with", "memory"`)
	for want, args := range map[string][]string{
		`"cursor"`:     {"curser"},
		"--raed":       {"cursor", "--", "--raed", "x"},
		"--read notes": {"cursor", "--", "notes"},
		"--listen":     {"cursor", "--", "--listen", "127.0.0.1:0"},
		"per project":  {"windsurf", "--scope", "project"},
	} {
		if r := h.Run(append([]string{"connect"}, args...)...); r.Code != 2 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%q: exit code %d, %s", args, r.Code, r.Stderr)
		}
	}
	if testkit.ReadFile(t, path) != broken {
		t.Error("the file was changed")
	}
}

func TestConnectSaysThatGitGetsNoFolderFromTheFlags(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	connect := []string{"connect", "cursor", "--", "--write", h.Work, "--with", "memory,git"}
	testkit.Contains(t, h.MustRun(connect...).Stderr, "reaches no repository", "install git --write "+h.Work)
	h.MustRun("install", "git", "--write", h.Work, "--yes")
	if said := h.MustRun(connect...).Stderr; strings.Contains(said, "reaches no repository") {
		t.Errorf("with git installed: %s", said)
	}
}

func TestConnectWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and there are no modes")
	}
	h := testkit.NewHome(t)
	target := testkit.WriteFile(t, filepath.Join(h.User, "dotfiles", "claude.json"), "")
	check(t, os.Chmod(target, 0o640))
	check(t, os.Symlink(target, hostFile(t, h, "claude-code").Path))
	h.MustRun("connect", "claude-code")
	testkit.Contains(t, testkit.ReadFile(t, target), `"mcprun"`)
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("mode %v, %v", info.Mode(), err)
	}
}

func TestAProjectEntryHasNothingOfThisMachine(t *testing.T) {
	h := testkit.NewHome(t)
	h.MustRun("connect", "vscode", "--scope", "project", "--", "--read", filepath.Join(h.Work, "docs"))
	text := testkit.ReadFile(t, filepath.Join(h.Work, ".vscode", "mcp.json"))
	testkit.Contains(t, text, `"command": "mcprun"`, `"${workspaceFolder}/docs"`)
	if strings.Contains(text, filepath.Base(filepath.Dir(filepath.Dir(h.Work)))) {
		t.Errorf("a local path in:\n%s", text)
	}
	h.MustFail([]string{"connect", "vscode", "--scope", "project", "--", "--read", h.User}, "outside the project")
}
