package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

// TestScripts runs the scripts, in which $MODULE is a program that prints "hello".
func TestScripts(t *testing.T) {
	dir := t.TempDir()
	module := testkit.WriteFile(t, filepath.Join(t.TempDir(), "hello.wasm"), string(wasmtest.Saying("hello")))
	for _, script := range must(filepath.Glob("testdata/*.txtar")) {
		testkit.WriteFile(t, filepath.Join(dir, filepath.Base(script)), "env MODULE='"+module+"'\n"+testkit.ReadFile(t, script))
	}
	testkit.Scripts(t, dir)
}

func TestEveryHelpHasAnExample(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	listed := regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)
	seen := 0
	var visit func(command ...string)
	visit = func(command ...string) {
		help := h.MustRun(append(command, "--help")...).Stdout
		if seen++; !strings.Contains(help, "Examples:\n") {
			t.Errorf("mcprun %s --help has no example", strings.Join(command, " "))
		}
		_, after, _ := strings.Cut(help, "Examples:\n")
		for _, sub := range listed.FindAllStringSubmatch(after, -1) {
			if sub[1] != "help" && sub[1] != "mcprun" {
				visit(append(command, sub[1])...)
			}
		}
	}
	if visit(); seen < 30 {
		t.Errorf("found only %d commands", seen)
	}
}

func TestPluginsPage(t *testing.T) {
	t.Parallel()
	output := testkit.RunDoc(t, testkit.NewHome(t), "docs/plugins.md")
	testkit.Contains(t, output, "Installed fs", "read from https://go.dev", "fs_move_file is disabled", "Removed memory")
}

func TestPackagesPage(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "minisign")
	testkit.Program(t, "sha256sum")
	testkit.Program(t, "unzip")
	h := testkit.NewHome(t)
	must(0, os.CopyFS(filepath.Join(h.Work, "hello"), os.DirFS(hello(t, "1.0.0", ""))))
	registry, _ := startRegistry(t, "")
	output := testkit.RunDoc(t, h, "docs/packages.md#signed-packages", "ghcr.io/example", registry, "keygen -o publisher", "keygen -o publisher --no-password", "keygen -o next", "keygen -o next --no-password")
	testkit.Contains(t, output, "Signature and comment signature verified", "plugin.wasm: OK", "hello 1.0.0 is up to date")
}
