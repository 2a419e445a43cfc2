package server

import (
	"slices"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/serve/lineup"
)

// A host lets the page of an MCP App call the tools of the server that it came
// from. Here that server is all plugins, so each tool says whether it is for pages.

// showsPages reports whether a client with these extensions runs MCP Apps.
func showsPages(extensions map[string]any) bool {
	ui, _ := extensions[apps.Extension].(map[string]any)
	types, stated := ui["mimeTypes"].([]any)
	return ui != nil && (!stated || slices.Contains(types, any(apps.MIMEType)))
}

// listedTools returns the tools of a lineup for a client that runs pages, or does not.
func (s *Server) listedTools(l *lineup.Lineup, pages bool) []wireTool {
	tools := s.chain.Listing(l)
	if !slices.ContainsFunc(l.Plugins, func(p *lineup.Plugin) bool { return len(p.Catalog.Pages) > 0 }) {
		return each(tools, s.listedTool)
	}
	// A page shows only for a tool that is listed, so tool search must not stand in for those.
	forModel := map[*lineup.Tool]bool{}
	for _, t := range tools {
		forModel[t] = true
	}
	for _, t := range l.Tools {
		if pages && !forModel[t] && t.HasPage() {
			tools, forModel[t] = append(tools, t), true
		}
	}
	listed := each(tools, func(t *lineup.Tool) wireTool {
		tool := s.listedTool(t)
		if !t.ForPage() {
			tool.Meta = apps.OnlyFor(tool.Meta, apps.Model)
		}
		return tool
	})
	if !pages {
		return listed
	}
	for _, t := range l.AppTools {
		tool := s.listedTool(t)
		if tool.Meta = apps.OnlyFor(tool.Meta, apps.App); !forModel[t] {
			listed = append(listed, tool)
		}
		if l.Alias(t.Name) == t {
			tool.Name, tool.Meta = t.Name, apps.OnlyFor(nil, apps.App)
			listed = append(listed, tool)
		}
	}
	return listed
}
