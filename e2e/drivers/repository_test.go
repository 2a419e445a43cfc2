//go:build unix

package drivers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestEveryDriverMayCommitAndNoMore(t *testing.T) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) {
		dir := filepath.Join(g.home.Work, ".git")
		for name, text := range map[string]string{"HEAD": "ref: refs/heads/main\n", "config": "", "refs/heads/main": "", "objects/info/packs": "", "hooks/README": ""} {
			testkit.WriteFile(t, filepath.Join(dir, name), text)
		}
		g.start("--write", g.home.Work)
		commit := strings.Repeat("a", 40)
		for _, line := range g.run("fileops_write", filepath.ToSlash(dir),
			"mkdir $/objects/aa", "write $/objects/aa/tmp_obj_1 x", "rename $/objects/aa/tmp_obj_1 $/objects/aa/"+commit[2:],
			"write $/refs/heads/main.lock "+commit, "rename $/refs/heads/main.lock $/refs/heads/main",
			"write $/HEAD.lock "+commit, "rename $/HEAD.lock $/HEAD", "read $/HEAD", "write $/HEAD.lock junk") {
			if !succeeded(line) {
				t.Error(line)
			}
		}
		for _, line := range g.run("fileops_write", filepath.ToSlash(dir),
			"rename $/HEAD.lock $/HEAD", "write $/HEAD junk", "unlink $/HEAD", "rename $/HEAD.lock $/config", "write $/config x", "write $/hooks/pre-commit x",
			"write $/objects/info/alternates x", "unlink $/objects/aa/"+commit[2:], "symlink ../../config $/refs/heads/link", "mkdir $/refs/replace") {
			if succeeded(line) {
				t.Error(line)
			}
		}
		for _, name := range []string{"HEAD", "refs/heads/main"} {
			if data, _ := os.ReadFile(filepath.Join(dir, name)); string(data) != commit {
				t.Errorf("%s holds %q", name, data)
			}
		}
	})
}
