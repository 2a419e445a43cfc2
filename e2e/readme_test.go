package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAFreshCloneGivesABinaryThatOutlivesIt(t *testing.T) {
	const testCommand = "go test ./...\n"
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(testkit.Root(), ".ci", "run")), testCommand)
	h, bin := testkit.NewHome(t), t.TempDir()
	for _, dir := range []string{"cmd", "docs", "hostfuncs", "internal", "manifest", "runtime"} {
		if err := os.CopyFS(filepath.Join(h.Work, dir), os.DirFS(filepath.Join(testkit.Root(), dir))); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		testkit.WriteFile(t, filepath.Join(h.Work, file), testkit.ReadFile(t, filepath.Join(testkit.Root(), file)))
	}
	h.Env = append(h.Env, "GOBIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	testkit.Contains(t, testkit.RunDoc(t, h, "README.md", testCommand, ""), " occurrences on ")

	if err := os.RemoveAll(h.Work); err != nil {
		t.Fatal(err)
	}
	for _, step := range strings.Split(firstBlock(t, "README.md", "console"), "$ mcprun ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		call := exec.Command(filepath.Join(bin, "mcprun"), strings.Fields(command)...)
		call.Dir, call.Env = h.User, h.Env
		if got, _ := call.CombinedOutput(); strings.ReplaceAll(string(got), h.User, "/home/ana") != want {
			t.Errorf("mcprun %s printed:\n%s\nREADME.md has:\n%s", command, got, want)
		}
	}
	for source, config := range map[string]string{
		"connect": testkit.ReadFile(t, filepath.Join(h.User, ".claude.json")),
		"README":  firstBlock(t, "README.md", "json"),
	} {
		var host struct {
			MCPServers map[string]struct{ Args []string }
		}
		if err := json.Unmarshal([]byte(config), &host); err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		args := host.MCPServers["mcprun"].Args
		if len(args) > 0 && args[0] == "serve" {
			args = args[1:]
		}
		call := exec.Command(filepath.Join(bin, "mcprun"), append([]string{"call", "fs_read_text_file", "path=todo.md"}, args...)...)
		call.Dir, call.Env = h.User, h.Env
		if output, err := call.CombinedOutput(); err != nil || !strings.Contains(string(output), "Buy milk") {
			t.Errorf("with the arguments from %s: %v\n%s", source, err, output)
		}
	}
}
