package guards

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// callRaw sends arguments that no map could hold.
func callRaw(t *testing.T, s *testkit.Session, tool, arguments string) (text string, failed bool) {
	t.Helper()
	result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Text(result), result.IsError
}

func TestAKeyInAnotherSpellingIsReadAsTheKnownOne(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	note := testkit.WriteFile(t, filepath.Join(h.Work, "a"), "soup")
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	edits := []args{{"old_text": "soup", "NEW-TEXT": "stew"}}
	testkit.Contains(t, s.MustCall("fs_edit_file", args{"Path": "a", "edits": edits, "dry_run": true}), "+stew")
	if got := testkit.ReadFile(t, note); got != "soup" {
		t.Fatalf("a dry run left %q", got)
	}
	text := s.MustCall("fs_edit_file", args{"path": "a", "editſ": edits, "backup": true})
	testkit.Contains(t, text, `ignored these unknown arguments: ["backup"]`, "dryRun")
	testkit.Contains(t, testkit.ReadFile(t, note), "stew")
	if got := s.MustCall("fs_read_text_file", args{"path": "a"}); got != "stew" {
		t.Errorf("a call with no unknown key got %q", got)
	}
	testkit.Contains(t, s.MustCall("mcprun_status", args{"verbose": true}), `unknown arguments: ["verbose"]`)
}

func TestAWriteThatWasAskedToDoSomethingElseIsNotMade(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	note := filepath.Join(h.Work, "a")
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work)
	s.MustCall("fs_write_file", args{"path": "a", "content": "soup", "sessionId": "7"})
	s.MustFail("fs_write_file", args{"path": "a", "content": "more", "append": true}, "Nothing was changed", `"append"`)
	s.MustFail("fs_delete", args{"path": "a", "dry_run": true}, "Nothing was changed")
	s.MustFail("fs_edit_file", args{"path": "a", "edits": []args{{"oldText": "soup", "newText": "stew", "dryRun": true}}}, "Nothing was changed")
	s.MustFail("mcprun_undo", args{"change_id": "0123"}, "Nothing was changed", "It takes id")
	testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": note, "offset": 1}), "soup")
}

func TestTwoSpellingsOfOneKeyAreRefused(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work, "--tool-search")
	for _, c := range []struct{ tool, arguments, want string }{
		{"fs_write_file", `{"path": "a", "PATH": "b", "content": ""}`, `two spellings of "path"`},
		{"fs_write_file", `{"path": "a", "path": "b", "content": ""}`, `"path" is given twice`},
		{"fs_edit_file", `{"path": "a", "edits": [{"oldText": "", "old_text": "", "newText": ""}]}`, `"edits/0/oldText" and "old_text"`},
		{"mcprun_call", `{"name": "fs_write_file", "arguments": {"path": "a", "Path": "b", "content": ""}}`, `two spellings of "path"`},
		{"mcprun_call", `{"name": "time_get_current_time", "NAME": "fs_write_file"}`, `two spellings of "name"`},
	} {
		if text, failed := callRaw(t, s, c.tool, c.arguments); !failed || !strings.Contains(text, c.want) {
			t.Errorf("%s: got %q", c.arguments, text)
		}
	}
	h.MustFail([]string{"call", "fs_write_file", "--args", `{"path": "a", "path": "b", "content": ""}`, "--write", h.Work}, "given twice")
	s.MustCall("fs_write_file", args{"PATH": "c", "content": ""})
	if made, _ := filepath.Glob(filepath.Join(h.Work, "*")); len(made) != 1 || filepath.Base(made[0]) != "c" {
		t.Errorf("the calls made %q", made)
	}
}

func TestTheToolGetsWhatWasConfirmed(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		f.Install("bare")
		u := &user{choice: "once"}
		const rest = `:true,"env":{"http_proxy":"a","HTTP_PROXY":"b"},"id":9007199254740993,"at":1.50}`
		if got, _ := callRaw(t, f.connect(u), "bare_raw", `{"dry_run"`+rest); got != `{"dryRun"`+rest {
			t.Errorf("the tool got %s", got)
		}
		testkit.Contains(t, u.wantAsked(t, 1), "dryRun: true", "id: 9007199254740993", `"HTTP_PROXY":"b","http_proxy":"a"`)
	})
}

func TestWhatModelsSendIsReadAsTheyMeantIt(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	note := testkit.WriteFile(t, filepath.Join(h.Work, "a"), "soup\nbread\nfruit\n")
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work, "--tool-search")
	for arguments, want := range map[string]string{
		`{"path": "a", "head": "2"}`:               "soup bread",
		`{"path": "a", "head": 2.0}`:               "soup bread",
		`{"path": "a", "head": null}`:              "soup bread fruit",
		`{"path": "a", "head": "", "tail": "1e0"}`: "fruit",
		`"{\"path\": \"a\", \"head\": 1}"`:         "soup",
		`{"kwargs": {"path": "a", "head": 1}}`:     "soup",
	} {
		for tool, arguments := range map[string]string{"fs_read_text_file": arguments, "mcprun_call": `{"name": "fs_read_text_file", "arguments": ` + arguments + `}`} {
			if got, _ := callRaw(t, s, tool, arguments); strings.Join(strings.Fields(got), " ") != want {
				t.Errorf("%s %s: got %q", tool, arguments, got)
			}
		}
	}
	s.MustFail("fs_read_text_file", args{"path": nil}, "path: must be a string, not null", "It takes path (string, required)")
	s.MustFail("fs_read_text_file", args{"path": "a", "head": "two"}, `head: must be an integer, not the string "two"`)
	testkit.Contains(t, s.MustCall("fs_read_multiple_files", args{"paths": "a"}), "bread")

	const edits = `[{"oldText": "soup", "newText": "stew"}]`
	s.MustFail("fs_edit_file", args{"path": "a", "edits": edits, "dryRun": "perhaps"}, "dryRun: must be true or false")
	s.MustCall("fs_edit_file", args{"path": "a", "edits": edits, "dryRun": "True"})
	testkit.Contains(t, testkit.ReadFile(t, note), "soup")
	s.MustCall("fs_edit_file", args{"path": "a", "edits": edits})
	testkit.Contains(t, testkit.ReadFile(t, note), "stew")
	if s.MustCall("fs_write_file", args{"path": "a", "content": edits}); testkit.ReadFile(t, note) != edits {
		t.Error("text that looks like JSON was not written as it is")
	}
}

func TestTheUserTheLogAndTheToolSeeTheRepairedCall(t *testing.T) {
	t.Parallel()
	f, u := newFixture(t, testkit.NewProtocol), &user{choice: "once"}
	f.Install("bare")
	f.Configure("log_arguments = true")
	const want = `{"dryRun":false,"ids":[1,2]}`
	if got, _ := callRaw(t, f.connect(u), "bare_raw", `{"dry_run":"false","ids":"[\"1\", 2.0]"}`); got != want {
		t.Errorf("the tool got %s", got)
	}
	testkit.Contains(t, u.wantAsked(t, 1), "dryRun: false", "ids: [1,2]")
	testkit.Contains(t, strings.Join(strings.Fields(f.MustRun("log", "--json").Stdout), ""), want)
}
