//go:build unix

package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// plant makes each named file in dir. "a -> b" is a link.
func plant(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		name, target, isLink := strings.Cut(name, " -> ")
		if name = filepath.Join(dir, name); !isLink {
			testkit.WriteFile(t, name, "contents")
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.Symlink(target, name))
	}
}

// A guest runs the operations of the fileops program.
type guest struct {
	*testkit.Session
	t *testing.T
}

func startGuest(t *testing.T, h *testkit.Home, flags ...string) guest {
	h.Install("fileops", flags...)
	return guest{h.Connect(testkit.ClientOptions{}, "--max-output", "0"), t}
}

// expect runs steps in one call. Those that start with "!" have to fail, and the others to succeed.
func (g guest) expect(steps ...string) {
	g.t.Helper()
	script := strings.NewReplacer(" ", "\t", "!", "").Replace(strings.Join(steps, "\n"))
	lines := strings.Split(g.MustCall("fileops_write", map[string]any{"script": script}), "\n")
	for i, step := range steps {
		if strings.Contains(lines[i], " => ok ") == (step[0] == '!') {
			g.t.Errorf("%.200s: %.300s", step, lines[i])
		}
	}
}

func TestADenyHidesWhatTheUserMeant(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	top := h.User + "/docs/Clients [2026] {a,b}*"
	plant(t, top, "hr/pay", "sub/hr/pay", "sub/x", "open", "app/[id]/keys", "app/i/keys", "app/[id]/page", "app/[[...all]]/keys", "{{name}}/keys",
		"cafe\u0301/menu", "straße", "k.pem", "k.key", "v2/keys", "v2/page", "current -> v2", "people/list", "staff -> people", "Upper", "lower", `back\slash`)
	for _, c := range []struct{ glob, hidden, visible string }{
		{top + "/hr", "hr/pay", "sub/hr/pay"},
		{"~/docs/Clients [2026] {a,b}*/hr/", "hr/pay", "open"},
		{"$HOME/docs/*/hr", "hr/pay", "open"},
		{"app/[id]/keys", "app/[id]/keys app/i/keys", "app/[id]/page"},
		{"app/[id]/k*", "app/[id]/keys", "app/[id]/page"},
		{"app/[[...all]]", "app/[[...all]]/keys", "app/[id]/keys"},
		{"{{name}}/keys", "{{name}}/keys", "v2/keys"},
		{"/hr", "hr/pay", "sub/hr/pay"},
		{"/sub/hr/", "sub/hr/pay", "hr/pay"},
		{"/docs/*/hr", "hr/pay", "open"},
		{"hr/", "hr/pay sub/hr/pay", "open"},
		{"./HR", "hr/pay", "open"},
		{"'hr' ", "hr/pay", "open"},
		{`sub\hr`, "sub/hr/pay", "hr/pay"},
		{`back\slash`, `back\slash`, "open"},
		{"docs/**/x", "sub/x", "sub/hr/pay"},
		{"{/hr,sub/x}", "hr/pay sub/x", "sub/hr/pay"},
		{"*.pem, *.key", "k.pem k.key", "open"},
		{"CAF\u00c9", "cafe\u0301/menu", "open"},
		{"stra?e", "straße", "open"},
		{"[!a-z]*er", "Upper", "lower"},
		{"current/keys", "current/keys v2/keys", "current/page"},
		{"staff", "staff/list people/list", "open"},
	} {
		s := h.Connect(testkit.ClientOptions{}, "--read", top, "--deny", c.glob)
		for name := range strings.FieldsSeq(c.hidden) {
			if text := testkit.Text(s.Call("fs_read_text_file", map[string]any{"path": name})); !strings.Contains(text, "hidden by --deny") {
				t.Errorf("--deny %s: %s: %s", c.glob, name, text)
			}
		}
		if text := testkit.Text(s.Call("fs_read_text_file", map[string]any{"path": c.visible})); text != "contents" || strings.Contains(s.Stderr(), "hides nothing") {
			t.Errorf("--deny %s: %s: %s\n%s", c.glob, c.visible, text, s.Stderr())
		}
		_ = s.Close()
	}
}

func TestADenyThatHidesNothingIsReported(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	plant(t, h.Work, "docs/notes/hr/pay", "other/hr/pay")
	const warning = "hides nothing"
	check := func(want bool, args ...string) {
		t.Helper()
		if r := h.Run(args...); r.Code != 0 || strings.Contains(r.Output(), warning) != want {
			t.Errorf("mcprun %q: exit code %d\n%s", args, r.Code, r.Output())
		}
	}
	for glob, idle := range map[string]bool{
		h.Work + "/other/hr": true, "~/hr": true, "/missing": true, "../other/hr": true, "docs/**": true, "docs": true, "!hr": true, "${workspaceFolder}/hr": true,
		h.Work + "/docs/notes/later": false, "later": false, "d*": false, "/hr": false, "/*.log": false, "../notes/hr": false, "docs/**/x": false, "**/*.key": false,
	} {
		check(idle, "call", "fs_list_directory", "path=.", "--read", "docs/notes", "--deny", glob)
	}
	check(true, "call", "fs_read_text_file", "path=pay", "--read", "other/hr/pay", "--deny", "*.pem")
	check(true, "serve", "--read", "docs", "--deny", "~/hr")

	check(false, "install", "fs", "--yes", "--read", "docs", "--deny", "hr")
	check(false, "doctor")
	check(true, "grant", "fs", "--deny", "~/hr")
	check(true, "doctor")
	check(true, "serve")
	h.MustRun("remove", "fs", "--yes")
	check(true, "install", "fs", "--yes", "--read", "docs", "--deny", "~/hr")
	h.MustRun("remove", "fs", "--yes")

	testkit.WriteFile(t, h.Work+"/.mcprun.toml", "[plugins.fs]\nread = ['docs']\ndeny = ['/docs/notes/hr', '/other/hr']\n")
	if out := h.MustRun("sync", "--yes").Output(); strings.Count(out, warning) != 1 || !strings.Contains(out, "/other/hr "+warning) {
		t.Error(out)
	}
	check(true, "doctor")
	h.MustFail([]string{"call", "fs_read_text_file", "path=notes/hr/pay"}, "hidden by --deny")
}

