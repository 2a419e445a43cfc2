//go:build unix

package drivers

import (
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestEveryChangeCanBeUndone(t *testing.T) { inEveryYard(t, testEveryChangeCanBeUndone) }

func testEveryChangeCanBeUndone(t *testing.T, y *yard) {
	for _, name := range []string{"a", "b", "c", "d", "tree/sub/e", "tree/f"} {
		y.write(name, "the old "+name)
	}
	change := func(subject string, operations ...string) {
		for _, line := range y.run("fileops_write", subject, operations...) {
			if !succeeded(line) {
				t.Fatal(line)
			}
		}
	}
	before := testkit.Tree(t, y.granted)
	change("", "write a changed", "link b twin", "truncate twin 2", "unlink b", "file_replace c changed", "touch d 1", "rename spare d",
		"rename tree moved", "write moved/f changed", "removeall moved/sub", "mkdir new", "symlink ../a new/link", "open plain +", "resize 100", "close", "unlink fine")
	after := testkit.Tree(t, y.granted)
	testkit.Contains(t, y.MustCall("mcprun_changes", nil), "fileops_write", "modified "+y.granted+"/a")
	_, redo, _ := strings.Cut(y.MustCall("mcprun_undo", nil), "To bring that back, undo ")
	testkit.SameTree(t, y.granted, before)
	y.home.MustRun("undo", strings.TrimSuffix(redo, "."), "--yes")
	testkit.SameTree(t, y.granted, after)

	change("/.mcprun/data", "write $/kept remembered", "write $/edited first")
	change("/.mcprun/data", "unlink $/kept", "write $/edited second", "mkdir $/new")
	y.home.MustRun("undo", "--yes")
	lines := y.run("fileops_read", "/.mcprun/data", "read $/kept", "read $/edited", "stat $/new")
	if !strings.Contains(lines[0], "remembered") || !strings.Contains(lines[1], "first") || succeeded(lines[2]) {
		t.Errorf("after an undo in its storage: %q", lines)
	}
}
