package project

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// Guards are a project's wishes for every plugin that is served in it. Each has
// the meaning that it has in config.toml, and applies only where it is the
// stricter of the two. A zero field asks for nothing.
type Guards struct {
	Confirm   string `toml:"confirm" json:"confirm,omitempty"`
	Rate      int    `toml:"rate" json:"rate,omitempty"`
	MaxOutput int    `toml:"max_output" json:"max_output,omitempty"`
	FlowGuard bool   `toml:"flow_guard" json:"flow_guard,omitempty"`
}

// confirmWrites is the stricter of the two values of confirm.
const confirmWrites = "write"

func (g *Guards) check() (key string, err error) {
	g.Confirm = strings.ToLower(g.Confirm)
	levels := []string{"destructive", confirmWrites}
	switch {
	case g.Confirm != "" && !slices.Contains(levels, g.Confirm):
		return "confirm", textfile.Unknown("level to confirm", g.Confirm, levels)
	case g.Rate < 0:
		return "rate", errors.New("rate cannot be negative")
	case g.MaxOutput < 0:
		return "max_output", errors.New("max_output cannot be negative")
	}
	return "", nil
}

// Loosened lists the guards of old that g no longer keeps.
func (g Guards) Loosened(old Guards) []string {
	var lost []string
	if old.Confirm == confirmWrites && g.Confirm != confirmWrites {
		lost = append(lost, "no confirmation before a write")
	}
	if Stricter(old.Rate, g.Rate) != g.Rate {
		lost = append(lost, fmt.Sprintf("more than %d calls a minute", old.Rate))
	}
	if Stricter(old.MaxOutput, g.MaxOutput) != g.MaxOutput {
		lost = append(lost, fmt.Sprintf("more than %d characters in a result", old.MaxOutput))
	}
	if old.FlowGuard && !g.FlowGuard {
		lost = append(lost, "no flow guard")
	}
	return lost
}

// Stricter returns the lower of two limits, where 0 is no limit.
func Stricter(a, b int) int {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
