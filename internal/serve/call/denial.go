package call

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/manifest"
)

// maxDenialsShown keeps a walk over a forbidden tree from burying the result.
const maxDenialsShown = 3

// explainDenials describes what the gates refused during r, or returns "". Probes
// come last, and only in a failure, which one of them may have caused: those that
// it names, if it names any.
func (c *Chain) explainDenials(r *guard.Request, result *mcp.CallToolResult, err error) string {
	failed := err != nil || result.IsError
	var denials, probes []*hostfuncs.Denial
	args := sync.OnceValue(func() (decoded any) {
		_ = json.Unmarshal(r.Args, &decoded) // they have been validated
		return decoded
	})
	for _, d := range r.Gates.Denials() {
		narrowToNamed(d, r.Tool, args)
		if c.options.OnDenial != nil {
			c.options.OnDenial(r.Tool.Plugin, d)
		}
		// Libraries look for programs that they can do without, and for a .env even with no folder to look in.
		if d.Action == "start" && !failed || d.Action == "read" && d.Resource == "/.env" {
			continue
		}
		// A program that misses a file which it needs says so by its exit status.
		if d.Action != "read" || !isProbe(r.Tool.Plugin, args, d.Resource) && (failed || !r.Tool.Plugin.Manifest.ABI.Traits().PerCall) {
			denials = append(denials, d)
		} else if failed {
			probes = append(probes, d)
		}
	}
	if failed && len(denials) == 0 {
		denials = unsetSecrets(r.Tool.Plugin)
	}
	if named := lists.Filter(probes, func(d *hostfuncs.Denial) bool { return blames(result, err, d.Resource) }); len(named) > 0 {
		probes = named
	}
	var parts []string
	denials = withoutCovered(append(denials, probes...))
	for _, d := range denials[:min(len(denials), maxDenialsShown)] {
		parts = append(parts, guard.Explain(r.Tool.Plugin, d))
	}
	if more := len(denials) - maxDenialsShown; more > 0 {
		parts = append(parts, fmt.Sprintf("%s lists %s.", term.Command("log"), term.Count(more, "more denial")))
	}
	failures := r.Gates.Failures()
	for _, failure := range failures[:min(len(failures), maxDenialsShown)] {
		parts = append(parts, r.Tool.Plugin.Name+" could not reach "+term.Clean(failure)+".")
	}
	return strings.Join(parts, "\n") + guard.ConsoleHint(r, denials...)
}

// withoutCovered drops each refused read that the remedy for a refused write would allow too.
func withoutCovered(denials []*hostfuncs.Denial) []*hostfuncs.Denial {
	return lists.Filter(denials, func(read *hostfuncs.Denial) bool {
		return read.Exact || len(read.Flag) != 2 || read.Flag[0] != "--read" || !slices.ContainsFunc(denials, func(write *hostfuncs.Denial) bool {
			return len(write.Flag) == 2 && write.Flag[0] == "--write" && write.Flag[1] == filepath.Dir(read.Flag[1])
		})
	})
}

// unsetSecrets stands in for the denial that a script never met, since it turned
// down the placeholder of a secret with no value before it made any request.
func unsetSecrets(p *lineup.Plugin) (denials []*hostfuncs.Denial) {
	if !p.Manifest.ABI.Traits().Script || !p.Installed || len(p.Manifest.Secrets) == 0 {
		return nil
	}
	infos, _ := p.Store.Secrets(p.Plugin).List() // a damaged file is reported when it is used
	for _, s := range infos {
		if s.Source == "" && !s.Optional {
			denials = append(denials, &hostfuncs.Denial{Action: "use", Resource: "the secret " + s.Key, Reason: "it is not set", Command: []string{"secret", "set", p.Name, s.Key}})
		}
	}
	return denials
}

// blames reports whether a failure's message holds a path.
func blames(result *mcp.CallToolResult, err error, resource string) bool {
	if err != nil {
		return strings.Contains(err.Error(), resource)
	}
	return slices.ContainsFunc(result.Content, func(content mcp.Content) bool {
		text, ok := content.(*mcp.TextContent)
		return ok && strings.Contains(text.Text, resource)
	})
}

// isProbe reports whether a refused read was a library's look for an optional
// file: one outside the grant that neither the call nor a setting named, or a server's .env.
func isProbe(p *lineup.Plugin, args func() any, resource string) bool {
	name := path.Base(resource)
	if traits := p.Manifest.ABI.Traits(); name == ".env" && (traits.Script || traits.Native && !mentions(args(), name)) {
		return true
	}
	inside := func(g manifest.PathGrant) bool {
		return strings.Contains(resource+"/", strings.TrimSuffix(cmp.Or(g.Guest, filepath.ToSlash(g.Path)), "/")+"/")
	}
	if strings.HasPrefix(resource, "/.mcprun/") || slices.ContainsFunc(p.Access.Paths(), inside) {
		return false
	}
	configured := slices.AppendSeq(slices.Clone(p.Manifest.Args), maps.Values(p.Access.Settings()))
	return !mentions(args(), name) && !slices.ContainsFunc(configured, func(value string) bool { return path.Base(filepath.ToSlash(value)) == name })
}

// mentions reports whether any text in a JSON value could stand for a file's name.
func mentions(value any, name string) bool {
	return slices.ContainsFunc(output.StringsIn(value), func(text string) bool {
		// Dots and a tilde stand for a folder without spelling its name.
		return strings.Trim(text, `./\~`) == "" && text != "" || name != "/" && strings.Contains(text, name)
	})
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
	result.Content = append(output.Text(denials).Content, result.Content...)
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
