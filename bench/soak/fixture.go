package main

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

// A fixture is the home with its plugins, and what they work on.
type fixture struct {
	home *testkit.Home
	// files is granted to fs. private is granted to "everything", on and off.
	files, private string
	site           *httptest.Server
	// graph is the memory plugin's file.
	graph string
	// policy is the managed policy's file, and managed a file that it can hide.
	policy, managed string
	// lastUndo has the ID of the latest undo from the command line, if there was one.
	lastUndo []string
}

const privateText = "only with a grant"

func newFixture(t testkit.T, p plan) *fixture {
	h := testkit.NewHome(t)
	f := &fixture{home: h, files: filepath.Join(h.User, "files"), private: filepath.Join(h.User, "private")}
	f.site = httptest.NewServer(site())
	t.Cleanup(f.site.Close)
	for i := range readableFiles {
		testkit.WriteFile(t, f.readable(i), readableText(i))
	}
	testkit.WriteFile(t, filepath.Join(f.private, "note"), privateText)
	f.managed = testkit.WriteFile(t, filepath.Join(f.files, "managed", "note"), managedText)
	f.policy = testkit.WriteFile(t, filepath.Join(h.User, "policy.toml"), "")
	h.Env = append(h.Env, "MCPRUN_POLICY="+f.policy)

	// Every guard stays on, with a rate that is never reached.
	h.Configure("rate = 100000000\n")
	h.MustRun("install", "memory", "--yes")
	h.MustRun("install", "fetch", "--yes", "--http", f.site.URL, "--http", f.managedSite())
	h.MustRun("install", "remote:"+f.site.URL+"/mcp", "--as", "service", "--yes")
	h.Install("everything")
	h.MustRun("install", testkit.WriteFile(t, filepath.Join(h.Work, "greeter.wasm"), string(w.Greeter())), "--unsigned", "--yes")
	f.installNotebook()
	if err := f.undoByCommand(); err != nil {
		t.Fatalf("%v", err)
	}
	patient := []string{"fs", "time", "memory", "notebook", "fetch", "service", "everything", "greeter", "wild"}
	if p.native {
		f.installNative(t)
		patient = append(patient, "jailed")
	}
	if p.javascript {
		f.installJavaScript(t)
		patient = append(patient, "script", "jco")
	}
	f.graph = filepath.Join(strings.TrimSpace(h.MustRun("storage", "memory").Stdout), "memory.jsonl")
	for name, plugin := range map[string]*plugin{"wild": wild(), "spinner": spinner()} {
		dir, err := plugin.write(h.Work, name)
		if err != nil {
			t.Fatalf("%v", err)
		}
		h.MustRun("install", dir, "--unsigned", "--yes")
	}
	// A call that hangs must be seen as one, not ended by its time limit.
	for _, name := range patient {
		h.MustRun("limit", name, "--timeout", (2 * patience).String())
	}
	h.MustRun("keygen", "-o", "publisher", "--no-password")
	if err := f.release("hello", 0, "install"); err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

const readableFiles = 16

func (f *fixture) readable(i int) string {
	return filepath.Join(f.files, "shelf", fmt.Sprintf("%d.txt", i%readableFiles))
}

// readableText is from 7 bytes to 27 KB long.
func readableText(i int) string {
	i %= readableFiles
	return strings.Repeat(fmt.Sprintf("file %d\n", i), 1+i*i*i)
}

// output runs mcprun beside the calls, where a test may not be ended.
func (f *fixture) output(args ...string) (string, error) {
	output, err := f.home.Command(args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("mcprun %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}

func (f *fixture) command(args ...string) error {
	_, err := f.output(args...)
	return err
}

// release signs a new module whose tool prints version, and installs it or updates to it.
func (f *fixture) release(name string, version int64, how string) error {
	p := &plugin{abi: "command", version: version, tools: []string{"version"}, module: w.Saying(fmt.Sprint(version))}
	dir, err := p.write(f.home.Work, name)
	if err != nil {
		return err
	}
	file := name + ".mcprun"
	if err := f.command("pack", dir, "--sign-key", "publisher.key", "-o", file); err != nil {
		return err
	}
	if how == "update" {
		return f.command("update", name, "--yes")
	}
	return f.command("install", file, "--key", "publisher.pub", "--yes")
}