func TestProtectedPathsAreProtectedWhereTheyReallyAre(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	plant(t, h.Work, "config/gh/hosts.yml", "config/other", "claude/settings.json", "claude/notes", "code/mcp.json", "config/Code/User -> ../../code",
		"ssh/key", "ssh/later", "hop -> ssh", "fish/a.fish", "config/fish/conf.d/a.fish -> ../../../fish/a.fish", "aws/credentials", "tool",
		"codex/config.toml", "codex/auth.json", "codex/notes", "xdg/gh/hosts.yml", "xdg/opencode/opencode.json", "cc/.claude.json", "cc/settings.json", "kube-b",
		"prod", ".env.prod -> prod", "hooks/pre-commit", ".git/hooks -> ../hooks", "mcprun.toml")
	plant(t, h.User, ".config -> "+h.Work+"/config", ".claude -> ../work/claude", ".ssh/id_work -> "+h.Work+"/hop/key",
		".zshrc -> "+h.Work+"/not-yet", "bin/tool -> "+h.Work+"/tool")
	testkit.WriteFile(t, h.Work+"/mcprun.toml", "")
	plant(t, h.Dir, "config.toml -> "+h.Work+"/mcprun.toml")
	h.Env = append(h.Env, "CODEX_HOME="+h.Work+"/codex", "XDG_CONFIG_HOME="+h.Work+"/xdg", "CLAUDE_CONFIG_DIR="+h.Work+"/cc",
		"KUBECONFIG=/a:"+h.Work+"/kube-b", "PATH="+h.User+"/bin")
	g := startGuest(t, h, "--write", h.Work)
	for _, name := range []string{"config/gh/hosts.yml", "ssh/key", "codex/auth.json", "xdg/gh/hosts.yml", "kube-b", "prod", "mcprun.toml"} {
		g.expect("!read "+name, "!write "+name+" x")
	}
	for _, name := range []string{"claude/settings.json", "code/mcp.json", "fish/a.fish", "tool", "codex/config.toml", "xdg/opencode/opencode.json",
		"cc/.claude.json", "cc/settings.json", "hooks/pre-commit"} {
		g.expect("read "+name, "!write "+name+" x", "!unlink "+name)
	}
	g.expect("!write not-yet x", "!write claude/settings.local.json x", "!unlink hop", "!rename hop skip", "!rename config c", "!rename claude c",
		"write config/other x", "write claude/notes x", "write codex/notes x", "read ssh/later", "read aws/credentials")

	plant(t, h.User, ".aws -> "+h.Work+"/aws", ".ssh/later -> "+h.Work+"/ssh/later")
	g.expect("!read aws/credentials", "!read ssh/later")

	h.MustRun("call", "fs_read_text_file", "path=hosts.yml", "--read", h.User+"/.config/gh")
	h.MustRun("call", "fs_read_text_file", "path=hosts.yml", "--read", h.Work+"/config/gh")
}

func TestNoSeriesOfStepsMakesALinkToAHiddenPath(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	plant(t, h.Work, ".config/gh/hosts.yml", "keys/k.txt", "plain/f", "app/.env", "deep/a/f", "mine -> .config", "abs -> /etc/hostname",
		"via/l -> ../keys", "venv/python -> /usr/bin/python3", "leaky/key -> "+h.User+"/.ssh/key", "current -> v2", "v2/secret")
	g := startGuest(t, h, "--write", h.Work, "--deny", "keys/*.txt", "--deny", "current/secret")
	g.expect("symlink later/gh/hosts.yml early", "!symlink .config later", "!symlink mine later", "!rename mine later",
		"!symlink keys later", "!symlink via later", "!rename via later", "!rename abs later", "!rename leaky later", "!unlink current",
		"symlink plain later", "symlink app other", "rename later sooner", "rename venv env")
	// The link leaves its folder and comes back, which it cannot do from one level up.
	g.expect("symlink ../../deep/a/f deep/a/l", "!rename deep/a a", "unlink deep/a/l", "symlink f deep/a/l", "rename deep/a a", "read a/l")
}

func TestALinkWithASlashAfterItsNameIsNotMade(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	plant(t, h.Work, "f", "d/f")
	startGuest(t, h, "--write", h.Work).expect("!symlink f l/", "!symlink d l/", "!link f l/", "!rename f l/", "!lstat l",
		"symlink d/ l", "read l/f", "link f h", "rename d e/")
}

func TestWhatAKilledWriteLeftIsNeverVisible(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	const left = ".mcprun-ABCDEFGHIJKL.tmp"
	plant(t, h.Work, left, "a/"+left, "a/f", "..mcp.json.mcprun-123.tmp", "other.tmp")
	g := startGuest(t, h, "--write", h.Work)
	g.expect("!read "+left, "!write ..mcp.json.mcprun-123.tmp x", "!link "+left+" l", "!symlink "+left+" l", "read other.tmp",
		"rename a b", "!read b/"+left, "removeall b", "!stat b")
	if text := h.MustRun("call", "fs_list_directory", "path=.", "--read", h.Work).Stdout; strings.TrimSpace(text) != "[FILE] other.tmp" {
		t.Error(text)
	}
}
