package jsbuild

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

// tree writes files, given as pairs of name and text, to a new folder.
func tree(t *testing.T, files ...string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(files, 2) {
		testkit.WriteFile(t, filepath.Join(dir, pair[0]), pair[1])
	}
	return dir
}

func mustCollect(t *testing.T, s Server) *contents {
	t.Helper()
	c, err := collect(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// names lists the tree of a module.
func (c *contents) names() string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if rest, ok := strings.CutPrefix(name, "app/"); ok {
			names = append(names, rest)
		}
	}
	return strings.Join(names, " ")
}

func (c *contents) everything() string {
	return fmt.Sprintf("%q %v", c.files, c.head())
}

func TestAStrangersPackageCannotBringAFileOutsideIt(t *testing.T) {
	dir := tree(t, "private.json", `"hidden"`, "node_modules/above/index.js", `"hidden"`, "root/shared.json", `"shared"`,
		"root/p/package.json", `{"dependencies": {"above": "1", "../..": "1", "linked": "1"}}`, "root/node_modules/keep", "")
	s := Server{Root: filepath.Join(dir, "root"), Dir: filepath.Join(dir, "root", "p"), Entry: "index.ts"}
	if err := os.Symlink(filepath.Join(dir, "private.json"), filepath.Join(s.Dir, "link.json")); err != nil {
		t.Skip(err)
	}
	if err := os.Symlink(dir, filepath.Join(s.Root, "node_modules", "linked")); err != nil {
		t.Fatal(err)
	}
	importing := func(path string) string {
		testkit.WriteFile(t, filepath.Join(s.Dir, s.Entry), "console.log(require("+path+"))")
		return mustCollect(t, s).everything()
	}
	for _, path := range []string{
		`"../../private.json"`, `"../../private"`, quote(filepath.Join(dir, "private.json")), `"./link.json"`, "`../../p${name}.json`", `"above"`, `"linked/private.json"`,
	} {
		if strings.Contains(importing(path), "hidden") {
			t.Errorf("%s brought the file", path)
		}
	}
	testkit.Contains(t, importing(`"../shared.json"`), `\"shared\"`)
}

func TestAnAuthorsModuleHoldsNoOtherFilesAndNoPathOfTheirs(t *testing.T) {
	dir := tree(t, PackageFile, "{}", ".env", "KEY=1", "notes.md", "private", "data/a.txt", "", "data/b.key", "", "data/.env", "",
		"src/keys.json", "{}", "src/index.ts", "console.log(import.meta.url, __dirname, import(`./${name}.js`))")
	s := Server{Dir: dir, Entry: "src/index.ts"}
	if c := mustCollect(t, s); c.names() != "package.json src/index.ts" || strings.Contains(c.everything(), dir) {
		t.Errorf("the module holds %s", c.everything())
	}
	testkit.WriteFile(t, filepath.Join(dir, PackageFile), `{"files": ["data", "!*.key"]}`)
	if got := mustCollect(t, s).names(); got != "data/a.txt package.json src/index.ts" {
		t.Errorf("with files listed, the module holds %s", got)
	}
}

func TestOnlyADependencyMayNameAMissingModule(t *testing.T) {
	dir := tree(t, "own.js", `require("absent")`, "via.js", `require("lib"); try { require("absent") } catch {}`, "node_modules/lib/index.js", `require("absent")`)
	if _, err := Inspect(Server{Dir: dir, Entry: "own.js"}); err == nil || !strings.Contains(err.Error(), "npm install") {
		t.Errorf("got %v", err)
	}
	mustCollect(t, Server{Dir: dir, Entry: "via.js"})
}

func TestTheSurveyFindsWhatTheCodeMentions(t *testing.T) {
	dir := tree(t, "node_modules/sqlite/index.js", `module.exports = require("./build/db.node")`, "node_modules/sqlite/build/db.node", "\x7fELF",
		"index.js", `import "sqlite"; import { spawn } from "node:child_process"; import { readFileSync } from "fs";
		// fetch("https://comment.test/") with process.env.COMMENTED
		const base = process.env.BASE_URL || "https://api.one.test/v1", schema = "https://json-schema.org/draft";
		fetch(`+"`https://two.test/${process.env['API_KEY']}`"+`, [base, schema, spawn, readFileSync, process.env.NODE_ENV, process.env.NO_DEPRECATION, process.env.CLICOLOR_FORCE]);`)
	s := mustCollect(t, Server{Dir: dir, Entry: "index.js"}).survey()
	const want = "[API_KEY BASE_URL] map[BASE_URL:https://api.one.test/v1] [https://api.one.test https://two.test] read true"
	if got := fmt.Sprint(s.Variables, " ", s.Addresses, " ", s.Origins, " ", s.Files, " ", s.Network); got != want {
		t.Errorf("got %s", got)
	}
	testkit.Contains(t, strings.Join(s.Unavailable, "\n"), "child_process (in index.js)", "a native addon (in sqlite)")
}

