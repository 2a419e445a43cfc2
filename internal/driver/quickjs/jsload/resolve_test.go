package jsload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mcprun/mcprun/internal/testkit"
)

// tree is a file system in memory, whose root is "/".
type tree fstest.MapFS

func (t tree) Kind(file string) Kind {
	switch info, err := fs.Stat(fstest.MapFS(t), path.Join(".", file)); {
	case err != nil:
		return Absent
	case info.IsDir():
		return Folder
	}
	return File
}

func (t tree) RealPath(file string) string { return file }

func (t tree) Read(file string, _ int) ([]byte, error) { return fstest.MapFS(t).ReadFile(file[1:]) }

// onNode runs an ES module with input as JSON on its stdin, and decodes what it prints.
func onNode(t *testing.T, program string, input, output any) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("a plugin's paths are those of Unix")
	}
	data, _ := json.Marshal(input)
	cmd := exec.Command(testkit.Node(t), "--no-warnings", "--no-addons", "--expose-internals", "--input-type=module", "-e", `import fs from "fs"; const input = JSON.parse(fs.readFileSync(0));`+program)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(data), &stderr, []string{}
	data, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(data, output)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
}

// A chooser makes up packages from so few names that they often meet.
type chooser struct{ *rand.Rand }

func (c chooser) of(words string) string {
	all := strings.Fields(words)
	return all[c.IntN(len(all))]
}

func (c chooser) target(depth int) string {
	var members []string
	switch kind := c.IntN(10); {
	case kind < 6 || depth > 2:
		return c.of(`"./a.js" "./a.js" "./b.mjs" "./c.cjs" "./d/a.js" "./d/*.js" "./d/*" "./*" "./*.js" "./d" "./a" "./e.json" "./d/../a.js" "../a.js" "/a.js"
			"./node_modules/q/a.js" "./%61.js" "./%2e%2e/a.js" "a.js" "q" "q/*" "@s/r/a.js" "fs" "node:fs" null 1`)
	case kind < 7:
		for range c.IntN(3) {
			members = append(members, c.target(depth+1))
		}
		return "[" + strings.Join(members, ",") + "]"
	}
	return c.table("import require node default browser types module-sync node-addons", depth+1)
}

