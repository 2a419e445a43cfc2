package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/testkit"
)

// benchParsing measures a tool that only computes.
func benchParsing(b *bench) {
	source := testkit.ReadFile(b, filepath.Join(testkit.Root(), "bench", "testdata", "scraper", "index.mjs"))
	script := testkit.WriteFile(b, filepath.Join(testkit.NodeDir(b), "scraper.mjs"), source)
	home := b.newHome()
	home.MustRun("install", script, "--as", "scraper", "--unsigned", "--yes", "--timeout", "5m")
	sandboxed, node := mcprunServer(home, "scraper_"), b.scriptOnNode(nil, script)

	parse := func(c *client, page string) { c.call("last_link", map[string]any{"html": page}, lastLine) }
	small, large := blogPage(0), blogPage(145_000)
	parseLarge := func(c *client) float64 { return millis(func() { parse(c, large) }) }
	// The small page takes the server's start out of the measure.
	firstLarge := func(c *client, _ float64) float64 {
		parse(c, small)
		return parseLarge(c)
	}
	b.compare("cheerio: a server's first 145 KB page", "ms", 6, b.fresh(firstLarge, sandboxed, node)...)
	b.compare("cheerio: a later one, once Node has compiled the parser", "ms", noTarget, b.warm(parseLarge, sandboxed, node)...)
}

// blogPage returns about size bytes of HTML, whose last link says lastLine.
func blogPage(size int) string {
	var page strings.Builder
	page.WriteString("<!doctype html><title>Posts</title>")
	for n := uint64(0); page.Len() < size; n++ {
		fmt.Fprintf(&page, `<article class="post" id="post-%d"><h2><a href="/posts/%[1]d">Post %[1]d</a></h2><p>%s &amp; <em>more</em></p></article>`, n, prose(250, n))
	}
	return page.String() + `<a href="/older">` + lastLine + "</a>"
}
