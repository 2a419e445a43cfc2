package network

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/testkit"
)

func logged(t *testing.T, h *testkit.Home, flags ...string) (entries []audit.Entry) {
	t.Helper()
	for line := range strings.Lines(h.MustRun(append([]string{"log", "--json"}, flags...)...).Stdout) {
		var entry audit.Entry
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		entries = append(entries, entry)
	}
	return entries
}

func TestTheLogHasEachCallButNoArguments(t *testing.T) {
	t.Parallel()
	granted, other := newSite(t), newSite(t)
	h := withGuest(t, "--http", granted.URL)
	h.MustRun("install", "memory", "--yes")
	s := connect(h)
	text := s.MustCall("net_send", arguments{"target": granted.URL + "/?q=diary", "method": "POST", "text": "diary"})
	s.MustFail("net_get", arguments{"target": other.URL + "/a?q=diary"})
	s.MustFail("net_get", arguments{"millis": "diary"})
	s.MustCall("memory_read_graph", nil)

	entries := logged(t, h)
	var outcomes []string
	for _, e := range entries {
		outcomes = append(outcomes, e.Tool+" "+e.Risk+" "+e.Outcome)
	}
	equal(t, strings.Join(outcomes, "; "), "net_send write ok; net_get read denied; net_get read error; memory_read_graph read ok")
	if e := entries[0]; e.Plugin != "net" || len(e.Digest) < 64 || e.DurationMS <= 0 || e.ResultBytes != len(text) || !slices.Equal(e.Hosts, []string{granted.Listener.Addr().String()}) {
		t.Errorf("the first entry is %+v", e)
	}
	lacks(t, h.MustRun("log", "--json").Stdout, "diary")
	if denied := logged(t, h, "--denied"); len(denied) != 1 || denied[0].Denials[0].Resource != "GET "+other.URL+"/a" {
		t.Errorf("--denied gave %+v", denied)
	}
	if only := logged(t, h, "--plugin", "memory"); len(only) != 1 || only[0].Digest == "" {
		t.Errorf("--plugin gave %+v", only)
	}
	testkit.Contains(t, h.MustRun("log").Stdout, "OUTCOME", "may not reach GET "+other.URL)
	testkit.Contains(t, h.MustRun("log", "--summary", "--json").Stdout, `"tool":"net_get","calls":2,"failed":2,"denied":1`)
}

func TestACallToAToolThatIsNotOfferedIsLoggedAsDenied(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.MustFail([]string{"call", "fs_write_file", "path=a", "content=b", "--read", h.Work}, "only read-only folders")
	if denied := logged(t, h, "--denied"); len(denied) != 1 || denied[0].Tool != "fs_write_file" || denied[0].Outcome != "denied" {
		t.Errorf("--denied gave %+v", denied)
	}
}

func TestFollowShowsCallsAsTheyHappen(t *testing.T) {
	t.Parallel()
	h := withGuest(t)
	var output testkit.Buffer
	follow := h.Command("log", "--follow")
	follow.Stdout = &output
	if err := follow.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()
	testkit.Eventually(t, "the header is shown", func() bool { return strings.Contains(output.String(), "OUTCOME") })
	h.MustRun("call", "net_count")
	testkit.Eventually(t, "the call is shown", func() bool { return strings.Contains(output.String(), "net_count") })
}
