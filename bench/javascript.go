package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["javascript"] = benchJavaScript }

// benchJavaScript measures npm packages, unchanged, in the sandbox and on Node.
func benchJavaScript(b *bench) {
	benchSmallServer(b)
	benchLargeServer(b)
	benchParsing(b)
}

// scriptOnNode runs with no network, and with no variables but env.
func (b *bench) scriptOnNode(env []string, args ...string) server {
	args = append([]string{"--map-root-user", "--net", testkit.Node(b)}, args...)
	return server{name: "Node", command: func() *exec.Cmd {
		cmd := exec.Command("unshare", args...)
		cmd.Env = append([]string{}, env...)
		return cmd
	}}
}

func benchSmallServer(b *bench) {
	const pkg = "@modelcontextprotocol/server-memory"
	var pinned struct{ Version string }
	b.check(json.Unmarshal([]byte(testkit.ReadFile(b, filepath.Join(testkit.NodeModule(b, pkg), "package.json"))), &pinned))
	home := b.newHome()
	home.MustRun("install", "npm:"+pkg+"@"+pinned.Version, "--as", "memory", "--unsigned", "--yes")
	sandboxed := mcprunServer(home, "memory_")
	node := b.nodeServer("memory", []string{"MEMORY_FILE_PATH=" + filepath.Join(b.TempDir(), "memory.jsonl")})

	entity := map[string]any{"name": "Ana", "entityType": "person", "observations": []string{"likes moss"}}
	for _, s := range []server{sandboxed, node} {
		c := b.connect(s)
		c.call("create_entities", map[string]any{"entities": []any{entity}}, "likes moss")
		c.close()
	}
	search := func(c *client) { c.call("search_nodes", map[string]any{"query": "moss"}, "likes moss") }
	toFirstResult := func(c *client, started float64) float64 { return toList(c, started) + millis(func() { search(c) }) }
	warmCall := func(c *client) float64 { return medianMillis(200, func() { search(c) }) }

	b.compare("npm memory server: start to `tools/list`", "ms", 0.1, b.fresh(toList, sandboxed, node)...)
	b.compare("npm memory server: start to first result", "ms", 1.5, b.fresh(toFirstResult, sandboxed, node)...)
	b.compare("npm memory server: a warm call", "ms", 1.2, b.warm(warmCall, sandboxed, node)...)
}
