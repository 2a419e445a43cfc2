package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/audit"
)

// A toolCost is what one tool's calls add up to.
type toolCost struct {
	Plugin      string  `json:"plugin"`
	Tool        string  `json:"tool"`
	Calls       int     `json:"calls"`
	Failed      int     `json:"failed"`
	Denied      int     `json:"denied"`
	ResultBytes int     `json:"result_bytes"`
	DurationMS  float64 `json:"duration_ms"`
}

// toolCosts sums entries by tool, the one that returned the most text first.
func toolCosts(entries []*audit.Entry) []toolCost {
	costs := map[[2]string]toolCost{}
	for _, e := range entries {
		key := [2]string{e.Plugin, e.Tool}
		cost := costs[key]
		cost.Plugin, cost.Tool = e.Plugin, e.Tool
		cost.Calls++
		cost.ResultBytes += e.ResultBytes
		cost.DurationMS += e.DurationMS
		if e.Outcome != audit.OutcomeOK {
			cost.Failed++
		}
		if e.Denied() {
			cost.Denied++
		}
		costs[key] = cost
	}
	return slices.SortedFunc(maps.Values(costs), func(x, y toolCost) int {
		return cmp.Or(y.ResultBytes-x.ResultBytes, y.Calls-x.Calls, cmp.Compare(x.Plugin, y.Plugin), cmp.Compare(x.Tool, y.Tool))
	})
}

func (a *app) printLogSummary(entries []*audit.Entry, asJSON bool) error {
	costs := toolCosts(entries)
	if asJSON {
		return printJSONLines(a, costs)
	}
	table := term.NewTable("PLUGIN", "TOOL", "CALLS", "FAILED", "DENIED", "TEXT", "PER CALL", "TIME")
	for _, c := range costs {
		table.Row(c.Plugin, c.Tool, strconv.Itoa(c.Calls), strconv.Itoa(c.Failed), strconv.Itoa(c.Denied),
			humanize.Bytes(uint64(c.ResultBytes)), humanize.Bytes(uint64(c.ResultBytes/c.Calls)), formatMillis(c.DurationMS))
	}
	return table.Print(a.stdout)
}
