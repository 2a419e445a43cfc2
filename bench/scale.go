package main

import (
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["scale"] = benchScale }

// benchScale compares mcprun with itself at a tenth of the size.
func benchScale(b *bench) {
	const growth = 10
	pair := func(sides []side) []side {
		sides[0].name, sides[1].name = "ten times the size", "the size"
		return sides
	}
	var crowds []server
	for _, count := range []int{500, 50} {
		home := b.newHome()
		b.installSigned(home, count)
		crowds = append(crowds, mcprunServer(home, ""))
	}
	b.compare("start to `tools/list`, 50 plugins", "ms", growth, pair(b.fresh(toList, crowds...))...)
	b.compare("idle memory, 50 plugins", "MB", growth, pair(b.fresh(idleMemory, crowds...))...)

	dir := b.TempDir()
	ours := mcprunServer(b.newHome(), "fs_", "--read", dir, "--max-output", "0")
	timeAndMemory := func(measure string, large, small func(*client) float64) {
		b.compare(measure, "ms", growth, pair(append(b.warm(large, ours), b.warm(small, ours)...))...)
		after := func(work func(*client) float64) []side {
			return b.warm(func(c *client) float64 { work(c); return c.residentMB() }, ours)
		}
		b.compare("memory after that", "MB", growth, pair(append(after(large), after(small)...))...)
	}
	timeAndMemory("`search_files`, 5,000 files",
		searchFiles(b.tree(filepath.Join(dir, "many"), 50_000, 16, 20)), searchFiles(b.tree(filepath.Join(dir, "few"), 5000, 16, 20)))

	// No message may hold 10 MB, so these files are read as a model would: in pages.
	ours = mcprunServer(b.newHome(), "fs_", "--read", dir)
	timeAndMemory("every page of a 1 MB file",
		readPages(testkit.WriteFile(b, filepath.Join(dir, "huge.txt"), prose(10e6, 0))),
		readPages(testkit.WriteFile(b, filepath.Join(dir, "large.txt"), prose(1e6, 0))))
}

func readPages(path string) func(*client) float64 {
	return func(c *client) float64 {
		return millis(func() {
			c.call("read_text_file", map[string]any{"path": path}, "cursor=")
			for cursor := c.after(`cursor=\"`, '\\'); cursor != ""; cursor = c.after(`cursor=\"`, '\\') {
				c.send("tools/call", `{"name":"mcprun_read_more","arguments":{"cursor":"`+cursor+`"}}`)
				c.receive("text")
			}
			c.expect(lastLine)
		})
	}
}
