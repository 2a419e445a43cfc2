package main

import (
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["native"] = benchNative }

// benchNative measures one package from PyPI, unchanged, in the jail and run directly.
func benchNative(b *bench) {
	testkit.NeedJail(b, false)
	home := b.newHome()
	home.UseUV()
	home.MustRun("install", "pypi:mcp-server-time==2026.10.19", "--as", "clock", "--unsigned", "--yes")
	confined := mcprunServer(home, "clock_")
	// The same files and bytecode, with nothing between them and the client.
	scripts, err := filepath.Glob(filepath.Join(home.Dir, "programs", "*", "bin", "mcp-server-time"))
	b.check(err)
	direct := server{name: "Python", command: func() *exec.Cmd {
		cmd := exec.Command("unshare", "--map-root-user", "--net", filepath.Join(filepath.Dir(scripts[0]), "python"), scripts[0])
		cmd.Env = []string{}
		return cmd
	}}

	now := func(c *client) { c.call("get_current_time", map[string]any{"timezone": "Asia/Tokyo"}, "+09:00") }
	toFirstResult := func(c *client, started float64) float64 { return toList(c, started) + millis(func() { now(c) }) }
	warmCall := func(c *client) float64 { return medianMillis(200, func() { now(c) }) }

	b.compare("PyPI time server: start to `tools/list`", "ms", 0.05, b.fresh(toList, confined, direct)...)
	b.compare("PyPI time server: start to first result", "ms", 1.2, b.fresh(toFirstResult, confined, direct)...)
	b.compare("PyPI time server: a warm call", "ms", 1.5, b.warm(warmCall, confined, direct)...)
}
