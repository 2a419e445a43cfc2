package authoring

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// startPython is start, with the dependencies whose snapshot all tests share.
func startPython(t *testing.T) *testkit.Home {
	t.Parallel()
	h := start(t, "python")
	h.UseUV()
	replace(t, h, "pyproject.toml", "dependencies = []", testkit.PythonDependencies(t))
	return h
}

func TestPythonFromNothingToASignedPluginThatNeverSeesItsKey(t *testing.T) {
	t.Parallel()
	const key = "the-users-key"
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/data/2.5/weather" || r.FormValue("appid") != key:
			http.Error(w, "unexpected request", http.StatusUnauthorized)
		case r.FormValue("q") == "Oslo":
			fmt.Fprint(w, `{"weather":[{"description":"snow"}],"main":{"temp":-2}}`)
		default:
			fmt.Fprintf(w, `{"weather":[{"description":"you sent %s"}],"main":{"temp":0}}`, key)
		}
	}))
	defer api.Close()
	h := newAuthor(t)
	h.UseUV()
	h.Env = append(h.Env, "OPENWEATHER_KEY="+key)
	shared := strings.NewReplacer("dependencies = [", "", "]", "", ",", "").Replace(testkit.PythonDependencies(t))
	output := testkit.RunDoc(t, h, "docs/python.md", "uv add httpx", "uv add --no-sync "+shared, "--key weather.pub --yes", "--key weather.pub --yes --config base_url="+api.URL)
	testkit.Contains(t, output, "1 passed, 0 failed", "no findings", `{"celsius":-2,"sky":"snow"}`)

	// A result is blanked as well, so this version spells backwards all that it can see.
	h.Work = filepath.Join(h.Work, "weather")
	replace(t, h, "server.py", `now["weather"][0]["description"]`, `f"{now} {response.url} {response.request.headers} {os.environ}"[::-1]`)
	replace(t, h, "server.py", "import httpx", "import os, httpx")
	h.MustRun("build")
	h.MustRun("pack", ".", "--sign-key", "weather.key")
	h.MustRun("install", "weather-0.1.0.mcprun", "--key", "weather.pub", "--yes", "--config", "base_url="+api.URL)
	seen := backwards(h.MustRun("call", "weather_get_weather", "city=Echo").Stdout)
	if testkit.Contains(t, seen, "you sent ***", "q=Echo"); strings.Contains(seen, key) {
		t.Errorf("the guest saw the key: %s", seen)
	}
}

func TestPythonTemplateWorksAndDevNamesTheAuthorsMistakes(t *testing.T) {
	h := startPython(t)
	testkit.Contains(t, h.MustRun("test").Output(), "ok   greet", "1 passed, 0 failed", "without the compiled code of pyyaml")
	testkit.Contains(t, h.MustRun("lint").Stderr, "no findings")
	unit := exec.Command(testkit.Program(t, "python3"), "-B", "-c", "import test_server; test_server.test_greet()")
	unit.Dir, unit.Env = h.Work, append(h.Env, "PYTHONPATH=mcprun-sdk")
	if output, err := unit.CombinedOutput(); err != nil {
		t.Errorf("the template's unit test: %v\n%s", err, output)
	}

	module := testkit.ReadFile(t, filepath.Join(h.Work, "plugin.wasm"))
	replace(t, h, "server.py", "-> str:", "-> str")
	s := connectDev(t, h)
	s.stderr.Await(t, "The build failed")
	s.stderr.Await(t, "SyntaxError")
	testkit.Contains(t, s.stderr.String(), `File "server.py", line 7`, "def greet(name: str) -> str")
	if testkit.ReadFile(t, filepath.Join(h.Work, "plugin.wasm")) != module {
		t.Error("a failed build replaced the module")
	}

	// As Windows saves it, and beside a module that has the name of one in the library.
	write(t, h, "calendar.py", "WORD = 'Goodbye'\n")
	source := testkit.ReadFile(t, filepath.Join(h.Work, "server.py"))
	write(t, h, "server.py", "\ufeffimport calendar\r\n"+strings.NewReplacer("-> str", "-> str:", "Hello", "{calendar.WORD}", "\n", "\r\n").Replace(source))
	testkit.Eventually(t, "the new build answers", func() bool { return s.call("demo_greet", args{"name": "Zoë 😀"}) == "Goodbye, Zoë 😀!" })
}

func TestACompiledPythonDependencyIsNamedWithTheWayOn(t *testing.T) {
	t.Parallel()
	h := start(t, "python")
	h.UseUV()
	replace(t, h, "pyproject.toml", "dependencies = []", `dependencies = ["jsonschema==4.26.0"]`)
	h.MustFail([]string{"build"}, "importing jsonschema needs the compiled code of the package rpds-py", "pure-Python", "install exec:uv")
}

func TestAMissingPythonToolchainIsNamed(t *testing.T) {
	h := start(t, "python")
	must(t, os.RemoveAll(filepath.Join(h.Dir, "cache")))
	h.Env = append(h.Env, "PATH="+t.TempDir())
	h.MustFail([]string{"build"}, "toolchain is missing", "docs.astral.sh/uv")
}

const officialServer = `import importlib, os
import httpx
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("forecast")
KEY = os.environ["FORECAST_API_KEY"]
REGION = os.environ["FORECAST_REGION"]
assert importlib.import_module("importlib.metadata").version("forecast") == "2.1.0"

@mcp.tool()
def get_key_length() -> int:
    return len(KEY or httpx.get("https://api.forecast.dev/key").text)

if __name__ == "__main__":
    mcp.run(transport="stdio")
`

func TestInitSaysWhichRouteFitsAPythonServer(t *testing.T) {
	t.Parallel()
	h := newAuthor(t)
	h.UseUV()
	write(t, h, "pyproject.toml", "[project]\nname = 'forecast'\nversion = '2.1.0'\ndependencies = ['mcp[cli]>=1.2']\n")
	write(t, h, "src/forecast/__init__.py", "")
	for reason, code := range map[string]string{
		"starts other programs": officialServer + "subprocess.run(['ls'])", "low-level Server": strings.ReplaceAll(officialServer, "FastMCP", "Server"),
	} {
		write(t, h, "src/forecast/app.py", code)
		h.MustFail([]string{"init"}, "src/forecast/app.py", reason, "install exec:uv --unsigned -- run --directory")
	}

	write(t, h, "src/forecast/app.py", officialServer)
	testkit.Contains(t, h.MustRun("init").Output(), "forecast 2.1.0", "a build may show more", "https://api.forecast.dev", "FORECAST_API_KEY",
		"src/forecast/app.py: import FastMCP from mcprun", "remove mcp from the dependencies", "add httpx to the dependencies", "install exec:uv")
	replace(t, h, "src/forecast/app.py", "mcp.server.fastmcp", "mcprun")
	replace(t, h, "pyproject.toml", "dependencies = ['mcp[cli]>=1.2']", testkit.PythonDependencies(t))
	testkit.Contains(t, h.MustRun("build").Stderr, "1 tool")
}

func backwards(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}
