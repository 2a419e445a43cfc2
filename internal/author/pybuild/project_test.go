package pybuild

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/testkit"
)

const server = "from mcprun import MCPServer\nmcp = MCPServer('a')\n"

func read(t *testing.T, files map[string]string) (*project, error) {
	dir := t.TempDir()
	for name, text := range files {
		testkit.WriteFile(t, filepath.Join(dir, name), text)
	}
	return readProject(dir, "", []string{"mcprun-sdk", "assets"})
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyCodeAndTheDataThatWasMeantAreBuiltIn(t *testing.T) {
	wanted := []string{"data/a/b.json", "lib/more.py", "pkg/__init__.py", "pkg/pages/a.html", "server.py", "words.txt"}
	files := map[string]string{}
	for _, name := range slices.Concat(wanted, []string{
		".env", "token.txt", "credentials.json", "demo.key", "pkg/.env", "pkg/demo.key", "pkg/__pycache__/a.pyc", "lib/notes.txt", "data/.secret",
		"test_server.py", "tests/a.py", "conftest.py", "env/pyvenv.cfg", "env/lib/a.py", "mcprun-sdk/mcprun/a.py", "assets/a.py", "build/lib/server.py",
	}) {
		files[name] = ""
	}
	files["server.py"], files[ProjectFile] = server, "\ufeff[tool.mcprun]\r\ninclude = ['./words.txt', 'data']\r\n"
	p, err := read(t, files)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, slices.Sorted(maps.Keys(p.files)), wanted)
}

func TestTheEntryIsImportedAsPythonWould(t *testing.T) {
	for want, names := range map[string][]string{
		"main from .": {"main.py"}, "app from src": {"src/app.py"}, "a from .": {"a/__init__.py"},
		"a.b.server from src": {"src/a/b/server.py", "src/a/__init__.py", "src/a/b/__init__.py"},
	} {
		files := map[string]string{}
		for _, name := range names {
			files[name] = ""
		}
		files[names[0]] = server
		p, err := read(t, files)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, p.start().Module+" from "+p.start().Path[0], want)
	}
}

func TestAProjectThatCannotBeBuiltSaysWhy(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"no Python file":              {"a.py": "# mcp = MCPServer()"},
		"a.py and b.py each":          {"a.py": server, "b.py": server},
		"pyproject.toml: toml: line ": {"a.py": server, ProjectFile: "[project"},
		"requirements.txt lists mcp":  {"a.py": server, requirementsFile: "httpx\r\nMCPRun>=1\r\n"},
	} {
		if _, err := read(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

const imports = `import a, b.c as d  # not e
from f.g import (
    h as i,  # nor j
    k,
)
from . import l
from .m import n
important = 1
def o():
    if p: import q; import r
    from s import \
        t
`

func TestImportsAreFoundWhereverTheyStand(t *testing.T) {
	modules, members := importsIn(imports)
	equal(t, modules, []string{"a", "b.c", "f.g", "q", "r", "s"})
	equal(t, members, []string{"f.g.h", "f.g.k", "s.t"})
}

func FuzzImports(f *testing.F) {
	f.Add(imports)
	f.Fuzz(func(t *testing.T, code string) {
		modules, _ := importsIn(code)
		for _, name := range modules {
			if name == "" || !strings.Contains(code, name) || strings.ContainsAny(name, " \n/") {
				t.Errorf("found %q", name)
			}
		}
	})
}

func TestMachineCodeIsLeftOutAndRemembered(t *testing.T) {
	site := fstest.MapFS{}
	record := ""
	for _, name := range []string{"a/__init__.py", "a/fast.py", "a/fast.cpython-314-x86_64-linux-gnu.so", "a/_core.abi3.so", "a/data.txt", "a_b.libs/libz.so.1", "bin/a"} {
		site[name], record = &fstest.MapFile{}, record+name+",,\r\n"
	}
	site["A_b-1.0.dist-info/RECORD"] = &fstest.MapFile{Data: []byte(record + "../outside.py,,\r\n")}
	s, err := readPackages(site)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, slices.Sorted(maps.Keys(s.files)), []string{"a/__init__.py", "a/data.txt", "a/fast.py"})
	equal(t, s.compiled, map[string]string{"a._core": "a-b"})
	equal(t, s.tops, map[string][]string{"a-b": {"a"}})
}

func TestTheCodeGoesOnlyIntoAWholeRoom(t *testing.T) {
	room := bytes.Repeat([]byte(filler), 4)
	component := slices.Concat([]byte(filler+"|"), room)
	if err := fill(component, len(room), []byte("code")); err != nil || !bytes.Contains(component, []byte("|code")) {
		t.Errorf("got %q, %v", component, err)
	}
	for _, unfit := range [][]byte{room[1:], slices.Concat(room, room)} {
		if fill(unfit, len(room), []byte("code")) == nil {
			t.Errorf("%q was filled", unfit)
		}
	}
}

func TestTheNativeRouteIsOneThatInstallFollows(t *testing.T) {
	p, err := read(t, map[string]string{"server.py": server, requirementsFile: "# mine\r\nmcp>=1,<3  # the SDK\r\nhttpx\r\n"})
	if err != nil {
		t.Fatal(err)
	}
	var options native.UVOptions
	command := p.nativeInstall()
	rest, err := options.Read("uv run", command[slices.Index(command, "run")+1:])
	equal(t, err, nil)
	equal(t, append(options.With, rest...), []string{"mcp>=1,<3", "httpx", "server.py"})
}

func TestVariablesAreRequiredOnlyIfTheCodeFailsWithout(t *testing.T) {
	equal(t, variablesIn(`A = os.environ["REGION"]
B = _env_int("RATE", 3) or os.getenv('A_TOKEN') or os.getenv("HOME") or envelope("NOT_ONE")
C = os.environ["MODE"] if "MODE" in os.environ else ""
os.environ["WRITTEN"] = "1"
KEY = os.environ.get("API_KEY")
if not KEY:
    print("no key")
    sys.exit(1)
`), map[string]bool{"REGION": true, "RATE": false, "A_TOKEN": false, "MODE": false, "API_KEY": true})
	equal(t, wildcardsIn(`f"https://{self.language}.example.org/w", f"https://{host}/a", f"https://{name}.com/"`), []string{"https://*.example.org"})
}

func TestWhatTheSDKLacksIsNamed(t *testing.T) {
	offered, err := namesOf(os.DirFS("../../../sdk-guest/python"))
	equal(t, err, nil)
	got := changesTo("from mcp.server import MCPServer, CallNext\nfrom mcp import MCPError\nimport mcp.types as t\nimport starlette.routing\nserver.middleware.append(f)", offered)
	testkit.Contains(t, strings.Join(got, "\n"), "import MCPError, MCPServer from mcprun", "lacks: CallNext, the server's middleware", "uses of mcp.types with", "imports of starlette")
	equal(t, changesTo(server, offered), nil)
}

func TestTheProjectsCommandOrMainModuleStartsIt(t *testing.T) {
	for want, scripts := range map[string]string{"a.cli:go": "a = 'a.cli:go'\nb = 'a.other:go'", "a.__main__": ""} {
		p, err := read(t, map[string]string{"a/__init__.py": server, "a/__main__.py": "", ProjectFile: "[project]\nname = 'a'\n[project.scripts]\n" + scripts})
		equal(t, err, nil)
		equal(t, p.start().Main, want)
	}
}
