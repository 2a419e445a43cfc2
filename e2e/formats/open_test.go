package formats

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
)

func show(path string) map[string]any { return map[string]any{"path": path} }

func TestFrozenPluginRunsAsItWasSetUp(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, h *testkit.Home) {
		h.Run("remove", "jira") // It lacks its module, of which the server would warn.
		s := h.Connect(testkit.ClientOptions{})
		todo := s.MustCall("notes_show", show("/shelf/todo.txt"))
		testkit.Contains(t, todo, "COLOUR=green", "TOKEN=", "Write to ")
		if strings.Contains(todo, "ben@example.com") {
			t.Errorf("config.toml's mask was not applied: %s", todo)
		}
		s.MustFail("notes_show", show("/shelf/door.key"), "hidden by --deny")
		testkit.Contains(t, s.MustCall("notes_show", show("/.mcprun/data/kept.txt")), "Kept across updates.")
		testkit.Contains(t, s.MustCall("notes_show", show("/.mcprun/assets/version.txt")), "This is 2.0.0.")
		testkit.Contains(t, s.MustCall("memory_read_graph", nil), "Drinks tea")
		if tools := strings.Join(s.ToolNames(), " "); strings.Contains(tools, "notes_spare") || !strings.Contains(tools, "fetch") {
			t.Errorf("the tools are %s", tools)
		}
		must(t, s.Close())
		if s.Stderr() != "" {
			t.Errorf("the server logged: %s", s.Stderr())
		}

		h.MustRun("call", "notes_wipe", "path=/shelf/todo.txt") // It was allowed always.
		h.MustFail([]string{"call", "notes_burn", "path=/shelf/todo.txt"}, "mcprun approve")
		testkit.Contains(t, h.MustRun("limit", "notes").Stdout, "1m30s", "8MiB", "50")
		testkit.Contains(t, h.MustRun("limit", "time").Stdout, "7s", "70")
		testkit.Contains(t, h.MustRun("trust", "list").Stdout, "Ana")
	})
}

func TestFrozenPreviousVersionComesBackWithItsGrant(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, h *testkit.Home) {
		h.MustRun("rollback", "notes")
		testkit.Contains(t, h.MustRun("call", "notes_show", "path=/.mcprun/assets/version.txt").Stdout, "This is 1.0.0.")
		testkit.Contains(t, h.MustRun("inspect", "notes").Stdout, "db.example.com:5432", "api.example.com/v1/")
	})
}

func TestFrozenSecretsAreFoundFromEverySource(t *testing.T) {
	t.Setenv("NOTES_PIN", "from-a-variable")
	for _, name := range archives(t) {
		st := store.Open(thaw(t, name).Dir)
		for _, want := range [][4]string{
			{"notes", "token", "not-a-real-token", "plugin"},
			{"notes", "pin", "from-a-variable", "https://api.example.com"},
			{"draft", "token", "from-a-command", "plugin"},
		} {
			p, err := st.Plugin(want[0])
			must(t, err)
			secret, err := st.Secrets(p).Secret(t.Context(), want[1])
			must(t, err)
			if got := [4]string{want[0], want[1], secret.Value, strings.Join(secret.Origins, " ")}; got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestFrozenProjectIsStillAccepted(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, h *testkit.Home) {
		h.Work = filepath.Join(h.Work, "shop")
		r := h.MustRun("call", "fs_read_text_file", "path=plan.txt")
		if !strings.Contains(r.Stdout, "Open on Monday.") || r.Stderr != "" {
			t.Errorf("reading the project's file gave: %s", r.Output())
		}
		if pending := project.Pending(store.Open(h.Dir).Project(h.Work)); pending != nil {
			t.Errorf("the project wants another sync: %v", pending)
		}
		h.MustFail([]string{"call", "memory_delete_entities", "--args", `{"entityNames": ["Ana"]}`}, "mcprun approve") // Its guards confirm writes.
	})
}

func TestFrozenLogApprovalsAndImportAreRead(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, h *testkit.Home) {
		logged := h.MustRun("log", "--json", "--all")
		if want := testkit.ReadFile(t, find(t, h, "home/audit.jsonl")); logged.Output() != want {
			t.Errorf("the log reads as\n%s\nwant\n%s", logged.Output(), want)
		}

		st := store.Open(h.Dir)
		asked, err := st.AskedApproval(strings.TrimSuffix(filepath.Base(find(t, h, "home/approvals/*.asked")), ".asked"))
		must(t, err)
		testkit.Contains(t, asked.Title+asked.Arguments[0].Value, "notes_burn", "/waits")
		var approved struct{ Key string }
		must(t, json.Unmarshal([]byte(testkit.ReadFile(t, find(t, h, "home/approvals/*.approved"))), &approved))
		if st.UseAnswer(approved.Key) == store.Deny {
			t.Error("the approval was not honoured")
		}

		h.MustRun("import", "cursor", "--undo")
		testkit.Contains(t, testkit.ReadFile(t, find(t, h, "user/.cursor/mcp.json")), "mcp-server-fetch")
		if st.Has("fetch") {
			t.Error("undoing the import left its plugin")
		}
	})
}

