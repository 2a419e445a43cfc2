package lineup

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// Clients see a plugin's URI behind its name and a plus sign, as in
// fs+file:///notes/a.md. That is a valid scheme, and works for templates too.

// ClientURI returns the URI, or URI template, under which clients see one of p's.
func (l *Lineup) ClientURI(p *Plugin, uri string) string {
	if page := p.PageURI(uri); page != "" {
		return page
	}
	if p.NoPrefix {
		if owner, own := l.Resource(uri); owner == p && own == uri {
			return uri
		}
	}
	return p.Prefixed(uri)
}

// Prefixed returns the form of one of p's URIs that can be no other plugin's.
func (p *Plugin) Prefixed(uri string) string { return p.Name + "+" + uri }

// Resource returns the plugin that a client's URI belongs to, or nil, and the
// URI as that plugin knows it. One without a prefix belongs to the plugin that
// offers it, if only one does.
func (l *Lineup) Resource(uri string) (*Plugin, string) {
	if p, own := l.pageOwner(uri); p != nil && p.PageURI(own) == "" {
		return nil, "" // A host would run it as a page, and it was not accepted as one.
	} else if p != nil {
		return p, own
	}
	if name, own, ok := strings.Cut(uri, "+"); ok {
		if p := l.Plugin(name); p != nil && p.HasResources() {
			return p, own
		}
	}
	var owner *Plugin
	for _, p := range l.Plugins {
		if !p.Offers(uri) {
			continue
		}
		if owner != nil {
			return nil, ""
		}
		owner = p
	}
	return owner, uri
}

// HasResources reports whether p's catalog has any resource or template.
func (p *Plugin) HasResources() bool {
	return len(p.Catalog.Resources) > 0 || len(p.Catalog.Templates) > 0
}

// Offers reports whether uri is one of p's resources, or starts as one of its
// templates does. The rest of a template is the plugin's to match.
func (p *Plugin) Offers(uri string) bool {
	return p.Catalog.Page(uri) != nil ||
		slices.ContainsFunc(p.Catalog.Resources, func(r manifest.Resource) bool { return r.URI == uri }) ||
		slices.ContainsFunc(p.Catalog.Templates, func(t manifest.Template) bool {
			start, _, _ := strings.Cut(t.URITemplate, "{")
			return strings.HasPrefix(uri, start)
		})
}

// SameResources reports whether clients can expect both lineups to list the
// same resources.
func (l *Lineup) SameResources(other *Lineup) bool {
	without := func(p *Plugin) bool { return !p.HasResources() }
	return slices.EqualFunc(
		slices.DeleteFunc(slices.Clone(l.Plugins), without),
		slices.DeleteFunc(slices.Clone(other.Plugins), without),
		func(a, b *Plugin) bool {
			return a.Runner == b.Runner && a.view.resourceVersion == b.view.resourceVersion
		})
}

// ListsResources reports whether p may have other resources than its catalog's.
func (p *Plugin) ListsResources() bool {
	return len(p.Catalog.Templates) > 0 || p.view.resourceVersion > 0
}
