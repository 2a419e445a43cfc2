package formats

import (
	"archive/zip"
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
)

var formatOne = regexp.MustCompile(`"format": ?1|(?m)^format = 1`)

// fromTheFuture returns text as a later release might write it: with format 2,
// and a field that this one does not know.
func fromTheFuture(t *testing.T, text string) string {
	t.Helper()
	switch mark := formatOne.FindString(text); {
	case mark == "":
		t.Fatalf("no format in %.200s", text)
	case mark[0] == '"':
		return strings.Replace(text, mark, `"novelty": [1], "format": 2`, 1)
	}
	return strings.Replace(text, "format = 1", "novelty = [1]\nformat = 2", 1)
}

func wantRefusal(t *testing.T, r testkit.Result, command, name string) {
	t.Helper()
	said := r.Output()
	if r.Code != 1 || !strings.Contains(said, name) || !strings.Contains(said, "format 2") || !strings.Contains(said, "upgrade mcprun") || strings.Contains(said, "damaged") {
		t.Errorf("%s: want exit code 1 and a refusal that names %s and its format; got %d:\n%s", command, name, r.Code, said)
	}
}

func TestNewerFileIsRefusedByNameAndLeftUntouched(t *testing.T) {
	t.Parallel()
	// Each file, with the commands that would read, change or delete it.
	for pattern, commands := range map[string][]string{
		"home/config.toml": {"serve", "call notes_show path=/x", "install time --yes", "secret set notes pin --env PIN"},
		"home/plugins/notes.json": {
			"call notes_show path=/x", "inspect notes", "grant notes --read .", "revoke notes", "disable notes", "limit notes --rate 1/min",
			"update notes --yes", "rollback notes", "install notes-2.0.0.mcprun --yes", "remove notes", "remove notes --purge",
		},
		"home/trust.json":           {"call notes_show path=/x", "trust list", "trust add ana.pub --name Other", "trust remove ana.pub", "install notes-2.0.0.mcprun --as twin --yes"},
		"home/secrets/notes.*.json": {"call notes_show path=/x", "secret list notes", "secret set notes pin --env PIN", "secret remove notes pin", "remove notes"},
		"home/secrets/wiki.*.json":  {"call wiki_search", "login wiki --no-browser", "logout wiki", "remove wiki"},
		"home/limits.json":          {"call time_get_current_time timezone=UTC", "limit time", "limit time --timeout 1s"},
		"home/imports.json":         {"import cursor --undo"},
		"home/journal/journal.json": {"changes", "undo --yes"},
		"work/policy.toml":          {"policy", "call memory_read_graph", "install time --yes"},
		"work/next.replaces":        {"pack hello --sign-key next.key -o hello.mcprun"},

		"home/projects/*/accepted.json":   {"sync --project shop --yes", "call fs_list_allowed_directories --project shop"},
		"home/projects/*/plugins/fs.json": {"sync --project shop --yes", "call fs_list_allowed_directories --project shop"},
		"work/shop/.mcprun.toml":          {"sync --project shop --yes", "in shop: install time --project --yes", "in shop: grant fs --deny *.pem"},
		"work/draft/plugin.toml":          {"install draft --as other --unsigned --yes", "update draft --yes", "lint draft", "test draft"},
		"work/draft/plugin.test.toml":     {"test draft"},
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			h := thaw(t, latest)
			if strings.HasSuffix(pattern, "policy.toml") {
				underPolicy(t, h)
			}
			moveWiki(t, h)
			path, work := find(t, h, pattern), h.Work
			newer := fromTheFuture(t, testkit.ReadFile(t, path))
			testkit.WriteFile(t, path, newer)
			for _, command := range commands {
				args, inShop := strings.CutPrefix(command, "in shop: ")
				if h.Work = work; inShop {
					h.Work = filepath.Join(work, "shop")
				}
				wantRefusal(t, h.Run(strings.Fields(args)...), command, filepath.Base(path))
				if testkit.ReadFile(t, path) != newer {
					t.Fatalf("%s changed the file", command)
				}
			}
		})
	}
}

