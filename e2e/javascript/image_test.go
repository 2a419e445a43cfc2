package javascript

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

// tinyServer returns a server with no dependencies that runs top as it starts,
// and whose tool "it" answers with the value of an expression.
func tinyServer(top, expression string) string {
	return `const fs = require("fs");` + top + `
process.stdin.on("data", (line) => {
  const { id, method } = JSON.parse(line);
  const result = {
    initialize: () => ({ capabilities: { tools: {} } }),
    "tools/list": () => ({ tools: [{ name: "it", description: "Answers." }] }),
    "tools/call": () => ({ content: [{ type: "text", text: String(` + expression + `) }] }),
  }[method]?.();
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`
}

// installTiny installs a tinyServer as "tiny", in a home with images of its own.
func installTiny(t *testing.T, top, expression, more string, flags ...string) (h *testkit.Home, started func() []string) {
	h = newHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "index.js"), tinyServer(top, expression))
	testkit.WriteFile(t, filepath.Join(h.Work, "plugin.toml"), "name = 'tiny'\nversion = '1.0.0'\nabi = 'quickjs'\ncapabilities.files = 'read'\n"+more)
	h.MustRun("build")
	check(t, os.Remove(filepath.Join(h.Dir, "cache")))
	h.MustRun(append([]string{"install", ".", "--unsigned", "--yes"}, flags...)...)
	return h, func() []string {
		images, err := filepath.Glob(filepath.Join(h.Dir, "cache", "js", "images", "*.started"))
		check(t, err)
		return images
	}
}

func callTiny(h *testkit.Home) string { return strings.TrimSpace(h.MustRun("call", "tiny_it").Stdout) }

func TestAServerResumesFromAnImageOnlyWhileWhatItSawStillHolds(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h, started := installTiny(t, `const seen = [process.env.WORD, fs.existsSync("flag")];`, `seen + " " + Math.random()`,
		"config.word = { default = 'one', env = 'WORD' }", "--read", dir)
	first := callTiny(h)
	image, err := os.Stat(started()[0])
	check(t, err)
	second := callTiny(h)
	if again, err := os.Stat(started()[0]); err != nil || !os.SameFile(image, again) {
		t.Error("the second start did not use the image")
	}
	if !strings.HasPrefix(first, "one,false 0.") || !strings.HasPrefix(second, "one,false 0.") || first == second {
		t.Errorf("two starts gave %q and %q", first, second)
	}

	data := []byte(testkit.ReadFile(t, started()[0]))
	check(t, os.WriteFile(started()[0], []byte(strings.ReplaceAll(string(data), "one", "bad")), 0o600))
	testkit.Contains(t, callTiny(h), "one,false")
	check(t, os.Truncate(started()[0], 5000))
	testkit.Contains(t, callTiny(h), "one,false")

	testkit.WriteFile(t, filepath.Join(dir, "flag"), "")
	testkit.Contains(t, callTiny(h), "one,true")
	h.MustRun("revoke", "tiny", "--read", dir)
	testkit.Contains(t, callTiny(h), "one,false")
	h.MustRun("config", "tiny", "word=two")
	testkit.Contains(t, callTiny(h), "two,false")
}

func TestStoresFollowAwaitInAServerThatWasResumed(t *testing.T) {
	t.Parallel()
	h, started := installTiny(t, `const storage = new (require("async_hooks").AsyncLocalStorage)(), seen = [];
		process.stdin.once("data", () => ["a", "b"].forEach((name) => storage.run(name, async () => { await 0; seen.push(storage.getStore()); })));`, "seen", "")
	same(t, "the first start", callTiny(h), "a,b")
	if len(started()) != 1 {
		t.Fatalf("the images are %q", started())
	}
	same(t, "the second start", callTiny(h), "a,b")
}

func TestAStartThatCannotBeRepeatedLeavesNoImage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "note"), "private")
	top := `const seen = { time: Date.now, random: Math.random, file: () => fs.readFileSync("note"),
		text: () => fs.readFileSync("note", "utf8"), nothing: () => 0 }[process.env.READS]();`
	h, started := installTiny(t, top, "seen", "config.reads = { default = 'nothing', env = 'READS' }", "--read", dir)
	for _, what := range []string{"time", "random", "file", "text", "nothing"} {
		h.MustRun("config", "tiny", "reads="+what)
		callTiny(h)
		if kept := len(started()) > 0; kept != (what == "nothing") {
			t.Fatalf("after reading %s, the images are %q", what, started())
		}
	}
}

func TestLookingForADotenvFileIsLoggedButNotAddedToAResult(t *testing.T) {
	t.Parallel()
	h, _ := installTiny(t, "", `fs.existsSync("/" + process.env.NAME)`, "config.name = { default = '.env', env = 'NAME' }")
	same(t, "the result", callTiny(h), "false")
	testkit.Contains(t, h.MustRun("log", "--denied").Stdout, "/.env")
	h.MustRun("config", "tiny", "name=other")
	testkit.Contains(t, callTiny(h), "may not read /other")
}

func TestARequestThatAServerStartsWithIsWaitedFor(t *testing.T) {
	t.Parallel()
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(1500 * time.Millisecond) // longer than a call's own requests may go on
		_, _ = io.WriteString(w, "fetched")
	}))
	defer slow.Close()
	top := `let seen = "nothing"; if (process.env.FROM) fetch(process.env.FROM).then((r) => r.text()).then((text) => seen = text);`
	h, _ := installTiny(t, top, "seen", "capabilities.http = ['*']\nconfig.from = { optional = true, env = 'FROM' }", "--http", slow.URL)
	h.MustRun("config", "tiny", "from="+slow.URL)
	same(t, "its first answer", callTiny(h), "fetched")
}

func TestAnExposedSecretReachesNoImage(t *testing.T) {
	t.Parallel()
	h, started := installTiny(t, `const key = process.env.KEY;`, "key.length", "secrets.KEY = { env = 'KEY', expose = true }")
	setSecret(t, h, "tiny", "KEY")
	same(t, "the length of the key", callTiny(h), "16")
	if len(started()) > 0 {
		t.Errorf("the images are %q", started())
	}
}
