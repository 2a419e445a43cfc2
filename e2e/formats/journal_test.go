package formats

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// moveJournal returns a file's data with one root in place of another of the same
// length, if the file is the journal's. A log's frames get new checksums, which are
// part of the format, and so are spelled out here.
func moveJournal(t *testing.T, name string, data []byte, from, to string) []byte {
	if !strings.HasPrefix(name, "home/journal/") {
		return data
	}
	moved := bytes.ReplaceAll(data, []byte(from), []byte(to))
	segment, isLog := strings.CutSuffix(path.Base(name), ".log")
	const firstFrame, header = 8, 9 // a kind, a length and a checksum
	for at, end := firstFrame, 0; isLog && at < len(data) && data[at] != 0; at = end {
		end = at + header + int(binary.LittleEndian.Uint32(data[at+1:]))
		checksum := func(log []byte) uint32 {
			return crc32.ChecksumIEEE(slices.Concat(binary.LittleEndian.AppendUint64([]byte(segment), uint64(at)), log[at:at+1], log[at+header:end]))
		}
		if checksum(data) != binary.LittleEndian.Uint32(data[at+5:]) {
			t.Fatalf("%s has another checksum at %d", name, at)
		}
		binary.LittleEndian.PutUint32(moved[at+5:], checksum(moved))
	}
	return moved
}

// desk is a folder before any call. Its last file is too large for the journal's log.
var desk = map[string]string{"letter.txt": "Dear Ben\n", "list.txt": "tea\nmilk\n", "old.txt": "Old.\n", "large.txt": strings.Repeat("Large. ", 50_000)}

// changeFiles leaves each kind of change in the journal, and one that is undone.
func changeFiles(t *testing.T, h *testkit.Home) {
	dir := filepath.Join(h.User, "desk")
	for name, text := range desk {
		testkit.WriteFile(t, filepath.Join(dir, name), text)
	}
	s := h.Connect(choosing("once"), "--write", dir)
	s.MustCall("memory_create_entities", map[string]any{"entities": []any{map[string]any{"name": "Ben", "entityType": "person", "observations": []any{}}}})
	s.MustCall("fs_write_file", map[string]any{"path": "letter.txt", "content": "Dear Eve\n"})
	s.MustCall("fs_edit_file", map[string]any{"path": "list.txt", "edits": []any{map[string]any{"oldText": "milk", "newText": "honey"}}})
	s.MustCall("fs_write_file", map[string]any{"path": "large.txt", "content": "Small.\n"})
	s.MustCall("fs_create_directory", show("drawer"))
	s.MustCall("fs_move_file", map[string]any{"source": "old.txt", "destination": "drawer/old.txt"})
	s.MustCall("fs_write_file", map[string]any{"path": "slip.txt", "content": "A slip.\n"})
	must(t, s.Close())
	h.MustRun("undo", "--yes")
}

func TestFrozenJournalIsShownRedoneAndUndone(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"with its index", "from its logs alone"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := thaw(t, latest)
			dir := filepath.Join(h.User, "desk")
			must(t, os.Chmod(filepath.Join(dir, "drawer"), 0o755)) // whatever the umask
			if name == "from its logs alone" {
				must(t, os.Remove(find(t, h, "home/journal/fs.*/*.idx")))
			}
			shown := h.MustRun("changes", "--diff").Stdout
			testkit.Contains(t, shown, "-Dear Ben", "+Dear Eve", "-milk", "+honey", "+Small.", "drawer/old.txt", "undone by")

			h.MustRun("undo", regexp.MustCompile(`undone by (\w+)`).FindStringSubmatch(shown)[1], "--yes")
			testkit.Contains(t, testkit.ReadFile(t, filepath.Join(dir, "slip.txt")), "A slip.")
			for range 7 {
				h.MustRun("undo", "--yes")
			}
			left := files(t, dir)
			for _, f := range left {
				if string(f.Data) != desk[f.Name] {
					t.Errorf("%s holds %.40q", f.Name, f.Data)
				}
			}
			graph := h.MustRun("call", "memory_read_graph").Stdout
			if len(left) != len(desk) || strings.Contains(graph, "Ben") || !strings.Contains(graph, "Drinks tea") {
				t.Errorf("there are %d files, and the graph is %s", len(left), graph)
			}
		})
	}
}
