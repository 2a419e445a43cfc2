package javascript

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestModulesLoadAsOnNode(t *testing.T) {
	t.Parallel()
	suite{folder: "modules"}.compare(t)
}

func TestCodeIsLoadedOnlyFromAGrantedFolder(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	file := testkit.WriteFile(t, filepath.Join(dir, "config.js"), `module.exports = "the config"`)
	h, started := installTiny(t, `let seen; try { seen = require(process.env.FILE) } catch (error) { seen = error.code }`, "seen",
		"config.file = { default = '"+filepath.ToSlash(file)+"', env = 'FILE' }")
	testkit.Contains(t, callTiny(h), "MODULE_NOT_FOUND")
	h.MustRun("grant", "tiny", "--read", dir)
	testkit.Contains(t, callTiny(h), "the config")
	for _, image := range started() {
		if strings.Contains(testkit.ReadFile(t, image), "the config") {
			t.Error("an image holds the file")
		}
	}
	testkit.WriteFile(t, file, `module.exports = "edited"`)
	testkit.Contains(t, callTiny(h), "edited")
}

func TestARefusedFileLooksAbsentAndIsExplainedIfTheUserNamedIt(t *testing.T) {
	t.Parallel()
	file := filepath.ToSlash(testkit.WriteFile(t, filepath.Join(t.TempDir(), "en.json"), "{}"))
	top := `const codes = (file) => ["readFileSync", "statSync", "accessSync", "openSync", "realpathSync", "readdirSync"].map((name) => {
		try { fs[name](file) } catch (error) { return error.code } });
	const os = require("os"), early = [...codes("` + file + `"), ...codes(os.homedir() + "/.toolrc"), ...codes(os.tmpdir() + "/cache")];
	if (early.some((code) => code !== "ENOENT")) throw new Error(early.join());`
	h, _ := installTiny(t, top, `[...new Set(codes(process.env.FILE ?? "`+file+`"))]`, "config.file = { optional = true, env = 'FILE' }")
	same(t, "a probe", callTiny(h), "ENOENT")
	testkit.Contains(t, h.MustRun("log", "--denied").Stdout, "en.json")
	h.MustRun("config", "tiny", "file="+file)
	testkit.Contains(t, callTiny(h), "ENOENT", "may not read", "mcprun grant tiny --read")
}

func TestProbesDoNotBuryTheFileThatAFailureNames(t *testing.T) {
	t.Parallel()
	dir := filepath.ToSlash(t.TempDir())
	h, _ := installTiny(t, `const dir = "`+dir+`";`, `[..."abcd"].some((name) => fs.existsSync(dir + "/optional-" + name)) || fs.readFileSync(dir + "/needed")`, "")
	if said := h.MustFail([]string{"call", "tiny_it"}, "may not read", "--read").Output(); strings.Contains(said, "optional-") {
		t.Errorf("got %s", said)
	}
}

func TestALargeDataFileIsKept(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "node_modules", "words", "all.txt"), strings.Repeat("word\n", 4<<20)+"last")
	testkit.WriteFile(t, filepath.Join(h.Work, "node_modules", "words", "index.js"), `module.exports = require("fs").readFileSync(__dirname + "/all.txt")`)
	testkit.WriteFile(t, filepath.Join(h.Work, "index.js"), tinyServer("", `[require("words").length, require("words").subarray(-4)]`))
	testkit.WriteFile(t, filepath.Join(h.Work, "plugin.toml"), "name = 'tiny'\nversion = '1.0.0'\nabi = 'quickjs'\n")
	h.MustRun("build")
	h.MustRun("install", ".", "--unsigned", "--yes")
	same(t, "its length and end", callTiny(h), "20971524,last")
}
