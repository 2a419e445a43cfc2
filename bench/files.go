package main

import (
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["files"] = benchFiles }

func benchFiles(b *bench) {
	dir := b.TempDir()
	ours := mcprunServer(b.newHome(), "fs_", "--read", dir, "--max-output", "0")
	node, plain := b.nodeServer("filesystem", nil, dir), b.plainServer()
	small := testkit.WriteFile(b, filepath.Join(dir, "small.txt"), prose(200, 0))
	medium := testkit.WriteFile(b, filepath.Join(dir, "medium.txt"), prose(32<<10, 0))
	large := testkit.WriteFile(b, filepath.Join(dir, "large.txt"), prose(1e6, 0))
	names := b.tree(filepath.Join(dir, "names"), 5000, 16, 20)

	b.compare("warm read of a small file", "ms", 0.5, b.warm(reads(small, 200), ours, node, plain)...)
	b.compare("warm read of 32 KiB", "ms", 0.5, b.warm(reads(medium, 100), ours, node, plain)...)
	b.compare("warm read of 1 MB, no paging", "ms", 0.4, b.warm(reads(large, 9), ours, node, plain)...)
	b.compare("2,000 small reads, 16 in flight", "ms", 0.7, b.warm(burst(small, 2000, 16), ours, node, plain)...)

	read := func(path string, count, inFlight int) []side {
		return b.throughTypeScript(job{"read_text_file", map[string]any{"path": path}, lastLine, count, inFlight}, ours, node)
	}
	b.compare("TypeScript client: warm read of a small file", "ms", 0.5, read(small, 200, 1)...)
	b.compare("TypeScript client: warm read of 32 KiB", "ms", 0.5, read(medium, 100, 1)...)
	b.compare("TypeScript client: warm read of 1 MB, no paging", "ms", 0.4, read(large, 9, 1)...)
	b.compare("TypeScript client: 2,000 small reads, 16 in flight", "ms", 0.7, read(small, 2000, 16)...)
	b.compare("TypeScript client: `search_files`, 5,000 files in 350 folders", "ms", 0.08,
		b.throughTypeScript(job{"search_files", map[string]any{"path": names, "pattern": "**/*.md"}, "needle.md", 1, 1}, ours, node)...)

	texts := b.tree(filepath.Join(dir, "texts"), 1000, 50, 20_000)
	for _, search := range []struct{ kind, pattern string }{
		{"a word", lastLine}, {"an expression", "end-of-[a-z]+$"}, {"an expression with no fixed text", "[a-z]{3}[-+][a-z]{2}[-+]"},
	} {
		b.compare("`search_content` for "+search.kind+", 1,000 files of 20 KB", "ms", 5,
			b.warm(searchContent(texts, search.pattern, lastLine), ours)[0], b.grep("-rE", search.pattern, texts))
	}
	// Like grep -o, search_content finds every occurrence.
	const common = `\b[a-z]{4,} [a-z]+`
	b.compare("`search_content` for an expression that matches most lines, against `grep -ro`", "ms", noTarget,
		b.warm(searchContent(texts, common, "more lines not shown"), ours)[0], b.grep("-roE", common, texts))
}

// grep is given a pipe, so that it reads every file to its end, as it does not for /dev/null.
func (b *bench) grep(args ...string) side {
	return side{"`grep -r`", func() float64 {
		return millis(func() {
			_, err := exec.Command("grep", args...).Output()
			b.check(err)
		})
	}}
}

// plainServer is the official Go SDK with no sandbox.
func (b *bench) plainServer() server {
	binary := filepath.Join(b.TempDir(), "plain.exe")
	build := exec.Command("go", "build", "-o", binary, "./bench/plain")
	build.Dir = testkit.Root()
	b.check(build.Run())
	return server{name: "plain Go", command: func() *exec.Cmd { return exec.Command(binary) }}
}

func reads(path string, n int) func(*client) float64 {
	return func(c *client) float64 {
		return medianMillis(n, func() { c.call("read_text_file", map[string]any{"path": path}, lastLine) })
	}
}

func burst(path string, n, inFlight int) func(*client) float64 {
	return func(c *client) float64 {
		params := c.toolParams("read_text_file", map[string]any{"path": path})
		return millis(func() {
			for i := range n + inFlight {
				if i >= inFlight {
					c.receive(lastLine)
				}
				if i < n {
					c.send("tools/call", params)
				}
			}
		})
	}
}

func searchFiles(dir string) func(*client) float64 {
	return func(c *client) float64 {
		return millis(func() { c.call("search_files", map[string]any{"path": dir, "pattern": "**/*.md"}, "needle.md") })
	}
}

func searchContent(dir, pattern, want string) func(*client) float64 {
	return func(c *client) float64 {
		return millis(func() {
			c.call("search_content", map[string]any{"path": dir, "pattern": pattern, "mode": "lines"}, want)
		})
	}
}
