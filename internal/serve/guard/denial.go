package guard

import (
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// Explain names the plugin, the resource and the narrowest fix. The plugin
// chose the resource's name, so it is kept from passing for a line of ours.
func Explain(p *lineup.Plugin, d *hostfuncs.Denial) string {
	text := p.Name + " " + strings.TrimSuffix(term.Clean(d.Error()), ".") + "."
	if remedy := p.Remedy(d); remedy != "" {
		text += "\nTo allow it: " + term.Clean(remedy)
	} else if d.Declare != "" && p.Origin == policy.InDev {
		text += "\nTo allow it, declare in plugin.toml: " + term.Clean(d.Declare)
	}
	return text
}

// ConsoleHint points to the console if it can lift any of the denials.
func ConsoleHint(r *Request, denials ...*hostfuncs.Denial) string {
	if slices.ContainsFunc(denials, func(d *hostfuncs.Denial) bool { return len(d.Flag)+len(d.Command) > 0 }) {
		return r.Lineup.ConsoleHint()
	}
	return ""
}

// notRun is the result of a call that a guard denied.
func notRun(r *Request, d *hostfuncs.Denial) *mcp.CallToolResult {
	return output.Failure("%s%s\nNothing was run.", Explain(r.Tool.Plugin, d), ConsoleHint(r, d))
}
