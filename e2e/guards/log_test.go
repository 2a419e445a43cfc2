package guards

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestWhatAPluginDoesWhenItListsAgainIsLogged(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Install("bare", "--read", h.Work)
	granted := testkit.WriteFile(t, filepath.Join(h.Work, "granted.txt"), "a")
	refused := testkit.WriteFile(t, filepath.Join(h.User, "refused.txt"), "b")
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("bare_size", nil)
	if log := h.MustRun("log", "--json").Stdout; strings.Count(log, "\n") != 1 {
		t.Errorf("a call that changes no list left:\n%s", log)
	}
	s.MustCall("bare_relist", args{"paths": []string{granted, refused}})
	testkit.Contains(t, h.MustRun("log", "--json", "--denied").Stdout, `"tool":"tools/list"`, "granted.txt", "refused.txt")
}

func TestAPluginCannotPushEntriesOutOfTheLog(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Install("bare")
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("time_get_current_time", args{"timezone": "UTC"})
	s.MustCall("bare_relist", args{"paths": []string{"/the/first/denial"}})
	const calls = 300
	for range calls {
		s.MustCall("bare_flood", nil)
	}
	if info, err := os.Stat(filepath.Join(h.Dir, "audit.2.jsonl")); err == nil {
		t.Errorf("the names took more than their budget: %s", info.Name())
	}
	// Each new server has a budget of its own.
	for range 5 {
		s := h.Connect(testkit.ClientOptions{})
		for range 120 {
			s.MustCall("bare_flood", nil)
		}
	}
	if _, err := os.Stat(filepath.Join(h.Dir, "audit.5.jsonl")); err != nil {
		t.Errorf("the test wrote too little: %v", err)
	}
	log := h.MustRun("log", "--json").Stdout
	testkit.Contains(t, log, "time_get_current_time", "/the/first/denial")
	if n := strings.Count(log, `"resource":"/denied/0/`); n != calls+5*120 {
		t.Errorf("the log has the first denial of %d calls", n)
	}
}
