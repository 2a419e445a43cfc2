//go:build unix

package undo

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

// newHome takes pairs of a name in its working folder and the contents.
func newHome(t *testing.T, files ...string) *testkit.Home {
	h := testkit.NewHome(t)
	for i := 0; i < len(files); i += 2 {
		testkit.WriteFile(t, filepath.Join(h.Work, files[i]), files[i+1])
	}
	return h
}

// newest returns a field of the last line that a command prints as JSON.
func newest(t *testing.T, h *testkit.Home, command, field string) string {
	var line map[string]any
	if err := json.Unmarshal([]byte(h.MustRun(command, "--json", "--limit", "1").Stdout), &line); err != nil {
		t.Fatal(err)
	}
	text, _ := line[field].(string)
	return text
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}

// answering returns a client whose user makes *choice, and whose questions go to asked.
func answering(choice *string, asked *testkit.Buffer) testkit.ClientOptions {
	return testkit.ClientOptions{Handlers: &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		_, _ = asked.Write([]byte(r.Params.Message + "\n"))
		return &mcp.ElicitResult{Action: "accept", Content: args{"choice": *choice}}, nil
	}}}
}

func TestThePage(t *testing.T) {
	t.Parallel()
	printed := testkit.RunDoc(t, testkit.NewHome(t), "docs/undo.md")
	testkit.Contains(t, printed, "-Dear diary\n+oops", "Undone.", "\nDear diary\n")
}

func TestTheCommands(t *testing.T) {
	t.Parallel()
	h := newHome(t, "diary", "dear\n", "src/a\x1b[2J", "a\x1b[2J\n", "src/b", "b\n", "app/.env", "KEY", "app/main", "main")
	if err := os.Symlink("../..", h.Work+"/src/out"); err != nil {
		t.Fatal(err)
	}
	before, s := testkit.Tree(t, h.Work), h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	s.MustCall("fs_read_text_file", args{"path": "diary"})
	s.MustFail("fs_delete", args{"path": "src"}, "recursive")
	s.MustFail("fs_delete", args{"path": "app", "recursive": true}, "hidden or protected", "Nothing was deleted")
	s.MustFail("fs_delete", args{"path": ".", "recursive": true}, "granted path")
	s.MustFail("fs_delete", args{"path": "absent"}, "no such file")
	h.MustFail([]string{"undo", "--yes"}, "nothing to undo")

	s.MustCall("fs_write_file", args{"path": "diary", "content": "oops\n"})
	written := newest(t, h, "log", "change")
	testkit.Contains(t, s.MustCall("fs_delete", args{"path": "src", "recursive": true}), "3 paths")
	testkit.Contains(t, h.MustRun("changes", written).Stdout, "fs_write_file", "-dear\n+oops\n")
	lacks(t, h.MustRun("changes").Stdout+h.MustRun("changes", "--diff").Stdout+h.MustRun("undo", "--dry-run").Output(), "\x1b")
	h.MustFail([]string{"undo"}, "--yes")
	h.MustFail([]string{"undo", "ffffffffffff", "--yes"}, "no such change")

	testkit.WriteFile(t, h.Work+"/diary", "mine\n")
	edited := testkit.Tree(t, h.Work)
	h.MustFail([]string{"undo", "--since", "5m", "--yes"}, h.Work+"/diary has been changed since", "--force")
	testkit.SameTree(t, h.Work, edited)
	h.MustRun("undo", "--since", "5m", "--yes", "--force")
	testkit.SameTree(t, h.Work, before)
	h.MustRun("undo", newest(t, h, "changes", "id"), "--yes")
	testkit.SameTree(t, h.Work, edited)
}

func TestADeletedMemoryComesBackInARunningServer(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.MustRun("install", "memory", "--yes")
	s := h.Connect(answering(new("once"), new(testkit.Buffer)))
	s.MustCall("memory_create_entities", args{"entities": []args{{"name": "Ana", "entityType": "person", "observations": []string{"likes tea"}}}})
	s.MustCall("memory_delete_entities", args{"entityNames": []string{"Ana"}})
	lacks(t, s.MustCall("memory_read_graph", nil)+s.MustCall("mcprun_changes", args{"id": newest(t, h, "changes", "id")}), "tea", h.Dir)
	testkit.Contains(t, h.MustRun("changes", "--diff", "-n", "1").Stdout, "likes tea")
	h.MustRun("undo", "--yes")
	testkit.Contains(t, s.MustCall("memory_read_graph", nil), "likes tea")

	// A purge deletes the copies too.
	h.MustRun("remove", "memory", "--purge")
	lacks(t, h.MustRun("changes", "--diff").Stdout, "likes tea")
}

