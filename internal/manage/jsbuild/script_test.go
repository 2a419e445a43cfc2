package jsbuild

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestThePathsThatCodeNamesBesideItself(t *testing.T) {
	for code, want := range map[string]string{
		`readFileSync(join(__dirname, "..", "data", name), "utf8")`: "[../data]",
		`path.resolve(dirname(fileURLToPath(import.meta.url)),
'a', 'b.md')`: "[a a/b.md]",
		`new URL("./a.json", import.meta.url); f(__dirname + "/b", "c")`: "[a.json b]",
		"read(`${import.meta.dirname}/pages/${name}`)":                   "[pages]",
		`join(homedir(), "Documents")`:                                   "[]",
	} {
		if got := fmt.Sprint(namedPaths([]byte(code))); got != want {
			t.Errorf("%s gave %s, want %s", code, got, want)
		}
	}
}

func FuzzNamedPaths(f *testing.F) {
	f.Add(`join(__dirname, "/", "..", "a")`)
	f.Fuzz(func(t *testing.T, code string) {
		for _, name := range namedPaths([]byte(code)) {
			if path.IsAbs(name) || strings.Trim(name, "./") == "" {
				t.Fatalf("%q names %q", code, name)
			}
		}
	})
}

func TestAScriptBringsNothingFromOutsideItsProject(t *testing.T) {
	home := tree(t, "package.json", "{}", "papers/tax.json", `"private"`, "near.json", `"shared"`,
		"app/package.json", "{}", "app/near.json", `"shared"`, "app/state/login.json", `"private"`, "app/.git/config", "private")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if err := os.Symlink(filepath.Join(home, "papers"), filepath.Join(home, "app", "link")); err != nil {
		t.Skip(err)
	}
	brought := func(file, name string) string {
		code := fmt.Sprintf(`try { require(%q) } catch {}; join(__dirname, %[1]q); join(__dirname, %q); require("%[2]s/" + name)`, name, path.Dir(name))
		script, err := OpenScript(testkit.WriteFile(t, filepath.Join(home, file), code), filepath.Join(home, "app", "state"))
		if err != nil {
			t.Fatal(err)
		}
		defer script.Close()
		return mustCollect(t, script.Server).everything()
	}
	for file, names := range map[string][]string{
		"server.js":     {"./papers/tax.json"},
		"app/server.js": {"../papers/tax.json", "./link/tax.json", "./state/login.json", "./.git/config"},
	} {
		for _, name := range names {
			if strings.Contains(brought(file, name), "private") {
				t.Errorf("%s brought %s", file, name)
			}
		}
		testkit.Contains(t, brought(file, "./near.json"), "shared")
	}
}
