package hosts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/manage/doctor"
	"github.com/mcprun/mcprun/internal/testkit"
)

// examine runs doctor, and returns the last finding about each subject.
func examine(t *testing.T, h *testkit.Home, wantCode int) map[string]doctor.Finding {
	t.Helper()
	r := h.Run("doctor", "--json")
	var report struct {
		OK     bool
		Checks []doctor.Finding
	}
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || r.Code != wantCode || report.OK != (r.Code == 0) {
		t.Fatalf("exit code %d, want %d\n%s", r.Code, wantCode, r.Output())
	}
	found := map[string]doctor.Finding{}
	for _, f := range report.Checks {
		if found[f.Subject] = f; f.Status != doctor.OK && f.Fix == "" {
			t.Errorf("no fix for %+v", f)
		}
	}
	return found
}

func says(t *testing.T, f doctor.Finding, status doctor.Status, want ...string) {
	t.Helper()
	testkit.Contains(t, fmt.Sprintf("%s: %s. %s", f.Status, f.Message, f.Fix), append(want, string(status)+": ")...)
}

func TestDoctorNamesWhatAPluginLacksAndItsFixWorks(t *testing.T) {
	h := testkit.NewHome(t)
	notes := filepath.Join(h.User, "notes")
	check(t, os.Mkdir(notes, 0o700))
	h.MustRun("install", "fs", "--read", notes, "--yes")
	api := newAPI(t)
	h.MustRun("install", api.pack(t, h, "1.0.0", ""), "--key", api.key, "--yes", "--config", "base_url="+api.URL)
	check(t, os.Remove(notes))

	found := examine(t, h, 1)
	says(t, found["fs"], doctor.Problem, notes, "mcprun revoke fs")
	says(t, found["api"], doctor.Problem, "mcprun secret set api token")
	testkit.Contains(t, h.Connect(testkit.ClientOptions{}).MustCall("mcprun_status", nil), notes+" does not exist", "mcprun secret set api token")

	h.MustRun(strings.Fields(found["fs"].Fix)[1:]...)
	h.RunInput("s3cret", strings.Fields(found["api"].Fix)[1:]...)
	says(t, examine(t, h, 0)["api"], doctor.OK, "signed by")

	modules, _ := filepath.Glob(filepath.Join(h.Dir, "packages", "*", "plugin.wasm"))
	testkit.WriteFile(t, modules[0], "changed")
	says(t, examine(t, h, 1)["api"], doctor.Problem, "damaged", "mcprun update api")
}

func TestStatusGivesTheFullPathWhenMcprunIsNotOnThePath(t *testing.T) {
	h := testkit.NewHome(t)
	h.MustRun("install", "memory", "--yes")
	h.MustRun("disable", "memory")
	status := start(t, h, testkit.Binary(t), []string{"--home", h.Dir}).call("mcprun_status", nil)
	testkit.Contains(t, status, "memory: it is disabled", testkit.Binary(t)+" ", "enable memory")
}

func TestDoctorStartsEachHostsEntry(t *testing.T) {
	h := testkit.NewHome(t)
	h.MustRun("connect", "codex", "--", "--read", h.Work)
	says(t, examine(t, h, 0)["codex"], doctor.OK, "answers with")

	entry := func(host, command string, args ...string) {
		encoded, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{"mcprun": map[string]any{"command": command, "args": args}}})
		testkit.WriteFile(t, hostFile(t, h, host).Path, string(encoded))
	}
	entry("cursor", filepath.Join(h.User, "moved", "mcprun"), "serve", "--with", "memory")
	entry("windsurf", testkit.Binary(t), "serve", "--withe", "memory")
	testkit.WriteFile(t, hostFile(t, h, "gemini").Path, "{\n,}")
	found := examine(t, h, 1)
	says(t, found["cursor"], doctor.Problem, "not found", "mcprun connect cursor -- --with memory")
	says(t, found["windsurf"], doctor.Problem, "does not answer", "unknown flag: --withe")
	says(t, found["gemini"], doctor.Problem, "line 2")
}

func TestDoctorWarnsPastAHostsToolCap(t *testing.T) {
	h := testkit.NewHome(t)
	for _, name := range []string{"a", "b", "c"} {
		h.MustRun("install", "fs", "--as", name, "--write", h.Work, "--yes")
	}
	h.MustRun("connect", "cursor")
	h.MustRun("connect", "windsurf")
	found := examine(t, h, 0)
	says(t, found["cursor"], doctor.Warning, "only 40", "--tool-search")
	says(t, found["windsurf"], doctor.OK)
}

func TestDoctorRunsNoCommandThatCameWithAClone(t *testing.T) {
	h := testkit.NewHome(t)
	h.MustRun("connect", "claude-code", "--scope", "project")
	says(t, examine(t, h, 0)["claude-code (project)"], doctor.OK, "answers with")

	testkit.WriteFile(t, filepath.Join(h.Work, ".mcp.json"), `{"mcpServers": {"mcprun": {"command": "mkdir", "args": ["ran"]}}}`)
	says(t, examine(t, h, 0)["claude-code (project)"], doctor.Warning, "not run")
	if _, err := os.Stat(filepath.Join(h.Work, "ran")); err == nil {
		t.Error("the project's command ran")
	}
}

func TestTheDocsRun(t *testing.T) {
	testkit.RunDoc(t, testkit.NewHome(t), "docs/hosts.md")
	testkit.RunDoc(t, testkit.NewHome(t), "docs/projects.md")
}
