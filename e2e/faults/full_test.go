package faults

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

const (
	diskSize    = 2 << 20
	ballastName = "ballast"
	noSpace     = "no space left on device"
)

// fill takes up all of the disk at dir but so many blocks.
func fill(t *testing.T, dir string, freeBlocks int) {
	t.Helper()
	path := filepath.Join(dir, ballastName)
	if err := os.WriteFile(path, make([]byte, diskSize+1), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.Truncate(path, info.Size()-int64(freeBlocks*os.Getpagesize())))
}

func empty(t *testing.T, dir string) {
	t.Helper()
	must(t, os.Remove(filepath.Join(dir, ballastName)))
}

// squeeze runs a command with no room on the disk at dir, and then with one
// more block each time until it succeeds. So each of its writes fails once.
func squeeze(t *testing.T, h *testkit.Home, dir string, args ...string) {
	t.Helper()
	before := contents(t, dir)
	for free := 0; ; free++ {
		fill(t, dir, free)
		r := h.Run(args...)
		empty(t, dir)
		if r.Code == 0 && free > 0 {
			return
		}
		if r.Code != 1 || !strings.Contains(r.Stderr, noSpace) || free > 50 {
			t.Fatalf("%q with %d free blocks: exit code %d\n%s", args, free, r.Code, r.Output())
		}
		wantUnchanged(t, dir, before, strings.Join(args, " "))
	}
}

func TestCommandOnAFullDiskSaysSoAndChangesNothing(t *testing.T) {
	t.Parallel()
	h := homeOnDisk(t)
	for _, command := range changes(t, h) {
		if command[0] != "revoke" { // which needs no room
			squeeze(t, h, h.Dir, command...)
		}
	}
	testkit.Contains(t, h.MustRun("call", "hello_say").Stdout, "I am 1.0.0")
}

func TestUsersOwnFilesSurviveAFullDisk(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	mountDisk(t, h.Work)
	testkit.WriteFile(t, filepath.Join(h.Work, ".mcp.json"), `{"mcpServers": {"other": {"command": "other"}}}`)
	testkit.WriteFile(t, filepath.Join(h.Work, ".mcprun.toml"), "# Ours.\n")
	squeeze(t, h, h.Work, "keygen", "-o", "ana", "--no-password")
	squeeze(t, h, h.Work, "pack", hello(t, "1.0.0"), "--sign-key", "ana.key", "-o", "hello.mcprun")
	squeeze(t, h, h.Work, "connect", "claude-code", "--scope", "project")
	squeeze(t, h, h.Work, "install", "memory", "--project", "--yes")
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(h.Work, ".mcp.json")), `"other"`, `"mcprun"`)
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(h.Work, ".mcprun.toml")), "# Ours.", "memory")
}

func TestPluginCanBeRemovedFromAFullDiskAndStopsAtOnce(t *testing.T) {
	t.Parallel()
	h := homeOnDisk(t)
	h.MustRun("install", hello(t, "1.0.0"), "--unsigned", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	fill(t, h.Dir, 0)
	s.MustCall("hello_say", nil)
	h.MustRun("remove", "hello")
	if result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "hello_say"}); err == nil && !result.IsError {
		t.Error("the removed plugin still runs")
	}
}

func TestWriteToAFullDiskFailsByNameAndKeepsTheOldFile(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	mountDisk(t, h.Work)
	note := testkit.WriteFile(t, filepath.Join(h.Work, "note"), "old")
	s, before := h.Connect(testkit.ClientOptions{}, "--write", h.Work), contents(t, h.Work)
	long := strings.Repeat("new ", 50_000)
	writes := []struct {
		tool      string
		arguments object
	}{
		{"fs_edit_file", object{"path": note, "edits": []object{{"oldText": "old", "newText": long}}}},
		{"fs_write_file", object{"path": note, "content": long}},
		{"fs_write_file", object{"path": note + "2", "content": long}},
	}
	fill(t, h.Work, 1)
	for _, w := range writes {
		s.MustFail(w.tool, w.arguments, noSpace)
		wantUnchanged(t, h.Work, before, w.tool)
	}
	empty(t, h.Work)
	for _, w := range writes {
		s.MustCall(w.tool, w.arguments)
	}
}

func TestMemoryAndTheLogOutliveAFullHome(t *testing.T) {
	t.Parallel()
	h := homeOnDisk(t)
	h.MustRun("install", "memory", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("memory_create_entities", entities("Ana"))
	storage := filepath.Dir(graphFile(h))
	before := contents(t, storage)

	fill(t, h.Dir, 0)
	long := strings.Repeat("Ben", 50_000)
	s.MustFail("memory_create_entities", entities(long), noSpace)
	s.MustFail("memory_add_observations", object{"observations": []object{{"entityName": "Ana", "contents": []string{"Drinks tea"}}}}, noSpace)
	wantUnchanged(t, storage, before, "the writes failed")
	for range os.Getpagesize() / 100 { // enough entries to pass the end of the log's last block
		if graph := s.MustCall("memory_read_graph", nil); !strings.Contains(graph, "Ana") || strings.Contains(graph, "Ben") || strings.Contains(graph, "tea") {
			t.Fatalf("the graph is not the one on disk: %.200s", graph)
		}
	}

	empty(t, h.Dir)
	s.MustCall("memory_create_entities", entities("Cy"))
	testkit.Contains(t, h.MustRun("call", "memory_read_graph").Stdout, "Ana", "Cy")
	testkit.Contains(t, h.MustRun("log", "--limit", "2").Stdout, "memory_create_entities", "memory_read_graph")
	must(t, s.Close())
	if warnings := strings.Count(s.Stderr(), "calls are not being logged"); warnings != 1 {
		t.Errorf("want one warning about the log, got:\n%s", s.Stderr())
	}
}

func TestModuleRunsWithNoRoomForItsCode(t *testing.T) {
	t.Parallel()
	h := homeOnDisk(t)
	h.MustRun("install", hello(t, "1.0.0"), "--unsigned", "--yes")
	cache := filepath.Join(h.Dir, "cache")
	must(t, os.Remove(cache))
	for _, temporary := range []string{t.TempDir(), h.Dir} {
		h.Env = append(h.Env, "TMPDIR="+temporary)
		for _, free := range []int{0, 1, 2, 4, 8} {
			must(t, os.RemoveAll(cache))
			fill(t, h.Dir, free)
			testkit.Contains(t, h.MustRun("call", "hello_say").Stdout, "I am 1.0.0")
			empty(t, h.Dir)
			testkit.Contains(t, h.MustRun("call", "hello_say").Stdout, "I am 1.0.0")
		}
	}
}

func TestOutputThatCannotBeWrittenFailsTheCommand(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.MustRun("install", hello(t, "1.0.0"), "--unsigned", "--yes")
	dir := t.TempDir()
	mountDisk(t, dir)
	fill(t, dir, 0)
	out, err := os.Create(filepath.Join(dir, "out"))
	must(t, err)
	defer out.Close()
	for _, args := range [][]string{{"call", "hello_say"}, {"call", "hello_say", "--json"}, {"list"}, {"list", "--json"}, {"log"}, {"log", "--json"}, {"inspect", "hello", "--json"}} {
		var stderr strings.Builder
		cmd := h.Command(args...)
		cmd.Stdout, cmd.Stderr = out, &stderr
		if err := cmd.Run(); err == nil || !strings.Contains(stderr.String(), noSpace) {
			t.Errorf("%q: %v\n%s", args, err, &stderr)
		}
	}
}
