package faults

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// atOnce runs the commands together, and returns how each ended.
func atOnce(h *testkit.Home, commands ...[]string) []testkit.Result {
	results := make([]testkit.Result, len(commands))
	var running sync.WaitGroup
	for i, command := range commands {
		running.Go(func() { results[i] = h.Run(command...) })
	}
	running.Wait()
	return results
}

func wantQuietSuccess(t *testing.T, results []testkit.Result) {
	t.Helper()
	for _, r := range results {
		if r.Code != 0 || strings.Contains(r.Stderr, "not accepted") {
			t.Fatalf("exit code %d\n%s", r.Code, r.Output())
		}
	}
}

func TestParallelChangesAllReachTheProjectsFile(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.MustRun("install", "fs", "--project", "--write", ".", "--yes")
	for round := range 3 {
		commands, want := [][]string{{"disable", "fs_move_file"}}, []string{"move_file"}
		for i := range 8 {
			glob := fmt.Sprintf("*.%d-%d", round, i)
			commands, want = append(commands, []string{"grant", "fs", "--deny", glob}), append(want, glob)
		}
		wantQuietSuccess(t, atOnce(h, commands...))
		testkit.Contains(t, testkit.ReadFile(t, filepath.Join(h.Work, ".mcprun.toml")), want...)
		testkit.Contains(t, h.MustRun("sync").Stderr, "fs is up to date")
	}
}

func TestParallelDisablesOfABundledPluginAllHold(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	tools := []string{"fs_move_file", "fs_write_file", "fs_edit_file", "fs_create_directory"}
	var commands [][]string
	for _, tool := range tools {
		commands = append(commands, []string{"disable", tool})
	}
	wantQuietSuccess(t, atOnce(h, commands...))
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	for _, tool := range tools {
		s.MustFail(tool, nil, "is disabled")
	}
	s.MustCall("fs_list_allowed_directories", nil)
}

func TestAnUpdateNeverUndoesADisableThatRanBesideIt(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.MustRun("install", hello(t, "1.0.0"), "--unsigned", "--yes")
	for range 5 {
		update := []string{"update", "hello", "--yes"}
		wantQuietSuccess(t, atOnce(h, update, update, []string{"disable", "hello_say"}, update)[2:3])
		h.MustFail([]string{"call", "hello_say"}, "is disabled")
		h.MustRun("enable", "hello_say")
	}
	h.MustRun("call", "hello_say")
}
