package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["documents"] = benchDocuments }

func benchDocuments(b *bench) {
	dir := b.TempDir()
	var page strings.Builder
	page.WriteString(`<style>body { font: 10pt "DejaVu Serif" } section { break-after: page } td { border: 1px solid }</style>`)
	for i := range 100 {
		fmt.Fprintf(&page, "<section><h2>Part %d</h2><p>%s<p>%s<table>%s</table></section>",
			i+1, prose(1500, uint64(i)), prose(1500, uint64(100+i)), strings.Repeat("<tr><td>Rope<td>12<td>340.50", 5))
	}
	hundred := testkit.PrintPDF(b, testkit.WriteFile(b, filepath.Join(dir, "report.html"), page.String()), filepath.Join(dir, "100.pdf"))
	thousand := filepath.Join(dir, "1000.pdf")
	b.check(exec.Command(testkit.Program(b, "pdfunite"), append(slices.Repeat([]string{hundred}, 10), thousand)...).Run())

	// documents_read keeps nothing between calls, so each reads the file anew.
	ours := mcprunServer(b.newHome(), "documents_", "--read", dir, "--with", "documents", "--max-output", "0")
	for _, file := range []struct {
		path          string
		pages, rounds int
	}{{hundred, 100, b.rounds}, {thousand, 1000, min(b.rounds, 3)}} {
		read := func(c *client) float64 {
			return millis(func() {
				// On a busy machine a call may stop early, and say where to go on.
				for pages := "1-"; pages != ""; pages = c.after(`documents_read with pages=\"`, '\\') {
					c.call("read", map[string]any{"path": file.path, "pages": pages}, "[Page ")
				}
				c.expect(fmt.Sprintf("[Page %d]", file.pages))
			})
		}
		pdftotext := side{"`pdftotext`", func() float64 {
			return millis(func() {
				_, err := exec.Command(testkit.Program(b, "pdftotext"), file.path, "-").Output()
				b.check(err)
			})
		}}
		b.rounds = file.rounds
		b.compare(fmt.Sprintf("`documents_read` of a PDF of %d pages", file.pages), "ms", 10, b.warm(read, ours)[0], pdftotext)
	}
}
