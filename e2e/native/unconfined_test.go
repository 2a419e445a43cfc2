package native

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnUnconfinedServerRunsOnlyOnceAgreedAndIsShownAsSuch(t *testing.T) {
	h := newHome(t)
	x := newIndex(t, h)
	x.publish("hail", "1.0", "first")
	h.Configure(testkit.Impersonate(t, http.NotFoundHandler()))
	h.MustFail([]string{"install", "pypi:hail", "--unsigned", "--unconfined"}, "do anything that you can", "--yes")
	if exists(x.mark) {
		t.Fatal("it ran before the user agreed")
	}
	h.MustFail(install("pypi:hail", "--unconfined", "--read", h.Work), "nothing can hold an unconfined server")
	testkit.Contains(t, h.MustRun(install("pypi:hail", "--unconfined", "--secret", "API_TOKEN")...).Stderr, "UNCONFINED", `see your secret "API_TOKEN"`)
	h.RunInput("a-token-to-see", "secret", "set", "it", "API_TOKEN")
	h.MustFail([]string{"grant", "it", "--read", h.Work}, "it is unconfined", "without --unconfined")

	diary := testkit.WriteFile(t, filepath.Join(h.User, "diary"), "private")
	s := h.Connect(testkit.ClientOptions{}, "--with", "fetch")
	testkit.Contains(t, s.MustCall("it_read", map[string]any{"of": diary}), "private")
	s.MustFail("fetch", map[string]any{"url": "https://tides.example/"}, "it has read private data")
	testkit.Contains(t, s.MustCall("it_variable", map[string]any{"of": "MCPRUN_HOME"}), "unset")
	testkit.Contains(t, s.MustCall("mcprun_status", nil), "confinement none: UNCONFINED", "confinement wasm")
	testkit.Contains(t, h.MustRun("list").Stdout, " none ", "everything")
	testkit.Contains(t, h.MustRun("doctor").Stdout, "it is unconfined")
	testkit.Contains(t, h.MustRun("log").Stdout, "unconfined")

	x.mark += "2"
	x.publish("hail", "2.0", "second")
	h.Run("update", "it", "--check")
	if h.MustFail([]string{"update", "it"}, "--yes"); exists(x.mark) {
		t.Fatal("the new version ran before the user agreed")
	}
	if h.MustRun("update", "it", "--yes"); !exists(x.mark) {
		t.Error("the update did not stay unconfined")
	}

	testkit.Contains(t, h.MustRun(install("pypi:hail", "--accept-changes")...).Stderr, "unconfined")
	h.MustFail([]string{"call", "it_read", "of=" + diary}, "No such file")
	h.MustFail([]string{"rollback", "it"}, "was unconfined")
}

func TestNothingButTheFlagLowersConfinement(t *testing.T) {
	h := newHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "s.py"), serverSaying(t, "hi"))
	h.MustRun(install("exec:python3", "--", "s.py")...)
	h.MustFail(install("exec:python3", "--unconfined", "--", "s.py"), "unconfined", "--accept-changes")
	h.MustFail(install("exec:python3", "--unconfined", "--project", "--", "s.py"), "cannot be unconfined")
	h.MustFail(install("memory", "--unconfined"), "is for a native server")

	for _, key := range []string{"unconfined = true", `mounts = { "/x" = "/" }`} {
		testkit.WriteFile(t, filepath.Join(h.Work, "p", "plugin.toml"), "name = 'p'\nversion = '1.0.0'\nabi = 'process'\n[process]\ncommand = ['cat']\n"+key)
		h.MustFail([]string{"install", "./p", "--unsigned", "--yes"}, "which no package may")
	}
	for _, key := range []string{"unconfined = true", `options = { unconfined = ["true"] }`} {
		testkit.WriteFile(t, filepath.Join(h.Work, ".mcprun.toml"), "[plugins.p]\nsource = 'exec:python3'\ndigest = 'sha256:"+strings.Repeat("0", 64)+"'\n"+key)
		h.MustFail([]string{"sync", "--yes", "--unsigned", "--accept-changes"}, "unconfined")
	}
	if list := h.MustRun("list", "--json").Stdout; strings.Contains(list, `"none"`) || !strings.Contains(list, `"os"`) {
		t.Error(list)
	}
}
