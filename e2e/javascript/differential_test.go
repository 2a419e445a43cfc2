package javascript

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A suite is a folder of testdata whose index.mjs hands its scenarios to
// serve, of testdata/scenarios.mjs. Each must give the same JSON on Node and in
// the sandbox.
type suite struct {
	folder string
	// capabilities holds lines for that table of the manifest, beside files.
	capabilities string
	// flags are for install, beside the grant of the scenarios' folders.
	flags []string
	// config is the user's config.toml.
	config string
	// given goes to every scenario, with dir, an empty folder of its own.
	given args
}

// compare runs each scenario on both sides, as a subtest of its name.
func (su suite) compare(t *testing.T) {
	t.Helper()
	dir := project(t, su.folder, filepath.Join(t.TempDir(), su.folder))
	testkit.WriteFile(t, filepath.Join(dir, "scenarios.mjs"), testkit.ReadFile(t, "testdata/scenarios.mjs"))
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), `name = "suite"
version = "1.0.0"
description = "Runs scenarios."
abi = "quickjs"
[build]
entry = "index.mjs"
[capabilities]
files = "write"
`+su.capabilities)
	granted, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	h := newHome(t)
	h.Configure(su.config)
	h.MustRun("build", dir)
	h.MustRun(append([]string{"install", dir, "--unsigned", "--yes", "--write", granted}, su.flags...)...)
	h.MustRun("limit", "suite", "--timeout", "5m") // the machine may be busy
	sandbox, node := h.Connect(testkit.ClientOptions{}), onNode(t, nil, filepath.Join(dir, "index.mjs"))

	names := strings.Fields(sandbox.MustCall("suite_scenario", args{}))
	if len(names) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			call := func(side string) args {
				folder := filepath.Join(granted, side, name)
				check(t, os.MkdirAll(folder, 0o777))
				return args{"name": name, "dir": folder, "given": su.given}
			}
			want := answer(t, node, "scenario", call("node"))
			if strings.HasPrefix(want, "error") {
				t.Fatalf("it fails on Node: %s", want)
			}
			sameLines(t, answer(t, sandbox.ClientSession, "suite_scenario", call("wasm")), want)
		})
	}
}

// sameLines shows two long texts from a little before their first difference.
func sameLines(t *testing.T, got, want string) {
	t.Helper()
	const context = 3
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	at := 0
	for at < min(len(gotLines), len(wantLines)) && gotLines[at] == wantLines[at] {
		at++
	}
	at = max(at-context, 0)
	same(t, "the answer", strings.Join(gotLines[at:], "\n"), strings.Join(wantLines[at:], "\n"))
}
