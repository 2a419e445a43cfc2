// Package files_test checks the file gate and the fs and time plugins through the built binary.
package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix's links, modes and programs")
	}
}

func editOf(path, old, replacement string) args {
	return args{"path": path, "edits": []args{{"oldText": old, "newText": replacement}}}
}

func TestEditsAndMovesLoseNothing(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	h := testkit.NewHome(t)
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	file := func(name, text string) string { return testkit.WriteFile(t, filepath.Join(h.Work, name), text) }

	literal := file("literal", "X")
	s.MustCall("fs_edit_file", editOf(literal, "X", "$$5 $& $1"))
	equal(t, testkit.ReadFile(t, literal), "$$5 $& $1")

	crlf := file("crlf", "a\r\nb\r\n")
	s.MustCall("fs_edit_file", editOf("crlf", "b", "c"))
	equal(t, testkit.ReadFile(t, crlf), "a\r\nc\r\n")

	twice := file("twice", "x x")
	s.MustFail("fs_edit_file", editOf(twice, "x", "y"), "2 matches")
	equal(t, testkit.ReadFile(t, twice), "x x")

	script := file("script", "old")
	must(t, os.Chmod(script, 0o755))
	s.MustCall("fs_edit_file", editOf(script, "old", "new"))
	s.MustCall("fs_write_file", args{"path": script, "content": "newer"})
	info, err := os.Stat(script)
	must(t, err)
	equal(t, info.Mode(), 0o755)

	a, b := file("a", "first"), file("b", "second")
	s.MustFail("fs_move_file", args{"source": a, "destination": b}, "already exists")
	equal(t, testkit.ReadFile(t, a)+testkit.ReadFile(t, b), "firstsecond")
}

func TestConcurrentEditsOfOneFileAreAllKept(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	h := testkit.NewHome(t)
	name := testkit.WriteFile(t, filepath.Join(h.Work, "list"), "end\n")
	var edits sync.WaitGroup
	for server := range 2 {
		s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
		for i := range 16 {
			edits.Go(func() {
				edit := editOf(name, "end", fmt.Sprintf("item %d.%d\nend", server, i))
				if result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "fs_edit_file", Arguments: edit}); err != nil || result.IsError {
					t.Errorf("an edit failed: %v, %v", result, err)
				}
			})
		}
	}
	edits.Wait()
	equal(t, strings.Count(testkit.ReadFile(t, name), "item"), 32)
}

func TestALookAlikeNameIsFoundAndNeverRenamed(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" {
		t.Skip("the file system itself takes these names for one")
	}
	h := testkit.NewHome(t)
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	decomposed := testkit.WriteFile(t, filepath.Join(h.Work, "u\u0308ber", "e\u0301.txt"), "old")
	const asked = "\u00fcber/\u00e9.txt"
	equal(t, s.MustCall("fs_read_text_file", args{"path": asked}), "old")
	s.MustCall("fs_edit_file", editOf(asked, "old", "new"))
	s.MustCall("fs_write_file", args{"path": asked, "content": "newer"})
	equal(t, testkit.ReadFile(t, decomposed), "newer")
	equal(t, s.MustCall("fs_list_directory", args{"path": "\u00fcber"}), "[FILE] e\u0301.txt")

	testkit.WriteFile(t, filepath.Join(h.Work, "u\u0308ber", "\u00e9.txt"), "exact")
	equal(t, s.MustCall("fs_read_text_file", args{"path": asked}), "exact")

	testkit.WriteFile(t, filepath.Join(h.Work, "A\u030a"), "")
	testkit.WriteFile(t, filepath.Join(h.Work, "\u212b"), "")
	s.MustFail("fs_read_text_file", args{"path": "\u00c5"}, "several names")
}

func TestEverySpellingOfAGrantGivesTheSameAnswer(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	h := testkit.NewHome(t)
	real := testkit.WriteFile(t, filepath.Join(h.Work, "real", "todo.md"), "milk")
	must(t, os.Symlink(filepath.Dir(real), filepath.Join(h.User, "notes")))
	h.Work = "/"
	s := h.Connect(testkit.ClientOptions{}, "--read", "~/notes")
	for _, path := range []string{real, h.User + "/notes/todo.md", "~/notes/todo.md", "todo.md"} {
		equal(t, s.MustCall("fs_read_text_file", args{"path": path}), "milk")
	}
}

func TestAClientsRootsGrantNothing(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	h := testkit.NewHome(t)
	a, b := testkit.WriteFile(t, h.Work+"/a/f", "a"), testkit.WriteFile(t, h.Work+"/b/f", "b")
	s := h.Connect(testkit.ClientOptions{Protocol: testkit.OldProtocol, Roots: []*mcp.Root{{URI: "file://" + h.Work + "/b"}}}, "--read", h.Work+"/a")
	equal(t, s.MustCall("fs_read_text_file", args{"path": a}), "a")
	s.MustFail("fs_read_text_file", args{"path": b}, "fs may not read "+b, "--read "+b)
}