func TestTheModelReachesItsOwnChangesWithinTheGrantAsItStands(t *testing.T) {
	t.Parallel()
	const token = "tok-5f3a9c1e7b"
	h := newHome(t, "plain", "key "+token+"\nold line\n", "salaries", "classified\n", "d/a", "a")
	h.MustRun("install", "fs", "--write", h.Work, "--yes")
	h.MustRun("install", "github", "--yes")
	if r := h.RunInput(token, "secret", "set", "github", "token"); r.Code != 0 {
		t.Fatal(r.Output())
	}
	s, other := h.Connect(testkit.ClientOptions{}), h.Connect(testkit.ClientOptions{})
	change := func(tool string, a args) string {
		s.MustCall(tool, a)
		return newest(t, h, "changes", "id")
	}
	plain, hidden := change("fs_write_file", args{"path": "plain", "content": "new"}), change("fs_delete", args{"path": "salaries"})
	moved := change("fs_move_file", args{"source": "d", "destination": "e"})
	testkit.Contains(t, s.MustCall("mcprun_changes", args{"id": hidden}), "-classified")
	lacks(t, other.MustCall("mcprun_changes", nil), plain)
	other.MustFail("mcprun_undo", args{"id": plain}, "no change")
	s.MustFail("fs_list_directory", args{"path": h.Dir + "/journal"}, "may not read")

	h.MustRun("grant", "fs", "--deny", "salaries")
	testkit.WriteFile(t, h.Work+"/e/.env", "KEY")
	before := testkit.Tree(t, h.Work)
	shown := s.MustCall("mcprun_changes", nil) + s.MustCall("mcprun_changes", args{"id": hidden}) + s.MustCall("mcprun_changes", args{"id": plain}) +
		s.MustFail("mcprun_undo", args{"id": hidden}, "may no longer reach") + s.MustFail("mcprun_undo", args{"id": moved}, "hidden or protected") +
		s.MustFail("mcprun_undo", args{"change": plain}, "Nothing was changed") + s.MustFail("mcprun_undo", args{"which": plain}, "nothing was undone")
	testkit.Contains(t, shown, plain, "-old line")
	lacks(t, shown, "salaries", "classified", token)
	testkit.SameTree(t, h.Work, before)

	h.Configure(`confirm = "write"`)
	s.MustFail("mcprun_undo", args{"id": plain}, "confirm")
	h.Configure("")
	testkit.Eventually(t, "the undo needs no confirmation", func() bool { return !s.Call("mcprun_undo", args{"id": plain}).IsError })
	testkit.Contains(t, testkit.ReadFile(t, h.Work+"/plain"), token)
	if newest(t, h, "log", "change") != newest(t, h, "changes", "id") || newest(t, h, "log", "tool") != "mcprun_undo" {
		t.Errorf("the undo is not in the log:\n%s", h.MustRun("log").Stdout)
	}
}

func TestAConfirmationShowsADiff(t *testing.T) {
	t.Parallel()
	h, asked := newHome(t, "a", "one\ntwo\n", ".env", "KEY=classified\n"), new(testkit.Buffer)
	h.Configure(`confirm = "write"`)
	s := h.Connect(answering(new("once"), asked), "--write", h.Work)
	s.MustCall("fs_edit_file", args{"path": "a", "edits": []args{{"oldText": "one\ntwo", "newText": "one\n\"2\"\u202e", "replaceAll": true}}})
	s.MustCall("fs_write_file", args{"path": "a", "content": "one\nthree\n"})
	s.MustFail("fs_write_file", args{"path": ".env", "content": "x"})
	s.MustCall("mcprun_undo", nil)
	testkit.Contains(t, asked.String(), "wherever it occurs @@\n one\n-two\n+\"2\"\\u202e\n", " one\n-\"2\"\\u202e\n+three\n", "Run mcprun_undo?", "modified "+h.Work+"/a")
	lacks(t, asked.String(), "oldText", "classified")
}

func TestAChangeThatCannotBeKeptWaitsForTheUser(t *testing.T) {
	t.Parallel()
	big := strings.Repeat("x", 2<<20)
	h, asked, choice := newHome(t, "big", big, "small", "old"), new(testkit.Buffer), "deny"
	h.Configure(`undo = { size = "1 MB", keep = "2 Weeks" }`)
	h.MustFail([]string{"call", "fs_delete", "path=big", "--write", h.Work}, "could not be undone", "approve")
	s := h.Connect(answering(&choice, asked), "--write", h.Work)
	s.MustCall("fs_write_file", args{"path": "small", "content": "new"})
	s.MustFail("fs_write_file", args{"path": "big", "content": "new"}, "did not allow")
	if testkit.ReadFile(t, h.Work+"/big") != big || strings.Count(asked.String(), "cannot be undone") != 1 {
		t.Fatalf("the user was asked: %s", asked)
	}
	choice = "once"
	s.MustCall("fs_write_file", args{"path": "big", "content": "new"})
	h.MustFail([]string{"undo", "--yes"}, "without a copy being kept")

	h.Configure(`undo.size = 0`)
	h.MustRun("call", "fs_delete", "path=small", "--write", h.Work)
	lacks(t, h.MustRun("changes").Stdout, "fs_delete")
	for _, wrong := range []string{`undo.size = 500`, `undo.size = "-1GiB"`, `undo.keep = 30`, `undo.keep = "soon"`, `undo.sise = "1GiB"`} {
		h.Configure(wrong)
		h.MustFail([]string{"changes"}, "config.toml", "line 1")
	}
}
