package console

import (
	"flag"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/testkit"
)

var update = flag.Bool("update", false, "write the README's screenshot")

// The log is a sample: real calls would show the test's temporary folders.
func TestTheReadmeScreenshot(t *testing.T) {
	f := newFixture(t)
	const lease = "/home/ana/Documents/Flat/lease.pdf"
	log, when := audit.Open(f.Dir), time.Now().Add(-50*time.Minute)
	add := func(times int, e audit.Entry) {
		for range times {
			if when = when.Add(17 * time.Second); e.Outcome == "" {
				e.Outcome = audit.OutcomeOK
			}
			e.Time = when
			check(t, log.Append(e))
		}
	}
	add(61, audit.Entry{Client: "claude-code", Plugin: "fs", Tool: "fs_read_text_file", ResultBytes: 3100})
	add(24, audit.Entry{Client: "claude-ai", Plugin: "memory", Tool: "memory_search_nodes", ResultBytes: 700})
	add(17, audit.Entry{Client: "claude-ai", Plugin: "fetch", Tool: "fetch", ResultBytes: 15_800})
	add(7, audit.Entry{Client: "claude-ai", Plugin: "documents", Tool: "documents_read", ResultBytes: 12_000})
	add(1, audit.Entry{Client: "claude-code", Plugin: "fs", Tool: "fs_search_content", ResultBytes: 900, Files: []string{"/home/ana/notes/todo.md", "/home/ana/notes/diary.md"}})
	add(1, audit.Entry{Client: "claude-ai", Plugin: "fetch", Tool: "fetch", ResultBytes: 9400, Hosts: []string{"go.dev"}})
	add(1, audit.Entry{Client: "claude-ai", Plugin: "fs", Tool: "fs_edit_file", ResultBytes: 300, Files: []string{"/home/ana/notes/diary.md"}, Change: "0"})
	add(1, audit.Entry{Client: "claude-ai", Plugin: "documents", Tool: "documents_read", Outcome: audit.OutcomeDenied, ResultBytes: 200,
		Denials: []audit.Denial{{Action: "read", Resource: lease, Reason: "it is outside the granted folders", Fix: []string{"--read", lease}}}})

	testkit.Contains(t, f.ui().Get("/"), "113 calls", "Refused in the last hour", "See change")
	if *update {
		f.inChromium("readme.mjs", args{"address": f.StartUI(), "scale": 1.5, "picture": filepath.Join(testkit.Root(), "docs", "console.png")})
	}
}
