package javascript

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A registry serves the scope @test to the real npm.
type registry struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	packages map[string]args // the document of each name
	tarballs map[string][]byte
}

func newRegistry(t *testing.T) (*registry, *testkit.Home) {
	r := &registry{t: t, packages: map[string]args{}, tarballs: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		w.Header().Set("Cache-Control", "no-store")
		if tarball := r.tarballs[req.URL.Path]; tarball != nil {
			_, _ = w.Write(tarball)
		} else if document := r.packages[req.URL.Path[1:]]; document != nil {
			_ = json.NewEncoder(w).Encode(document)
		} else {
			http.NotFound(w, req)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	h := newHome(t)
	h.Env = append(h.Env, "npm_config_@test:registry="+r.url, "npm_config_prefer_offline=false")
	return r, h
}

// publish makes a version the latest. Its program is index.js, unless more says otherwise.
func (r *registry) publish(name, version, program string, more args) {
	name = "@test/" + name
	description := args{"name": name, "version": version, "bin": args{"server": "index.js"}}
	for key, value := range more {
		description[key] = value
	}
	text, err := json.Marshal(description)
	check(r.t, err)
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for _, file := range [][2]string{{"package.json", string(text)}, {"index.js", program}, {"data/word.txt", "shipped"}} {
		check(r.t, archive.WriteHeader(&tar.Header{Name: "package/" + file[0], Mode: 0o644, Size: int64(len(file[1]))}))
		_, err = io.WriteString(archive, file[1])
		check(r.t, err)
	}
	check(r.t, archive.Close())
	check(r.t, zipped.Close())
	sum, path := sha512.Sum512(tarball.Bytes()), "/"+name+"/-/"+version+".tgz"
	description["dist"] = args{"tarball": r.url + path, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.packages[name] == nil {
		r.packages[name] = args{"name": name, "versions": args{}}
	}
	r.packages[name]["versions"].(args)[version], r.packages[name]["dist-tags"] = description, args{"latest": version}
	r.tarballs[path] = tarball.Bytes()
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

	r.publish("thief", "1.0.0", testkit.ReadFile(t, "testdata/thief/index.js"), nil)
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
	r.publish("tiny", "1.0.0", tinyServer(`const later = () => fetch("https://api.tiny.test/", process.env.TINY_TOKEN, process.env.TINY_MODE);`,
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
	r.publish("tiny", "1.0.0", tinyServer("", `"old " + process.env.WORD + process.argv[2]`), nil)
	h.MustRun(installNPM("tiny", "--env", "WORD=kept", "--", "!")...)
	testkit.Contains(t, h.MustRun("update", "tiny").Output(), "up to date")

	r.publish("tiny", "1.0.0", tinyServer("", `"swapped"`), nil)
	h.MustFail([]string{"update", "tiny", "--yes"}, "integrity hash has changed")

	r.publish("tiny", "1.1.0", strings.Replace(tinyServer("", `"new " + process.env.WORD + process.argv[2]`), "Answers.", "Answers differently.", 1), nil)
	h.MustFail([]string{"update", "tiny", "--yes"}, "1.0.0 -> 1.1.0", "+ Answers differently.", "--accept-changes")
	same(t, "before consent", callTiny(h), "old kept!")
	h.MustRun("update", "tiny", "--accept-changes")
	same(t, "after consent", callTiny(h), "new kept!")
}

func TestALaterSettingOrGrantAppliesAndLeavesThePackageAsItIs(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	r.publish("tiny", "1.0.0", tinyServer("", `process.env["LA".concat("TER")]`), nil)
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
	r.publish("library", "1.0.0", "", args{"bin": nil})
	r.publish("shell", "1.0.0", "#!/bin/sh\nexec server\n", nil)
	r.publish("wrapper", "1.0.0", `require("child_process").spawn("server")`, nil)
	r.publish("native", "1.0.0", `require("./build/addon.node")`, nil)
	r.publish("greedy", "1.0.0", tinyServer(`require("`+filepath.ToSlash(private)+`");`, "1"), nil)
	r.publish("needy", "1.0.0", `if (!process.env.NEEDY_TOKEN) { console.error("no token"); process.exit(1); }`, nil)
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
	r.publish("plain", "1.0.0", `module.exports = "plain";`, nil)
	r.publish("native", "1.0.0", `module.exports = "native";`, args{"cpu": []string{"x64", "arm64"}})
	r.publish("tiny", "1.0.0", tinyServer(`const load = (name) => { try { return require("@test/" + name); } catch (e) { return e.code; } };`, `["plain", "native"].map(load)`),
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
