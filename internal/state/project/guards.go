package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/store"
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
	if store.Stricter(old.Rate, g.Rate) != g.Rate {
		lost = append(lost, fmt.Sprintf("more than %d calls a minute", old.Rate))
	}
	if store.Stricter(old.MaxOutput, g.MaxOutput) != g.MaxOutput {
		lost = append(lost, fmt.Sprintf("more than %d characters in a result", old.MaxOutput))
	}
	if old.FlowGuard && !g.FlowGuard {
		lost = append(lost, "no flow guard")
	}
	return lost
}

// Tighten returns the user's configuration with the guards that they accepted
// for st's project. No guard of the result is looser than the user's own.
func Tighten(st *store.Store, user *store.Config) (*store.Config, error) {
	accepted, err := LoadAccepted(st)
	if err != nil {
		return nil, err
	}
	c, g := *user, accepted.Guards
	c.ProjectRate, c.MaxOutput = g.Rate, store.Stricter(c.MaxOutput, g.MaxOutput)
	c.FlowGuard = c.FlowGuard || g.FlowGuard
	if g.Confirm == confirmWrites {
		c.Confirm = confirmWrites
	}

	// The user's exceptions for one plugin must not escape the project's guards.
	c.Plugins = map[string]store.PluginConfig{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(user.Plugins)), maps.Keys(accepted.Entries)) {
		p, entry := user.Plugins[name], accepted.Entries[name]
		p.ProjectRate = entry.Rate
		if g.Confirm == confirmWrites || entry.Confirm == confirmWrites {
			p.Confirm = confirmWrites
		}
		p.Mask = slices.Concat(p.Mask, missing(entry.Mask, p.Mask))
		c.Plugins[name] = p
	}
	return &c, nil
}

// missing returns the items of list that from lacks.
func missing[T comparable](list, from []T) []T {
	known := make(map[T]bool, len(from))
	for _, item := range from {
		known[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return known[item] })
}
