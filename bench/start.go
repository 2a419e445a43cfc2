package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["start"] = benchStart }

// settleTime lets a server finish what it does in the background after it starts.
const settleTime = 500 * time.Millisecond

func toList(c *client, started float64) float64 {
	return started + millis(func() { c.listTools("inputSchema") })
}

func idleMemory(c *client, _ float64) float64 {
	c.listTools("inputSchema")
	time.Sleep(settleTime)
	return c.residentMB()
}

func benchStart(b *bench) {
	dir := b.TempDir()
	small := map[string]any{"path": testkit.WriteFile(b, filepath.Join(dir, "small.txt"), prose(200, 0))}
	toFirstRead := func(c *client, started float64) float64 {
		return toList(c, started) + millis(func() { c.call("read_text_file", small, lastLine) })
	}
	warmMemory := func(c *client, _ float64) float64 {
		for range 100 {
			c.call("read_text_file", small, lastLine)
		}
		return idleMemory(c, 0)
	}

	node := b.nodeServer("filesystem", nil, dir)
	one, fifty := b.newHome(), b.newHome()
	b.installSigned(fifty, 50)
	one.MustRun("call", "fs_list_allowed_directories", "--read", dir)
	one.MustRun("call", "time_get_current_time", "timezone=UTC")
	crowded := mcprunServer(fifty, "fs_", "--read", dir)

	b.compare("start to `tools/list`, 50 signed plugins", "ms", 0.05, b.fresh(toList, crowded, node)...)
	b.compare("start to first file read, cache warm", "ms", 0.12, b.fresh(toFirstRead, mcprunServer(one, "fs_", "--read", dir), node)...)
	b.compare("memory, 50 plugins, idle", "MB", 0.4, b.fresh(idleMemory, crowded, node)...)
	b.compare("the part of that which no other process shares", "MB", noTarget, b.fresh(func(c *client, _ float64) float64 {
		idleMemory(c, 0)
		return c.unsharedMB()
	}, crowded, node)...)
	b.compare("memory, 50 plugins, `fs` warm", "MB", 0.8, b.fresh(warmMemory, crowded, node)...)

	cold := side{"mcprun", func() float64 {
		home := b.newHome()
		b.check(os.Remove(filepath.Join(home.Dir, "cache")))
		return b.fresh(toFirstRead, mcprunServer(home, "fs_", "--read", dir))[0].sample()
	}}
	b.compare("very first start to first file read, cache empty", "ms", 1, cold, b.fresh(toFirstRead, node)[0])
}
