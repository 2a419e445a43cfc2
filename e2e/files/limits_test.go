//go:build unix

package files_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnEditWithoutItsLockChangesNothing(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	plant(t, h.Work, "f")
	folder, err := os.Open(h.Work)
	must(t, err)
	must(t, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))
	edit := []string{"call", "fs_edit_file", "--write", h.Work, "--args", `{"path":"f","edits":[{"oldText":"contents","newText":"edited"}]}`}
	h.MustFail(edit, "holds the lock")
	if names, _ := folder.Readdirnames(-1); testkit.ReadFile(t, h.Work+"/f") != "contents" || len(names) != 1 {
		t.Errorf("the folder changed: %q", names)
	}
	must(t, folder.Close())
	h.MustRun(edit...)
	testkit.Contains(t, testkit.ReadFile(t, h.Work+"/f"), "edited")
}

func TestOneCallCannotFillTheDisk(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	g := startGuest(t, h, "--write", h.Work)
	g.expect("open a wc", "resize 1000000000", "open b wc", "!resize 100000000", "!putat x 100000000",
		"seek 100000000 0", "!put x", "!truncate b 9223372036854775807", "putat x 1000")
	g.expect("truncate b 100000000")
	testkit.Contains(t, h.MustRun("log", "--json").Stdout, "one call may write at most 1.0 GiB")
}

func TestOpenFoldersHoldLittleMemory(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	plant(t, h.Work, "f", "big/f")
	for i := range 4000 {
		must(t, os.Link(h.Work+"/f", fmt.Sprintf("%s/big/%0240d", h.Work, i)))
	}
	g := startGuest(t, h, "--read", h.Work)
	// Each listing has 1,088,033 bytes, so the limit of 64 MiB falls in the 62nd.
	steps := slices.Repeat([]string{"open big d", "count"}, 61)
	g.expect(append(steps, "open big d", "!count", "close", "close", "open big d", "count")...)
	testkit.Contains(t, h.MustRun("log", "--json").Stdout, "limit of 64 MiB")
}

func TestADeepFolderMoves(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	deep := strings.Repeat("d/", 600)
	plant(t, h.Work, "a/"+deep+"f", "a/d/e/f", "b/"+deep+".env")
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	s.MustCall("fs_move_file", map[string]any{"source": "a", "destination": "moved"})
	testkit.ReadFile(t, h.Work+"/moved/"+deep+"f")
	s.MustFail("fs_move_file", map[string]any{"source": "b", "destination": "c"}, "holds a hidden or protected path")
}
