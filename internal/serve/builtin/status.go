package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// maxReason bounds a reason, which can quote a file that came with a clone.
const maxReason = 600

func status(needs Needs) *Tool {
	return &Tool{
		Tool: manifest.Tool{
			Name: "mcprun_status",
			Description: "Lists the plugins that are served, those that are missing or not set up, and the command that the user can run to fix each. " +
				"Use it when a tool that the user expects is missing or keeps failing.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{}}`),
			Risk:        manifest.RiskRead,
			Idempotent:  true,
		},
		Run: func(_ context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
			return output.Text(describe(r.Lineup, needs)), nil
		},
	}
}

func describe(l *lineup.Lineup, needs Needs) string {
	tools := map[*lineup.Plugin]int{}
	for _, t := range l.Tools {
		tools[t.Plugin]++
	}
	var b strings.Builder
	b.WriteString("Served:\n")
	for _, p := range l.Plugins {
		describeServed(&b, p, tools[p])
		for _, need := range needs(p.Plugin) {
			fmt.Fprintf(&b, "  %s\n", need)
		}
	}
	if len(l.Skipped) > 0 {
		b.WriteString("\nNot served, or out of date:\n")
	}
	absent := store.BundledNames()
	for _, skipped := range l.Skipped {
		fmt.Fprintf(&b, "- %s: %s\n", term.Shorten(skipped.Name, 40), term.Shorten(skipped.Reason, maxReason))
		absent = slices.DeleteFunc(slices.Clone(absent), func(name string) bool { return name == skipped.Name })
	}
	absent = slices.DeleteFunc(slices.Clone(absent), func(name string) bool { return l.Plugin(name) != nil })
	if len(absent) > 0 {
		fmt.Fprintf(&b, "\nBundled, and not installed: %s. To add one: %s\n", strings.Join(absent, ", "), term.Command("install", "NAME"))
	}
	fmt.Fprintf(&b, "\nThese commands are for the user to run in a terminal. For a full check: %s%s\n", term.Command("doctor"), l.ConsoleHint())
	return b.String()
}

func describeServed(b *strings.Builder, p *lineup.Plugin, enabled int) {
	fmt.Fprintf(b, "- %s %s (%s): %s", p.Name, p.Manifest.Version, p.Origin, term.Count(enabled, "tool"))
	if off := len(p.Catalog.Tools) - enabled; off > 0 {
		fmt.Fprintf(b, ", and %d switched off or lacking a grant", off)
	}
	fmt.Fprintf(b, "\n  confinement %s\n", consent.DescribeConfinement(p.Manifest.Confinement()))
	for _, path := range p.Access.Paths() {
		verb := "reads"
		if path.Write {
			verb = "reads and writes"
		}
		fmt.Fprintf(b, "  %s %s\n", verb, term.Clean(path.String()))
	}
}
