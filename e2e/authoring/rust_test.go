package authoring

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestRustFromNewToClient(t *testing.T) { testRustFeatures(t, journey(t, "rust")) }

func testRustFeatures(t *testing.T, h *testkit.Home) {
	twin := filepath.Join(testkit.Root(), "testdata", "guests", "features")
	write(t, h, "src/lib.rs", testkit.ReadFile(t, "testdata/features.rs"))
	for _, name := range []string{"plugin.toml", "assets/note.txt"} {
		write(t, h, name, testkit.ReadFile(t, filepath.Join(twin, name)))
	}
	if built := h.MustRun("build"); strings.Contains(built.Stderr, "warning") {
		t.Errorf("build: %s", built.Stderr)
	}
	testFeatures(t, h.Work)
}

// useCurrentRust puts first on the PATH the toolchain of .ci/install-rust, which builds from crates.io.
func useCurrentRust(t *testing.T, h *testkit.Home) {
	caches := filepath.Dir(testkit.CompileCache())
	bin := filepath.Join(caches, "rust", "bin")
	if _, err := os.Stat(bin); err != nil {
		testkit.Missing(t, "a current Rust toolchain for WASI")
	}
	h.Env = append(h.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "CARGO_PROFILE_RELEASE_OPT_LEVEL=0",
		"CARGO_HOME="+filepath.Join(caches, "cargo-current-home"), "CARGO_TARGET_DIR="+filepath.Join(caches, "cargo-current"))
}

func TestRustSDKBuildsWithACurrentToolchainAndCrates(t *testing.T) {
	h := start(t, "rust")
	useCurrentRust(t, h)
	testRustFeatures(t, h)
	// A build from a distribution's crates leaves no lock file.
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(h.Work, "Cargo.lock")), `name = "serde_json"`)
}

func TestServerOnTheOfficialRustSDKRunsOverStdio(t *testing.T) {
	h := newAuthor(t)
	useCurrentRust(t, h)
	h.Work = filepath.Join(h.Work, "notes")
	must(t, os.CopyFS(h.Work, os.DirFS("testdata/rmcp")))
	h.MustRun("init")
	replace(t, h, "plugin.toml", "[build]", "[capabilities]\nfiles = \"read\"\n\n[build]")
	h.MustRun("build")

	user := testkit.NewHome(t)
	note := testkit.WriteFile(t, filepath.Join(user.Work, "open", "todo.txt"), "Buy moss.")
	private := testkit.WriteFile(t, filepath.Join(user.Work, "diary.txt"), "mine")
	user.MustRun("install", h.Work, "--unsigned", "--yes", "--read", filepath.Dir(note))
	client := user.Connect(testkit.ClientOptions{})
	equal(t, client.MustCall("notes_count", map[string]any{"text": strings.Repeat("é", 100_000)}), "100000")
	equal(t, client.MustCall("notes_read", map[string]any{"text": note}), "Buy moss.")
	client.MustFail("notes_read", map[string]any{"text": private})
}

func TestFailedBuildOfATokioServerSaysWhatToChange(t *testing.T) {
	h := newAuthor(t)
	useCurrentRust(t, h)
	write(t, h, "Cargo.toml", "[package]\nname = \"notes\"\nedition = \"2021\"\n[dependencies]\ntokio = { version = \"1\", features = [\"io-std\"] }\n")
	write(t, h, "src/main.rs", "fn main() {}\n")
	h.MustRun("init")
	h.MustFail([]string{"build"}, "current_thread", `mcprun-stdio = { path = "mcprun-sdk/stdio" }`)
}
