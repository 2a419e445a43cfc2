package jsload

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func (r Reference) String() string {
	text := string(r.Mode) + " " + r.Specifier
	for i, is := range []bool{r.Static, r.All, r.Partial, r.Deferred, r.Guarded} {
		if is {
			text += " " + []string{"static", "all", "partial", "deferred", "guarded"}[i]
		}
	}
	return strings.Join(append([]string{text}, r.Names...), " ")
}

func TestAScanFindsReferencesInCodeAlone(t *testing.T) {
	for source, want := range map[string]string{
		`import a, { b, c as d, "e f" as g } from "x"; import "y"`:                      "[import x static b c e f import y static]",
		`import * as n from "x"; n.a(n.b, o.n.c)`:                                       "[import x static a b]",
		`import * as n from "x"; use(n)`:                                                "[import x static all]",
		`export * from "x"; export { a as b } from "y"; export { c }`:                   "[import x static all import y static a]",
		`try { require("x") } catch {} function f() { __require("y") }`:                 "[require x guarded require y deferred]",
		`(function () { require("x") })(); const f = () => import("y")`:                 "[require x import y all deferred]",
		"require(`./x/${a}`); require('./y/' + b)":                                      "[require ./x/ partial require ./y/ partial]",
		"// require('a')\n'require(\"b\")'; /require('c')/; o.require('d'); require(e)": "[]",
		`a = b / require("x") / c; if (a) /"/.test(b); require("y")`:                    "[require x require y]",
	} {
		if got := fmt.Sprint(Scan([]byte(source)).References); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", source, got, want)
		}
	}
}

// Node finds the names that a CommonJS file exports, and whether a file is an ES module, without running it.
const outlineOnNode = `import vm from "vm"; import { createRequire } from "module";
const lexer = createRequire("/")("internal/deps/cjs-module-lexer/lexer");
console.log(JSON.stringify(input.map((file) => {
  const source = fs.readFileSync(file, "utf8").replace(/^#!/, "//");
  try { vm.compileFunction(source) } catch { return { IsModule: true } }
  const { exports, reexports } = lexer.parse(source);
  return { Exports: exports, Reexports: reexports };
})));`

func TestAScanOfRealPackagesFindsAllThatNodeDoes(t *testing.T) {
	var files []string
	for _, name := range []string{"@modelcontextprotocol/sdk", "ajv", "zod", "winston", "yargs", "express", "axios", "pino"} {
		_ = filepath.WalkDir(testkit.NodeModule(t, name), func(file string, entry fs.DirEntry, _ error) error {
			if slices.Contains([]string{".js", ".cjs", ".mjs"}, filepath.Ext(file)) && !entry.IsDir() && !strings.Contains(filepath.ToSlash(file), "/test/") {
				files = append(files, file)
			}
			return nil
		})
	}
	var outlines []Outline
	onNode(t, outlineOnNode, files, &outlines)
	names := 0
	for i, want := range outlines {
		data, _ := os.ReadFile(files[i])
		got := Scan(Source(data))
		if got.IsModule != want.IsModule {
			t.Errorf("%s: IsModule is %t", files[i], got.IsModule)
		}
		for _, name := range slices.Concat(want.Exports, want.Reexports) {
			if names++; !slices.Contains(got.Exports, name) && !slices.Contains(got.Reexports, name) {
				t.Errorf("%s: %s is missing", files[i], name)
			}
		}
	}
	if names < 1000 {
		t.Errorf("only %d names were compared", names)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("import * as n from 'x'; n.a; export { n }; `${require(`./${a}`)}`")
	f.Add("module.exports = { a, 'b': 1, ...require('c') }; (function () { /[/]/ })()")
	f.Fuzz(func(t *testing.T, text string) {
		source := Source([]byte(text))
		before := slices.Clone(source)
		if outline := Scan(source); len(outline.References)+len(outline.Exports) > len(source) {
			t.Fatalf("got %v", outline)
		}
		if Compact(source); !bytes.Equal(source, before) || bytes.Count(source, []byte("\n")) != strings.Count(text, "\n") {
			t.Fatalf("the source became %q", source)
		}
	})
}