func TestTheSurveyFindsVariablesThatAreDestructuredOrParsed(t *testing.T) {
	dir := tree(t, "node_modules/dotenv/index.js", `require("fs").existsSync(".env")`, "index.js", `import "dotenv";
		const { A_KEY, A_URL: base = "https://a.test/v2", A_MODE = OTHER_NAME } = process.env;
		z.object({ B_TOKEN: z.string().min(1),
			B_URL: z.string().url().default("https://b.test") }).parse(process.env);
		console.log(A_KEY, base, A_MODE);`)
	s := mustCollect(t, Server{Dir: dir, Entry: "index.js"}).survey()
	const want = "[A_KEY A_MODE A_URL B_TOKEN B_URL] map[A_URL:https://a.test/v2 B_URL:https://b.test]"
	if got := fmt.Sprint(s.Variables, " ", s.Addresses); got != want || s.Files != "" {
		t.Errorf("got %s, and files %q", got, s.Files)
	}
}

func TestEachAdaptationOfTheSDKFitsTheReleaseThatTestsUse(t *testing.T) {
	modules := filepath.Dir(testkit.NodeModule(t, "zod"))
	for name, pairs := range adaptations {
		if !strings.HasPrefix(name, officialSDK) {
			continue
		}
		file := filepath.Join(modules, name)
		adapted := string(adapt(slashed(file), []byte(testkit.ReadFile(t, file))))
		for pair := range slices.Chunk(pairs, 2) {
			testkit.Contains(t, adapted, pair[1])
		}
	}
}

func TestAnEngineWithAnotherHashIsRefused(t *testing.T) {
	if err := checkEngine([]byte("\x00asm\x01\x00\x00\x00")); err == nil || !strings.Contains(err.Error(), engineSum) {
		t.Errorf("got %v", err)
	}
}

func TestTheEntryIsTheSourceOfWhatPackageJSONNames(t *testing.T) {
	for want, files := range map[string][]string{
		"src/cli.ts":   {PackageFile, "\ufeff" + `{"bin": "./build/cli.js"}`, "build/cli.js", "", "src/cli.ts", "", "src/index.ts", ""},
		"lib/mcp.js":   {PackageFile, `{"bin": {"a": "lib/a.js", "x-mcp": "lib/mcp.js"}}`, "lib/a.js", "", "lib/mcp.js", ""},
		"server.mjs":   {"server.mjs", ""},
		"src/index.ts": {PackageFile, `{"main": "index.js"}`, "src/index.ts", ""},
	} {
		if got, err := FindEntry(tree(t, files...)); got != want {
			t.Errorf("got %q, %v, want %s", got, err, want)
		}
	}
}

func TestOnlyRegistrySpecsAreFetched(t *testing.T) {
	for _, spec := range []string{"a", "@s/a.b", "a@1.2.3", "@s/a@latest", "a@^1 || >=2"} {
		if _, _, err := SplitSpec(spec); err != nil {
			t.Error(err)
		}
	}
	for _, spec := range []string{"", "-g", "../a", "user/repo", "a@github:u/r", "a@file:.", "a@npm:b", "a.tgz", "a@b.tgz", "a@", "a@..", "https://h/a", "@s/../a"} {
		if _, _, err := SplitSpec(spec); err == nil {
			t.Errorf("%q was accepted", spec)
		}
	}
}

func FuzzSplitSpec(f *testing.F) {
	f.Add("@scope/name@^1.2.3")
	f.Fuzz(func(t *testing.T, spec string) {
		if name, version, err := SplitSpec(spec); err == nil && (!filepath.IsLocal(name) || strings.ContainsAny(version, `:/\`) || spec[0] == '-') {
			t.Fatalf("%q gave %q and %q", spec, name, version)
		}
	})
}

func TestEveryPackageGetsAValidPluginName(t *testing.T) {
	for name, want := range map[string]string{
		"@modelcontextprotocol/server-memory": "server-memory", "@modelcontextprotocol/server-sequential-thinking": "sequential-thinking",
		"@playwright/mcp": "playwright", "@notionhq/notion-mcp-server": "notion", "@sentry/mcp-server": "sentry", "mcp-server-kubernetes": "kubernetes",
	} {
		if got := PluginName(name); got != want {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if err := manifest.CheckName(PluginName(rapid.StringMatching(`(mcp|server|run|[-@/_.0-9a-zé]){0,12}`).Draw(t, "name"))); err != nil {
			t.Fatal(err)
		}
	})
}
