package components

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

const policy = `version: "1.0"
permissions:
  network:
    allow:
      - host: "api.example.com"
      - cidr: "10.0.0.0/8"
  storage:
    allow:
      - uri: "fs:///srv/notes/**"
        access: ["read", "write"]
  environment:
    allow:
      - key: "WEATHER_API_KEY"
`

func TestAPolicySuggestsAndGrantsNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	file := save(t, h, "greeter.wasm", testkit.Greeter(t, "component"))
	save(t, h, "policy.yaml", []byte("\uFEFF"+strings.ReplaceAll(policy, "\n", "\r\n")))
	const suggested = "--write /srv/notes --http https://api.example.com --secret WEATHER_API_KEY"
	testkit.Contains(t, h.MustRun("inspect", file).Stdout, suggested)
	testkit.Contains(t, h.MustRun("install", file, "--unsigned", "--yes").Output(), suggested, "allow 10.0.0.0/8", "no files, no network, no secrets")

	h.MustRun("remove", "greeter")
	said := h.MustRun("install", file, "--unsigned", "--yes", "--write", t.TempDir(), "--http", "https://api.example.com", "--secret", "WEATHER_API_KEY").Output()
	if testkit.Contains(t, said, "secret set greeter WEATHER_API_KEY"); strings.Contains(said, "suggests") {
		t.Errorf("what was given is still suggested:\n%s", said)
	}

	save(t, h, "greeter.policy.yaml", []byte("permissions:\n\tnetwork: {}"))
	testkit.Contains(t, h.MustRun("inspect", file).Stdout, "greeter.policy.yaml cannot be read", "2", "greeter_greet")
}

func TestInstallFromAURLAndUpdate(t *testing.T) {
	t.Parallel()
	h, first := newHome(t), testkit.Greeter(t, "component")
	file := save(t, h, "site/greeter.wasm", first)
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(file))))
	defer site.Close()
	h.MustRun("install", site.URL+"/greeter.wasm", "--unsigned", "--yes", "--env", "CITY=Oslo", "--secret", "KEY:https://api.example.com")
	testkit.Contains(t, h.MustRun("update", "greeter").Output(), "up to date")

	save(t, h, "site/greeter.wasm", bytes.Replace(first, []byte("Hello"), []byte("Howdy"), 1))
	h.MustRun("update", "greeter", "--yes")
	testkit.Contains(t, h.MustRun("call", "greeter_greet", "name=Ana").Stdout, "Howdy, Ana")
	testkit.Contains(t, h.MustRun("inspect", "greeter").Stdout, "Oslo", "KEY")

	save(t, h, "site/greeter.wasm", withDocs(first, `{"worlds": {"w": {"funcs": {"greet": "Call me first."}}}}`))
	h.MustFail([]string{"update", "greeter", "--yes"}, "Call me first.", "--accept-changes")
}

func TestAProjectsComponentHasOneDigestForAll(t *testing.T) {
	t.Parallel()
	lead, mate := newHome(t), newHome(t)
	save(t, lead, "greeter.wasm", testkit.Greeter(t, "component"))
	lead.MustRun("install", "./greeter.wasm", "--project", "--unsigned", "--yes", "--env", "CITY=Oslo", "--memory", "64MiB")
	for _, name := range []string{"greeter.wasm", ".mcprun.toml"} {
		save(t, mate, name, []byte(testkit.ReadFile(t, filepath.Join(lead.Work, name))))
	}
	mate.MustRun("sync", "--unsigned", "--yes")
	testkit.Contains(t, mate.MustRun("call", "greeter_greet", "name=Ana").Stdout, "Hello, Ana")
}

// program is a component that imports a function, and whose main function succeeds at once.
const program = `(component
  (import "wasi:random/random@0.2.0" (instance (export "get-random-u64" (func (result u64)))))
  (core module $main (func (export "run") (result i32) (i32.const 0)))
  (core instance $main (instantiate $main))
  (func $run (result (result)) (canon lift (core func $main "run")))
  (instance $run (export "run" (func $run)))
  (export "wasi:cli/run@0.2.0" (instance $run)))`

func TestABareProgramThatIsNoServerIsOneTool(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	file := save(t, h, "quiet.wasm", testkit.Assemble(t, program))
	h.MustFail([]string{"install", file, "--unsigned", "--yes", "--", "serve"}, "exited with status 0")
	testkit.Contains(t, h.MustRun("install", file, "--unsigned", "--yes").Output(), "quiet_run", "did not answer as an MCP server")
	h.MustRun("call", "quiet_run", "--args", `{"args": ["--any-option"], "stdin": "text"}`)
}

func TestWhatCouldNeverRunIsRefusedByName(t *testing.T) {
	t.Parallel()
	h, good := newHome(t), testkit.Assemble(t, program)
	// Each name is as long as the one that it replaces.
	for change, want := range map[[2]string][]string{
		{"random@0.2.0", "random@0.3.0"}: {"WASI 0.3", "wasi:random/random@0.3.0"},
		{"run@0.2.0", "run@0.3.0"}:       {"WASI 0.3", "wasi:cli/run@0.3.0"},
		{"wasi:random", "acme:random"}:   {"does not provide: acme:random/random@0.2.0"},
		{"random-u64", "random-u99"}:     {"does not provide: wasi:random/random@0.2.0#get-random-u99"},
		{"cli/run", "cli/jog"}:           {"exports no function"},
	} {
		wasm := bytes.Replace(good, []byte(change[0]), []byte(change[1]), 1)
		h.MustFail([]string{"install", save(t, h, "bad.wasm", wasm), "--unsigned", "--yes"}, want...)
		h.MustFail([]string{"install", folder(t, h, wasm, ""), "--unsigned", "--yes"}, want...)
	}
	mistyped := testkit.Assemble(t, strings.Replace(program, "(result u64)", "(result string)", 1))
	for _, source := range []string{save(t, h, "bad.wasm", mistyped), folder(t, h, mistyped, "")} {
		h.MustFail([]string{"install", source, "--unsigned", "--yes"}, "get-random-u64 as func() -> string, but it is func() -> u64")
	}
	h.MustFail([]string{"install", save(t, h, "cut.wasm", good[:len(good)/2]), "--unsigned", "--yes"}, "cut.wasm cannot be used")
	h.MustFail([]string{"install", folder(t, h, testkit.Greeter(t, "module"), ""), "--unsigned", "--yes"}, "core module")
	h.MustFail([]string{"install", folder(t, h, testkit.Greeter(t, "component"), ""), "--unsigned", "--yes", "--env", "A=b"}, `does not take the option "env"`)
	if listed := h.MustRun("list").Stdout; strings.Contains(listed, "guest") || strings.Contains(listed, "bad") {
		t.Errorf("something was installed:\n%s", listed)
	}
}
