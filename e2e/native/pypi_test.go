package native

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAnEnvironmentIsPinnedUpdatedRolledBackCheckedAndRemoved(t *testing.T) {
	h := newHome(t)
	x := newIndex(t, h)
	x.publish("helper", "1.0", "unused")
	x.publish("hail", "1.0", "first", "helper")
	h.MustFail([]string{"install", "pypi:hail", "--unsigned"}, "--yes")
	hasPrograms(t, h, 0)
	testkit.Contains(t, h.MustRun(install("pypi:Hail", "--", "Ana")...).Stderr, "pypi:hail==1.0", "Confinement  os", "2 packages pinned", "1GiB")
	locks, _ := filepath.Glob(filepath.Join(h.Dir, "packages", "*", "program.lock"))
	testkit.Contains(t, testkit.ReadFile(t, locks[0]), "helper==1.0 \\\n    --hash=sha256:")
	testkit.Contains(t, h.MustRun("call", "it_compiled").Stdout, "True")
	testkit.Contains(t, h.MustRun("update", "it").Stderr, "up to date")

	x.publish("hail", "2.0", "second", "helper")
	testkit.Contains(t, h.MustRun("call", "it_greet").Stdout, "first Ana")
	h.MustRun("update", "it", "--yes")
	testkit.Contains(t, h.MustRun("call", "it_greet").Stdout, "second Ana")
	hasPrograms(t, h, 2)

	check(t, os.Rename(x.dir, x.dir+".gone"))
	h.MustRun("rollback", "it")
	testkit.Contains(t, h.MustRun("call", "it_greet").Stdout, "first Ana")
	check(t, os.Rename(x.dir+".gone", x.dir))

	h.MustRun("doctor")
	files, _ := filepath.Glob(filepath.Join(h.Dir, "programs", "*", "lib", "*", "site-packages", "helper.py"))
	for _, file := range files {
		testkit.WriteFile(t, file, "changed")
	}
	h.MustFail([]string{"doctor"}, "damaged", "mcprun update it")
	h.MustRun("update", "it", "--yes")
	h.MustRun("doctor")

	h.MustRun("remove", "it")
	if hasPrograms(t, h, 0); exists(x.mark) {
		t.Error("a package's code ran outside the sandbox")
	}
}

func TestASourceDistributionIsBuiltInTheSandbox(t *testing.T) {
	h := newHome(t)
	x := newIndex(t, h)
	x.publishSource("hail", "1.0")
	testkit.Contains(t, h.MustRun(install("pypi:hail")...).Stderr, "built in the sandbox")
	if testkit.Contains(t, h.MustRun("call", "it_greet").Stdout, "built"); exists(x.mark) {
		t.Fatal("its build ran outside the sandbox")
	}
	// The same package leaves its mark when uv has its way.
	if run(t, h, h.Work, "uv", "pip", "install", "--target", "plain", "hail"); !exists(x.mark) {
		t.Error("the build leaves no mark, so its absence showed nothing")
	}
}

func TestAServerGetsTheOldSDKOnlyIfItsCodeNeedsThat(t *testing.T) {
	h := newHome(t)
	x := newIndex(t, h)
	x.publish("mcp", "1.9", "")
	x.publish("mcp", "2.0", "")
	x.publish("recent", "1.0", "hi", "mcp>=1.2")
	x.code = "def unused():\n    from mcp.server.fastmcp import FastMCP\n"
	x.publish("older", "1.0", "hi", "mcp>=1.2")
	for name, version := range map[string]string{"recent": "2.0", "older": "1.9"} {
		h.MustRun("install", "pypi:"+name, "--unsigned", "--yes")
		h.MustRun("call", name+"_read", "of=mcp-"+version+".dist-info/METADATA")
	}
}

func TestATeammateGetsTheSameEnvironment(t *testing.T) {
	h := newHome(t)
	x := newIndex(t, h)
	x.publish("hail", "1.0", "first")
	h.MustRun(install("pypi:hail", "--project")...)
	x.publish("hail", "2.0", "second")
	h.Env = append(h.Env, "MCPRUN_HOME="+t.TempDir())
	h.MustRun("sync", "--yes", "--unsigned")
	testkit.Contains(t, h.MustRun("call", "it_greet").Stdout, "first")
}

func TestWhatCannotComeFromPyPIIsRefusedWithItsCause(t *testing.T) {
	h := newHome(t)
	newIndex(t, h).publish("hail", "1.0", "first")
	for source, want := range map[string]string{
		"pypi:":                   "is not a package on PyPI",
		"pypi:./hail":             "is not a package on PyPI",
		"pypi:hail-1.0.tar.gz":    "is not a package on PyPI",
		"pypi:hail @ file:///tmp": "is not a package on PyPI",
		"pypi:--index-url=x":      "is not a package on PyPI",
		"pypi:hail==9":            "hail==9",
		"pypi:other":              "other was not found",
	} {
		h.MustFail(install(source), want)
	}
	h.MustFail(install("pypi:hail", "--command", "wave"), `no command named "wave", but: hail`)
	h.MustFail(install("pypi:hail", "--python", "true"), "is not a version of Python")
	h.Env = append(h.Env, "PATH="+t.TempDir())
	h.MustFail(install("pypi:hail"), "uv is not on PATH")
	hasPrograms(t, h, 0)
}
