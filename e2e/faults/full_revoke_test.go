package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestWhatOnlyTakesAwayWorksOnAFullDisk(t *testing.T) {
	t.Parallel()
	h := homeOnDisk(t)
	for _, command := range changes(t, h) {
		h.MustRun(command...)
	}
	note, key := testkit.WriteFile(t, filepath.Join(h.Work, "note"), "old"), testkit.WriteFile(t, filepath.Join(h.Work, "a.key"), "k")
	h.MustRun("install", "fs", "--read", h.Work, "--write", h.Work, "--yes")
	two := hello(t, "1.0.0") // with one of two secrets gone, their file is still needed
	toml := filepath.Join(two, "plugin.toml")
	testkit.WriteFile(t, toml, testkit.ReadFile(t, toml)+"secrets.password = { expose = true, optional = true }\n")
	h.MustRun("install", two, "--as", "two", "--unsigned", "--yes")
	h.MustRun("secret", "set", "two", "token", "--env", "TOKEN")
	h.RunInput("the-password", "secret", "set", "two", "password")
	s := h.Connect(testkit.ClientOptions{})
	fill(t, h.Dir, 0)
	s.MustFail("fs_write_file", object{"path": note, "content": "new"}, "could not be undone", noSpace)

	for _, step := range []struct {
		command   []string
		tool      string
		arguments object
	}{
		{[]string{"revoke", "fs", "--write", h.Work}, "fs_write_file", object{"path": note + "-2", "content": "new"}},
		{[]string{"grant", "fs", "--deny", "*.key"}, "fs_read_text_file", object{"path": key}},
		{[]string{"disable", "fs_get_file_info"}, "fs_get_file_info", object{"path": note}},
		{[]string{"revoke", "fs"}, "fs_read_text_file", object{"path": note}},
		{[]string{"trust", "remove", "ana.pub"}, "hello_say", nil},
	} {
		s.MustCall(step.tool, step.arguments)
		h.MustRun(step.command...)
		s.MustFail(step.tool, step.arguments)
	}
	h.MustRun("secret", "remove", "two", "password")
	testkit.Contains(t, h.MustRun("secret", "list", "two").Stdout, "not set", "$TOKEN")
	h.MustFail([]string{"grant", "fs", "--read", h.Work}, noSpace)
	empty(t, h.Dir)
	h.MustRun("grant", "fs", "--read", h.Work)
	s.MustCall("fs_read_text_file", object{"path": note})
	s.MustFail("fs_read_text_file", object{"path": key})
}

func TestRevokeReachesAProjectOnTheSameFullDisk(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	disk := t.TempDir()
	mountDisk(t, disk)
	h.Dir, h.Work = filepath.Join(disk, "home"), filepath.Join(disk, "shop")
	h.Env = append(h.Env, "MCPRUN_HOME="+h.Dir)
	testkit.WriteFile(t, filepath.Join(h.Work, "drafts", "note"), "text")
	must(t, os.Mkdir(h.Dir, 0o700))
	must(t, os.Symlink(testkit.CompileCache(), filepath.Join(h.Dir, "cache")))
	h.MustRun("install", "fs", "--project", "--write", "drafts", "--yes")
	h.MustRun("install", "memory", "--project", "--yes")
	fill(t, disk, 0)

	h.MustRun("revoke", "fs", "--write", "drafts")
	h.MustRun("remove", "memory")
	if text := testkit.ReadFile(t, filepath.Join(h.Work, ".mcprun.toml")); strings.Contains(text, "drafts") || strings.Contains(text, "memory") {
		t.Errorf("the project's file is:\n%s", text)
	}
	testkit.Contains(t, h.MustRun("sync").Stderr, "fs is up to date")
}

func TestARenewedLoginIsKeptOnAFullDisk(t *testing.T) {
	t.Parallel()
	h := homeOnDisk(t)
	st := store.Open(h.Dir)
	p, err := st.Bundled("time")
	must(t, err)
	_, err = st.Login(p).Write("the spent token")
	must(t, err)
	fill(t, h.Dir, 0)
	_, err = st.Login(p).Write("the token that renewing gave")
	must(t, err)
	if got, err := st.Login(p).Read(t.Context()); got != "the token that renewing gave" {
		t.Errorf("the login is %q, %v", got, err)
	}
}
