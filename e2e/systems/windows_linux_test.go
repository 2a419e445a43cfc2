package systems

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// The parts share one machine and its compiled plugins, and none needs another.
func TestWindowsUnderWine(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	t.Run("StoreBuildAndTerminalShareAHome", m.storeBuild)
	t.Run("FileTools", m.fileTools)
	t.Run("NoOtherSpellingOpensAHiddenFile", m.spellings)
	t.Run("InstallGrantAndMemory", m.installGrantAndMemory)
	t.Run("ARenameWaitsForAReader", m.busyFiles)
	t.Run("AnNPMServerTakesWindowsPaths", m.npmServer)
	t.Run("Connect", m.connect)
	t.Run("TheGatesOwnTests", m.gateTests)
}

const usualHome = ana + `\AppData\Local\mcprun`

func (m *machine) fileTools(t *testing.T) {
	const notes = ana + `\Notas de Añá`
	m.write(t, notes+`\todo.md`, "Buy milk\r\nCall Bo\r\n")
	m.write(t, ana+`\diary.md`, "private")
	s := m.user(t).Connect(testkit.ClientOptions{}, "--write", `~\Notas de Añá`)
	for _, path := range []string{"todo.md", `.\todo.md`, notes + `\todo.md`, `c:/USERS/ana/notas de añá/TODO.MD`, `\\?\` + notes + `\todo.md`, `~\Notas de Añá\todo.md`, "/c/users/Ana/Notas de Añá/todo.md"} {
		testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": path}), "Buy milk")
	}
	s.MustFail("fs_read_text_file", args{"path": `..\diary.md`}, "outside the granted folders", `--read `+ana+`\diary.md`)
	s.MustFail("fs_read_text_file", args{"path": "gone.md"}, "no such file")

	s.MustCall("fs_edit_file", args{"path": "todo.md", "edits": []args{{"oldText": "milk", "newText": "oat milk"}}})
	m.holds(t, notes+`\todo.md`, "Buy oat milk\r\nCall Bo\r\n")
	deep := strings.Repeat(`a folder with a long name\`, 12) // past 260 characters
	s.MustCall("fs_create_directory", args{"path": deep})
	s.MustCall("fs_write_file", args{"path": deep + "new.md", "content": "more milk"})
	s.MustFail("fs_move_file", args{"source": deep + "new.md", "destination": "TODO.md"}, "exists")
	s.MustCall("fs_move_file", args{"source": deep + "new.md", "destination": deep + "moved.md"})
	s.MustCall("fs_move_file", args{"source": "a folder with a long name", "destination": "old"})
	testkit.Contains(t, s.MustCall("fs_list_directory", args{"path": notes}), "[DIR] old", "[FILE] todo.md")
	testkit.Contains(t, s.MustCall("fs_search_content", args{"path": ".", "pattern": "milk", "mode": "count"}), "2 occurrences", "/moved.md")
	output(t, m.command("cmd", "/c", "ren", notes, "renamed")) // which an open handle would prevent
	m.holds(t, ana+`\renamed\todo.md`, "milk")
}

func (m *machine) spellings(t *testing.T) {
	const app = ana + `\app`
	for _, name := range []string{`.env`, `.ssh\config`, `Human Resources\pay.txt`, `build\app.map`, `Board Papers\plan.txt`} {
		m.write(t, app+`\`+name, "hidden")
	}
	m.write(t, app+`\.mcp.json`, "{}")
	m.write(t, app+`\draft~a.txt`, "plain")
	short := func(name string) string {
		alias := output(t, m.command(m.probe, "short", app+`\`+name))
		if alias == name {
			t.Fatalf("%s has no short name", name)
		}
		return alias
	}
	s := m.user(t).Connect(testkit.ClientOptions{}, "--write", ana,
		"--deny", app+`\human resources`, "--deny", `build\*.map`, "--deny", app+`\`+short("Board Papers"))
	testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": `APP\DRAFT~A.TXT`}), "plain")
	const alias = "Windows would take"
	for path, reason := range map[string]string{
		`.ENV`: "credentials", `.Ssh\config`: "credentials", `HUMAN RESOURCES\pay.txt`: "--deny", `Build\APP.map`: "--deny", `Board Papers\plan.txt`: "--deny",
		`.env `: alias, `.ssh.\config`: alias, `.env::$DATA`: alias, `.ssh::$INDEX_ALLOCATION\config`: alias, `ENV~1`: alias,
		short(".env"): alias, short(".ssh") + `\config`: alias, short("Human Resources") + `\pay.txt`: alias,
		`..\AppData\LOCAL\McpRun\audit.jsonl`: "belongs to mcprun",
	} {
		s.MustFail("fs_read_text_file", args{"path": app + `\` + path}, reason)
	}
	for path, reason := range map[string]string{
		`.MCP.json`: "run by other programs", `.mcp.json.`: alias, short(".mcp.json"): alias,
		`NUL`: alias, `aux.txt`: alias, `draft~a.txt:stream`: alias, `what?.txt`: alias,
		`..\AppData\Roaming\Claude\claude_desktop_config.json`: "run by other programs",
	} {
		s.MustFail("fs_write_file", args{"path": app + `\` + path, "content": "changed"}, reason)
	}
	s.MustCall("fs_write_file", args{"path": app + `\auxiliary.txt`, "content": "changed"})
	m.holds(t, app+`\.mcp.json`, "{}")
}

func (m *machine) installGrantAndMemory(t *testing.T) {
	h := m.user(t)
	h.MustRun("install", "memory", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("memory_create_entities", args{"entities": []args{{"name": "Bo", "entityType": "person", "observations": []string{"likes tea", "has a boat"}}}})
	s.MustCall("memory_delete_observations", args{"deletions": []args{{"entityName": "Bo", "observations": []string{"has a boat"}}}})
	if graph := h.MustRun("call", "memory_read_graph").Stdout; !strings.Contains(graph, "likes tea") || strings.Contains(graph, "boat") {
		t.Errorf("another process remembers %s", graph)
	}

	m.write(t, ana+`\one\a.txt`, "first")
	m.write(t, ana+`\two\b.txt`, "second")
	h.MustRun("install", "fs", "--read", "one", "--yes")
	read := []string{"call", "fs_read_text_file", `path=` + ana + `\two\b.txt`}
	h.MustFail(read, `grant fs --read `+ana+`\two`)
	h.MustRun("grant", "fs", "--read", ana+`\two`)
	testkit.Contains(t, h.MustRun(read...).Stdout, "second")
	h.MustRun("revoke", "fs", "--read", `c:\USERS\ana\TWO\`)
	h.MustFail(read, "outside the granted folders")
	testkit.Contains(t, h.MustRun("log", "--denied").Stdout, "fs_read_text_file")
	h.MustRun("remove", "fs")
	h.MustRun("remove", "memory", "--purge")
}

// busyFiles replaces a user's file, and one of the home's, as a renewed login does.
func (m *machine) busyFiles(t *testing.T) {
	const note = ana + `\busy\note.txt`
	m.write(t, note, "old")
	h := m.user(t)
	s := h.Connect(testkit.ClientOptions{}, "--write", "busy")
	write := args{"path": note, "content": "new"}
	release := m.hold(t, note)
	s.MustFail("fs_write_file", write, "note.txt")
	m.holds(t, note, "old")
	time.AfterFunc(time.Second, release)
	s.MustCall("fs_write_file", write)
	m.holds(t, note, "new")

	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	h.MustRun("install", "fetch", "--http", site.URL+"/a", "--yes")
	records, _ := filepath.Glob(m.path(usualHome + `\plugins\fetch.*`))
	if len(records) != 1 {
		t.Fatalf("the records are %q", records)
	}
	record := usualHome + `\plugins\` + filepath.Base(records[0])
	release = m.hold(t, record)
	grant := h.Command("grant", "fetch", "--http", site.URL+"/b")
	check(t, grant.Start())
	testkit.Eventually(t, "the new record is waiting", func() bool {
		waiting, _ := filepath.Glob(m.path(usualHome + `\plugins\.*.tmp`))
		return waiting != nil
	})
	time.Sleep(300 * time.Millisecond)
	release()
	check(t, grant.Wait())
	m.holds(t, record, site.URL+"/b")

	// What must not be lost is written in place if the reader stays.
	release = m.hold(t, record)
	h.MustRun("revoke", "fetch", "--http", site.URL+"/b")
	if text := testkit.ReadFile(t, m.path(record)); strings.Contains(text, "/b\"") || !json.Valid([]byte(text)) {
		t.Errorf("after the revoke, the record is %s", text)
	}
	release()
}

func (m *machine) npmServer(t *testing.T) {
	const server, notes = "@modelcontextprotocol/server-filesystem", ana + `\notes`
	var installed struct{ Version string }
	check(t, json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(testkit.NodeModule(t, server), "package.json"))), &installed))
	m.write(t, notes+`\todo.md`, "Buy moss")
	m.write(t, notes+`\.env`, "hidden")
	h := m.user(t)
	h.Env = append(h.Env, "WINEPATH=Z:"+testkit.WindowsNode(t), "npm_config_prefer_offline=true")
	h.MustRun("install", "npm:"+server+"@"+installed.Version, "--as", "files", "--unsigned", "--yes", "--write", notes, "--", notes)
	s := h.Connect(testkit.ClientOptions{Handlers: &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: args{"choice": "once"}}, nil
		},
	}})
	for _, path := range []string{notes + `\todo.md`, "C:/users/Ana/notes/todo.md", "/c/users/Ana/notes/todo.md", "todo.md"} {
		testkit.Contains(t, s.MustCall("files_read_text_file", args{"path": path}), "Buy moss")
	}
	testkit.Contains(t, s.MustCall("files_read_multiple_files", args{"paths": []string{notes + `\todo.md`}}), "Buy moss")
	s.MustCall("files_write_file", args{"path": notes + `\todo.md`, "content": notes}) // contents are never respelled
	m.holds(t, notes+`\todo.md`, notes)
	s.MustFail("files_read_text_file", args{"path": notes + `\.env`}, "credentials")
	check(t, s.Close())
	h.MustRun("remove", "files")
}

func (m *machine) connect(t *testing.T) {
	const config = ana + `\AppData\Roaming\Claude\claude_desktop_config.json`
	m.write(t, config, "\ufeff{\r\n  \"theme\": \"dark\"\r\n}\r\n")
	m.write(t, ana+`\My Papers\a.txt`, "found")
	h := m.user(t)
	h.MustRun("connect", "claude-desktop", "--", "--read", `.\My Papers`)
	var saved struct {
		Theme      string
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	check(t, json.Unmarshal([]byte(strings.TrimPrefix(testkit.ReadFile(t, m.path(config)), "\ufeff")), &saved))
	entry := saved.MCPServers["mcprun"]
	if saved.Theme != "dark" || entry.Command != program || len(entry.Args) == 0 {
		t.Fatalf("the file now has %+v", saved)
	}
	testkit.Contains(t, h.MustRun("doctor").Output(), "claude-desktop")
	h.Work = m.path(`C:\windows\system32`) // where Claude Desktop starts its servers
	s := h.Connect(testkit.ClientOptions{}, entry.Args[1:]...)
	testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": "a.txt"}), "found")
}

// Wine does not redirect writes, so this checks which home is chosen, and what is said of it.
func (m *machine) storeBuild(t *testing.T) {
	const packaged, shared = ana + `\AppData\Local\Packages\Claude_pzs8sxrjxfjjc`, ana + `\.mcprun`
	h := m.user(t)
	exists := func(windows string) bool { _, err := os.Stat(m.path(windows)); return err == nil }
	check(t, os.MkdirAll(m.path(packaged), 0o777))
	t.Cleanup(func() { check(t, os.RemoveAll(m.path(packaged))); check(t, os.RemoveAll(m.path(shared))) })
	h.MustRun("disable", "time")
	if !exists(shared) || exists(usualHome) {
		t.Fatal("a new user's home is not the one outside AppData")
	}
	check(t, os.Rename(m.path(shared), m.path(usualHome)))
	testkit.Contains(t, h.MustRun("doctor").Output(), "Microsoft Store", "move "+usualHome+" to "+shared)
	m.write(t, packaged+`\LocalCache\Local\mcprun\audit.jsonl`, "")
	h.MustFail([]string{"doctor"}, "see different plugins")
	check(t, os.Rename(m.path(usualHome), m.path(shared)))
	if said := h.MustRun("doctor").Output(); strings.Contains(said, "Microsoft Store") || !strings.Contains(said, shared) {
		t.Errorf("after the move, doctor says:\n%s", said)
	}
}

func (m *machine) gateTests(t *testing.T) {
	tests := filepath.Join(t.TempDir(), "hostfuncs.exe")
	output(t, goForWindows("test", "-c", "-vet=off", "-ldflags=-s -w", "-o", tests, "./hostfuncs"))
	said := output(t, m.command(tests, "-test.v", "-test.run", "OnWindows"))
	t.Log(said)
	testkit.Contains(t, said, "--- PASS")
}
