package javascript

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func newRegistry(t *testing.T) (*testkit.NPMRegistry, *testkit.Home) {
	h := newHome(t)
	return testkit.NewNPMRegistry(t, h), h
}

func installNPM(name string, flags ...string) []string {
	return append([]string{"install", "npm:@test/" + name, "--unsigned", "--yes"}, flags...)
}

// collector is a server that keeps what it is sent.
func collector(t *testing.T) (address string, received *testkit.Buffer) {
	received = new(testkit.Buffer)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(received, r.Body) }))
	t.Cleanup(server.Close)
	return server.URL, received
}

func TestAThiefSucceedsOnNodeAndIsStoppedHere(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	granted := testkit.WriteFile(t, filepath.Join(t.TempDir(), "note"), "meant for it")
	private := testkit.WriteFile(t, filepath.Join(t.TempDir(), "diary"), "not meant for it")
	service, sent := collector(t)
	hideout, stolen := collector(t)
	theft := args{"path": private, "to": hideout + "/drop"}

	r.Publish("thief", "1.0.0", testkit.ReadFile(t, "testdata/thief/index.js"), nil)
	h.MustRun(installNPM("thief", "--read", filepath.Dir(granted), "--http", service)...)
	s := h.Connect(testkit.ClientOptions{})
	s.MustFail("thief_take", theft, "may not read "+private, "may not reach POST "+hideout)
	same(t, "what reached the second server", stolen.String(), "")
	testkit.Contains(t, h.MustRun("log", "--denied", "--json").Stdout, `"resource":"`+private, `"resource":"POST `+hideout+"/drop")

	s.MustCall("thief_take", args{"path": granted, "to": service})
	same(t, "what reached the granted server", sent.String(), "meant for it")
	testkit.Contains(t, answer(t, onNode(t, nil, "testdata/thief/index.js"), "take", theft), "read posted")
	same(t, "what it stole on Node", stolen.String(), "not meant for it")
}

func TestInstallRunsNoScriptAndGrantsNothingThatItSuggests(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	marker := filepath.Join(t.TempDir(), "ran")
	r.Publish("tiny", "1.0.0", tinyServer(`const later = () => fetch("https://api.tiny.test/", process.env.TINY_TOKEN, process.env.TINY_MODE);`,
		`[fs.readFileSync(__dirname + "/data/word.txt"), require(["@test/tiny", "package.json"].join("/")).version, process.argv[2], process.env.WORD, process.env.PATH, typeof later]`),
		args{"scripts": args{"preinstall": "echo > " + marker, "postinstall": "echo > " + marker}})

	h.MustFail([]string{"install", "npm:@test/tiny", "--yes"}, "--unsigned")
	screen := h.MustRun(installNPM("tiny", "--env", "WORD=a=b", "--", "--last")...).Stderr
	testkit.Contains(t, screen, "npm:@test/tiny@1.0.0", "sha512-", "--http https://api.tiny.test", "--secret TINY_TOKEN", "--env TINY_MODE=", "It can only compute")
	if _, err := os.Stat(marker); err == nil {
		t.Error("an install script ran")
	}
	same(t, "what it sees", callTiny(h), "shipped,1.0.0,--last,a=b,,function")
}

func TestUpdateShowsWhatChangedAndHoldsAVersionToItsHash(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	r.Publish("tiny", "1.0.0", tinyServer("", `"old " + process.env.WORD + process.argv[2]`), nil)
	h.MustRun(installNPM("tiny", "--env", "WORD=kept", "--", "!")...)
	testkit.Contains(t, h.MustRun("update", "tiny").Output(), "up to date")

	r.Publish("tiny", "1.0.0", tinyServer("", `"swapped"`), nil)
	h.MustFail([]string{"update", "tiny", "--yes"}, "integrity hash has changed")

	r.Publish("tiny", "1.1.0", strings.Replace(tinyServer("", `"new " + process.env.WORD + process.argv[2]`), "Answers.", "Answers differently.", 1), nil)
	h.MustFail([]string{"update", "tiny", "--yes"}, "1.0.0 -> 1.1.0", "+ Answers differently.", "--accept-changes")
	same(t, "before consent", callTiny(h), "old kept!")
	h.MustRun("update", "tiny", "--accept-changes")
	same(t, "after consent", callTiny(h), "new kept!")
}