func TestAGrantOfOneFileHidesItsNeighbours(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	h := testkit.NewHome(t)
	a, b := testkit.WriteFile(t, h.Work+"/d/a", "one"), testkit.WriteFile(t, h.Work+"/d/b", "two")
	s := h.Connect(testkit.ClientOptions{}, "--write", a)
	s.MustCall("fs_edit_file", editOf(a, "one", "1"))
	equal(t, s.MustCall("fs_read_text_file", args{"path": "a"}), "1")
	refusal := s.MustFail("fs_get_file_info", args{"path": b}, "outside")
	must(t, os.Remove(b))
	equal(t, s.MustFail("fs_get_file_info", args{"path": b}), refusal)
	s.MustFail("fs_list_directory", args{"path": h.Work + "/d"}, "outside")
}

func TestSearchAndTreeSkipWhatGitIgnoresAndSaySo(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	for i := range 5000 {
		testkit.WriteFile(t, filepath.Join(h.Work, ".git", "objects", fmt.Sprint(i, ".txt")), "needle")
	}
	testkit.WriteFile(t, filepath.Join(h.Work, "src", "one.txt"), "needle")
	s := h.Connect(testkit.ClientOptions{}, "--read", h.Work)
	for tool, pattern := range map[string]args{"fs_directory_tree": {}, "fs_search_files": {"pattern": "**/*.txt"}, "fs_search_content": {"pattern": "needle"}} {
		pattern["path"] = "."
		got := s.MustCall(tool, pattern)
		testkit.Contains(t, got, "one.txt", "git ignores (.git)")
		equal(t, strings.Count(got, ".txt"), 1)
	}
	testkit.Contains(t, s.MustCall("fs_search_content", args{"path": ".", "pattern": "needle", "mode": "count", "includeIgnored": true}), "5001 occurrences")
}

func TestWritingToolsNeedAWriteGrant(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	h := testkit.NewHome(t)
	names := h.Connect(testkit.ClientOptions{}, "--read", h.Work).ToolNames()
	s := h.Connect(testkit.ClientOptions{}, "--read", h.Work, "--write", h.User)
	added := slices.DeleteFunc(s.ToolNames(), func(name string) bool { return slices.Contains(names, name) })
	slices.Sort(added)
	equal(t, fmt.Sprint(added), "[fs_create_directory fs_delete fs_edit_file fs_move_file fs_write_file mcprun_changes mcprun_undo]")
	s.MustFail("fs_write_file", args{"path": "new", "content": ""}, "fs may not write "+h.Work+"/new", "granted read-only", "--write "+h.Work)
	s.MustCall("fs_write_file", args{"path": "~/new", "content": ""})
}

func TestGrantedFilesAreResources(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "my notes.md"), "milk")
	testkit.WriteFile(t, filepath.Join(h.Work, ".env"), "key")
	s := h.Connect(testkit.ClientOptions{}, "--read", h.Work)
	listed, err := s.ListResources(t.Context(), nil)
	must(t, err)
	if len(listed.Resources) != 1 {
		t.Fatalf("listed %v", listed.Resources)
	}
	uri := listed.Resources[0].URI
	read, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	must(t, err)
	equal(t, read.Contents[0].Text+" "+read.Contents[0].MIMEType, "milk text/markdown")
	if _, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: strings.Replace(uri, "my%20notes.md", ".env", 1)}); err == nil {
		t.Error("a hidden file was read as a resource")
	}
}

func TestTimeSaysWhichZoneItUses(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Env = append(h.Env, "TZ=EDT")
	s := h.Connect(testkit.ClientOptions{})
	testkit.Contains(t, s.MustCall("time_get_current_time", nil), `"timezone":"UTC"`, "EDT")
	// A guest cannot reach the machine's zone files, so this is the built-in data.
	testkit.Contains(t, s.MustCall("time_convert_time", args{
		"source_timezone": "America/New_York", "time": "16:30", "target_timezone": "Asia/Kathmandu", "date": "2026-07-01",
	}), "2026-07-02T02:15:00+05:45", "+9.75h")
	equal(t, strings.Contains(s.MustFail("time_get_current_time", args{"timezone": "Mars/Olympus"}, "IANA"), "may not"), false)
}

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	testkit.Contains(t, testkit.RunDoc(t, testkit.NewHome(t), "docs/files.md"), "3 occurrences on 2 lines in 2 of 2 files", "+Buy oat milk")
	testkit.Contains(t, testkit.RunDoc(t, testkit.NewHome(t), "docs/bundled.md#time"), "+9.0h")
}
