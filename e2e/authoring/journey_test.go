package authoring

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// newAuthor returns a user whose toolchains keep their caches between test runs.
func newAuthor(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	caches := filepath.Dir(testkit.CompileCache())
	h.Env = append(h.Env, "CARGO_TARGET_DIR="+filepath.Join(caches, "cargo"), "ZIG_GLOBAL_CACHE_DIR="+filepath.Join(caches, "zig"))
	return h
}

// start makes the plugin "demo" from a template, and goes into its folder.
func start(t *testing.T, lang string) *testkit.Home {
	h := newAuthor(t)
	h.MustRun("new", "demo", "--lang", lang)
	h.Work = filepath.Join(h.Work, "demo")
	return h
}

func write(t *testing.T, h *testkit.Home, name, text string) {
	testkit.WriteFile(t, filepath.Join(h.Work, name), text)
}

func replace(t *testing.T, h *testkit.Home, name, old, replacement string) {
	text := testkit.ReadFile(t, filepath.Join(h.Work, name))
	testkit.Contains(t, text, old)
	write(t, h, name, strings.Replace(text, old, replacement, 1))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// journey takes a new plugin from its template to a client's call.
func journey(t *testing.T, lang string) *testkit.Home {
	h := start(t, lang)
	built := h.Run("build")
	if strings.Contains(built.Stderr, "toolchain is missing") || strings.Contains(built.Stderr, "toolchain lacks") {
		testkit.Missing(t, "a "+lang+" toolchain for WASI")
	}
	if built.Code != 0 || strings.Contains(built.Stderr, "warning") {
		t.Fatalf("build: exit code %d\n%s", built.Code, built.Output())
	}
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(h.Work, "catalog.json")), `"name":"greet"`, `"required":["name"]`)
	testkit.Contains(t, h.MustRun("lint").Stderr, "no findings")
	testkit.Contains(t, h.MustRun("test").Output(), "ok   greet", "1 passed, 0 failed")
	h.MustRun("keygen", "-o", "demo", "--no-password")
	h.MustRun("pack", ".", "--sign-key", "demo.key")

	user := testkit.NewHome(t)
	user.MustRun("install", filepath.Join(h.Work, "demo-0.1.0.mcprun"), "--key", filepath.Join(h.Work, "demo.pub"), "--yes")
	for _, protocol := range []string{testkit.OldProtocol, testkit.NewProtocol} {
		client := user.Connect(testkit.ClientOptions{Protocol: protocol})
		equal(t, client.MustCall("demo_greet", map[string]any{"name": "Zoë \"😀\" <&>\n"}), "Hello, Zoë \"😀\" <&>\n!")
		client.MustFail("demo_greet", nil, "name")
	}
	return h
}

func TestGoFromNewToClient(t *testing.T) {
	h := journey(t, "go")
	cmd := exec.Command("go", "test", "./...")
	cmd.Dir, cmd.Env = h.Work, h.Env
	if output, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(string(output), "ok") {
		t.Errorf("the template's unit test: %v\n%s", err, output)
	}
}

func TestCFromNewToClient(t *testing.T) { testHeader(t, journey(t, "c"), "c") }

func TestZigFromNewToClient(t *testing.T) { testHeader(t, journey(t, "zig"), "zig") }

// testHeader runs every function of mcprun.h, by way of `mcprun test`.
func testHeader(t *testing.T, h *testkit.Home, lang string) {
	for from, to := range map[string]string{"header." + lang: "main." + lang, "header.toml": "plugin.toml", "header.test.toml": "plugin.test.toml"} {
		write(t, h, to, testkit.ReadFile(t, filepath.Join("testdata", from)))
	}
	testkit.Contains(t, h.MustRun("test").Stderr, "6 passed, 0 failed", "[demo info] looking up")

	replace(t, h, "plugin.toml", "/find*", "/other")
	h.MustFail([]string{"test"}, "may not reach POST https://api.example.com/find", "declare in plugin.toml: http = ")

	h.MustRun("install", ".", "--unsigned", "--yes")
	client := h.Connect(testkit.ClientOptions{}, "--max-output", "0")
	for _, size := range []int{1 << 20, 10, 3 << 20} {
		large := strings.Repeat("é\n", size/3)
		if got := client.MustCall("demo_decode", map[string]any{"items": []string{large}}); got != large+"|other off" {
			t.Errorf("%d bytes came back as %d", len(large), len(got))
		}
	}
}