func TestFrozenPackageAndFolderWorkOnAnotherMachine(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, frozen *testkit.Home) {
		h := testkit.NewHome(t)
		h.Work = frozen.Work
		h.MustRun("verify", "notes-2.0.0.mcprun", "--key", "ana.pub")
		h.MustRun("install", "notes-2.0.0.mcprun", "--key", "ana.pub", "--yes")
		h.MustRun("secret", "set", "notes", "token", "--command", "echo token")
		testkit.Contains(t, h.MustRun("call", "notes_show", "path=/.mcprun/assets/version.txt").Stdout, "COLOUR=red", "This is 2.0.0.")
		testkit.Contains(t, h.MustRun("test", "draft").Output(), "1 ")

		// A project's file pins a package by this digest.
		now, err := store.Open(h.Dir).Record("notes")
		must(t, err)
		testkit.Contains(t, testkit.ReadFile(t, find(t, frozen, "home/plugins/notes.json")), now.Digest)
	})
}

// A field that is renamed or dropped would be read as empty, and lost at the next write.
func TestEveryFieldOfTheFrozenFilesSurvivesARewrite(t *testing.T) {
	forEveryArchive(t, func(t *testing.T, h *testkit.Home) {
		before := files(t, h.Dir)
		st := store.Open(h.Dir)
		shop := st.Project(filepath.Join(h.Work, "shop"))
		for _, scope := range []*store.Store{st, shop} {
			names, err := scope.Names()
			must(t, err)
			for _, name := range names {
				must(t, scope.Update(name, func(*store.Record) error { return nil }))
			}
		}
		must(t, project.Accept(shop, func(*project.Accepted) {}))
		must(t, st.Limit("time", func(*store.Overrides) {}))
		must(t, st.ChangeBundledSites("other", func([]string) []string { return []string{"other.example.com"} }))
		h.MustRun("trust", "add", "ana.pub", "--name", "Ana")
		for _, f := range before {
			if strings.HasSuffix(f.Name, ".json") {
				var old, now any
				must(t, json.Unmarshal(f.Data, &old))
				must(t, json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(h.Dir, f.Name))), &now))
				wantWithin(t, f.Name, old, now)
			}
		}
	})
}

// wantWithin fails unless the JSON value now says all that old does.
func wantWithin(t *testing.T, path string, old, now any) {
	if fields, ok := old.(map[string]any); ok {
		kept, _ := now.(map[string]any)
		for name, value := range fields {
			wantWithin(t, path+" "+name, value, kept[name])
		}
	} else if !reflect.DeepEqual(old, now) {
		t.Errorf("%s has changed from %v to %v", path, old, now)
	}
}
