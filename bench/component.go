package main

import (
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["component"] = benchComponent }

// benchComponent measures one small tool as a component and as a core module.
// Only the component's result is also structured, and checked against its schema.
func benchComponent(b *bench) {
	const common = "name = 'greeter'\nversion = '1.0.0'\n[[tools]]\nname = 'greet'\nrisk = 'public'\n"
	var servers []server
	for _, form := range [][3]string{
		{"component", "component", "abi = 'component'\n" + common},
		{"module", "core module", "abi = 'function'\n" + common + "input = '{name}'\nparams.name.type = 'string'\n"},
	} {
		home := b.newHome()
		testkit.WriteFile(b, filepath.Join(home.Work, "plugin.toml"), form[2])
		testkit.WriteFile(b, filepath.Join(home.Work, "plugin.wasm"), string(testkit.Greeter(b, form[0])))
		home.MustRun("install", home.Work, "--unsigned", "--yes")
		s := mcprunServer(home, "greeter_")
		s.name = form[1]
		servers = append(servers, s)
	}
	greet := func(c *client) { c.call("greet", map[string]any{"name": "Ana"}, "Hello, Ana") }
	toFirstResult := func(c *client, started float64) float64 { return started + millis(func() { greet(c) }) }
	warmCall := func(c *client) float64 { return medianMillis(500, func() { greet(c) }) }

	b.compare("a small tool: start to first result", "ms", noTarget, b.fresh(toFirstResult, servers...)...)
	b.compare("a small tool: a warm call", "ms", 2, b.warm(warmCall, servers...)...)
}
