//go:build wasip1

// Command fileopslib runs scripts as fileops does, through the exports of the
// "mcp" ABI.
package main

import (
	"context"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
	"github.com/mcprun/mcprun/testdata/guests/internal/script"
)

type arguments struct {
	Script string `json:"script"`
}

func init() {
	run := func(_ context.Context, args arguments) (string, error) { return script.Run(args.Script), nil }
	mcprun.AddTool(mcprun.Tool{Name: "write", Description: "Runs a script with the whole grant.", Risk: mcprun.RiskWrite}, run)
	mcprun.AddTool(mcprun.Tool{Name: "read", Description: "Runs a script at the read level.", Risk: mcprun.RiskRead}, run)
}

func main() {}