func TestTemplatesReleaseWorkflowIsValid(t *testing.T) {
	actionlint, h := testkit.Program(t, "actionlint"), newAuthor(t)
	args := []string{"-oneline"}
	for _, lang := range []string{"go", "rust", "c", "zig", "python"} {
		h.MustRun("new", lang+"-demo", "--lang", lang)
		args = append(args, filepath.Join(h.Work, lang+"-demo", ".github", "workflows", "release.yml"))
	}
	if output, err := exec.Command(actionlint, args...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestMissingToolchainIsNamedWithHowToGetIt(t *testing.T) {
	for lang, want := range map[string]string{"go": "go.dev/dl", "rust": "rustup.rs", "c": "apt install clang", "zig": "ziglang.org"} {
		if _, err := os.Stat("/opt/wasi-sdk"); err == nil && lang == "c" {
			continue
		}
		h := start(t, lang)
		h.Env = append(h.Env, "PATH="+t.TempDir())
		h.MustFail([]string{"build"}, "toolchain is missing", want)
	}
}

func TestNewFillsAFreshClone(t *testing.T) {
	h := newAuthor(t)
	write(t, h, "cloned/.git/HEAD", "")
	h.MustRun("new", "cloned", "--lang", "go")
}

func TestNewRefusesBadInputAndChangesNothing(t *testing.T) {
	h := newAuthor(t)
	write(t, h, "taken/notes.txt", "mine")
	h.MustFail([]string{"new", "taken", "--lang", "go"}, "already exists")
	h.MustFail([]string{"new", "My_Plugin", "--lang", "go"}, "My_Plugin")
	for want, flags := range map[string][]string{`"rust"`: {"--lang", "rsut"}, "--lang": nil} {
		got := h.Run(slices.Concat([]string{"new", "demo"}, flags)...)
		equal(t, got.Code, 2)
		testkit.Contains(t, got.Stderr, want)
	}
	left, _ := filepath.Glob(filepath.Join(h.Work, "*", "*"))
	equal(t, left, []string{filepath.Join(h.Work, "taken", "notes.txt")})

	must(t, os.Mkdir(filepath.Join(h.Work, "empty"), 0o777))
	h.MustRun("new", "empty", "--lang", "Go")
}

func TestFailedBuildKeepsTheModuleAndLostFilesComeBack(t *testing.T) {
	h := start(t, "go")
	h.MustRun("build")
	module := testkit.ReadFile(t, filepath.Join(h.Work, "plugin.wasm"))
	replace(t, h, "main.go", "args.Name", "args.Typo")
	h.MustFail([]string{"build"}, "main.go:", "Typo", "go failed")
	if testkit.ReadFile(t, filepath.Join(h.Work, "plugin.wasm")) != module {
		t.Error("a failed build replaced the module")
	}
	h.MustFail([]string{"pack", "--unsigned"}, "main.go has changed since the module was built", "nothing was packed")

	replace(t, h, "main.go", "args.Typo", "args.Name")
	must(t, os.RemoveAll(filepath.Join(h.Work, "mcprun-sdk")))
	write(t, h, "catalog.json", "{")
	h.MustRun("build")
	if testkit.ReadFile(t, filepath.Join(h.Work, "plugin.wasm")) != module {
		t.Error("the same source gave another module")
	}
	if said := h.MustRun("pack", "--unsigned").Stderr; strings.Contains(said, "has changed") {
		t.Errorf("after a build, pack says: %s", said)
	}
}
