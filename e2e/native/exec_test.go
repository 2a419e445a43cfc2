package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAGoBinaryReadsItsGrantAndNothingElse(t *testing.T) {
	h := newHome(t)
	program := greeter(t, h)
	note := testkit.WriteFile(t, filepath.Join(h.User, "notes", "todo"), "buy milk")
	hidden := testkit.WriteFile(t, filepath.Join(h.User, "notes", ".env"), "KEY=1")
	other := testkit.WriteFile(t, filepath.Join(h.User, "bin", "diary"), "private")
	testkit.Contains(t, h.MustRun(install("exec:"+program, "--read", filepath.Dir(note))...).Stderr, "a copy of "+program)
	check(t, os.Remove(program))
	testkit.Contains(t, h.MustRun("call", "it_read", "of="+note).Stdout, "buy milk")
	for _, path := range []string{hidden, other, "/.mcprun/app/src/diary"} {
		h.MustFail([]string{"call", "it_read", "of=" + path})
	}
	testkit.Contains(t, h.MustRun("list", "--json").Stdout+h.MustRun("inspect", "it", "--json").Stdout, `"confinement": "os"`)
	testkit.Contains(t, h.MustRun("log", "--json").Stdout, `"confinement":"os"`)
	testkit.Contains(t, h.MustRun("doctor").Stdout, "confinement os")
}

func TestAProjectIsCopiedWithoutItsKeysAndAChangeIsAnUpdate(t *testing.T) {
	h := newHome(t)
	dir := filepath.Join(h.Work, "shop")
	for name, text := range map[string]string{
		"requirements.txt": "", "server.py": serverSaying(t, "first"), "data/prices": "tea 3", ".env": "KEY=1", "token.json": "{}", ".aws/config": "x",
	} {
		testkit.WriteFile(t, filepath.Join(dir, name), text)
	}
	check(t, os.Symlink(testkit.WriteFile(t, filepath.Join(h.User, "diary"), "private"), filepath.Join(dir, "link")))
	screen := h.MustRun("install", "exec:python3", "--unsigned", "--yes", "--env", "UNITS=si", "--", "shop/server.py", "Ana").Stderr
	testkit.Contains(t, strings.Join(strings.Fields(screen), " "), "a copy of "+dir+" (3 files", ".env, token.json", "Installed shop")
	testkit.Contains(t, h.MustRun("call", "shop_read", "of=data/prices").Stdout+h.MustRun("call", "shop_variable", "of=UNITS").Stdout, "tea 3", "si")
	for _, name := range []string{".env", "token.json", ".aws/config", "link"} {
		h.MustFail([]string{"call", "shop_read", "of=" + name})
	}

	h.Work = h.User
	testkit.Contains(t, h.MustRun("update", "shop").Stderr, "up to date")
	testkit.WriteFile(t, filepath.Join(dir, "server.py"), serverSaying(t, "second"))
	testkit.Contains(t, h.MustRun("call", "shop_greet").Stdout, "first Ana")
	h.MustFail([]string{"update", "shop"}, "different contents", "--yes")
	h.MustRun("update", "shop", "--yes")
	testkit.Contains(t, h.MustRun("call", "shop_greet").Stdout, "second Ana")
}

