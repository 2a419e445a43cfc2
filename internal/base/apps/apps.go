// Package apps reads the _meta and icons with which a server tells a host how
// to show its tools, above all those of MCP Apps: pages that the host runs.
//
// It imports nothing of mcprun's.
package apps

import (
	"maps"
	"slices"
	"strings"
)

const (
	// Extension is the capability of a host that runs pages.
	Extension = "io.modelcontextprotocol/ui"
	// MIMEType is that of a page.
	MIMEType = "text/html;profile=mcp-app"
	// Scheme starts a page's URI.
	Scheme = "ui://"

	// Model and App are those who may call a tool.
	Model = "model"
	App   = "app"
)

// A Meta is a decoded _meta. No function here changes the one that it is given.
type Meta = map[string]any

// Capability returns what a host that runs pages declares among its extensions.
func Capability() map[string]any { return map[string]any{"mimeTypes": []string{MIMEType}} }

// Own returns what is a server's to say in meta, or nil: all but the keys of
// the protocol itself and of mcprun.
func Own(meta Meta) Meta {
	meta = maps.Clone(meta)
	maps.DeleteFunc(meta, func(key string, _ any) bool {
		return strings.HasPrefix(key, "io.modelcontextprotocol/") || strings.HasPrefix(key, "mcprun/")
	})
	if len(meta) == 0 {
		return nil
	}
	return meta
}

// CallableBy reports whether a tool with this meta is for Model, or for App.
func CallableBy(meta Meta, who string) bool {
	ui, _ := meta["ui"].(Meta)
	callers, limited := ui["visibility"].([]any)
	return !limited || slices.Contains(callers, any(who))
}

// OnlyFor returns a tool's meta, changed so that a host lets only who call it.
func OnlyFor(meta Meta, who string) Meta {
	ui, limited := Meta{}, Meta{}
	if old, ok := meta["ui"].(Meta); ok {
		maps.Copy(ui, old)
	}
	maps.Copy(limited, meta)
	ui["visibility"], limited["ui"] = []any{who}, ui
	return limited
}

// RenamePages returns meta with each page's URI in it replaced, or left out
// where rename gives "". Hosts differ in the key that they read one from.
func RenamePages(meta Meta, rename func(uri string) string) Meta {
	meta = maps.Clone(meta)
	for key, value := range meta {
		if inner, ok := value.(Meta); ok && key == "ui" {
			meta[key] = RenamePages(inner, rename)
		} else if uri, _ := value.(string); strings.HasPrefix(uri, Scheme) || key == "resourceUri" || key == "ui/resourceUri" {
			if meta[key] = rename(uri); meta[key] == "" {
				delete(meta, key)
			}
		}
	}
	return meta
}

// Pages returns the URIs of the pages that a tool's meta names.
func Pages(meta Meta) (uris []string) {
	RenamePages(meta, func(uri string) string {
		if strings.HasPrefix(uri, Scheme) {
			uris = append(uris, uri)
		}
		return uri
	})
	slices.Sort(uris)
	return slices.Compact(uris)
}

// Reach returns the sites that a page with this meta asks to load or talk to,
// and the browser's permissions that it asks for.
func Reach(meta Meta) (sites, permissions []string) {
	var visit func(key string, value any)
	visit = func(key string, value any) {
		switch value := value.(type) {
		case Meta:
			for name, member := range value {
				if key == "permissions" {
					permissions = append(permissions, name)
				}
				visit(name, member)
			}
		case []any:
			for _, item := range value {
				visit(key, item)
			}
		case string:
			if strings.HasSuffix(strings.ToLower(key), "domains") { // connectDomains, or ChatGPT's connect_domains
				sites = append(sites, value)
			}
		}
	}
	visit("", meta)
	slices.Sort(sites)
	slices.Sort(permissions)
	return slices.Compact(sites), slices.Compact(permissions)
}