func TestNewerRecordSpoilsOnlyItsPluginAndKeepsItsFiles(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	record := find(t, h, "home/plugins/notes.json")
	original := testkit.ReadFile(t, record)
	testkit.WriteFile(t, record, fromTheFuture(t, original))
	testkit.Contains(t, h.MustRun("call", "memory_read_graph").Stdout, "Ana")
	h.MustRun("remove", "draft") // This deletes the packages that no record names.
	h.MustFail([]string{"remove", "notes", "--purge"}, "format 2")

	testkit.WriteFile(t, record, original)
	h.MustRun("rollback", "notes")
	testkit.Contains(t, h.MustRun("call", "notes_show", "path=/.mcprun/data/kept.txt").Stdout, "Kept across updates.")
}

func TestNewerApprovalIsNeitherShownNorReplaced(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	call := []string{"call", "notes_burn", "path=/shelf/todo.txt"}
	id := regexp.MustCompile(`mcprun approve (\w+)`).FindStringSubmatch(h.MustFail(call).Output())[1]
	path := find(t, h, "home/approvals/"+id+".asked")
	newer := fromTheFuture(t, testkit.ReadFile(t, path))
	testkit.WriteFile(t, path, newer)
	approved := testkit.WriteFile(t, strings.TrimSuffix(path, "asked")+"approved", newer)

	wantRefusal(t, h.Run("approve", id), "approve", id+".asked")
	h.MustFail(call)
	if testkit.ReadFile(t, path) != newer || testkit.ReadFile(t, approved) != newer {
		t.Error("the call changed a newer approval")
	}
}

func TestNewerLogLineIsSkippedWithAWarningAndKept(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	path := find(t, h, "home/audit.jsonl")
	newer := fromTheFuture(t, testkit.ReadFile(t, path))
	testkit.WriteFile(t, path, newer)
	h.MustRun("call", "memory_read_graph")
	r := h.MustRun("log", "--json")
	testkit.Contains(t, r.Stderr, "newer")
	if shown := strings.Count(r.Stdout, "\n"); shown != strings.Count(newer, "\n") || !strings.HasPrefix(testkit.ReadFile(t, path), newer) {
		t.Errorf("want all lines but one, and the file kept; got:\n%s", r.Output())
	}
}

func TestNewerHeadOfTheLogAndSitesAreLeftUntouched(t *testing.T) {
	t.Parallel()
	h := thaw(t, latest)
	head, sites := find(t, h, auditHead), find(t, h, "home/sites.json")
	newer := map[string]string{head: "2" + testkit.ReadFile(t, head)[1:], sites: fromTheFuture(t, testkit.ReadFile(t, sites))}
	for path, text := range newer {
		testkit.WriteFile(t, path, text)
	}
	testkit.Contains(t, h.MustRun("call", "memory_read_graph").Stderr, "audit.head has format 2")
	wantRefusal(t, h.Run("log", "--verify"), "log --verify", "audit.head")
	st := store.Open(h.Dir)
	if st.BundledSites("fetch") != nil || st.ChangeBundledSites("fetch", func([]string) []string { return []string{"other.example.com"} }) == nil {
		t.Error("the newer sites.json was used")
	}
	for path, text := range newer {
		if testkit.ReadFile(t, path) != text {
			t.Errorf("%s has changed", path)
		}
	}
}

func TestNewerMemoryIsRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	path := find(t, h, "home/data/memory.*/memory.jsonl")
	newer := `{"format":2}` + "\n" + testkit.ReadFile(t, path)
	testkit.WriteFile(t, path, newer)
	h.MustFail([]string{"call", "memory_delete_entities", "--args", `{"entityNames": ["Ana"]}`}, "memory.jsonl", "format 2")
	if testkit.ReadFile(t, path) != newer {
		t.Error("the call changed the file")
	}
}

func TestNewerPackageIsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"plugin.toml", "catalog.json"} {
		h := thaw(t, first)
		dir := rewrite(t, h, "draft", name, func(text string) string { return fromTheFuture(t, text) })
		wantRefusal(t, h.Run("inspect", "draft"), "inspect", name)

		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for _, f := range files(t, dir) {
			out, err := archive.Create(f.Name)
			must(t, err)
			_, err = out.Write(f.Data)
			must(t, err)
		}
		must(t, archive.Close())
		testkit.WriteFile(t, filepath.Join(h.Work, "newer.mcprun"), packed.String())
		wantRefusal(t, h.Run("install", "newer.mcprun", "--as", "other", "--unsigned", "--yes"), "install", name)
	}
}
