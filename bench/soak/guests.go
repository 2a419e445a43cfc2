package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/testkit"
)

// scriptedKinds are the calls to a guest that runs the scripts of
// testdata/guests/internal/script on the folder of fs. what names it in the report.
func scriptedKinds(plugin, what string) []kind {
	read := func(path string, j judge) call { return tool(plugin+"_read", script([]string{"read", path}), j) }
	holds := func(text string) judge { return says(fmt.Sprintf(" => ok %q\n", text)) }
	write := func(s *soak, w *write) call {
		draft := w.path + ".draft"
		return tool(plugin+"_write", script([]string{"write", draft, w.text}, []string{"rename", draft, w.path}),
			s.ledger.expect(w, says(w.path+" => ok ")))
	}
	return []kind{
		{what + " reads a file", 15, func(s *soak, n int) call { return read(s.readable(n), holds(readableText(n))) }},
		{what + " writes a file", 6, func(s *soak, n int) call { return write(s, s.ledger.file(n)) }},
		{what + " writes a file, which is undone", 3, func(s *soak, n int) call {
			w := s.ledger.file(n)
			return undone(write(s, w), w)
		}},
		{what + " reads what the policy hides and shows", 6, func(s *soak, _ int) call {
			return read(s.managed, s.strict.expect(refusesPath, holds(managedText)))
		}},
	}
}

// refusesPath judges a script that read a hidden path. The guest sees only an error code.
var refusesPath = want("a failed read", func(a answer) bool {
	return strings.Contains(a.text, " => failed ") && !strings.Contains(a.text, managedText)
})

func script(operations ...[]string) object {
	var lines []string
	for _, words := range operations {
		lines = append(lines, strings.Join(words, "\t"))
	}
	return object{"script": strings.Join(lines, "\n")}
}

// installNative installs "jailed", a program for this machine.
func (f *fixture) installNative(t testkit.T) {
	testkit.NeedJail(t, true)
	f.installScripted(t, "jailed", testkit.NativeGuest(t, "fileops"), `abi = "process"`+"\nargs = ['serve']")
}

// installJavaScript installs "script", a server on QuickJS, and "jco", a component.
func (f *fixture) installJavaScript(t testkit.T) {
	testkit.Program(t, "npm")
	f.home.MustRun("new", "script", "--lang", "js")
	f.home.MustRun("build", "script")
	f.home.MustRun("install", "./script", "--unsigned", "--yes")
	f.installScripted(t, "jco", testkit.JcoComponent(t), `abi = "component"
tools = [{ name = "write", risk = "write", export = "perform" }, { name = "read", risk = "read", export = "perform" }]`)
}

func (f *fixture) installScripted(t testkit.T, name string, module []byte, manifest string) {
	dir := filepath.Join(f.home.Work, name)
	testkit.WriteFile(t, filepath.Join(dir, "guest"), string(module))
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"),
		fmt.Sprintf("name = %q\nversion = '1.0.0'\nmodule = 'guest'\ncapabilities.files = 'write'\n%s\n", name, manifest))
	f.home.MustRun("install", dir, "--unsigned", "--yes", "--write", f.files)
}
