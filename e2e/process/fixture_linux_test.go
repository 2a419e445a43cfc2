package process

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

const pluginFile = `
name = "it"
version = "1.0.0"
abi = "process"
module = "server"
args = ["serve"]
capabilities = { files = "write", storage = true, http = ["*", "{api}"], tcp = ["{db}"] }
limits.timeout = "2m"
config.api = { default = "https://api.example" }
config.db = { default = "db.example:1" }
secrets.token = { for = ["{api}"], header = "Authorization: Bearer {}", env = "API_TOKEN", optional = true }
`

// A guest is the native build of fileops, which runs any command that it is told to.
type guest struct {
	*testkit.Session
	t    *testing.T
	home *testkit.Home
}

func newGuest(t *testing.T, folders bool) *guest {
	t.Parallel()
	testkit.NeedJail(t, folders)
	return &guest{t: t, home: testkit.NewHome(t)}
}

// asEitherUser runs a test as the user, and if that is root, as an ordinary one too.
func asEitherUser(t *testing.T, test func(*testing.T, *guest)) {
	t.Parallel()
	t.Run("this user", func(t *testing.T) { test(t, newGuest(t, false)) })
	if os.Geteuid() == 0 {
		t.Run("an ordinary user", func(t *testing.T) {
			g := newGuest(t, false)
			g.home.DropRoot()
			test(t, g)
		})
	}
}

func (g *guest) source(manifest string) string {
	dir := g.t.TempDir()
	testkit.WriteFile(g.t, filepath.Join(dir, "plugin.toml"), manifest)
	testkit.WriteFile(g.t, filepath.Join(dir, "server"), string(testkit.NativeGuest(g.t, "fileops")))
	return dir
}

func (g *guest) start(flags ...string) {
	g.home.MustRun(append([]string{"install", g.source(pluginFile), "--unsigned", "--yes"}, flags...)...)
	g.connect()
}

func (g *guest) connect() { g.Session = g.home.Connect(testkit.ClientOptions{}) }

func op(fields ...string) map[string]any { return map[string]any{"script": strings.Join(fields, "\t")} }

// do returns the guest's answer to one operation, with whatever mcprun added.
func (g *guest) do(tool string, fields ...string) (answer string, ok bool) {
	g.t.Helper()
	_, answer, _ = strings.Cut(g.MustCall(tool, op(fields...)), " => ")
	return strings.CutPrefix(answer, "ok ")
}

// sh returns the output of a command that must succeed.
func (g *guest) sh(command string) string {
	g.t.Helper()
	answer, ok := g.do("it_write", "sh", command)
	quoted, err := strconv.QuotedPrefix(answer)
	if !ok || err != nil {
		g.t.Fatalf("%s: %s", command, answer)
	}
	output, _ := strconv.Unquote(quoted)
	return strings.TrimSpace(output)
}

func (g *guest) refuses(commands ...string) {
	g.t.Helper()
	for _, command := range commands {
		if answer, ok := g.do("it_write", "sh", command); ok {
			g.t.Errorf("%s: %s", command, answer)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onTheMachine(t *testing.T, dir, command string) string {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8"}
	output, err := cmd.CombinedOutput()
	must(t, err)
	return strings.TrimSpace(string(output))
}

// findFile returns the path of a file of that name below dir.
func findFile(t *testing.T, dir, name string) (found string) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == name {
			found = path
		}
		return err
	}))
	return found
}

func appearsSoon(name string) bool {
	for range 200 {
		if _, err := os.Stat(name); err == nil {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}

// running returns the state of each of the machine's processes that has mark in its command line.
func running(mark string) (states []string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range lines {
		line, _ := os.ReadFile(name)
		stat, err := os.ReadFile(filepath.Join(filepath.Dir(name), "stat"))
		if strings.Contains(string(line), mark) && err == nil {
			states = append(states, strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[0])
		}
	}
	return states
}
