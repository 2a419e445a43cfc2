package main

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["python"] = benchPython }

// benchPython measures the template's tool as a plugin, and on CPython with the official SDK.
func benchPython(b *bench) {
	home := b.newHome()
	home.UseUV()
	home.MustRun("new", "hello", "--lang", "python")
	home.MustRun("build", "hello")
	home.MustRun("install", "./hello", "--unsigned", "--yes")
	plugin := mcprunServer(home, "hello_")

	dir := b.TempDir()
	source := testkit.ReadFile(b, filepath.Join(home.Work, "hello", "server.py"))
	source = strings.NewReplacer("from mcprun", "from mcp.server.mcpserver", `risk="read"`, "").Replace(source) + "\nmcp.run()\n"
	script := testkit.WriteFile(b, filepath.Join(dir, "server.py"), source)
	for _, args := range [][]string{{"venv"}, {"pip", "install", "--compile-bytecode", "mcp==2.4.1"}} {
		uv := exec.Command(testkit.Program(b, "uv"), args...)
		uv.Dir, uv.Env = dir, home.Env
		if output, err := uv.CombinedOutput(); err != nil {
			b.Fatalf("uv: %v\n%s", err, output)
		}
	}
	official := server{name: "Python", command: func() *exec.Cmd {
		cmd := exec.Command(filepath.Join(dir, ".venv", "bin", "python"), script)
		cmd.Env = []string{}
		return cmd
	}}

	greet := func(c *client) { c.call("greet", map[string]any{"name": "Ana"}, "Hello, Ana!") }
	toFirstResult := func(c *client, started float64) float64 { return toList(c, started) + millis(func() { greet(c) }) }
	warmCall := func(c *client) float64 { return medianMillis(100, func() { greet(c) }) }
	memory := func(c *client, _ float64) float64 {
		greet(c)
		return c.residentMB()
	}

	b.compare("a Python tool: start to first result, cache warm", "ms", 1, b.fresh(toFirstResult, plugin, official)...)
	b.compare("a Python tool: a warm call", "ms", noTarget, b.warm(warmCall, plugin, official)...)
	b.rounds = min(b.rounds, 3)
	b.compare("a Python tool: memory after a call", "MB", noTarget, b.fresh(memory, plugin, official)...)
}
