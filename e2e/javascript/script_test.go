package javascript

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// tinyModule is tinyServer as an ES module.
func tinyModule(top, expression string) string {
	return strings.Replace(tinyServer(top, expression), `const fs = require("fs");`, `import fs from "node:fs";`, 1)
}

// writeFiles writes pairs of name and text below dir.
func writeFiles(t *testing.T, dir string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		testkit.WriteFile(t, filepath.Join(dir, files[i]), files[i+1])
	}
}

func installScript(file string, flags ...string) []string {
	return append([]string{"install", file, "--unsigned", "--yes"}, flags...)
}

func TestAScriptInstallsInOneStepAndUpdatesFromItsFile(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	const seen = `[word, process.argv[2], process.env.MODE]`
	writeFiles(t, h.Work, "node_modules/word/index.js", `exports.word = "near"`, "words.ts", `export const word: string = "typed"`,
		"tiny.mjs", tinyModule(`import { word } from "word";`, seen),
		"package.json", "{}", ".host/lib.js", `module.exports = require("word")`,
		".host/tiny.js", "\ufeff#!/usr/bin/env node\r\n"+tinyServer(`const { word } = require("./lib");`, seen),
		"tiny.ts", tinyModule(`import { word } from "./words.js"; enum Unused { a }`, seen))
	h.MustFail([]string{"install", "./tiny.mjs", "--yes"}, "--unsigned")
	h.MustFail(installScript("./absent.mjs"), "absent.mjs does not exist")
	for _, c := range [][2]string{{"./tiny.mjs", "near"}, {".host/tiny.js", "near"}, {"tiny.ts", "typed"}} {
		h.MustRun(installScript(c[0], "--accept-changes", "--env", "MODE=fast", "--", "-v")...)
		same(t, c[0], callTiny(h), c[1]+",-v,fast")
	}
	testkit.Contains(t, h.MustRun("update", "tiny").Output(), "up to date")
	writeFiles(t, h.Work, "words.ts", `export const word = "edited"`)
	h.MustRun("update", "tiny", "--yes")
	same(t, "after an update", callTiny(h), "edited,-v,fast")
	writeFiles(t, h.Work, "words.ts", "\nexport const = 1")
	h.MustFail([]string{"update", "tiny", "--yes"}, "words.ts:2:")
}

func TestAScriptGetsTheDataThatItNamesAndNothingPrivate(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	dir := filepath.Join(h.Work, "tiny")
	top := `const path = require("path"), notes = path.join(__dirname, "notes.txt"), first = fs.readFileSync(notes, "utf8");
	const others = [path.join(__dirname, "token.json"), __dirname + "/.env", path.join(__dirname, "pages")];`
	writeFiles(t, h.Work, "private.json", "{}")
	writeFiles(t, dir, "notes.txt", "a", "pages/1.md", "", "token.json", "{}", ".env", "", "diary.txt", "",
		"server.js", tinyServer(top, `[first, fs.appendFileSync(notes, "b"), fs.readdirSync(__dirname, { recursive: true }).sort()]`))
	screen := h.MustRun(installScript("tiny/server.js")...).Stderr
	testkit.Contains(t, screen, "its code names: notes.txt, pages/1.md.", "token.json (it may hold a credential)", "will not see the .env")
	same(t, "the first call", callTiny(h), "a,,notes.txt,pages,pages/1.md,server.js")
	testkit.Contains(t, callTiny(h), "ab,,notes.txt,pages,")
	same(t, "the user's own file", testkit.ReadFile(t, filepath.Join(dir, "notes.txt")), "a")

	for file, why := range map[string]string{"../private.json": "outside the script's project", "./.env": "it is hidden", "./token.json": "a credential"} {
		writeFiles(t, dir, "greedy.js", tinyServer(`require("`+file+`");`, "1"))
		h.MustFail(installScript("tiny/greedy.js"), file, why)
	}
}

func TestImportMovesTheScriptsOfEachRunner(t *testing.T) {
	t.Parallel()
	r, h := newRegistry(t)
	r.Publish("word", "1.0.0", `exports.word = "old"`, nil)
	r.Publish("word", "2.0.0", `exports.word = "new"`, nil)
	at := func(name string) string { return filepath.Join(h.Work, name) }
	writeFiles(t, h.Work,
		"node/package.json", `{"dependencies": {"@test/word": "^1"}}`,
		"node/index.js", tinyServer("", `require("@test/word").word + process.argv[2]`),
		"bun/main.ts", tinyModule(`import { word } from "@test/word";`, "word + Bun.env.MODE"),
		"deno/deno.jsonc", `{"imports": {"@test/mapped": "npm:@test/word@1"}} // a comment`,
		"deno/main.ts", tinyModule(`import { word } from "@test/mapped"; import all from "npm:@test/word/index.js";`, `word + all.word + Deno.env.get("MODE") + Deno.args`),
		"tsx/main.ts", tinyModule("", `"typed" as string`),
		"dotenv/main.js", `require("dotenv/config")`, "dotenv/.env", "KEY=1")
	config, err := json.Marshal(args{"mcpServers": args{
		"on-node":  args{"command": "node", "args": []string{"--no-warnings", at("node/index.js"), "!"}},
		"on-bun":   args{"command": "bun", "args": []string{"run", at("bun/main.ts")}, "env": args{"MODE": "?"}},
		"on-deno":  args{"command": "deno", "args": []string{"run", "-A", at("deno/main.ts"), "!"}, "env": args{"MODE": "?"}},
		"on-tsx":   args{"command": "npx", "args": []string{"-y", "tsx", at("tsx/main.ts")}},
		"hooked":   args{"command": "node", "args": []string{"--import", "tsx", at("tsx/main.ts")}},
		"preloads": args{"command": "node", "args": []string{"--require", "./other.js", at("node/index.js")}},
		"dotenv":   args{"command": "node", "args": []string{at("dotenv/main.js")}},
	}})
	check(t, err)
	file := testkit.WriteFile(t, filepath.Join(h.User, ".cursor", "mcp.json"), string(config))
	testkit.Contains(t, h.MustRun("import", "cursor", "--yes", "--unsigned").Output(), "come from npm: @test/word@1.0.0", "the option --require", "a .env file")
	for name, want := range map[string]string{"on-node": "old!", "on-bun": "new?", "on-deno": "oldold?!", "on-tsx": "typed", "hooked": "typed"} {
		same(t, name, strings.TrimSpace(h.MustRun("call", name+"_it").Stdout), want)
	}
	testkit.Contains(t, testkit.ReadFile(t, file), "preloads", "dotenv")
	if _, err := os.Stat(at("node/node_modules")); err == nil {
		t.Error("packages were installed into the user's folder")
	}
}