func TestEveryWayToStartAPythonServerRunsFromItsCopy(t *testing.T) {
	const (
		imports = "from hail import main\nmain()\n"
		project = "[project]\nname = 'p'\nversion = '1'\ndependencies = ['hail']\n[project.scripts]\nstart = 'hail:main'\n"
	)
	for name, c := range map[string]struct {
		files map[string]string
		venv  bool
		line  string
	}{
		"a script with #!":         {files: map[string]string{"s": "#!/usr/bin/env python3\n" + serverSaying(t, "hi")}, line: "p/s"},
		"a script and its sibling": {files: map[string]string{"s.py": imports, "hail.py": serverSaying(t, "hi"), "other.py": ""}, line: "python3 -u p/s.py"},
		"a venv and a script":      {files: map[string]string{"s.py": imports}, venv: true, line: "p/.venv/bin/python p/s.py"},
		"a venv and a module":      {venv: true, line: "p/.venv/bin/python -m hail"},
		"a venv's program":         {venv: true, line: "p/.venv/bin/hail"},
		"an editable project": {venv: true, line: "p/.venv/bin/python -m own", files: map[string]string{
			"pyproject.toml": project, "code/own.py": imports, ".venv/lib/$PYTHON/site-packages/own.pth": "$DIR/code\n",
		}},
		"uv run, with a venv":  {files: map[string]string{"pyproject.toml": project, "s.py": imports}, venv: true, line: "uv --directory p run s.py"},
		"uv run, with none":    {files: map[string]string{"pyproject.toml": project}, line: "uv run --directory p start"},
		"uv run, with --with":  {files: map[string]string{"s.py": imports}, line: "uv run --with hail python p/s.py"},
		"uv run, with a block": {files: map[string]string{"s.py": "\ufeff# /// script\r\n# dependencies = ['hail']\r\n# ///\r\n" + imports}, line: "uv run p/s.py"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			x, dir := newIndex(t, h), filepath.Join(h.Work, "p")
			x.publish("hail", "1.0", "hi")
			var python string
			if check(t, os.Mkdir(dir, 0o700)); c.venv {
				run(t, h, dir, "uv", "venv")
				run(t, h, dir, "uv", "pip", "install", "hail")
				sites, _ := filepath.Glob(filepath.Join(dir, ".venv", "lib", "*"))
				python = filepath.Base(sites[0])
			}
			fill := strings.NewReplacer("$PYTHON", python, "$DIR", dir).Replace
			for name, text := range c.files {
				check(t, os.Chmod(testkit.WriteFile(t, filepath.Join(dir, fill(name)), fill(text)), 0o700))
			}
			line := strings.Fields(c.line + " Ana")
			h.MustRun(install("exec:"+line[0], append([]string{"--"}, line[1:]...)...)...)
			check(t, os.RemoveAll(dir))
			if got := h.MustRun("call", "it_greet").Output(); got != "hi Ana\n" {
				t.Errorf("it answers %q", got)
			}
			if h.MustFail([]string{"call", "it_read", "of=/.mcprun/app/src/other.py"}); exists(x.mark) {
				t.Error("a package's code ran outside the sandbox")
			}
		})
	}
}

func TestAProgramThatCannotServeIsRefusedAndLeavesNothing(t *testing.T) {
	h := newHome(t)
	for name, text := range map[string]string{"junk": "#!/bin/sh\necho junk; echo broken >&2; exit 3\n", "hangs": "#!/bin/sh\nsleep 600\n", "docker": "", "orphan": "#!/no/such/shell\n"} {
		check(t, os.Chmod(testkit.WriteFile(t, filepath.Join(h.Work, name), text), 0o700))
	}
	testkit.WriteFile(t, filepath.Join(h.Work, "plain"), "")
	own := testkit.WriteFile(t, filepath.Join(h.Work, "python3"), "#!/bin/sh\n")
	check(t, errors.Join(os.Chmod(own, 0o700), os.Chmod(testkit.WriteFile(t, filepath.Join(h.Work, "brings"), "#!"+own), 0o700)))
	for line, want := range map[string]string{
		"exec:": "needs a program", "exec:./missing": "does not exist", "exec:no-such-program": "not on PATH", "exec:./plain": "make it executable",
		"exec:./orphan": "/no/such/shell", "exec:./junk": "broken", "exec:./hangs --timeout 1s": "time limit", "exec:./docker": "add --unconfined",
		"exec:python3": "names no script", "exec:python3 -- gone.py": "gone.py does not exist", "exec:python3 -- -c pass": "save that as a script",
		"exec:uv -- run --env-file x s.py": "--env-file", "exec:./brings": "among its own files",
	} {
		words := strings.Fields(line)
		h.MustFail(install(words[0], words[1:]...), want)
	}
	hasPrograms(t, h, 0)
}

func TestAServerThatMakesItsDatabaseAsItStartsIsToldWhatToDo(t *testing.T) {
	h := newHome(t)
	script := testkit.WriteFile(t, filepath.Join(h.User, "s.py"), "import sqlite3, sys\nsqlite3.connect(sys.argv[1])\n"+serverSaying(t, "hi"))
	database := filepath.Join(h.Work, "shop.db")
	command := install("exec:python3", "--write", h.Work, "--", script, database)
	h.MustFail(command, "it makes "+database, "Make that yourself first")
	testkit.WriteFile(t, database, "")
	h.MustRun(command...)
}

func TestAProjectsFileCanNameOnlyItsOwnPrograms(t *testing.T) {
	h := newHome(t)
	outside := testkit.WriteFile(t, filepath.Join(h.User, "s.py"), serverSaying(t, "outside"))
	testkit.WriteFile(t, filepath.Join(h.Work, "s.py"), serverSaying(t, "inside"))
	h.MustRun(install("exec:python3", "--project", "--", "s.py")...)
	clone := filepath.Join(h.User, "clone")
	check(t, os.CopyFS(clone, os.DirFS(h.Work)))
	h.Work = clone
	h.MustRun("sync", "--yes", "--unsigned")
	testkit.Contains(t, h.MustRun("call", "it_greet").Stdout, "inside")

	file := filepath.Join(clone, ".mcprun.toml")
	testkit.WriteFile(t, file, strings.Replace(testkit.ReadFile(t, file), "s.py", outside, 1))
	h.MustFail([]string{"sync", "--yes", "--unsigned", "--accept-changes"}, "outside the project")
}

