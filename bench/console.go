package main

import (
	"fmt"
	"time"

	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["console"] = benchConsole }

// benchConsole compares each view with the command that shows the same.
func benchConsole(b *bench) {
	const calls, plugins = 100_000, 200
	home := b.newHome()
	b.installSigned(home, plugins)
	log, start := audit.Open(home.Dir), time.Now().Add(-calls*time.Second)
	for i := range calls {
		e := audit.Entry{
			Time: start.Add(time.Duration(i) * time.Second), Client: "claude-ai", Plugin: fmt.Sprint("plugin", i%plugins), Digest: fmt.Sprintf("%064d", i%plugins),
			Confinement: "wasm", Tool: fmt.Sprint("get_record_", i%7), Risk: "read", Outcome: audit.OutcomeOK, DurationMS: 1.5, ResultBytes: i % 9000,
			Files: []string{fmt.Sprintf("/home/ana/notes/%d/note-%d.md", i%90, i)},
		}
		if i%20 == 0 {
			e.Outcome, e.Denials = audit.OutcomeDenied, []audit.Denial{{Action: "read", Resource: e.Files[0], Reason: "it is outside the granted folders", Fix: []string{"--read", e.Files[0]}}}
		}
		b.check(log.Append(e))
	}
	command := func(args ...string) side {
		return side{"the command", func() float64 { return millis(func() { home.MustRun(args...) }) }}
	}
	b.rounds = min(b.rounds, 5) // each command reads the whole log, and each console holds it
	b.compare("start to the first Activity page; `log`", "ms", 2, side{"the console", func() float64 {
		return millis(func() { testkit.Contains(b, testkit.OpenConsole(b, home.StartUI()).Get("/"), "100,000 calls") })
	}}, command("log"))

	c := testkit.OpenConsole(b, home.StartUI())
	view := func(path, want string) side {
		c.Get(path)
		return side{"the console", func() float64 { return millis(func() { testkit.Contains(b, c.Get(path), want) }) }}
	}
	b.compare("Activity with its chart, 100,000 calls; `log --summary`", "ms", 0.25, view("/", "100,000 calls"), command("log", "--summary"))
	b.compare("a search of them; `log --denied`", "ms", 0.25, view("/?text=NOTE-7770&outcome=denied", "note-77700"), command("log", "--denied"))
	b.compare("Plugins, 200 of them; `list`", "ms", 2, view("/plugins", "plugin199"), command("list"))
	b.compare("one of those; `inspect`, which reads no other", "ms", noTarget, view("/plugins/plugin7", "get_record_0"), command("inspect", "plugin7"))
}
