package call

import (
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// maxDenialsShown keeps a walk over a forbidden tree from burying the result.
const maxDenialsShown = 3

// explainDenials describes what the gates refused during r, or returns "".
func (c *Chain) explainDenials(r *Request) string {
	denials := r.Gates.Denials()
	var parts []string
	for i, d := range denials {
		if c.options.OnDenial != nil {
			c.options.OnDenial(r.Tool.Plugin, d)
		}
		if i < maxDenialsShown {
			parts = append(parts, explain(r.Tool.Plugin, d))
		}
	}
	if more := len(denials) - maxDenialsShown; more > 0 {
		parts = append(parts, fmt.Sprintf("%s lists %s.", term.Command("log"), term.Count(more, "more denial")))
	}
	return strings.Join(parts, "\n")
}

// onlyProbed reports whether r was refused nothing but optional files. An
// interpreter looks for some each time it starts, and a program that misses a
// file says so by its exit status. Many Node servers look for a .env file.
func onlyProbed(r *Request) bool {
	abi := r.Tool.Plugin.Manifest.ABI.Traits()
	return !slices.ContainsFunc(r.Gates.Denials(), func(d *hostfuncs.Denial) bool {
		optional := abi.PerCall || abi.Script && strings.HasSuffix(d.Resource, "/.env")
		return d.Action != "read" || !optional
	})
}

// explain names the plugin, the resource and the narrowest fix. The plugin
// chose the resource's name, so it is kept from passing for a line of ours.
func explain(p *lineup.Plugin, d *hostfuncs.Denial) string {
	text := p.Name + " " + strings.TrimSuffix(term.Clean(d.Error()), ".") + "."
	switch {
	case len(d.Flag) > 0:
		text += "\nTo allow it: " + term.Clean(p.GrantRemedy(d.Flag...))
	case len(d.Command) > 0:
		text += "\nTo allow it: " + term.Clean(p.CommandRemedy(d.Command...))
	case d.Declare != "" && p.Origin == policy.InDev:
		text += "\nTo allow it, declare in plugin.toml: " + term.Clean(d.Declare)
	}
	return text
}

// addExplanation puts denials first in a failure, as its cause, and last in a
// success, as a note on what it lacks.
func addExplanation(result *mcp.CallToolResult, denials string) {
	if !result.IsError {
		result.Content = append(result.Content, &mcp.TextContent{Text: denials})
		return
	}
	if len(result.Content) > 0 {
		if first, ok := result.Content[0].(*mcp.TextContent); ok {
			first.Text = joinExplanation(denials, first.Text)
			return
		}
	}
	result.Content = append(Text(denials).Content, result.Content...)
}

// joinExplanation drops the plugin's message if it only repeats a denial, at
// most after one word of its own, as in "cannot read PATH: REASON".
func joinExplanation(denials, message string) string {
	repeated := strings.TrimSpace(message)
	if _, rest, ok := strings.Cut(repeated, " "); ok && strings.Contains(rest, ": ") {
		repeated = rest
	}
	switch {
	case denials == "":
		return message
	case strings.Contains(denials, repeated):
		return denials
	}
	return denials + "\n\n" + message
}