func TestAScriptIsToldWhatItsCopyLacks(t *testing.T) {
	h := newHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "s.py"), "import not_here\n")
	h.MustFail(install("exec:python3", "--", "s.py"), "it imports not_here", "exec:.venv/bin/python")

	testkit.WriteFile(t, filepath.Join(h.Work, "s.py"), "PRICES = 'prices.csv'\n"+serverSaying(t, "hi"))
	testkit.WriteFile(t, filepath.Join(h.Work, "prices.csv"), "tea 3")
	testkit.WriteFile(t, filepath.Join(h.Work, "diary.txt"), "private")
	screen := h.MustRun(install("exec:python3", "--", "s.py")...).Stderr
	testkit.Contains(t, strings.Join(strings.Fields(screen), " "), "it names prices.csv, which it will not find", "requirements.txt")
	read := []string{"call", "it_read", "of=/.mcprun/app/src/prices.csv"}
	h.MustFail(read)
	testkit.WriteFile(t, filepath.Join(h.Work, "requirements.txt"), "")
	h.MustRun("update", "it", "--yes", "--accept-changes")
	testkit.Contains(t, h.MustRun(read...).Stdout, "tea 3")
}

func TestAnImportedDatabaseGetsRoomForItsJournal(t *testing.T) {
	h := newHome(t)
	script := testkit.WriteFile(t, filepath.Join(h.Work, "s.py"), serverSaying(t, "hi"))
	old := testkit.WriteFile(t, filepath.Join(h.User, "a", "old.sqlite"), "")
	testkit.WriteFile(t, filepath.Join(h.User, "b", "other"), "")
	for value, want := range map[string]string{
		old: "changes " + filepath.Dir(old) + ";", "sqlite:///" + old + "?timeout=1": "changes " + filepath.Dir(old) + ";",
		h.User + "/b/new.duckdb": "changes " + h.User + "/b;", h.User + "/test.db": "cannot save changes to " + h.User + "/test.db",
		h.User + "/.cursor/notes.db": "cannot save changes",
	} {
		testkit.WriteFile(t, filepath.Join(h.User, ".cursor", "mcp.json"), fmt.Sprintf(`{"mcpServers": {"db": {"command": "python3", "args": [%q, %q]}}}`, script, value))
		proposal := h.MustRun("import", "cursor", "--dry-run").Output()
		if testkit.Contains(t, proposal, want); strings.Contains(proposal, "changes "+h.User+";") {
			t.Errorf("it would get the home folder:\n%s", proposal)
		}
	}
}

func TestADatabasesFolderIsSuggestedUnlessItIsTheHome(t *testing.T) {
	h := newHome(t)
	server := testkit.WriteFile(t, filepath.Join(h.Work, "server.py"), serverSaying(t, "hello"))
	shop, loose := testkit.WriteFile(t, filepath.Join(h.User, "dbs", "shop.db"), ""), testkit.WriteFile(t, filepath.Join(h.User, "loose.db"), "")
	testkit.Contains(t, h.MustRun(install("exec:python3", "--", server, shop, loose)...).Stderr, "To allow that, add: --write "+filepath.Dir(shop)+"\n")
}

func TestARemedyNamesThePathAndNotTheFirstFolderOnTheWay(t *testing.T) {
	h := newHome(t)
	server := testkit.WriteFile(t, filepath.Join(h.Work, "server.py"), serverSaying(t, "hello"))
	top := filepath.Join(h.User, "private")
	note := testkit.WriteFile(t, filepath.Join(top, "notes", "todo"), "buy milk")
	h.MustRun(install("exec:python3", "--read", testkit.WriteFile(t, filepath.Join(h.User, "other"), ""), "--", server)...)
	h.MustFail([]string{"call", "it_read", "of=" + note}, "grant it --read "+note+"\n")
	for _, key := range []string{".env", "notes/id_rsa"} {
		h.MustFail([]string{"call", "it_read", "of=" + filepath.Join(top, key)}, "grant it --read "+top+"\n")
	}
	h.MustRun("grant", "it", "--read", note)
	testkit.Contains(t, h.MustRun("call", "it_read", "of="+note).Stdout, "buy milk")
}
