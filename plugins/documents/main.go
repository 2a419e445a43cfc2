// Command documents is the bundled plugin that reads PDF, Office and
// OpenDocument files. It makes no access checks: mcprun's file gate does.
package main

import (
	"runtime/debug"
	"time"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// workFor is how long a call goes on to further pages and files. It leaves time
// to answer with what it has, within the default limit of 30 seconds.
const workFor = 20 * time.Second

func init() {
	// The collector is slow in WebAssembly, so it runs seldom until memory gets short.
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(160 << 20)

	mcprun.AddTool(mcprun.Tool{
		Name: "read",
		Description: "Reads a PDF, Word, Excel, PowerPoint or OpenDocument file as Markdown, with its tables, by page, sheet or slide. " +
			"Use it when a file is such a document; give pages for part of a long one.",
		Risk: mcprun.RiskRead,
	}, read)
	mcprun.AddTool(mcprun.Tool{
		Name: "search",
		Description: "Searches the text of the PDF, Word, Excel, PowerPoint and OpenDocument files under a folder, and gives the file and page of each match. " +
			"Use it when you need to find where something is said, instead of reading each document.",
		Risk: mcprun.RiskRead,
	}, search)
}

func main() {}