func (c chooser) table(keys string, depth int) string {
	var members []string
	for range c.IntN(5) {
		members = append(members, fmt.Sprintf("%q: %s", c.of(keys), c.target(depth)))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (c chooser) packageFile(name string) string {
	fields := []string{fmt.Sprintf(`"name": %q`, name)}
	for _, field := range []string{
		`"type": ` + c.of(`"module" "commonjs"`),
		`"main": ` + c.of(`"a.js" "./a" "d" "d/" "b.mjs" "absent" "" "e" 1`),
		`"exports": ` + []string{c.target(0), c.table(". . ./a ./a.js ./* ./d/* ./d/*.js ./d/a ./d/", 0), c.table(". ./* import", 0)}[c.IntN(7)%4%3],
		`"imports": ` + c.table("#a #a #d/* #* #d/*.js", 0),
	} {
		if c.IntN(2) == 0 {
			fields = append(fields, field)
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// Each file throws its own path, so that Node tells what it found whichever way that is loaded.
const resolveOnNode = `import { createRequire } from "module";
const outcomes = [];
for (const { From, Specifier, Mode } of input) {
  try {
    if (Mode === "require") outcomes.push(createRequire(From).resolve(Specifier).replace(/^(?!\/|node:)/, "node:"));
    else {
      const load = createRequire(From)(From);
      const found = await load(Specifier).catch((e) => e.code === "ERR_IMPORT_ATTRIBUTE_MISSING" ? load(Specifier, { with: { type: "json" } }) : Promise.reject(e));
      outcomes.push(found.readFileSync ? "node:fs" : found.default);
    }
  } catch (thrown) {
    // Node's require finds a built-in module through "imports", and then fails to make a path of it.
    outcomes.push(thrown.code === "ERR_INVALID_URL_SCHEME" ? "node:fs" : thrown.code ?? String(thrown));
  }
}
console.log(JSON.stringify(outcomes));`

func TestASpecifierMeansWhatItDoesOnNode(t *testing.T) {
	type question struct {
		From, Specifier string
		Mode            Mode
	}
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := chooser{rand.New(rand.NewPCG(1, 2))}
	var questions []question
	var got []string
	for round := range 80 {
		top, files := fmt.Sprintf("%s/%d", filepath.ToSlash(base), round), tree{}
		write := func(file, text string) {
			files[file[1:]] = &fstest.MapFile{Data: []byte(text)}
			testkit.WriteFile(t, file, text)
		}
		var askers []string
		for _, p := range [][2]string{{"", "own"}, {"/node_modules/p", "p"}, {"/node_modules/q", "q"}, {"/node_modules/@s/r", "@s/r"}, {"/node_modules/p/node_modules/q", "q"}} {
			if c.IntN(8) > 0 {
				write(top+p[0]+"/package.json", c.packageFile(p[1]))
			}
			for name := range strings.FieldsSeq("index.js a.js b.mjs c.cjs e.json d/a.js d/index.js") {
				if file := top + p[0] + "/" + name; c.IntN(4) > 0 {
					write(file, map[bool]string{false: "throw "}[name == "e.json"]+fmt.Sprintf("%q", file))
				}
			}
			askers = append(askers, top+p[0]+c.of("/ /d/")+"ask.cjs")
			write(askers[len(askers)-1], "module.exports = (name, options) => import(name, options)")
		}
		resolver := Resolver{Files: files}
		for range 60 {
			q := question{From: askers[c.IntN(2)], Mode: Mode(c.of("require import")), Specifier: c.of("p p q q @s/r own . .. ./d ../d #a #d") +
				strings.TrimPrefix(c.of("- - - - /a /a.js /b.mjs /d /d/a /d/a.js /e /e.json /%61.js /d/../a.js /d%2Fa.js"), "-")}
			target, err := resolver.Resolve(q.Specifier, q.From, q.Mode)
			if failed, ok := errors.AsType[*Error](err); ok {
				target.Path = failed.Code
			}
			questions, got = append(questions, q), append(got, target.Path)
		}
	}
	var want []string
	onNode(t, resolveOnNode, questions, &want)
	found, wrong := 0, 0
	for i, q := range questions {
		if strings.HasPrefix(want[i], "/") {
			found++
		}
		if got[i] != want[i] {
			if wrong++; wrong <= 10 {
				name, _ := SplitName(q.Specifier)
				own, _ := os.ReadFile(strings.TrimSuffix(path.Dir(q.From), "/d") + "/package.json")
				top, _, _ := strings.Cut(strings.TrimSuffix(path.Dir(q.From), "/d"), "/node_modules")
				other, _ := os.ReadFile(top + "/node_modules/" + name + "/package.json")
				t.Errorf("%v gave %s, and on Node %s\n%s\n%s", q, got[i], want[i], own, other)
			}
		}
	}
	if wrong > 0 || found < len(questions)/5 {
		t.Errorf("of %d specifiers, %d differ and %d lead to a file", len(questions), wrong, found)
	}
}

func FuzzResolve(f *testing.F) {
	f.Add(`{"exports": {"./*": [{"import": "./d/*.js"}, null]}, "imports": {"#*": "p/*"}}`, "p/a")
	f.Add(`{"name": "p", "main": "../..", "imports": {"#a": "#a"}}`, "#a")
	f.Fuzz(func(t *testing.T, description, specifier string) {
		files := tree{"secret.js": {}, "node_modules/p/d/a.js": {}, "node_modules/p/package.json": {Data: []byte(description)}}
		for _, mode := range []Mode{Require, Import} {
			resolver := Resolver{Files: files}
			target, err := resolver.Resolve(specifier, "/node_modules/p/ask.js", mode)
			if _, coded := errors.AsType[*Error](err); err != nil && !coded || err == nil && target.Format != Builtin && files.Kind(target.Path) != File {
				t.Fatalf("got %v, %v", target, err)
			}
			if p, _ := resolver.packageAt("/node_modules/p"); p != nil && p.exports != nil && strings.HasPrefix(specifier, "p/") && target.Path == "/secret.js" {
				t.Fatal("an export led out of its package")
			}
		}
	})
}