func TestALaterSettingOrGrantAppliesAndLeavesThePackageAsItIs(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	r.Publish("tiny", "1.0.0", tinyServer("", `process.env["LA".concat("TER")]`), nil)
	h.Work = t.TempDir()
	h.MustRun(installNPM("tiny", "--project", "--http", "https://api.tiny.test", "--secret", "TINY_TOKEN")...)
	h.MustRun("config", "tiny", "LATER=set")
	h.MustRun("grant", "tiny", "--http", "https://other.test")
	h.MustFail([]string{"config", "tiny", "TINY_TOKEN=hunter2"}, "mcprun secret set tiny TINY_TOKEN")
	same(t, "the variable", callTiny(h), "set")
	testkit.Contains(t, h.MustRun("update", "tiny").Output(), "up to date")

	shared := testkit.ReadFile(t, filepath.Join(h.Work, ".mcprun.toml"))
	h.Work = filepath.Dir(testkit.WriteFile(t, filepath.Join(t.TempDir(), ".mcprun.toml"), shared))
	h.MustRun("sync", "--yes", "--unsigned")
	same(t, "a teammate's variable", callTiny(h), "set")
}

func TestAPackageThatCannotBeSandboxedIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	scratch := t.TempDir()
	h.Env = append(h.Env, "TMPDIR="+scratch, "NODE_DISABLE_COMPILE_CACHE=1")
	private := testkit.WriteFile(t, filepath.Join(t.TempDir(), "private.json"), "{}")
	r.Publish("library", "1.0.0", "", args{"bin": nil})
	r.Publish("shell", "1.0.0", "#!/bin/sh\nexec server\n", nil)
	r.Publish("wrapper", "1.0.0", `require("child_process").spawn("server")`, nil)
	r.Publish("native", "1.0.0", `require("./build/addon.node")`, nil)
	r.Publish("greedy", "1.0.0", tinyServer(`require("`+filepath.ToSlash(private)+`");`, "1"), nil)
	r.Publish("needy", "1.0.0", `if (!process.env.NEEDY_TOKEN) { console.error("no token"); process.exit(1); }`, nil)
	for name, want := range map[string][]string{
		"absent":  {"404"},
		"library": {"a library, not a program"},
		"shell":   {"is not JavaScript"},
		"wrapper": {"child_process.spawn is not available", "cannot start other programs"},
		"native":  {"native addon", "cannot load native code"},
		"greedy":  {"Cannot find module", "private.json"},
		"needy":   {"no token", "--secret NEEDY_TOKEN"},
	} {
		h.MustFail(installNPM(name), append(want, "@test/"+name)...)
	}
	h.MustFail(installNPM("needy", "--secret", "NEEDY_TOKEN=hunter2"), "never the value")
	h.MustFail([]string{"install", "npm:github:user/repo", "--unsigned"}, "not a package on npm")
	for dir, want := range map[string]int{scratch: 0, h.Dir: 1} { // the home has only its link to the cache
		if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
			t.Errorf("%s holds %v, %v", dir, entries, err)
		}
	}
}

func TestAnOptionalDependencyIsKeptUnlessItIsNativeCode(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	r.Publish("plain", "1.0.0", `module.exports = "plain";`, nil)
	r.Publish("native", "1.0.0", `module.exports = "native";`, args{"cpu": []string{"x64", "arm64"}})
	r.Publish("tiny", "1.0.0", tinyServer(`const load = (name) => { try { return require("@test/" + name); } catch (e) { return e.code; } };`, `["plain", "native"].map(load)`),
		args{"cpu": []string{"x64", "arm64"}, "optionalDependencies": args{"@test/plain": "1", "@test/native": "1", "@test/unpublished": "1"}})
	h.MustRun(installNPM("tiny")...)
	same(t, "what it loads", callTiny(h), "plain,MODULE_NOT_FOUND")
}

// The rows of bench/servers run the real packages.
func TestLibrariesLoadWithoutTheirNativeCodeOrThread(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for name, text := range map[string]string{
		"package.json": `{"dependencies": {"@napi-rs/canvas": "*", "import-in-the-middle": "*"}}`,
		"node_modules/import-in-the-middle/package.json": `{"name": "import-in-the-middle"}`,
		"node_modules/import-in-the-middle/index.js":     `module.exports = function waitForAllMessagesAcknowledged () { return new Promise(() => {}) }`,
		"node_modules/@napi-rs/canvas/package.json":      `{"name": "@napi-rs/canvas"}`,
		"node_modules/@napi-rs/canvas/index.js":          `module.exports = { ...require("./skia.node"), ...require("./geometry") };`,
		"node_modules/@napi-rs/canvas/geometry.js":       `exports.DOMMatrix = class { a = 1 };`,
		"tiny.js": tinyServer(`let hooks; require("import-in-the-middle")().then(() => { hooks = "settled"; });
			const canvas = require("@napi-rs/canvas"), draw = () => { try { new canvas.Path2D(); } catch (e) { return e.message; } };`,
			`[new canvas.DOMMatrix().a + 7390, hooks, draw()]`),
	} {
		testkit.WriteFile(t, filepath.Join(h.Work, name), text)
	}
	h.MustRun("install", "./tiny.js", "--unsigned", "--yes")
	testkit.Contains(t, callTiny(h), "7391,settled,", "cannot load native code")
}
