package lineup

import (
	"strings"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/manifest"
)

// A host insists that the URI of an MCP App's page start with ui://, so the
// plugin's name goes after that: ui://notes+board/view.html.

// PageURI returns the URI under which clients see one of p's accepted pages, and
// "" for any other URI.
func (p *Plugin) PageURI(uri string) string {
	if p.Catalog.Page(uri) == nil {
		return ""
	}
	return apps.Scheme + p.Prefixed(strings.TrimPrefix(uri, apps.Scheme))
}

// Page returns the accepted page that clients know by uri, or nil.
func (l *Lineup) Page(uri string) *manifest.Page {
	if p, own := l.Resource(uri); p != nil {
		return p.Catalog.Page(own)
	}
	return nil
}

// pageOwner returns the plugin whose name is in a page's URI, or nil, and the
// URI as that plugin knows it.
func (l *Lineup) pageOwner(uri string) (*Plugin, string) {
	rest, isPage := strings.CutPrefix(uri, apps.Scheme)
	if name, own, ok := strings.Cut(rest, "+"); ok && isPage {
		return l.Plugin(name), apps.Scheme + own
	}
	return nil, ""
}

// ForModel reports whether the model may call t. Some tools are for a page alone.
func (t *Tool) ForModel() bool { return apps.CallableBy(t.Meta, apps.Model) }

// ForPage reports whether t's plugin has a page, which may call t.
func (t *Tool) ForPage() bool {
	return t.Plugin != nil && len(t.Plugin.Catalog.Pages) > 0 && apps.CallableBy(t.Meta, apps.App)
}

// HasPage reports whether a host shows t's result in a page.
func (t *Tool) HasPage() bool {
	for _, uri := range apps.Pages(t.Meta) {
		if t.Plugin.PageURI(uri) != "" {
			return true
		}
	}
	return false
}

// Alias returns the tool that a page means by name, or nil. A page knows its
// plugin's tools without their prefix.
func (l *Lineup) Alias(name string) *Tool { return l.aliases[name] }

// nameAliases leaves out a name that could mean another plugin's tool, since no
// host says which page is calling.
func (l *Lineup) nameAliases() {
	l.aliases = map[string]*Tool{}
	for _, t := range l.AppTools {
		if _, taken := l.aliases[t.Name]; taken || l.Knows(t.Name) || strings.HasPrefix(t.Name, "mcprun_") {
			l.aliases[t.Name] = nil
		} else {
			l.aliases[t.Name] = t
		}
	}
}
